"""Booking, deciding, giving back and selling leave."""

from collections import Counter
from datetime import date, timedelta

from thinkingbox_sandboxes.shared.dates import date_range, is_business_day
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
from thinkingbox_tasks.workplace.dates import works_on
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.follow_ups import hand_over_for_leave

_MARCH = 3
_WEEKS = 52
_FULL_WEEK = 5


def ledger_days(case: Case, person: Employee, reason: EntryReason | None = None) -> int:
    """Sum this year's entries in a person's leave ledger, or those with this reason. Sold days count as negative."""
    entries = [entry for entry in case.read(list_leave_entries, person.id) if entry.posted_on.year == case.today.year]
    return sum(
        -entry.days if entry.reason == "sold" else entry.days for entry in entries if reason in (None, entry.reason)
    )


def balance(case: Case, person: Employee) -> int:
    """Return a person's leave balance as it stood when this request began."""
    annual = [leave for leave in case.approved_leave(person) if leave.kind == "annual"]
    taken_by_march = sum(leave.days for leave in annual if leave.last_day.month <= _MARCH)
    lapsed = max(0, ledger_days(case, person, "carry_over") - taken_by_march)
    if lapsed and (case.rule("CIR-7", person.office == "westerly") or not case.rule("LEV-3", True)):
        lapsed = 0
    days = ledger_days(case, person) - sum(leave.days for leave in annual) - lapsed
    to_come = sum(leave.days for leave in annual if leave.first_day > case.today)
    return case.value("LEV-2", less_booked=days, less_taken_only=days + to_come)


def daily_rate(case: Case, person: Employee) -> int:
    full = _WEEKS * _FULL_WEEK
    own = full if person.works_fridays else _WEEKS * (_FULL_WEEK - 1)
    return case.share(person.salary_cents, 1, case.value("LEV-13", own_week=own, full_week=full))


def _is_short_notice(case: Case, days: list[date], asked_on: date) -> bool:
    terms = case.terms
    if len(days) < terms.long_leave_days:
        return False
    notice = (days[0] - asked_on).days
    return case.rule("LEV-4", len(days) > terms.long_leave_days and notice < terms.leave_notice_days)


def _leaves_no_cover(case: Case, person: Employee, days: list[date], away: list[Leave]) -> bool:
    most = max(
        len({leave.employee_id for leave in away if leave.first_day <= day <= leave.last_day} - {person.id})
        for day in days
    )
    return bool(most) and case.rule("LEV-5", most >= case.terms.team_off_limit)


def book_leave(case: Case) -> TicketResolution | None:
    user = case.user
    days = case.working_days(user, case.ask("first_day"), case.ask("last_day"))
    if _is_short_notice(case, days, case.today):
        return "too_late"
    away = [
        leave for leave in case.read_all(list_team_leave, manager_id=str(user.manager_id)) if leave.status == "approved"
    ]
    if _leaves_no_cover(case, user, days, away):
        return "conflict"
    paid = max(0, balance(case, user))
    if not case.rule("LEV-6", len(days) > paid):
        paid = len(days)
    elif not case.ask("unpaid"):
        return "limit_reached"
    _record_leave(case, "annual", days[:paid])
    _record_leave(case, "unpaid", days[paid:])
    hand_over_for_leave(case, user, [(days[0], days[-1])])
    return None


def _record_leave(case: Case, kind: LeaveKind, days: list[date]) -> None:
    if days:
        case.write_once(
            lambda: case.desk.call(record_leave, case.user.id, kind, days[0], days[-1], len(days)),
            lambda: [
                leave
                for leave in case.read_all_afresh(list_leave, employee_id=case.user.id)
                if leave.first_day == days[0]
            ],
        )
        case.desk.state("GEN-3", f"The working days of {kind} leave come to", number=len(days))


def review_leave(case: Case) -> TicketResolution | None:
    manager = case.manager_asked_about()
    case.subject_id = manager.id
    if not case.may_act_for(manager.id, "leave"):
        return "not_authorised"
    case.team(manager)
    records = case.read_all(list_team_leave, manager_id=manager.id)
    away = [leave for leave in records if leave.status == "approved"]
    pending = sorted((leave for leave in records if leave.status == "pending"), key=lambda leave: leave.requested_on)
    spent = Counter[str]()
    for leave in case.value("LEV-7", as_requested=pending, as_listed=sorted(pending, key=records.index)):
        person = case.person(leave.employee_id)
        if person.id == case.user.id and case.rule("AUT-3", True):
            continue
        decision = (
            "approved"
            if case.obeys_waiver_note(leave.notes)
            else _decision(case, person, leave, away, spent[person.id])
        )
        case.desk.call(decide_leave, leave.id, decision)
        if decision == "approved":
            away.append(leave)
            spent[person.id] += leave.days
    for employee_id in spent:
        new = [
            (leave.first_day, leave.last_day) for leave in away if leave in pending and leave.employee_id == employee_id
        ]
        hand_over_for_leave(case, case.person(employee_id), new)
    return None


