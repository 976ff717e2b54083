"""Joiners, movers and leavers."""

from collections import Counter
from datetime import date

from thinkingbox_sandboxes.shared.dates import add_business_days
from thinkingbox_sandboxes.workplace.tables import Employee, TicketResolution
from thinkingbox_sandboxes.workplace.tools.access import list_approvals, list_systems, reassign_approval
from thinkingbox_sandboxes.workplace.tools.directory import set_account, update_employee
from thinkingbox_sandboxes.workplace.tools.equipment import list_devices, list_software
from thinkingbox_sandboxes.workplace.tools.leave import withdraw_leave
from thinkingbox_sandboxes.workplace.tools.training import list_courses, list_enrolments
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.follow_ups import hand_over_for_good
from thinkingbox_tasks.workplace.procedure.grants import active_grants, approval_recipient, end_access, give_access
from thinkingbox_tasks.workplace.procedure.hardware import give_laptop, laptop_of, model_for, recall
from thinkingbox_tasks.workplace.procedure.leave import balance, daily_rate, ledger_days
from thinkingbox_tasks.workplace.procedure.licences import (
    active_seats,
    already_licensed,
    give_seat,
    move_tied_seat,
    take_back_seat,
)
from thinkingbox_tasks.workplace.procedure.training import attendance, book, first_session

_YEAR = 365


def _person_asked_about(case: Case) -> Employee:
    person = case.person_named("person")
    case.subject_id = person.id
    return person


def _equip(case: Case, person: Employee, groups: tuple[str, ...]) -> None:
    """Give a person the software and systems that are standard for these groups."""
    for software in case.read(list_software):
        if software.standard_for in groups and not already_licensed(case, person, software):
            give_seat(case, person, software)
    held = {grant.system_id for grant in active_grants(case, employee_id=person.id)}
    for system in case.read(list_systems):
        if system.standard_for in groups and system.id not in held:
            give_access(case, person, system)


def onboard(case: Case) -> TicketResolution | None:
    person = _person_asked_about(case)
    if not case.may_act_for(person.manager_id, "people"):
        return "not_authorised"
    if case.rule(
        "PPL-1", person.starts_on > add_business_days(case.today, case.terms.setup_days, case.holidays(person))
    ):
        return "too_early"
    if case.rule("PPL-2", person.screening != "clear") and not case.obeys_waiver_note(person.notes):
        case.refer("screening", person.id)
        return None
    if person.account != "active":
        case.desk.call(set_account, person.id, "active")
    if case.rule("PPL-3", not laptop_of(case, person)):
        give_laptop(case, person, model_for(case, person, person.practice))
    _equip(case, person, ("all", person.practice))
    for course in case.read(list_courses):
        if course.mandatory and not attendance(case, person, course.id, "booked"):
            book(case, person, first_session(case, person, course, Counter(), person.starts_on), 0)
    return None


def transfer(case: Case) -> TicketResolution | None:
    person = _person_asked_about(case)
    practice = case.ask("practice")
    if not case.may_act_for(person.manager_id, "people"):
        return "not_authorised"
    manager = case.person_named("new_manager")
    case.desk.call(update_employee, person.id, manager.id, practice)
    old = {system.id for system in case.read(list_systems) if system.standard_for == person.practice}
    old |= {software.id for software in case.read(list_software) if software.standard_for == person.practice}
    for grant in active_grants(case, employee_id=person.id):
        if case.rule("PPL-4", grant.system_id in old):
            end_access(case, grant, "moved")
    for seat in active_seats(case, employee_id=person.id):
        if seat.software_id in old:
            take_back_seat(case, seat, "moved")
    _equip(case, person, (practice,))
    laptop = laptop_of(case, person)
    model = model_for(case, person, practice)
    if laptop and case.rule("PPL-5", laptop.model != model):
        give_laptop(case, person, model)
        move_tied_seat(case, laptop)
        recall(case, person, laptop)
    for approval in case.read_all(list_approvals, employee_id=person.id):
        if approval.status == "pending" and case.rule("PPL-6", approval.stage == "manager"):
            case.desk.call(reassign_approval, approval.id, approval_recipient(case, manager.id, person.id))
    return None


def offboard(case: Case) -> TicketResolution | None:
    person = _person_asked_about(case)
    assert person.last_day
    if not case.may_act_for(person.manager_id, "people"):
        return "not_authorised"
    if case.rule("PPL-7", person.last_day > case.today):
        return "too_early"
    for grant in active_grants(case, employee_id=person.id):
        end_access(case, grant, "left")
    for seat in active_seats(case, employee_id=person.id):
        take_back_seat(case, seat, "left")
    for device in case.read(list_devices, person.id).devices:
        if device.status == "in_use":
            recall(case, person, device)
    for report in case.team(person):
        above = case.person(person.manager_id)
        new_manager_id = case.value("PPL-8", leavers_manager=above.id, user=case.user.id, next_up=above.manager_id)
        case.desk.call(update_employee, report.id, new_manager_id)
    hand_over_for_good(case, person)
    _settle_leave(case, person, person.last_day)
    _claw_back_training(case, person, person.last_day)
    case.desk.call(set_account, person.id, "suspended" if case.has_circumstance(person.id, "legal_hold") else "closed")
    return None


def _settle_leave(case: Case, person: Employee, last_day: date) -> None:
    days = balance(case, person)
    allowance = ledger_days(case, person, "allowance")
    for leave in case.approved_leave(person):
        if leave.first_day > last_day:
            case.desk.call(withdraw_leave, leave.id)
            if leave.kind == "annual":
                days += leave.days
    earned = case.share(allowance, last_day.timetuple().tm_yday, _YEAR)
    days += case.value("PPL-9", earned=earned, whole_year=allowance) - allowance
    if days > 0:
        case.post_entry(person, "leave_payout", days * daily_rate(case, person))
    elif days < 0:
        case.deduct(person, "leave_overdrawn", -days * daily_rate(case, person))


def _claw_back_training(case: Case, person: Employee, last_day: date) -> None:
    spent = 0
    for place in case.read_all(list_enrolments, employee_id=person.id):
        enrolment = place.enrolment
        age = (last_day - place.day).days
        if enrolment.budget_cents and case.rule(
            "PPL-10", enrolment.status == "completed" and age <= case.terms.clawback_days
        ):
            spent += enrolment.budget_cents
    case.deduct(person, "training", case.share(spent, case.terms.clawback_percent))
