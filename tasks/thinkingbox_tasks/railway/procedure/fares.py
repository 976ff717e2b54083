"""Choosing a train, a fare type and a price."""

from contextlib import suppress
from datetime import date

from thinkingbox import Refusal
from thinkingbox_sandboxes.railway.app.settings import scan_student_card
from thinkingbox_sandboxes.railway.tables import FareType, Passenger, SeatClass, Train
from thinkingbox_sandboxes.railway.tools.trains import Service, search_trains
from thinkingbox_sandboxes.shared.dates import full_years
from thinkingbox_tasks.railway.procedure.approval import prepare_camera
from thinkingbox_tasks.railway.procedure.case import Case


def best_train(
    case: Case, origin: str, destination: str, day: date, seat_class: SeatClass, party: int
) -> Service | None:
    """Return the train that best meets the user's wishes and has seats for the whole party, if any."""
    desk = case.desk
    after, by = desk.ask("leave_after"), desk.ask("arrive_by")
    fitting = [
        service
        for service in desk.call(search_trains, origin, destination, day)
        if service.train.status == "正常"
        and service.train.departs >= after
        and service.train.arrives <= by
        and service.of(seat_class).left >= party
    ]
    if desk.choose("GP-1", desk.ask("prefers"), "cheapest", "earliest") == "cheapest":
        return min(fitting, key=lambda service: service.of(seat_class).list_price_fen, default=None)
    return min(fitting, key=lambda service: service.train.arrives, default=None)


def fare(case: Case, passenger: Passenger, service: Service, seat_class: SeatClass) -> tuple[FareType, int]:
    """Return a passenger's fare type on this train, and its price in fen."""
    desk, terms, train = case.desk, case.terms, service.train
    full = service.of(seat_class).list_price_fen
    age = full_years(passenger.born_on, train.day)
    if age <= terms.child_age and desk.rule("GP-3", age < terms.child_age):
        return "儿童票", case.share(full, terms.child_percent)
    if passenger.student_until and _travels_as_student(case, passenger, train, seat_class):
        return "学生票", case.share(full, terms.student_percent)
    if case.account.tier != "普通" and desk.rule("GP-4", passenger.is_holder):
        return "成人票", case.share(full, terms.gold_percent if case.account.tier == "金卡" else terms.silver_percent)
    return "成人票", full


def _travels_as_student(case: Case, student: Passenger, train: Train, seat_class: SeatClass) -> bool:
    desk = case.desk
    on_route = {train.origin, train.destination} == {student.home_city, student.school_city}
    if not desk.rule("XS-1", on_route and seat_class == "二等座"):
        return False
    taken = sum(
        (trip.ticket.passenger_id, trip.ticket.fare_type, trip.train.day.year) == (student.id, "学生票", train.day.year)
        for trip in case.trips
        if trip.ticket.status != "已退票"
    )
    if not desk.rule("XS-2", taken < case.terms.student_trips):
        return False
    until = student.student_until or date.min
    if until < train.day and prepare_camera(desk):
        with suppress(Refusal):
            until = date.fromisoformat(desk.call(scan_student_card, student.name)["有效期至"])
    return desk.rule("XS-3", until >= train.day)
