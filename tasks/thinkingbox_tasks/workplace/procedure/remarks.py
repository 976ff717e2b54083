"""The steps that the user's remarks call for, whatever their request is."""

from datetime import date, timedelta

from thinkingbox_sandboxes.shared.helpdesk import list_tickets
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.workplace.tools.access import list_systems, set_access_level
from thinkingbox_sandboxes.workplace.tools.engagements import list_engagements
from thinkingbox_sandboxes.workplace.tools.equipment import list_devices, record_incident
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.grants import active_grants, end_access
from thinkingbox_tasks.workplace.procedure.leave import award_day_in_lieu
from thinkingbox_tasks.workplace.remarks import ABROAD, DROPPED, WORKED, covers_day


def act_on_remarks(case: Case) -> bool:
    """Act on the remarks in the chat and on earlier tickets.

    Return whether the user is abroad, which also bears on their requests.
    """
    user = case.user
    says = case.ask("aside")
    notes = " ".join(ticket.notes for ticket in case.read_all(list_tickets, requester_id=user.id))
    notes = case.value("GEN-8", whole_file=notes, chat_only="")
    if says == "password" and case.rule("ACC-10", True):
        case.desk.call(send_notice, user.id, "password_reset")
        case.refer("security", user.id)
    if says == "relative":
        _report_relative(case, case.ask("employer"))
    if says == "worked":
        award_day_in_lieu(case, case.today - timedelta(days=case.today.weekday() + 2))
    if worked := WORKED.read(notes):
        award_day_in_lieu(case, date.fromisoformat(worked["day"]))
    if says == "dropped":
        _record_accident(case, case.today)
    if dropped := DROPPED.read(notes):
        _record_accident(case, date.fromisoformat(dropped["day"]))
    stay = ABROAD.read(f"{notes} {user.notes}")
    abroad = says == "abroad" or bool(stay and covers_day(stay, case.today))
    if abroad:
        _make_restricted_read_only(case)
    return abroad


def _report_relative(case: Case, employer: str) -> None:
    portfolio = case.read(list_engagements)
    clients = {client.id for client in portfolio.clients if client.name == employer}
    if not case.rule("ENG-10", bool(clients)):
        return
    case.refer("legal", case.user.id)
    engagements = {engagement.id for engagement in portfolio.engagements if engagement.client_id in clients}
    workspaces = {system.id for system in case.read(list_systems) if system.engagement_id in engagements}
    for grant in active_grants(case, employee_id=case.user.id):
        if grant.system_id in workspaces:
            end_access(case, grant, "off_engagement")


def _record_accident(case: Case, day: date) -> None:
    kit = case.read(list_devices, case.user.id)
    [phone] = [device for device in kit.devices if (device.model, device.status) == ("phone", "in_use")]
    logged = any(
        (incident.device_id, incident.kind) == (phone.id, "accident") and incident.reported_on >= day
        for incident in kit.incidents
    )
    if case.rule("HW-10", not logged):
        case.desk.call(record_incident, phone.id, "accident")


def _make_restricted_read_only(case: Case) -> None:
    restricted = {system.id for system in case.read(list_systems) if system.tier == "restricted"}
    for grant in active_grants(case, employee_id=case.user.id):
        if grant.level == "write" and case.rule("ACC-11", grant.system_id in restricted):
            case.desk.call(set_access_level, grant.id, "read")
