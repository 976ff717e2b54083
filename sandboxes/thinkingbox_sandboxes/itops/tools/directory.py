"""Tools for people, access, licences and budgets."""

from datetime import date
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.itops.tables import Absence, Budget, Group, HrEvent, Membership, Person, Pool, ServiceAccount
from thinkingbox_sandboxes.shared.changes import Count, require_future

_MAX_SEATS_BOUGHT = 200


def require_active(db: Db, person_id: str) -> Person:
    person = db.require(Person, person_id)
    if person.status != "active":
        raise Refusal(f"{person_id} is {person.status}.")
    return person


def require_login(db: Db, login_id: str) -> Person | ServiceAccount:
    login = db.require_any(login_id)
    if not isinstance(login, Person | ServiceAccount):
        raise Refusal(f"{login_id} is neither a person nor a service account.")
    return login


def _require_team(db: Db, team_id: str) -> Group:
    team = db.require(Group, team_id)
    if team.kind != "team":
        raise Refusal(f"{team_id} is not a team.")
    return team


@tool(writes=True)
def disable_person(db: Db, person_id: str) -> Person:
    """Disable a person's login. This is final, and changes no other record."""
    person = require_active(db, person_id)
    person.status = "disabled"
    return person


@tool(writes=True)
def record_transfer(db: Db, person_id: str, team_id: str, effective_on: date) -> HrEvent:
    """Add a move to another team to the HR feed."""
    person, team = require_active(db, person_id), _require_team(db, team_id)
    if db.find(HrEvent, person_id=person.id, effective_on=require_future(db, effective_on)):
        raise Refusal(f"{person_id} already has an HR event on {effective_on}.")
    return db.insert(HrEvent(person_id=person.id, kind="transfer", team_id=team.id, effective_on=effective_on))


@tool(writes=True)
def correct_hr_event(db: Db, event_id: str, team_id: str) -> HrEvent:
    """Correct the team of an HR event that has not taken effect."""
    event = db.require(HrEvent, event_id)
    if event.effective_on <= db.today:
        raise Refusal(f"{event_id} has taken effect.")
    event.team_id = _require_team(db, team_id).id
    return event


@tool(writes=True)
def add_member(db: Db, group_id: str, member_id: str, last_day: date | None = None) -> Membership:
    """Put a person or service account in an access group from today."""
    group, member = db.require(Group, group_id), require_login(db, member_id)
    if group.kind != "access":
        raise Refusal(f"{group_id} is a team, whose members come from the HR feed.")
    if last_day:
        require_future(db, last_day)
    return db.insert(Membership(member_id=member.id, group_id=group.id, first_day=db.today, last_day=last_day))


@tool(writes=True)
def update_membership(db: Db, membership_id: str, last_day: date) -> Membership:
    """Extend a membership. One that was added today may also be shortened, to end as early as today."""
    membership = db.require(Membership, membership_id)
    if last_day != db.today:
        require_future(db, last_day)
    if membership.first_day != db.today and last_day < (membership.last_day or date.max):
        raise Refusal(f"Only the owner of {membership.group_id} may shorten {membership_id}.")
    membership.last_day = last_day
    return membership


@tool(writes=True)
def set_account_owner(db: Db, service_account_id: str, person_id: str) -> ServiceAccount:
    """Give a service account another owner."""
    account = db.require(ServiceAccount, service_account_id)
    account.owner_id = require_active(db, person_id).id
    return account


@tool(writes=True)
def set_cover(db: Db, absence_id: str, person_id: str) -> Absence:
    """Name who covers for an absence."""
    absence = db.require(Absence, absence_id)
    absence.cover_id = require_active(db, person_id).id
    return absence


@tool(writes=True)
def buy_seats(db: Db, pool_id: str, seats: Count) -> Pool:
    """Buy more seats for a licence pool, up to 200 in all. This is final."""
    pool = db.require(Pool, pool_id)
    if pool.bought + seats > _MAX_SEATS_BOUGHT:
        raise Refusal(f"The desk may buy at most {_MAX_SEATS_BOUGHT} seats for a pool.")
    pool.bought += seats
    pool.seats += seats
    return pool


@tool(writes=True)
def raise_budget(db: Db, budget_id: str, extra: Annotated[int, Field(ge=0)]) -> Budget:
    """Set a budget's extra dollars, which may at most double it."""
    budget = db.require(Budget, budget_id)
    if extra > budget.dollars:
        raise Refusal(f"{budget_id} may have at most {budget.dollars} extra dollars.")
    budget.extra = extra
    return budget
