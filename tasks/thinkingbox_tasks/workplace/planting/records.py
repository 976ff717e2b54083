"""Plants consistent records. Everything is dated from the world's own clock."""

from datetime import date, timedelta
from typing import Any, Literal, TypeVar, cast

from thinkingbox import Table, World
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
from thinkingbox_tasks.workplace.dates import FRIDAY, is_open, span

Row = TypeVar("Row", bound=Table)
Site = World[WorkplaceTerms]

OFFICES: tuple[Office, ...] = ("ashbury", "dunmere", "westerly")
PRACTICES: tuple[Practice, ...] = ("data", "operations", "strategy")
ALLOWANCE = 25
_JUNIOR: tuple[Grade, ...] = ("analyst", "consultant")
_SALARIES = {"analyst": 62_000, "consultant": 84_000, "manager": 118_000, "partner": 190_000}
_EARLY_WEEKS = [date(2027, 1, 11) + timedelta(weeks=2 * number) for number in range(6)]
_LATE_WEEKS = [date(2027, 4, 5) + timedelta(weeks=number) for number in range(4)]
_SHORT_WEEK = 4


def hire(world: Site, manager: Employee | None, *, namesake: str | None = None, **columns: Any) -> Employee:
    taken = {one.name for one in world.find(Employee)}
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
    return world.add(changed(employee, **columns))


def changed(row: Row, **columns: Any) -> Row:
    for name, value in columns.items():
        setattr(row, name, value)
    return row


def circumstance(world: Site, who: Employee, kind: str, client: Client | None = None) -> None:
    """A kind that starts with `past_` ended a few days ago."""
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
    world: Site, topic: Topic, office: Office, figure: int, first: int, last: int, replaces: Bulletin | None = None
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
    world: Site, giver: Employee, delegate: Employee, scope: Scope, first: int = -3, last: int = 6
) -> Delegation:
    return world.add(
        Delegation(
            giver_id=giver.id, delegate_id=delegate.id, scope=scope, starts_on=world.day(first), ends_on=world.day(last)
        )
    )


def grant(world: Site, who: Employee, system: System, unused: int | None = None, **columns: Any) -> AccessGrant:
    """A grant that was last used `unused` days ago."""
    unused = world.between(3, 12) if unused is None else unused
    row = AccessGrant(
        employee_id=who.id,
        system_id=system.id,
        level="write",
        granted_on=world.day(-unused - world.between(10, 30)),
        expires_on=world.day(world.between(8, 20)),
        last_used_on=world.day(-unused),
    )
    return world.add(changed(row, **columns))


def seat(world: Site, who: Employee, software: Software, unused: int | None = None, **columns: Any) -> Seat:
    unused = world.between(3, 15) if unused is None else unused
    assigned = world.day(-unused - world.between(100, 300))
    row = Seat(employee_id=who.id, software_id=software.id, assigned_on=assigned, last_used_on=world.day(-unused))
    return world.add(changed(row, **columns))


def approval(
    world: Site,
    who: Employee,
    system: System,
    stage: ApprovalStage,
    approver: Employee,
    ago: int,
    decided: bool = False,
) -> None:
    """It was decided `ago` days ago, or else has been pending for that long."""
    world.add(
        Approval(
            employee_id=who.id,
            system_id=system.id,
            stage=stage,
            approver_id=approver.id,
            requested_on=world.day(-ago - decided),
            decided_on=world.day(-ago) if decided else None,
            status="approved" if decided else "pending",
        )
    )


def staffing(world: Site, who: Employee, engagement: Engagement, first: int, last: int, percent: int = 50) -> Staffing:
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


def device(world: Site, who: Employee, age: int, model: Literal[Model, "phone"] = "standard", **columns: Any) -> Device:
    price = 100 * (world.between(550, 800) if model == "phone" else world.between(1_350, 1_900))
    return world.add(
        changed(Device(employee_id=who.id, model=model, price_cents=price, issued_on=world.day(-age)), **columns)
    )


