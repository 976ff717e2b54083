"""What the user lets drop, in the chat or in an earlier ticket, that the handbook acts on whatever the request."""

from datetime import date, timedelta

from thinkingbox_sandboxes.shared.helpdesk import list_tickets
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.workplace.tools.access import list_systems, set_access_level
from thinkingbox_sandboxes.workplace.tools.engagements import list_engagements
from thinkingbox_sandboxes.workplace.tools.equipment import list_devices, record_incident
from thinkingbox_tasks.workplace import remarks
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.grants import active_grants, end_access
from thinkingbox_tasks.workplace.procedure.leave import day_in_lieu


def attend(case: Case) -> bool:
    """Returns whether the user is abroad, which also bears on their requests."""
    user, aside = case.user, case.ask("aside")
    notes = " ".join(ticket.notes for ticket in case.pages(list_tickets, requester_id=user.id))
    notes = case.value("GEN-8", whole_file=notes, chat_only="")
    if aside == "password" and case.rule("ACC-10", True):
        case.desk.call(send_notice, user.id, "password_reset")
        case.refer("security", user.id)
    if aside == "relative":
        _relative(case, case.ask("employer"))
    if aside == "worked":
        day_in_lieu(case, case.today - timedelta(days=case.today.weekday() + 2))
    if worked := remarks.WORKED.read(notes):
        day_in_lieu(case, date.fromisoformat(worked["day"]))
    if aside == "dropped":
        _accident(case, case.today)
    if dropped := remarks.DROPPED.read(notes):
        _accident(case, date.fromisoformat(dropped["day"]))
    stay = remarks.ABROAD.read(f"{notes} {user.notes}")
    abroad = aside == "abroad" or bool(stay and remarks.includes(stay, case.today))
    if abroad:
        _lower_restricted(case)
    return abroad


def _relative(case: Case, employer: str) -> None:
    portfolio = case.read(list_engagements)
    clients = {client.id for client in portfolio.clients if client.name == employer}
    if not case.rule("ENG-10", bool(clients)):
        return
    case.refer("legal", case.user.id)
    engagements = {one.id for one in portfolio.engagements if one.client_id in clients}
    workspaces = {one.id for one in case.read(list_systems) if one.engagement_id in engagements}
    for grant in active_grants(case, employee_id=case.user.id):
        if grant.system_id in workspaces:
            end_access(case, grant, "off_engagement")


def _accident(case: Case, day: date) -> None:
    kit = case.read(list_devices, case.user.id)
    [phone] = [one for one in kit.devices if (one.model, one.status) == ("phone", "in_use")]
    logged = any(
        (one.device_id, one.kind) == (phone.id, "accident") and one.reported_on >= day for one in kit.incidents
    )
    if case.rule("HW-10", not logged):
        case.desk.call(record_incident, phone.id, "accident")


def _lower_restricted(case: Case) -> None:
    restricted = {one.id for one in case.read(list_systems) if one.tier == "restricted"}
    for grant in active_grants(case, employee_id=case.user.id):
        if grant.level == "write" and case.rule("ACC-11", grant.system_id in restricted):
            case.desk.call(set_access_level, grant.id, "read")
