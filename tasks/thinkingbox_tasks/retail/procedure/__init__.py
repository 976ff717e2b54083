"""The retail handbook as code: verify the customer, then settle each request and record it in a ticket."""

from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.retail.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.retail.terms import RetailTerms
from thinkingbox_sandboxes.retail.tools.accounts import find_customers
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status, Ticket
from thinkingbox_sandboxes.shared.identity import verify_identity
from thinkingbox_tasks.retail.procedure import billing, delivery, orders, products, returns, rewards, visits
from thinkingbox_tasks.retail.procedure.case import Case, Tally
from thinkingbox_tasks.retail.procedure.circumstances import Circumstances
from thinkingbox_tasks.retail.procedure.loose_ends import follow_a_move, tie_up
from thinkingbox_tasks.retail.procedure.money import disregard_notes
from thinkingbox_tasks.shared.deskwork import STATUSES, file_ticket
from thinkingbox_tasks.shared.standing import say_where_it_stands

Handler = Callable[[Case], TicketResolution]

_HANDLERS: dict[TicketCategory, list[Handler]] = {
    "delivery": [delivery.late_parcel, delivery.late_orders, delivery.missing_parcel, orders.change_address],
    "product": [
        products.damaged_item,
        products.damaged_delivery,
        products.wrong_item,
        products.repair,
        products.recall,
    ],
    "return": [
        returns.return_item,
        returns.return_several,
        returns.return_refund,
        returns.overdue_refunds,
        returns.exchange,
        returns.gift_return,
    ],
    "cancellation": [orders.cancel_order, orders.cancel_several, products.cancel_plan],
    "billing": [billing.price_match, billing.price_review, billing.missed_promotion, billing.double_charge],
    "appointment": [visits.move_visit, visits.missed_visit],
    "rewards": [
        rewards.missing_points,
        rewards.points_review,
        rewards.redeem_points,
        rewards.stop_membership,
        rewards.go_premier,
        rewards.lost_gift_card,
    ],
    "security": [orders.unknown_order],
}
REQUESTS = {handler.__name__: (category, handler) for category, group in _HANDLERS.items() for handler in group}
_STATUS: dict[str, Status] = {
    **dict.fromkeys(["with_carrier", "repair_opened", "referred"], "hold"),
    **dict.fromkeys(["awaiting_customer", "awaiting_return", "unverified"], "pending"),
}


def serve(desk: Desk, terms: RetailTerms) -> str:
    [customer] = desk.call(find_customers, desk.ask("email")).results
    if not desk.rule("GEN-1", desk.call(verify_identity, customer.id, desk.ask("support_code")).verified):
        desk.say("I'm sorry, that code doesn't match, so I can't go into the account.")
        say_where_it_stands(desk, "GEN-3", "unverified")
        category, status = REQUESTS[desk.ask("request")][0], _status(desk, "unverified")
        file_ticket(desk, None, customer.id, category, None, resolution="unverified", status=status, priority="normal")
        return "unverified"
    circumstances = Circumstances(desk, customer.id)
    resolutions = [_settle(Case(desk, terms, customer.id, circumstances, Tally()), first=True)]
    while desk.next_request():
        resolutions.append(_settle(Case(desk, terms, customer.id, circumstances, Tally())))
    return "+".join(resolutions)


def _settle(case: Case, first: bool = False) -> TicketResolution:
    desk, request = case.desk, case.ask("request")
    category, handler = REQUESTS[request]
    resolution = handler(case)
    tie_up(case)
    if first:
        follow_a_move(case)
    if case.tally.withheld:
        resolution = "referred"
    disregard_notes(case)
    for words, cents in case.tally.totals.items():
        desk.state("GEN-3", f"In all, {words}", cents=cents)
    if case.tally.points_added:
        desk.state("GEN-3", "In all, points added:", number=case.tally.points_added)
    say_where_it_stands(desk, "GEN-3", resolution)
    earlier = _ticket_to_continue(case, category)
    valuable = case.has_order and case.order.total_cents >= case.terms.high_priority_total
    priority: Priority = "high" if earlier or valuable else "normal"
    if request in ("recall", "unknown_order"):
        priority = desk.choose("TKT-3", "urgent", priority)
    else:
        priority = desk.choose("TKT-3", priority, "normal", "high")
    status = _status(desk, resolution)
    file_ticket(
        desk,
        earlier,
        case.customer.id,
        category,
        case.subject_id,
        resolution=resolution,
        status=status,
        priority=priority,
    )
    return resolution


def _ticket_to_continue(case: Case, category: str) -> Ticket | None:
    live = (ticket for ticket in case.tickets if ticket.subject_id == case.subject_id and ticket.status != "closed")
    return next((ticket for ticket in live if case.desk.rule("TKT-1", ticket.category == category)), None)


def _status(desk: Desk, resolution: str) -> Status:
    return desk.choose("TKT-2", _STATUS.get(resolution, "solved"), *STATUSES)
