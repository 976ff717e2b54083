"""Buying tickets, and finishing an unpaid order."""

from datetime import date

from thinkingbox_sandboxes.railway.tables import Passenger, Reason, SeatClass
from thinkingbox_sandboxes.railway.tools.tickets import request_booking
from thinkingbox_sandboxes.railway.tools.trains import Service, get_train
from thinkingbox_tasks.railway.procedure.approval import reject_if_expired, submit
from thinkingbox_tasks.railway.procedure.case import Case
from thinkingbox_tasks.railway.procedure.fares import best_train, fare


def book(case: Case) -> Reason | None:
    desk = case.desk
    origin = desk.ask("origin")
    destination = desk.ask("destination")
    day = desk.ask("day", latest="SZ-4")
    travellers = case.travellers()
    seat_class = desk.ask("seat_class")
    party = [
        passenger
        for passenger in travellers
        if not desk.rule("GP-2", _has_ticket(case, passenger, origin, destination, day))
    ]
    if party:
        service = best_train(case, origin, destination, day, seat_class, len(party))
        if service is None:
            return "无票"
        for passenger in party:
            buy(case, passenger, service, seat_class)
    return "重复购票" if party != travellers else None


def finish_order(case: Case) -> Reason | None:
    desk = case.desk
    [passenger] = case.travellers()
    orders = [(row, desk.call(get_train, row.train_id)) for row in case.open_requests if row.train_id]
    [(order, service)] = [
        (row, service)
        for row, service in orders
        if row.passenger_id == passenger.id and service.train.day == desk.ask("day")
    ]
    assert order.seat_class
    if not service.of(order.seat_class).left:
        reject_if_expired(case, order)
        return "无票"
    buy(case, passenger, service, order.seat_class)
    return None


def buy(case: Case, passenger: Passenger, service: Service, seat_class: SeatClass) -> None:
    fare_type, price = fare(case, passenger, service, seat_class)
    submit(
        case,
        "购票",
        request_booking,
        passenger_id=passenger.id,
        train_id=service.train.id,
        seat_class=seat_class,
        fare_type=fare_type,
        price_fen=price,
    )


def _has_ticket(case: Case, passenger: Passenger, origin: str, destination: str, day: date) -> bool:
    return any(
        (trip.train.origin, trip.train.destination, trip.train.day) == (origin, destination, day)
        for trip in case.trips
        if trip.ticket.passenger_id == passenger.id and trip.ticket.status == "待乘车"
    )
