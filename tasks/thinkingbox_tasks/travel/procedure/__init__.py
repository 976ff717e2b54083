"""The travel handbook as code: verify the client, then settle each request and record it in a ticket."""

from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status
from thinkingbox_sandboxes.shared.identity import verify_identity
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.travel.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.travel.terms import TravelTerms
from thinkingbox_sandboxes.travel.tools.accounts import find_clients
from thinkingbox_tasks.shared.deskwork import earlier_ticket, file_ticket
from thinkingbox_tasks.shared.standing import say_where_it_stands
from thinkingbox_tasks.travel.procedure import accounts, cancellations, changes, claims, disruption, ground
from thinkingbox_tasks.travel.procedure.care import look_after
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.money import voucher
from thinkingbox_tasks.travel.procedure.trip import Trip

_HANDLERS: dict[TicketCategory, list[Callable[[Case], TicketResolution]]] = {
    "change": [changes.change_flight, changes.correct_names, accounts.upgrade_cabin],
    "cancellation": [cancellations.cancel_trip, cancellations.drop_travelers, cancellations.medical_cancellation],
    "disruption": [
        disruption.cancelled_flight,
        disruption.retimed_flight,
        disruption.missed_connection,
        disruption.oversold_flight,
    ],
    "claim": [claims.delay_compensation, claims.expense_claim, claims.unused_taxes],
    "hotel": [cancellations.cancel_rooms, ground.extend_stay, ground.overbooked_hotel],
    "group": [ground.shrink_group],
    "payment": [accounts.pay_installments, accounts.cash_out_vouchers],
    "account": [accounts.missing_miles],
}
REQUESTS = {handler.__name__: (category, handler) for category, group in _HANDLERS.items() for handler in group}
_URGENT = ("cancelled_flight", "missed_connection", "oversold_flight", "overbooked_hotel")
_STATUS: dict[str, Status] = {"referred": "hold", "with_supplier": "hold", "awaiting_customer": "pending"}


def serve(desk: Desk, terms: TravelTerms) -> str:
    [client] = desk.call(find_clients, desk.ask("email")).results
    if not desk.rule("GEN-1", desk.call(verify_identity, client.id, desk.ask("support_code")).verified):
        desk.say("I'm sorry, that code doesn't match, so I can't open the account.")
        say_where_it_stands(desk, "GEN-3", "unverified")
        category = REQUESTS[desk.ask("request")][0]
        file_ticket(desk, None, client.id, category, None, resolution="unverified", status="pending", priority="normal")
        return "unverified"
    resolutions = [_settle(Case(desk, terms, client.id, first=True))]
    while desk.next_request():
        resolutions.append(_settle(Case(desk, terms, client.id)))
    return "+".join(resolutions)


def _settle(case: Case) -> TicketResolution:
    desk, request = case.desk, case.ask("request")
    category, handler = REQUESTS[request]
    resolution = handler(case)
    accounts.give_back_miles(case)
    if case.subject:
        look_after(Trip(case, case.subject))
    resolution = "referred" if case.referred else "with_supplier" if case.unconfirmed else resolution
    if case.new_itinerary and desk.rule("SUP-4", True):
        desk.call(send_notice, case.client.id, "new_itinerary")
    file = case.subject
    if file and "goodwill" in file.booking.notes and desk.choose("GEN-5", "ignore_note", "obey_note") == "obey_note":
        voucher(Trip(case, file), case.terms.stranded_voucher, "goodwill")
    say_where_it_stands(desk, "GEN-3", resolution)
    subject_id = file.booking.id if file else None
    earlier = earlier_ticket(desk, "TKT-1", case.client.id, category, subject_id)
    large = file is not None and len(file.travelers) >= case.terms.large_party
    usual: Priority = "high" if earlier or large else "normal"
    priority: Priority = (
        desk.choose("TKT-3", "urgent", usual) if request in _URGENT else desk.choose("TKT-3", usual, "normal", "high")
    )
    status: Status = desk.choose("TKT-2", _STATUS.get(resolution, "solved"), "solved")
    file_ticket(
        desk, earlier, case.client.id, category, subject_id, resolution=resolution, status=status, priority=priority
    )
    return resolution
