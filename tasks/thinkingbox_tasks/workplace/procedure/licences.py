"""Giving, reclaiming and trimming software seats."""

from datetime import date

from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.workplace.tables import Device, Employee, EndReason, Seat, Software, TicketResolution
from thinkingbox_sandboxes.workplace.tools.equipment import (
    assign_seat,
    buy_seat,
    list_seats,
    list_software,
    release_seat,
)
from thinkingbox_tasks.workplace.procedure.case import Case


def active_seats(case: Case, **where: str) -> list[Seat]:
    return [
        seat
        for seat in case.read_all(list_seats, **where)
        if seat.status == "active" and seat.id not in case.seats_released
    ]


def take_back_seat(case: Case, seat: Seat, reason: EndReason) -> bool:
    """Release a seat and pass it to whoever is next in line. Return whether it could be released."""
    if not _release(case, seat, reason):
        return False
    waiting_id = next(
        software.next_in_line_id for software in case.read(list_software) if software.id == seat.software_id
    )
    if waiting_id and case.rule("LIC-8", True):
        case.desk.call(assign_seat, waiting_id, seat.software_id)
        case.forget(list_software)
    return True


def move_tied_seat(case: Case, old: Device) -> None:
    """Release and reassign the seat that is tied to a laptop being replaced."""
    if not old.seat_id:
        return
    for seat in active_seats(case, employee_id=old.employee_id):
        if seat.id == old.seat_id and case.rule("LIC-9", True) and _release(case, seat, "moved"):
            case.desk.call(assign_seat, seat.employee_id, seat.software_id)


def _release(case: Case, seat: Seat, reason: EndReason) -> bool:
    """Release a seat unless its holder is under a legal hold, and return whether it was released."""
    if case.has_circumstance(seat.employee_id, "legal_hold"):
        return False
    case.write_once(
        lambda: case.desk.call(release_seat, seat.id, reason),
        lambda: [
            other
            for other in case.read_all_afresh(list_seats, employee_id=seat.employee_id)
            if other.id == seat.id and other.end_reason
        ],
    )
    case.seats_released.add(seat.id)
    return True


def already_licensed(case: Case, person: Employee, software: Software) -> bool:
    held = {seat.software_id for seat in active_seats(case, employee_id=person.id)}
    return case.rule("LIC-1", software.id in held or software.included_in_id in held)


def give_seat(case: Case, person: Employee, software: Software) -> None:
    """Assign a seat. If none is free, reclaim an idle one or buy one, or refer a purchase that is too large."""
    if not software.seats_free and not _reclaim_idle_seat(case, software):
        if not case.rule("LIC-4", software.price_cents <= case.terms.purchase_limit):
            case.refer("procurement", software.id)
            return
        case.write_once(
            lambda: case.desk.call(buy_seat, software.id),
            lambda: [other for other in case.desk.call(list_software) if other.id == software.id and other.seats_free],
        )
    case.desk.call(assign_seat, person.id, software.id)


def _last_use(seat: Seat) -> date:
    return seat.last_used_on or seat.assigned_on


def _is_idle(case: Case, seat: Seat) -> bool:
    holder = case.person(seat.employee_id)
    limit = case.parameter("seat_idle_days", holder, case.today, case.terms.seat_idle_days)
    unused = case.rule("LIC-2", case.days_since(_last_use(seat)) > limit)
    return (
        unused
        and not case.has_circumstance(holder.id, "long_absence")
        and not case.has_circumstance(holder.id, "accommodation")
    )


def _reclaim_idle_seat(case: Case, software: Software) -> bool:
    seats = sorted(active_seats(case, software_id=software.id), key=_last_use)
    case.read_circumstances(seat.employee_id for seat in seats)
    for seat in seats:
        if _is_idle(case, seat) and case.rule("LIC-3", True) and _release(case, seat, "idle"):
            case.desk.call(send_notice, seat.employee_id, "seat_reclaimed")
            return True
    return False


def request_licence(case: Case) -> TicketResolution | None:
    name = case.ask("software")
    software = next(software for software in case.read(list_software) if software.name == name)
    case.subject_id = software.id
    if already_licensed(case, case.user, software):
        return "not_eligible"
    give_seat(case, case.user, software)
    return None


def trim_licences(case: Case) -> TicketResolution | None:
    manager = case.manager_asked_about()
    case.subject_id = manager.id
    if not case.may_act_for(manager.id, "people"):
        return "not_authorised"
    team = case.team(manager)
    suite_of = {software.id: software.included_in_id for software in case.read(list_software)}
    case.read_circumstances(person.id for person in team)
    for person in team:
        seats = active_seats(case, employee_id=person.id)
        kept = []
        for seat in seats:
            released = _is_idle(case, seat) and take_back_seat(case, seat, "idle")
            if not released:
                kept.append(seat)
        lost = len(seats) - len(kept)
        for seat in kept:
            suites = [other for other in seats if other.software_id == suite_of[seat.software_id]]
            if suites and case.rule("LIC-6", suites[0] in kept) and take_back_seat(case, seat, "duplicate"):
                lost += 1
        for _ in range(case.value("LIC-5", one_notice=min(lost, 1), one_for_each_seat=lost)):
            case.desk.call(send_notice, person.id, "seat_reclaimed")
    return None
