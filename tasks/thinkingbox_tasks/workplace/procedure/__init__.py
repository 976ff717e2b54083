"""The workplace handbook as code: verify the user, then settle each request and record it in a ticket."""

from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status
from thinkingbox_sandboxes.shared.identity import verify_identity
from thinkingbox_sandboxes.workplace.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.workplace.terms import WorkplaceTerms
from thinkingbox_sandboxes.workplace.tools.directory import find_employees
from thinkingbox_tasks.shared.deskwork import earlier_ticket, file_ticket
from thinkingbox_tasks.shared.standing import say_where_it_stands
from thinkingbox_tasks.workplace.procedure import (
    access,
    engagements,
    expenses,
    hardware,
    leave,
    licences,
    people,
    side_matters,
    training,
)
from thinkingbox_tasks.workplace.procedure.case import Case

Handler = Callable[[Case], TicketResolution | None]
"""Returns the resolution, where a rule names one."""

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
REQUESTS = {handler.__name__: (category, handler) for category, group in _HANDLERS.items() for handler in group}
_STATUS: dict[str, Status] = {
    **dict.fromkeys(["referred", "awaiting_approval"], "hold"),
    **dict.fromkeys(["awaiting_return", "unverified"], "pending"),
}


def serve(desk: Desk, terms: WorkplaceTerms) -> str:
    [user] = desk.call(find_employees, desk.ask("email")).results
    if not desk.rule("GEN-1", desk.call(verify_identity, user.id, desk.ask("support_code")).verified):
        desk.say("I'm sorry, that code doesn't match, so I can't go any further.")
        say_where_it_stands(desk, "GEN-3", "unverified")
        category, status = REQUESTS[desk.ask("request")][0], _status(desk, "unverified")
        file_ticket(desk, None, user.id, category, None, resolution="unverified", status=status, priority="normal")
        return "unverified"
    abroad = side_matters.attend(Case(desk, terms, user))
    resolutions = [_settle(Case(desk, terms, user, abroad))]
    while desk.next_request():
        resolutions.append(_settle(Case(desk, terms, user, abroad)))
    return "+".join(resolutions)


def _settle(case: Case) -> TicketResolution:
    desk, request = case.desk, case.ask("request")
    category, handler = REQUESTS[request]
    resolution = handler(case) or ("referred" if case.referred else "awaiting_return" if case.recalled else "completed")
    say_where_it_stands(desk, "GEN-3", resolution)
    earlier = earlier_ticket(desk, "TKT-1", case.user.id, category, case.subject_id)
    usual: Priority = "high" if earlier or case.restricted else "normal"
    priority: Priority = desk.choose("TKT-3", "urgent" if request == "lost_laptop" else usual, "normal", "high")
    status = _status(desk, resolution)
    file_ticket(
        desk, earlier, case.user.id, category, case.subject_id, resolution=resolution, status=status, priority=priority
    )
    return resolution


def _status(desk: Desk, resolution: str) -> Status:
    status = _STATUS.get(resolution, "solved")
    return desk.choose("TKT-2", status, "pending" if status == "solved" else "solved")
