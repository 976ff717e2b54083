"""Changing to another train or city, and upgrading a seat."""

from thinkingbox_sandboxes.railway.tables import Reason
from thinkingbox_sandboxes.railway.tools.tickets import Trip, request_change, request_upgrade
from thinkingbox_sandboxes.railway.tools.trains import get_train
from thinkingbox_tasks.railway.procedure.approval import submit
from thinkingbox_tasks.railway.procedure.booking import buy
from thinkingbox_tasks.railway.procedure.case import Case
from thinkingbox_tasks.railway.procedure.fares import best_train, fare
from thinkingbox_tasks.railway.procedure.refunds import refund_trips


def change(case: Case) -> Reason | None:
    desk = case.desk
    trip = case.named_trip()
    ticket, train = trip.ticket, trip.train
    day = desk.ask("new_day", latest="SZ-4")
    destination = desk.ask("new_destination") or train.destination
    elsewhere = destination != train.destination
    troubled = train.status == "停运" or train.delay_minutes > 0
    excused = troubled and desk.rule("YC-2", case.is_disrupted(train) and not elsewhere)
    reason = None if excused else _reason_to_decline(case, trip, elsewhere)
    if reason:
        return reason
    service = best_train(case, train.origin, destination, day, ticket.seat_class, 1)
    if service is None:
        return "无票"
    destination_fee = case.terms.destination_fee  # Read either way, since a task lists the parameters read.
    fee = destination_fee if elsewhere else 0
    in_time = day == train.day or case.has_time_left(train, hours=case.terms.change_free_hours)
    if not excused and not desk.rule("GQ-3", in_time):
        fee += case.share(ticket.paid_fen, case.terms.change_percent)
    fare_type, price = fare(case, case.passenger_named(trip.passenger_name), service, ticket.seat_class)
    if desk.choose("GQ-4", "top_up" if price > ticket.paid_fen else "give_back", "same_price") == "same_price":
        price = ticket.paid_fen
    submit(
        case,
        "改签",
        request_change,
        ticket_id=ticket.id,
        train_id=service.train.id,
        fare_type=fare_type,
        price_fen=price,
        fee_fen=fee,
        waiver="列车原因" if excused else "无",
    )
    return None


def _reason_to_decline(case: Case, trip: Trip, elsewhere: bool) -> Reason | None:
    desk, terms = case.desk, case.terms
    if desk.rule("GQ-1", trip.ticket.changed):
        return "次数已满"
    if elsewhere:
        in_time = desk.rule("GQ-5", case.has_time_left(trip.train, hours=terms.destination_hours))
    else:
        in_time = desk.rule("GQ-2", case.has_time_left(trip.train, minutes=terms.cutoff_minutes))
    return None if in_time else "超过时限"


def rebook(case: Case) -> Reason | None:
    """Change the origin, which takes a new ticket and a refund of the old one."""
    trip = case.named_trip()
    seat_class = trip.ticket.seat_class
    service = best_train(case, case.desk.ask("new_origin"), trip.train.destination, trip.train.day, seat_class, 1)
    if service is None:
        return "无票"
    buy(case, case.passenger_named(trip.passenger_name), service, seat_class)
    bought = next((new.ticket for new in case.read_trips() if new.train.id == service.train.id), None)
    return refund_trips(case, [trip], bought) if bought else None


def upgrade(case: Case) -> Reason | None:
    desk = case.desk
    trip = case.named_trip()
    service = desk.call(get_train, trip.train.id)
    verdict = desk.choose("SX-1", "upgrade" if service.of("一等座").left else "sold_out", "counts_as_a_change")
    if verdict == "counts_as_a_change" and trip.ticket.changed:
        return "次数已满"
    if verdict == "sold_out":
        return "无票"
    fare_type, price = fare(case, case.passenger_named(trip.passenger_name), service, "一等座")
    needed = (price - trip.ticket.paid_fen) // 100 * case.terms.upgrade_points
    available = case.account.points
    in_points = desk.rule("SX-2", desk.ask("use_points") and available >= needed)
    points = min(needed, available) if in_points else 0
    submit(case, "升席", request_upgrade, ticket_id=trip.ticket.id, fare_type=fare_type, price_fen=price, points=points)
    return None
