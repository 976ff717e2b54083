"""The retail handbook as code: verify the customer, then settle each request and record it in a ticket."""

from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.retail.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.retail.terms import RetailTerms
from thinkingbox_sandboxes.retail.tools.accounts import find_customers
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status
from thinkingbox_tasks.retail.procedure import billing, delivery, orders, products, returns, rewards, visits
from thinkingbox_tasks.retail.procedure.case import Case, Tally
from thinkingbox_tasks.retail.procedure.circumstances import Circumstances
from thinkingbox_tasks.retail.procedure.follow_ups import do_follow_ups
from thinkingbox_tasks.retail.procedure.remarks import redirect_orders_after_move, weigh_order_note
from thinkingbox_tasks.shared.conversation import (
    explain_resolution,
    index_requests,
    refuse_unverified,
    settle_requests,
    verify_user,
)
from thinkingbox_tasks.shared.tickets import STATUSES, ticket_for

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
REQUESTS = index_requests(_HANDLERS)
_STATUS: dict[str, Status] = {
    **dict.fromkeys(["with_carrier", "repair_opened", "referred"], "hold"),
    **dict.fromkeys(["awaiting_customer", "awaiting_return", "unverified"], "pending"),
}


def serve(desk: Desk, terms: RetailTerms) -> str:
    """Serve one customer by the handbook, and return the resolutions of their requests."""
    [customer] = desk.call(find_customers, desk.ask("email")).results
    if not verify_user(desk, customer.id):
        desk.say("I'm sorry, that code doesn't match, so I can't go into the account.")
        category, _ = REQUESTS[desk.ask("request")]
        return refuse_unverified(desk, customer.id, category, _status(desk, "unverified"))
    circumstances = Circumstances(desk, customer.id)
    return settle_requests(desk, lambda first: _settle(Case(desk, terms, customer.id, circumstances, Tally()), first))


def _settle(case: Case, first: bool) -> TicketResolution:
    desk = case.desk
    request = case.ask("request")
    category, handler = REQUESTS[request]
    resolution = handler(case)
    do_follow_ups(case)
    if first:
        redirect_orders_after_move(case)
    if case.tally.withheld:
        resolution = "referred"
    weigh_order_note(case)
    for words, cents in case.tally.totals.items():
        desk.state("GEN-3", f"In all, {words}", cents=cents)
    if case.tally.points_added:
        desk.state("GEN-3", "In all, points added:", number=case.tally.points_added)
    explain_resolution(desk, resolution)
    ticket = ticket_for(desk, case.customer.id, category, case.subject_id, case.tickets)
    priority = _priority(case, request, continued=ticket.earlier is not None)
    ticket.file(resolution, _status(desk, resolution), priority)
    return resolution


def _priority(case: Case, request: str, *, continued: bool) -> Priority:
    valuable = case.has_order and case.order.total_cents >= case.terms.high_priority_total
    usual: Priority = "high" if continued or valuable else "normal"
    if request in ("recall", "unknown_order"):
        return case.desk.choose("TKT-3", "urgent", usual)
    return case.desk.choose("TKT-3", usual, "normal", "high")


def _status(desk: Desk, resolution: str) -> Status:
    return desk.choose("TKT-2", _STATUS.get(resolution, "solved"), *STATUSES)
