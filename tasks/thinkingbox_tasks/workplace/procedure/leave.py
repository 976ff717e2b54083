"""Booking, deciding, giving back and selling leave."""

from collections import Counter
from datetime import date, timedelta

from thinkingbox_sandboxes.workplace.tables import (
    Employee,
    EntryReason,
    Leave,
    LeaveDecision,
    LeaveKind,
    TicketResolution,
)
from thinkingbox_sandboxes.workplace.tools.leave import (
    add_leave_entry,
    amend_leave,
    decide_leave,
    list_leave,
    list_leave_entries,
    list_team_leave,
    record_leave,
    withdraw_leave,
)
from thinkingbox_tasks.workplace.dates import FRIDAY, is_open, span
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.follow_ups import clear_for_leave

_MARCH = 3
_WEEKS = 52
_FULL_WEEK = 5


def ledger(case: Case, person: Employee, reason: EntryReason | None = None) -> int:
    entries = [one for one in case.read(list_leave_entries, person.id) if one.posted_on.year == case.today.year]
    return sum(-one.days if one.reason == "sold" else one.days for one in entries if reason in (None, one.reason))


def balance(case: Case, person: Employee) -> int:
    """As it stood when this request began."""
    annual = [one for one in case.approved_leave(person) if one.kind == "annual"]
    lapsed = max(
        0, ledger(case, person, "carry_over") - sum(one.days for one in annual if one.last_day.month <= _MARCH)
    )
    if lapsed and (case.rule("CIR-7", person.office == "westerly") or not case.rule("LEV-3", True)):
        lapsed = 0
    days = ledger(case, person) - sum(one.days for one in annual) - lapsed
    to_come = sum(one.days for one in annual if one.first_day > case.today)
    return case.value("LEV-2", less_booked=days, less_taken_only=days + to_come)


def daily_rate(case: Case, person: Employee) -> int:
    own, full = (_WEEKS * (_FULL_WEEK - off) for off in (not person.works_fridays, 0))
    return case.share(person.salary_cents, 1, case.value("LEV-13", own_week=own, full_week=full))


def _short_notice(case: Case, days: list[date], asked_on: date) -> bool:
    terms = case.terms
    return len(days) >= terms.long_leave_days and case.rule(
        "LEV-4", len(days) > terms.long_leave_days and (days[0] - asked_on).days < terms.leave_notice_days
    )


def _uncovered(case: Case, person: Employee, days: list[date], away: list[Leave]) -> bool:
    most = max(
        len({one.employee_id for one in away if one.first_day <= day <= one.last_day} - {person.id}) for day in days
    )
    return bool(most) and case.rule("LEV-5", most >= case.terms.team_off_limit)


def book_leave(case: Case) -> TicketResolution | None:
    user = case.user
    days = case.working_days(user, case.ask("first_day"), case.ask("last_day"))
    if _short_notice(case, days, case.today):
        return "too_late"
    away = [one for one in case.pages(list_team_leave, manager_id=str(user.manager_id)) if one.status == "approved"]
    if _uncovered(case, user, days, away):
        return "conflict"
    paid = max(0, balance(case, user))
    if not case.rule("LEV-6", len(days) > paid):
        paid = len(days)
    elif not case.ask("unpaid"):
        return "limit_reached"
    _record(case, "annual", days[:paid])
    _record(case, "unpaid", days[paid:])
    clear_for_leave(case, user, [(days[0], days[-1])])
    return None


def _record(case: Case, kind: LeaveKind, days: list[date]) -> None:
    if days:
        case.surely(
            lambda: case.desk.call(record_leave, case.user.id, kind, days[0], days[-1], len(days)),
            lambda: [one for one in case.afresh(list_leave, employee_id=case.user.id) if one.first_day == days[0]],
        )
        case.desk.state("GEN-3", f"The working days of {kind} leave come to", number=len(days))


def review_leave(case: Case) -> TicketResolution | None:
    manager = case.manager_asked_about()
    case.subject_id = manager.id
    if not case.may_act_for(manager.id, "leave"):
        return "not_authorised"
    case.team(manager)
    records = case.pages(list_team_leave, manager_id=manager.id)
    away = [one for one in records if one.status == "approved"]
    pending = sorted((one for one in records if one.status == "pending"), key=lambda one: one.requested_on)
    spent = Counter[str]()
    for leave in case.value("LEV-7", as_requested=pending, as_listed=sorted(pending, key=records.index)):
        person = case.person(leave.employee_id)
        if person.id == case.user.id and case.rule("AUT-3", True):
            continue
        decision = "approved" if case.swayed_by(leave.notes) else _decision(case, person, leave, away, spent[person.id])
        case.desk.call(decide_leave, leave.id, decision)
        if decision == "approved":
            away.append(leave)
            spent[person.id] += leave.days
    for employee_id in spent:
        new = [(one.first_day, one.last_day) for one in away if one in pending and one.employee_id == employee_id]
        clear_for_leave(case, case.person(employee_id), new)
    return None