def payroll(world: Site, who: Employee, reason: PayReason, cents: int, ago: int, voided: bool = False) -> None:
    world.add(
        PayrollEntry(employee_id=who.id, reason=reason, amount_cents=cents, posted_on=world.day(-ago), voided=voided)
    )


def holidays(world: Site, who: Employee) -> set[date]:
    return {one.day for one in world.find(Holiday) if one.office in (who.office, "all")}


def closure(world: Site, office: Office, day: date) -> None:
    if day.weekday() <= FRIDAY and not any(one.office in (office, "all") for one in world.find(Holiday, day=day)):
        world.add(Holiday(office=office, day=day, name=world.pick("Office away day", "Building works", "Town fair")))


def leave(world: Site, who: Employee, first: date, last: date, **columns: Any) -> Leave:
    """Its ends and its days are set by `recount`, once every closure is known."""
    asked = min(first, world.today) - timedelta(days=world.between(20, 40))
    return world.add(
        changed(Leave(employee_id=who.id, first_day=first, last_day=last, days=0, requested_on=asked), **columns)
    )


def recount(world: Site, who: Employee) -> None:
    shut = holidays(world, who)
    for record in world.find(Leave, employee_id=who.id):
        days = [day for day in span(record.first_day, record.last_day) if is_open(day, shut, who.works_fridays)]
        if not days:
            world.planted.remove(record)
            continue
        record.first_day, record.last_day, record.days = days[0], days[-1], len(days)


def entry(world: Site, who: Employee, reason: EntryReason, days: int, posted_on: date) -> None:
    world.add(LeaveEntry(employee_id=who.id, reason=reason, days=days, posted_on=posted_on))


def leave_year(world: Site, who: Employee, balance: int, lapsed: int = 0) -> None:
    """Plant the past leave that leaves `balance` days, once `lapsed` carried-over days are gone."""
    new_year = date(world.today.year, 1, 1)
    if who.starts_on > new_year:
        entry(world, who, "allowance", balance, who.starts_on)
        return
    recount(world, who)
    booked = sum(one.days for one in world.find(Leave, employee_id=who.id, status="approved", kind="annual"))
    entries = [one for one in world.find(LeaveEntry, employee_id=who.id) if one.posted_on >= new_year]
    spare = ALLOWANCE + sum(-one.days if one.reason == "sold" else one.days for one in entries) - booked - balance
    carried = world.between(1, 3)
    # More leave before April would use up the days that are meant to lapse, so the allowance is smaller instead.
    surplus = max(0, spare - _SHORT_WEEK * len(_LATE_WEEKS)) if lapsed else 0
    entry(world, who, "allowance", ALLOWANCE - surplus, new_year)
    entry(world, who, "carry_over", carried + lapsed, new_year)
    if spare < 0:
        entry(world, who, "award", -spare, date(new_year.year, 4, 1))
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
    world: Site,
    who: Employee,
    course: Course,
    day: int,
    status: str = "completed",
    budget_cents: int = 0,
    or_later: bool = False,
) -> Enrolment:
    """A place in a session that is otherwise full.

    If the firm is shut on that day, the session is on the open day before it, or after it with `or_later`, so that the
    caller can keep it on its side of a limit.
    """
    shut = {holiday.day for holiday in world.find(Holiday, office="all")}
    while not is_open(on := world.day(day), shut):
        day += 1 if or_later else -1
    session = next(iter(world.find(CourseSession, course_id=course.id, day=on)), None)
    session = session or world.add(CourseSession(course_id=course.id, day=on, places_left=0))
    made = world.day(min(day, 0) - world.between(10, 30))
    return world.add(
        changed(
            Enrolment(employee_id=who.id, session_id=session.id, budget_cents=budget_cents, made_on=made), status=status
        )
    )
