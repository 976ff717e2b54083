"""The insurance handbook as code: verify the policyholder, then settle each request and record it in a ticket."""

from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.insurance.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.insurance.terms import InsuranceTerms
from thinkingbox_sandboxes.insurance.tools.accounts import find_holders
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status
from thinkingbox_sandboxes.shared.identity import verify_identity
from thinkingbox_tasks.insurance.procedure import billing, drivers, losses, settlements, vehicles
from thinkingbox_tasks.insurance.procedure.case import PAID_OUT, Case, Client
from thinkingbox_tasks.insurance.procedure.follow_ups import clear_diary
from thinkingbox_tasks.insurance.procedure.remarks import put_risks_right
from thinkingbox_tasks.shared.deskwork import earlier_ticket, file_ticket
from thinkingbox_tasks.shared.standing import say_where_it_stands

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
REQUESTS = {handler.__name__: (category, handler) for category, group in _HANDLERS.items() for handler in group}


def serve(desk: Desk, terms: InsuranceTerms) -> str:
    [holder] = desk.call(find_holders, desk.ask("email")).results
    if not desk.rule("GEN-1", desk.call(verify_identity, holder.id, desk.ask("support_code")).verified):
        desk.say("I'm sorry, that code doesn't match, so I can't go into the file.")
        say_where_it_stands(desk, "GEN-3", "unverified")
        category = REQUESTS[desk.ask("request")][0]
        file_ticket(desk, None, holder.id, category, None, resolution="unverified", status="pending", priority="normal")
        return "unverified"
    client = Client(desk, holder.id)
    first = Case(client, terms)
    resolutions = [_settle(first)]
    put_risks_right(first)
    while desk.next_request():
        resolutions.append(_settle(Case(client, terms)))
    return "+".join(resolutions)


def _settle(case: Case) -> TicketResolution:
    desk, (category, handler) = case.desk, REQUESTS[case.ask("request")]
    if category in ("settlement", "roadside") and case.under("investigation") and case.rule("SPC-4", True):
        case.refer("investigations")
    else:
        handler(case)
    clear_diary(case, billing=category == "billing" and case.granted)
    case.state_totals()
    resolution: TicketResolution = "referred" if case.referred else "completed" if case.granted else "declined"
    say_where_it_stands(desk, "GEN-3", resolution)
    earlier = earlier_ticket(desk, "TKT-1", case.client.id, category, case.policy.id)
    waited = earlier is not None and earlier.opened_at.astimezone(desk.now.tzinfo).date() < case.today
    large = case.totals[PAID_OUT] >= case.terms.high_priority_payout
    priority: Priority = "urgent" if case.lapsed else "high" if waited or large else "normal"
    status: Status = desk.choose("TKT-2", "hold", "solved") if case.referred else "solved"
    priority = desk.choose("TKT-3", priority, "normal")
    if not earlier or (earlier.resolution, earlier.status, earlier.priority) != (resolution, status, priority):
        file_ticket(
            desk,
            earlier,
            case.client.id,
            category,
            case.policy.id,
            resolution=resolution,
            status=status,
            priority=priority,
        )
    return resolution
