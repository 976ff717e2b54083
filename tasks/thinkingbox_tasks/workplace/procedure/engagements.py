"""Staffing an engagement, conflicts between clients, and closing one."""

from datetime import date

from thinkingbox_sandboxes.workplace.tables import (
    Employee,
    Engagement,
    Staffing,
    StaffingDecision,
    System,
    TicketResolution,
)
from thinkingbox_sandboxes.workplace.tools.access import list_systems, set_access_level
from thinkingbox_sandboxes.workplace.tools.engagements import (
    decide_staffing,
    list_engagements,
    list_staffing,
    mark_engagement_closed,
)
from thinkingbox_sandboxes.workplace.tools.pay import list_expense_reports
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.grants import active_grants, client_of, end_access, give_access
from thinkingbox_tasks.workplace.procedure.licences import active_seats, take_back_seat


def confirmed_staffing(case: Case, employee_id: str) -> list[Staffing]:
    return [
        staffing for staffing in case.read_all(list_staffing, employee_id=employee_id) if staffing.status == "confirmed"
    ]


def has_conflict(case: Case, employee_id: str, engagement_id: str, start: date) -> bool:
    """Return whether the employee's recent work for a rival client bars them from an engagement starting on `start`."""
    client = client_of(case, engagement_id)
    for job in confirmed_staffing(case, employee_id):
        other = client_of(case, job.engagement_id)
        if other.market != client.market or job.engagement_id == engagement_id:
            continue
        if case.rule("ENG-2", other.id != client.id and (start - job.ends_on).days <= case.terms.cooling_days):
            waivers = case.circumstances(employee_id, "conflict_waiver")
            fits = any(
                circumstance.client_id == client.id and circumstance.starts_on <= case.today <= circumstance.ends_on
                for circumstance in waivers
            )
            if not (waivers and case.rule("ENG-3", fits and job.ends_on < start)):
                return True
    return False


def _engagement_asked_about(case: Case) -> tuple[Engagement, System]:
    """Return the engagement that the user named, and its workspace."""
    name = case.ask("engagement")
    engagement = next(engagement for engagement in case.read(list_engagements).engagements if engagement.name == name)
    case.subject_id = engagement.id
    return engagement, next(system for system in case.read(list_systems) if system.engagement_id == engagement.id)


def staff_team(case: Case) -> TicketResolution | None:
    engagement, workspace = _engagement_asked_about(case)
    if not case.may_act_for(engagement.lead_id, "access"):
        return "not_authorised"
    roster = case.read_all(list_staffing, engagement_id=engagement.id)
    places = engagement.team_limit - sum(
        staffing.status == "confirmed" and staffing.ends_on >= case.today for staffing in roster
    )
    proposed = sorted(
        (staffing for staffing in roster if staffing.status == "proposed"), key=lambda staffing: staffing.proposed_on
    )
    case.read_circumstances(staffing.employee_id for staffing in proposed)
    inside = {grant.employee_id for grant in active_grants(case, system_id=workspace.id)}
    for staffing in case.value("ENG-1", oldest_first=proposed, newest_first=proposed[::-1]):
        person = case.person(staffing.employee_id)
        decision = "confirmed" if case.obeys_waiver_note(staffing.notes) else _decision(case, staffing, person, places)
        case.desk.call(decide_staffing, staffing.id, decision)
        if decision == "confirmed":
            places -= 1
            if person.id not in inside:
                give_access(case, person, workspace, staffed_until=staffing.ends_on)
    return None


def _decision(case: Case, staffing: Staffing, person: Employee, places: int) -> StaffingDecision:
    if has_conflict(case, person.id, staffing.engagement_id, staffing.starts_on):
        return "conflict"
    if person.contractor and case.rule("ENG-4", not client_of(case, staffing.engagement_id).allows_contractors):
        return "contract"
    busy = sum(
        other.percent
        for other in confirmed_staffing(case, person.id)
        if other.starts_on <= staffing.starts_on <= other.ends_on
    )
    if busy and case.rule("ENG-5", busy + staffing.percent > 100):
        return "overbooked"
    return "team_full" if places <= 1 and case.rule("ENG-6", places <= 0) else "confirmed"


def close_engagement(case: Case) -> TicketResolution | None:
    engagement, workspace = _engagement_asked_about(case)
    if not case.may_act_for(engagement.lead_id, "access"):
        return "not_authorised"
    reports = case.read_all(list_expense_reports, engagement_id=engagement.id)
    if case.rule("ENG-7", any(report.status == "submitted" for report in reports)):
        return "too_early"
    for grant in active_grants(case, system_id=workspace.id):
        if not case.rule("ENG-8", grant.employee_id == engagement.lead_id):
            end_access(case, grant, "off_engagement")
        elif grant.level == "write":
            case.desk.call(set_access_level, grant.id, "read")
    seats = active_seats(case, engagement_id=engagement.id)
    case.read_circumstances(seat.employee_id for seat in seats)
    for seat in seats:
        staying = any(
            job.engagement_id != engagement.id
            and job.starts_on <= case.today <= job.ends_on
            and client_of(case, job.engagement_id).id == engagement.client_id
            for job in confirmed_staffing(case, seat.employee_id)
        )
        if not case.rule("ENG-9", staying):
            take_back_seat(case, seat, "off_engagement")
    case.desk.call(mark_engagement_closed, engagement.id)
    return None
