"""Leave, and the ledger of each person's leave days."""

from datetime import date
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.workplace.tables import Employee, EntryReason, Leave, LeaveDecision, LeaveEntry, LeaveKind
from thinkingbox_sandboxes.workplace.tools.filters import find_by_ids

Days = Annotated[int, Field(ge=1, description="Working days.")]


@tool()
def list_leave(db: Db, employee_id: str, page: PageNumber = 1) -> Page[Leave]:
    """A person's leave in this year, in any status, latest first."""
    records = find_by_ids(db, Leave, employee_id=employee_id)
    return page_of(sorted(records, key=lambda leave: leave.first_day, reverse=True), page)


@tool()
def list_team_leave(db: Db, manager_id: str, page: PageNumber = 1) -> Page[Leave]:
    """The leave of a manager's direct reports that has not ended yet, in any status, soonest first."""
    records = db.among(Leave, "employee_id", find_by_ids(db, Employee, manager_id=manager_id))
    return page_of(sorted((one for one in records if one.last_day >= db.today), key=lambda one: one.first_day), page)


@tool()
def list_leave_entries(db: Db, employee_id: str) -> list[LeaveEntry]:
    """A person's ledger of leave days, over the years. Sold days count against them, and every other entry for them.
    Leave that is taken or booked is not in the ledger."""
    return sorted(find_by_ids(db, LeaveEntry, employee_id=employee_id), key=lambda entry: entry.posted_on)


@tool(writes=True)
def record_leave(db: Db, employee_id: str, kind: LeaveKind, first_day: date, last_day: date, days: Days) -> Leave:
    """Enter leave as approved. The person's course places and delegations on those days stay as they are."""
    employee = db.require(Employee, employee_id)
    if last_day < first_day:
        raise Refusal("The last day is before the first.")
    return db.insert(
        Leave(
            employee_id=employee.id, kind=kind, first_day=first_day, last_day=last_day, days=days, requested_on=db.today
        )
    )


@tool(writes=True)
def decide_leave(db: Db, leave_id: str, decision: LeaveDecision) -> Leave:
    """Approve a pending request, or decline it with a reason. The decision is final. The person's course places and
    delegations on those days stay as they are."""
    leave = db.require(Leave, leave_id)
    if leave.status != "pending":
        raise Refusal("This request is not pending.")
    leave.status = decision
    return leave


@tool(writes=True)
def amend_leave(
    db: Db, leave_id: str, kind: LeaveKind | None = None, last_day: date | None = None, days: Days | None = None
) -> Leave:
    """Change the fields that you give on approved leave. Nothing is recalculated."""
    leave = db.require(Leave, leave_id)
    if leave.status != "approved":
        raise Refusal("This leave is not approved.")
    leave.kind, leave.last_day, leave.days = kind or leave.kind, last_day or leave.last_day, days or leave.days
    return leave


@tool(writes=True)
def withdraw_leave(db: Db, leave_id: str) -> Leave:
    """Cancel the whole of a leave record. It cannot be restored."""
    leave = db.require(Leave, leave_id)
    leave.status = "cancelled"
    return leave


@tool(writes=True)
def add_leave_entry(db: Db, employee_id: str, reason: EntryReason, days: Days) -> LeaveEntry:
    """Add an entry to a person's leave ledger. days is always positive. It cannot be undone, and pays nothing."""
    return db.insert(
        LeaveEntry(employee_id=db.require(Employee, employee_id).id, reason=reason, days=days, posted_on=db.today)
    )
