"""Builds consistent records. A day given as a number is counted from today."""

from datetime import date, timedelta
from typing import Any, Literal, TypeVar, cast

from thinkingbox import Table, World
from thinkingbox_sandboxes.shared.dates import date_range, is_business_day
from thinkingbox_sandboxes.workplace.tables import (
    AccessGrant,
    Approval,
    ApprovalStage,
    Bulletin,
    Circumstance,
    CircumstanceKind,
    Client,
    Course,
    CourseSession,
    Delegation,
    Device,
    Employee,
    Engagement,
    Enrolment,
    EntryReason,
    Grade,
    Holiday,
    Leave,
    LeaveEntry,
    Model,
    Office,
    PayReason,
    PayrollEntry,
    Practice,
    Scope,
    Seat,
    Software,
    Staffing,
    System,
    Topic,
)
from thinkingbox_sandboxes.workplace.terms import WorkplaceTerms
from thinkingbox_tasks.shared.people import person
from thinkingbox_tasks.workplace.dates import works_on

Row = TypeVar("Row", bound=Table)
WorkplaceWorld = World[WorkplaceTerms]

OFFICES: tuple[Office, ...] = ("ashbury", "dunmere", "westerly")
PRACTICES: tuple[Practice, ...] = ("data", "operations", "strategy")
ALLOWANCE = 25
_JUNIOR: tuple[Grade, ...] = ("analyst", "consultant")
_SALARIES = {"analyst": 62_000, "consultant": 84_000, "manager": 118_000, "partner": 190_000}
_EARLY_WEEKS = [date(2027, 1, 11) + timedelta(weeks=2 * number) for number in range(6)]
_LATE_WEEKS = [date(2027, 4, 5) + timedelta(weeks=number) for number in range(4)]
_SHORT_WEEK = 4


def hire(world: WorkplaceWorld, manager: Employee | None, *, namesake: str | None = None, **columns: Any) -> Employee:
    """Plant an employee in their manager's office and practice, with an unused name unless `namesake` gives one."""
    taken = {person.name for person in world.find(Employee)}
    who = person(world, namesake)
    while not namesake and who.name in taken:
        who = person(world)
    grade: Grade = columns.pop("grade", None) or world.pick(*_JUNIOR)
    employee = Employee(
        name=who.name,
        email=who.email,
        phone=who.phone,
        office=manager.office if manager else "ashbury",
        practice=manager.practice if manager else "strategy",
        grade=grade,
        manager_id=manager.id if manager else None,
        salary_cents=(_SALARIES[grade] + 50 * world.between(0, 240)) * 100,
        commute_miles=world.between(6, 19),
        starts_on=world.day(-world.between(1_500, 2_600)),
    )
    return world.add(update(employee, **columns))


def update(row: Row, **columns: Any) -> Row:
    """Set columns of a row, and return it."""
    for name, value in columns.items():
        setattr(row, name, value)
    return row


def circumstance(world: WorkplaceWorld, who: Employee, kind: str, client: Client | None = None) -> None:
    """Plant a circumstance that is in force, or that ended a few days ago if `kind` starts with `past_`."""
    ends = -world.between(1, 9) if kind.startswith("past_") else world.between(100, 200)
    world.add(
        Circumstance(
            employee_id=who.id,
            kind=cast(CircumstanceKind, kind.removeprefix("past_")),
            starts_on=world.day(-world.between(26, 33) if "absence" in kind else -world.between(20, 90)),
            ends_on=world.day(ends),
            client_id=client.id if client else None,
        )
    )


def bulletin(
    world: WorkplaceWorld,
    topic: Topic,
    office: Office,
    figure: int,
    first: int,
    last: int,
    replaces: Bulletin | None = None,
) -> Bulletin:
    return world.add(
        Bulletin(
            topic=topic,
            office=office,
            figure=figure,
            issued_on=replaces.issued_on + timedelta(days=2) if replaces else world.day(first - 5),
            starts_on=world.day(first),
            ends_on=world.day(last),
            replaces_id=replaces.id if replaces else None,
        )
    )


def delegation(
    world: WorkplaceWorld, giver: Employee, delegate: Employee, scope: Scope, first: int = -3, last: int = 6
) -> Delegation:
    return world.add(
        Delegation(
            giver_id=giver.id, delegate_id=delegate.id, scope=scope, starts_on=world.day(first), ends_on=world.day(last)
        )
    )


def grant(
    world: WorkplaceWorld, who: Employee, system: System, unused: int | None = None, **columns: Any
) -> AccessGrant:
    """Plant a grant that was last used `unused` days ago."""
    unused = world.between(3, 12) if unused is None else unused
    row = AccessGrant(
        employee_id=who.id,
        system_id=system.id,
        level="write",
        granted_on=world.day(-unused - world.between(10, 30)),
        expires_on=world.day(world.between(8, 20)),
        last_used_on=world.day(-unused),
    )
    return world.add(update(row, **columns))


def seat(world: WorkplaceWorld, who: Employee, software: Software, unused: int | None = None, **columns: Any) -> Seat:
    unused = world.between(3, 15) if unused is None else unused
    assigned = world.day(-unused - world.between(100, 300))
    row = Seat(employee_id=who.id, software_id=software.id, assigned_on=assigned, last_used_on=world.day(-unused))
    return world.add(update(row, **columns))


def approval(
    world: WorkplaceWorld,
    who: Employee,
    system: System,
    stage: ApprovalStage,
    approver: Employee,
    ago: int,
    decided: bool = False,
) -> None:
    """Plant an approval that was decided `ago` days back, or that has been pending for that long."""
    world.add(
        Approval(
            employee_id=who.id,
            system_id=system.id,
            stage=stage,
            approver_id=approver.id,
            requested_on=world.day(-ago - 1 if decided else -ago),
            decided_on=world.day(-ago) if decided else None,
            status="approved" if decided else "pending",
        )
    )


