"""The workplace handbook as code: verify the user, then settle each request and record it in a ticket."""

from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status
from thinkingbox_sandboxes.workplace.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.workplace.terms import WorkplaceTerms
from thinkingbox_sandboxes.workplace.tools.directory import find_employees
from thinkingbox_tasks.shared.conversation import (
    explain_resolution,
    index_requests,
    refuse_unverified,
    settle_requests,
    verify_user,
)
from thinkingbox_tasks.shared.tickets import ticket_for
from thinkingbox_tasks.workplace.procedure import (
    access,
    engagements,
    expenses,
    hardware,
    leave,
    licences,
    people,
    training,
)
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.remarks import act_on_remarks

Handler = Callable[[Case], TicketResolution | None]
"""A function that carries out a request. It returns the resolution if a rule names one."""

_HANDLERS: dict[TicketCategory, list[Handler]] = {
    "access": [access.request_access, access.review_access, access.set_delegate],
    "engagements": [engagements.staff_team, engagements.close_engagement],
    "licences": [licences.request_licence, licences.trim_licences],
    "hardware": [hardware.replace_laptop, hardware.lost_laptop],
    "expenses": [expenses.settle_expenses, expenses.claim_mileage, expenses.home_office],
    "leave": [leave.book_leave, leave.review_leave, leave.cancel_leave, leave.sick_on_leave],
    "pay": [leave.sell_leave],
    "people": [people.onboard, people.transfer, people.offboard],
    "training": [training.book_course, training.cancel_course, training.renew_training],
}
REQUESTS = index_requests(_HANDLERS)
_STATUS: dict[str, Status] = {
    "referred": "hold",
    "awaiting_approval": "hold",
    "awaiting_return": "pending",
    "unverified": "pending",
}


def serve(desk: Desk, terms: WorkplaceTerms) -> str:
    [user] = desk.call(find_employees, desk.ask("email")).results
    if not verify_user(desk, user.id):
        desk.say("I'm sorry, that code doesn't match, so I can't go any further.")
        category, _ = REQUESTS[desk.ask("request")]
        return refuse_unverified(desk, user.id, category, _status(desk, "unverified"))
    abroad = act_on_remarks(Case(desk, terms, user))
    return settle_requests(desk, lambda _: _settle(Case(desk, terms, user, abroad)))


def _settle(case: Case) -> TicketResolution:
    desk = case.desk
    request = case.ask("request")
    category, handler = REQUESTS[request]
    resolution = handler(case) or _usual_resolution(case)
    explain_resolution(desk, resolution)
    ticket = ticket_for(desk, case.user.id, category, case.subject_id)
    usual: Priority = "high" if ticket.earlier or case.restricted else "normal"
    priority: Priority = desk.choose("TKT-3", "urgent" if request == "lost_laptop" else usual, "normal", "high")
    ticket.file(resolution, _status(desk, resolution), priority)
    return resolution


def _usual_resolution(case: Case) -> TicketResolution:
    if case.referred:
        return "referred"
    return "awaiting_return" if case.recalled else "completed"


def _status(desk: Desk, resolution: str) -> Status:
    status = _STATUS.get(resolution, "solved")
    return desk.choose("TKT-2", status, "pending" if status == "solved" else "solved")
