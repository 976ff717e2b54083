"""Giving and ending access, for every request that does either."""

from datetime import date, timedelta

from thinkingbox_sandboxes.workplace.tables import AccessGrant, Client, Employee, EndReason, Level, System
from thinkingbox_sandboxes.workplace.tools.access import grant_access, list_grants, list_systems, revoke_access
from thinkingbox_sandboxes.workplace.tools.engagements import list_engagements
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.licences import active_seats, take_back_seat
from thinkingbox_tasks.workplace.procedure.training import is_certified


def system_named(case: Case) -> System:
    name = case.ask("system")
    system = next(system for system in case.read(list_systems) if system.name == name)
    case.subject_id = system.id
    case.restricted = system.tier == "restricted"
    return system


def active_grants(case: Case, **where: str) -> list[AccessGrant]:
    return [grant for grant in case.read_all(list_grants, **where) if grant.status == "active"]


def client_of(case: Case, engagement_id: str) -> Client:
    portfolio = case.read(list_engagements)
    client_id = next(engagement.client_id for engagement in portfolio.engagements if engagement.id == engagement_id)
    return next(client for client in portfolio.clients if client.id == client_id)


def _system_of(case: Case, grant: AccessGrant) -> System:
    return next(system for system in case.read(list_systems) if system.id == grant.system_id)


def may_write(case: Case, person: Employee, system: System) -> bool:
    if case.rule("ACC-4", person.contractor) or (system.tier == "restricted" and case.is_abroad(person)):
        return False
    return not system.course_id or case.rule("ACC-5", is_certified(case, person, system.course_id))


def give_access(
    case: Case, person: Employee, system: System, level: Level = "write", staffed_until: date | None = None
) -> None:
    """Grant access at the highest level and for the longest time that the rules allow."""
    usual = case.today + timedelta(days=case.terms.grant_days)
    short = case.today + timedelta(days=case.terms.restricted_grant_days)
    expiry = case.value("ACC-3", restricted=short, usual=usual) if system.tier == "restricted" else usual
    if staffed_until:
        expiry = case.value("ACC-3", staffing=min(expiry, staffed_until), tier=expiry)
    if case.is_leaving(person) and person.last_day:
        expiry = min(expiry, person.last_day)
    level = "write" if level == "write" and may_write(case, person, system) else "read"
    case.write_once(
        lambda: case.desk.call(grant_access, person.id, system.id, level, expiry),
        lambda: [
            grant
            for grant in case.read_all_afresh(list_grants, employee_id=person.id, system_id=system.id)
            if grant.status == "active"
        ],
    )
    if system.engagement_id:
        _shut_out_of_rivals(case, person, client_of(case, system.engagement_id))


def _shut_out_of_rivals(case: Case, person: Employee, client: Client) -> None:
    for grant in active_grants(case, employee_id=person.id):
        engagement_id = _system_of(case, grant).engagement_id
        other = client_of(case, engagement_id) if engagement_id else client
        if other.id != client.id and case.rule("ACC-12", other.market == client.market):
            end_access(case, grant, "off_engagement")


def end_access(case: Case, grant: AccessGrant, reason: EndReason) -> None:
    """Revoke a grant, and release the holder's seat of the system's add-on."""
    ended = case.write_once(
        lambda: case.desk.call(revoke_access, grant.id, reason),
        lambda: [
            other
            for other in case.read_all_afresh(list_grants, employee_id=grant.employee_id, system_id=grant.system_id)
            if other.id == grant.id and other.status != "active"
        ],
    )
    if ended and case.rule("ACC-6", ended.status == "removal_pending"):
        case.refer("client_it", grant.id)
    add_on_id = _system_of(case, grant).add_on_id
    if not add_on_id:
        return
    for seat in active_seats(case, software_id=add_on_id):
        if seat.employee_id == grant.employee_id and case.rule("LIC-7", True):
            take_back_seat(case, seat, reason)


def approval_recipient(case: Case, approver_id: str, applicant_id: str) -> str:
    """Return who is sent this approver's approval: their delegate, they themselves, or their manager."""
    delegates = case.delegates(approver_id, "access", case.today)
    if delegates and case.rule("AUT-4", True):
        if not case.rule("AUT-3", delegates[0] == applicant_id):
            return delegates[0]
    elif not case.has_circumstance(approver_id, "long_absence"):
        return approver_id
    return case.person(case.person(approver_id).manager_id).id