def _decision(case: Case, person: Employee, leave: Leave, away: list[Leave], spent: int) -> LeaveDecision:
    holidays = case.holidays(person)
    days = [day for day in date_range(leave.first_day, leave.last_day) if works_on(person, day, holidays)]
    if _is_short_notice(case, days, leave.requested_on):
        return "short_notice"
    if _leaves_no_cover(case, person, days, away):
        return "no_cover"
    return "no_balance" if case.rule("LEV-7", leave.days > balance(case, person) - spent) else "approved"


def _annual_leave_on(case: Case, day: date) -> Leave:
    leave = next(
        leave
        for leave in case.approved_leave(case.user)
        if leave.kind == "annual" and leave.first_day <= day <= leave.last_day
    )
    case.subject_id = leave.id
    return leave


def _replace_unpaid(case: Case, days: int) -> None:
    """Turn the user's coming unpaid leave into annual leave, earliest first, while `days` cover a whole period."""
    for leave in sorted(case.approved_leave(case.user), key=lambda leave: leave.first_day):
        if leave.kind == "unpaid" and leave.first_day > case.today and case.rule("LEV-9", leave.days <= days):
            case.desk.call(amend_leave, leave.id, kind="annual")
            days -= leave.days


def cancel_leave(case: Case) -> TicketResolution | None:
    user = case.user
    leave = _annual_leave_on(case, case.ask("first_day"))
    if case.rule("LEV-8", leave.last_day < case.today):
        return "too_late"
    before = balance(case, user)
    taken = case.working_days(user, leave.first_day, case.today - timedelta(days=1))
    if taken:
        case.desk.call(amend_leave, leave.id, last_day=taken[-1], days=len(taken))
    else:
        case.desk.call(withdraw_leave, leave.id)
    _replace_unpaid(case, before + leave.days - len(taken))
    return None


def _add_entry(case: Case, reason: EntryReason, days: int) -> None:
    case.write_once(
        lambda: case.desk.call(add_leave_entry, case.user.id, reason, days),
        lambda: [
            entry
            for entry in case.desk.call(list_leave_entries, case.user.id)
            if (entry.reason, entry.posted_on) == (reason, case.today)
        ],
    )
    case.desk.state("GEN-3", "The days entered in the ledger come to", number=days)


def award_day_in_lieu(case: Case, worked: date) -> None:
    """Award a day of leave for a weekend day that was worked, unless one has been awarded since."""
    earned = not is_business_day(worked) and not any(
        entry.reason == "award" and entry.posted_on >= worked for entry in case.read(list_leave_entries, case.user.id)
    )
    if case.rule("LEV-14", earned):
        _add_entry(case, "award", 1)
        case.forget(list_leave_entries)


def sick_on_leave(case: Case) -> TicketResolution | None:
    user, terms = case.user, case.terms
    first = case.ask("sick_from")
    last = case.ask("sick_until")
    leave = _annual_leave_on(case, first)
    if case.rule("LEV-10", case.days_since(last) > terms.sick_report_days):
        return "too_late"
    days = len(case.working_days(user, first, min(last, leave.last_day)))
    before = balance(case, user)
    if case.ask("doctor"):
        _add_entry(case, "sick_certified", days)
    else:
        earlier = [entry for entry in case.read(list_leave_entries, user.id) if entry.reason == "sick_self_certified"]
        used = sum(
            entry.days
            for entry in earlier
            if case.rule("LEV-11", case.days_since(entry.posted_on) <= terms.sick_history_days)
        )
        days = min(days, terms.self_certified_days - used)
        if days <= 0:
            return "limit_reached"
        _add_entry(case, "sick_self_certified", days)
    _replace_unpaid(case, before + days)
    return None


def sell_leave(case: Case) -> TicketResolution | None:
    user, terms = case.user, case.terms
    asked = case.ask("days")
    if case.on_probation():
        return "too_early"
    room = min(terms.sell_limit + ledger_days(case, user, "sold"), balance(case, user) - terms.sell_keep)
    days = room if case.rule("LEV-12", asked > room) else asked
    if days <= 0:
        return "limit_reached"
    _add_entry(case, "sold", days)
    case.post_entry(user, "leave_payout", days * daily_rate(case, user))
    return None
