"""The insurance handbook as code: verify the policyholder, then settle each request and record it in a ticket."""

from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.insurance.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.insurance.terms import InsuranceTerms
from thinkingbox_sandboxes.insurance.tools.accounts import find_holders
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status, Ticket
from thinkingbox_tasks.insurance.procedure import billing, drivers, losses, settlements, vehicles
from thinkingbox_tasks.insurance.procedure.case import PAID_OUT, Case, Client
from thinkingbox_tasks.insurance.procedure.follow_ups import cancel_stale_bookings
from thinkingbox_tasks.insurance.procedure.remarks import act_on_remarks
from thinkingbox_tasks.shared.conversation import (
    explain_resolution,
    index_requests,
    refuse_unverified,
    settle_requests,
    verify_user,
)
from thinkingbox_tasks.shared.tickets import ticket_for

_HANDLERS: dict[TicketCategory, list[Callable[[Case], None]]] = {
    "vehicles": [vehicles.add_vehicles, vehicles.remove_vehicles, vehicles.change_deductibles, vehicles.store_vehicles],
    "drivers": [drivers.add_drivers, drivers.review_drivers],
    "discounts": [drivers.claim_discounts, drivers.mileage_rebate],
    "billing": [billing.lump_sum, billing.late_fees, billing.move_due_date, billing.payment_plan, billing.reinstate],
    "cancellation": [billing.cancel],
    "loss": [losses.report_loss, losses.storm_damage],
    "settlement": [settlements.pay_bills, settlements.total_loss, settlements.deductible_refund],
    "roadside": [settlements.roadside_receipts],
}
REQUESTS = index_requests(_HANDLERS)


def serve(desk: Desk, terms: InsuranceTerms) -> str:
    [holder] = desk.call(find_holders, desk.ask("email")).results
    if not verify_user(desk, holder.id):
        desk.say("I'm sorry, that code doesn't match, so I can't go into the file.")
        category, _ = REQUESTS[desk.ask("request")]
        return refuse_unverified(desk, holder.id, category)
    client = Client(desk, holder.id)
    return settle_requests(desk, lambda first: _settle(Case(client, terms), first))


def _settle(case: Case, first: bool) -> TicketResolution:
    category, handler = REQUESTS[case.ask("request")]
    if category in ("settlement", "roadside") and case.has_arrangement("investigation") and case.rule("SPC-4", True):
        case.refer("investigations")
    else:
        handler(case)
    cancel_stale_bookings(case, billing=category == "billing" and case.granted)
    case.state_totals()
    explain_resolution(case.desk, case.resolution)
    _file_ticket(case, category)
    if first:
        act_on_remarks(case)
    return case.resolution


def _file_ticket(case: Case, category: TicketCategory) -> None:
    desk = case.desk
    ticket = ticket_for(desk, case.client.id, category, case.policy.id)
    earlier = ticket.earlier
    status: Status = desk.choose("TKT-2", "hold", "solved") if case.referred else "solved"
    priority: Priority = desk.choose("TKT-3", _priority(case, earlier), "normal")
    if not earlier or (earlier.resolution, earlier.status, earlier.priority) != (case.resolution, status, priority):
        ticket.file(case.resolution, status, priority)


def _priority(case: Case, earlier: Ticket | None) -> Priority:
    waited = earlier is not None and earlier.opened_at.astimezone(case.desk.now.tzinfo).date() < case.today
    large = case.totals[PAID_OUT] >= case.terms.high_priority_payout
    if case.lapsed:
        return "urgent"
    return "high" if waited or large else "normal"