def staffing(
    world: WorkplaceWorld, who: Employee, engagement: Engagement, first: int, last: int, percent: int = 50
) -> Staffing:
    return world.add(
        Staffing(
            employee_id=who.id,
            engagement_id=engagement.id,
            percent=percent,
            proposed_on=world.day(min(first, 0) - 12),
            starts_on=world.day(first),
            ends_on=world.day(last),
        )
    )


def device(
    world: WorkplaceWorld, who: Employee, age: int, model: Literal[Model, "phone"] = "standard", **columns: Any
) -> Device:
    price = 100 * (world.between(550, 800) if model == "phone" else world.between(1_350, 1_900))
    return world.add(
        update(Device(employee_id=who.id, model=model, price_cents=price, issued_on=world.day(-age)), **columns)
    )


def payroll(
    world: WorkplaceWorld, who: Employee, reason: PayReason, cents: int, ago: int, voided: bool = False
) -> None:
    world.add(
        PayrollEntry(employee_id=who.id, reason=reason, amount_cents=cents, posted_on=world.day(-ago), voided=voided)
    )


def holidays(world: WorkplaceWorld, who: Employee) -> set[date]:
    return {holiday.day for holiday in world.find(Holiday) if holiday.office in (who.office, "all")}


def closure(world: WorkplaceWorld, office: Office, day: date) -> None:
    """Close an office on `day`, unless it is already shut."""
    if is_business_day(day) and not any(holiday.office in (office, "all") for holiday in world.find(Holiday, day=day)):
        world.add(Holiday(office=office, day=day, name=world.pick("Office away day", "Building works", "Town fair")))


def leave(world: WorkplaceWorld, who: Employee, first: date, last: date, **columns: Any) -> Leave:
    """Plant a period of leave. `recount_leave` sets its working days later, once every closure is known."""
    asked = min(first, world.today) - timedelta(days=world.between(20, 40))
    return world.add(
        update(Leave(employee_id=who.id, first_day=first, last_day=last, days=0, requested_on=asked), **columns)
    )


def recount_leave(world: WorkplaceWorld, who: Employee) -> None:
    """Trim each period of a person's leave to working days and count them. A period with none is dropped."""
    shut = holidays(world, who)
    for record in world.find(Leave, employee_id=who.id):
        days = [day for day in date_range(record.first_day, record.last_day) if works_on(who, day, shut)]
        if not days:
            world.remove(record)
            continue
        record.first_day, record.last_day, record.days = days[0], days[-1], len(days)


def leave_entry(world: WorkplaceWorld, who: Employee, reason: EntryReason, days: int, posted_on: date) -> None:
    world.add(LeaveEntry(employee_id=who.id, reason=reason, days=days, posted_on=posted_on))


def leave_year(world: WorkplaceWorld, who: Employee, balance: int, lapsed: int = 0) -> None:
    """Plant the past leave that leaves `balance` days, once `lapsed` carried-over days are gone."""
    new_year = date(world.today.year, 1, 1)
    if who.starts_on > new_year:
        leave_entry(world, who, "allowance", balance, who.starts_on)
        return
    recount_leave(world, who)
    booked = sum(leave.days for leave in world.find(Leave, employee_id=who.id, status="approved", kind="annual"))
    entries = [entry for entry in world.find(LeaveEntry, employee_id=who.id) if entry.posted_on >= new_year]
    spare = (
        ALLOWANCE + sum(-entry.days if entry.reason == "sold" else entry.days for entry in entries) - booked - balance
    )
    carried = world.between(1, 3)
    # More leave before April would use up the days that are meant to lapse, so the allowance is smaller instead.
    surplus = max(0, spare - _SHORT_WEEK * len(_LATE_WEEKS)) if lapsed else 0
    leave_entry(world, who, "allowance", ALLOWANCE - surplus, new_year)
    leave_entry(world, who, "carry_over", carried + lapsed, new_year)
    if spare < 0:
        leave_entry(world, who, "award", -spare, date(new_year.year, 4, 1))
    to_take = max(0, spare - surplus)
    late = to_take if lapsed else to_take // 2
    early = carried + to_take - late
    for weeks, total in ((_EARLY_WEEKS, early), (_LATE_WEEKS, late)):
        days = total
        for monday in world.random.sample(weeks, len(weeks)):
            if taken := min(days, _SHORT_WEEK):
                leave(world, who, monday, monday + timedelta(days=taken - 1), days=taken)
                days -= taken


def enrolment(
    world: WorkplaceWorld,
    who: Employee,
    course: Course,
    day: int,
    status: str = "completed",
    budget_cents: int = 0,
    or_later: bool = False,
) -> Enrolment:
    """Plant a place in a session that is otherwise full.

    If the firm is shut on `day`, the session moves to the business day before, or with `or_later` to the one
    after. That lets the caller keep it on the intended side of a limit.
    """
    shut = {holiday.day for holiday in world.find(Holiday, office="all")}
    while not is_business_day(world.day(day), shut):
        day += 1 if or_later else -1
    on = world.day(day)
    session = next(iter(world.find(CourseSession, course_id=course.id, day=on)), None)
    session = session or world.add(CourseSession(course_id=course.id, day=on, places_left=0))
    made = world.day(min(day, 0) - world.between(10, 30))
    return world.add(
        update(
            Enrolment(employee_id=who.id, session_id=session.id, budget_cents=budget_cents, made_on=made), status=status
        )
    )