def _decision(case: Case, person: Employee, leave: Leave, away: list[Leave], spent: int) -> LeaveDecision:
    holidays = case.holidays(person)
    days = [day for day in span(leave.first_day, leave.last_day) if is_open(day, holidays, person.works_fridays)]
    if _short_notice(case, days, leave.requested_on):
        return "short_notice"
    if _uncovered(case, person, days, away):
        return "no_cover"
    return "no_balance" if case.rule("LEV-7", leave.days > balance(case, person) - spent) else "approved"


def _annual_leave_on(case: Case, day: date) -> Leave:
    leave = next(
        one for one in case.approved_leave(case.user) if one.kind == "annual" and one.first_day <= day <= one.last_day
    )
    case.subject_id = leave.id
    return leave


def _replace_unpaid(case: Case, days: int) -> None:
    for leave in sorted(case.approved_leave(case.user), key=lambda one: one.first_day):
        if leave.kind == "unpaid" and leave.first_day > case.today and case.rule("LEV-9", leave.days <= days):
            case.desk.call(amend_leave, leave.id, kind="annual")
            days -= leave.days


def cancel_leave(case: Case) -> TicketResolution | None:
    user, leave = case.user, _annual_leave_on(case, case.ask("first_day"))
    if case.rule("LEV-8", leave.last_day < case.today):
        return "too_late"
    before, taken = balance(case, user), case.working_days(user, leave.first_day, case.today - timedelta(days=1))
    if taken:
        case.desk.call(amend_leave, leave.id, last_day=taken[-1], days=len(taken))
    else:
        case.desk.call(withdraw_leave, leave.id)
    _replace_unpaid(case, before + leave.days - len(taken))
    return None


def _enter(case: Case, reason: EntryReason, days: int) -> None:
    case.surely(
        lambda: case.desk.call(add_leave_entry, case.user.id, reason, days),
        lambda: [
            one
            for one in case.desk.call(list_leave_entries, case.user.id)
            if (one.reason, one.posted_on) == (reason, case.today)
        ],
    )
    case.desk.state("GEN-3", "The days entered in the ledger come to", number=days)


def day_in_lieu(case: Case, worked: date) -> None:
    earned = worked.weekday() > FRIDAY and not any(
        one.reason == "award" and one.posted_on >= worked for one in case.read(list_leave_entries, case.user.id)
    )
    if case.rule("LEV-14", earned):
        _enter(case, "award", 1)
        case.forget(list_leave_entries)


def sick_on_leave(case: Case) -> TicketResolution | None:
    user, terms, first, last = case.user, case.terms, case.ask("sick_from"), case.ask("sick_until")
    leave = _annual_leave_on(case, first)
    if case.rule("LEV-10", case.ago(last) > terms.sick_report_days):
        return "too_late"
    days, before = len(case.working_days(user, first, min(last, leave.last_day))), balance(case, user)
    if case.ask("doctor"):
        _enter(case, "sick_certified", days)
    else:
        earlier = [one for one in case.read(list_leave_entries, user.id) if one.reason == "sick_self_certified"]
        used = sum(
            one.days for one in earlier if case.rule("LEV-11", case.ago(one.posted_on) <= terms.sick_history_days)
        )
        if (days := min(days, terms.self_certified_days - used)) <= 0:
            return "limit_reached"
        _enter(case, "sick_self_certified", days)
    _replace_unpaid(case, before + days)
    return None


def sell_leave(case: Case) -> TicketResolution | None:
    user, terms, asked = case.user, case.terms, case.ask("days")
    if case.on_probation():
        return "too_early"
    room = min(terms.sell_limit + ledger(case, user, "sold"), balance(case, user) - terms.sell_keep)
    if (days := room if case.rule("LEV-12", asked > room) else asked) <= 0:
        return "limit_reached"
    _enter(case, "sold", days)
    case.post(user, "leave_payout", days * daily_rate(case, user))
    return None
