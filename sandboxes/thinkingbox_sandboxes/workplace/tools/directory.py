"""People, their circumstances and delegations, and the firm's calendar and bulletins."""

from datetime import date

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.workplace.tables import (
    Account,
    Bulletin,
    Circumstance,
    Delegation,
    Employee,
    Holiday,
    Office,
    Practice,
    Scope,
)
from thinkingbox_sandboxes.workplace.tools.filters import find_by_ids


@tool()
def find_employees(db: Db, query: str, page: PageNumber = 1) -> Page[Employee]:
    """Find people, past and present, by a whole email address or by part of a name."""
    return page_of(db.search(Employee, "name", query) or db.find(Employee, email=query.lower()), page)


@tool()
def get_employee(db: Db, employee_id: str) -> Employee:
    """A person's record. salary_cents is their actual pay for a year, and commute_miles is one way."""
    return db.require(Employee, employee_id)


@tool()
def list_team(db: Db, manager_id: str, page: PageNumber = 1) -> Page[Employee]:
    """The people who report directly to this person."""
    return page_of(find_by_ids(db, Employee, manager_id=manager_id), page)


@tool()
def list_circumstances(db: Db, employee_ids: list[str]) -> list[Circumstance]:
    """The special circumstances on file for these people, whether past, present or to come."""
    return db.among(Circumstance, "employee_id", [db.require(Employee, one) for one in dict.fromkeys(employee_ids)])


@tool()
def list_bulletins(db: Db, page: PageNumber = 1) -> Page[Bulletin]:
    """The firm's bulletins, newest first. A figure is in cents for a cap or a rate, and otherwise in days."""
    return page_of(sorted(db.find(Bulletin), key=lambda bulletin: bulletin.issued_on, reverse=True), page)


@tool()
def list_holidays(db: Db, office: Office) -> list[Holiday]:
    """The weekdays on which an office is shut this year."""
    return sorted([*db.find(Holiday, office=office), *db.find(Holiday, office="all")], key=lambda holiday: holiday.day)


@tool(writes=True)
def update_employee(
    db: Db, employee_id: str, manager_id: str | None = None, practice: Practice | None = None
) -> Employee:
    """Change a person's manager, their practice, or both. Nothing else follows by itself."""
    employee = db.require(Employee, employee_id)
    if manager_id == employee_id:
        raise Refusal("Nobody can be their own manager.")
    employee.manager_id = db.require(Employee, manager_id).id if manager_id else employee.manager_id
    employee.practice = practice or employee.practice
    return employee


@tool(writes=True)
def set_account(db: Db, employee_id: str, state: Account) -> Employee:
    """Activate, suspend or close a person's sign-in account. Closing erases its mailbox and cannot be undone.
    Approvals, delegations and course places that name the person stay as they are."""
    employee = db.require(Employee, employee_id)
    if employee.account == "closed":
        raise Refusal("This account is closed for good.")
    if state != "active" and db.find(Employee, manager_id=employee_id, account="active"):
        raise Refusal("People still report to this person.")
    employee.account = state
    return employee


@tool()
def list_delegations(db: Db, giver_id: str | None = None, delegate_id: str | None = None) -> list[Delegation]:
    """Delegations, by the person who gave them or by the person who holds them."""
    return find_by_ids(db, Delegation, giver_id=giver_id, delegate_id=delegate_id)


@tool(writes=True)
def create_delegation(db: Db, giver_id: str, delegate_id: str, scope: Scope, ends_on: date) -> Delegation:
    """Let one person act for another in one scope, from today until ends_on."""
    giver, delegate = db.require(Employee, giver_id), db.require(Employee, delegate_id)
    if ends_on < db.today:
        raise Refusal("That day has passed.")
    return db.insert(
        Delegation(giver_id=giver.id, delegate_id=delegate.id, scope=scope, starts_on=db.today, ends_on=ends_on)
    )


@tool(writes=True)
def revoke_delegation(db: Db, delegation_id: str) -> Delegation:
    """Revoke a delegation. It cannot be restored."""
    delegation = db.require(Delegation, delegation_id)
    delegation.revoked = True
    return delegation
