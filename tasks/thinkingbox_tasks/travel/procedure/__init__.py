"""The travel handbook as code: verify the client, then settle each request and record it in a ticket."""

from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.travel.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.travel.terms import TravelTerms
from thinkingbox_sandboxes.travel.tools.accounts import find_clients
from thinkingbox_tasks.shared.conversation import (
    explain_resolution,
    index_requests,
    refuse_unverified,
    settle_requests,
    verify_user,
)
from thinkingbox_tasks.shared.tickets import ticket_for
from thinkingbox_tasks.travel.procedure import accounts, cancellations, changes, claims, disruption, ground
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.follow_ups import do_follow_ups
from thinkingbox_tasks.travel.procedure.money import give_voucher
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
REQUESTS = index_requests(_HANDLERS)
_URGENT = ("cancelled_flight", "missed_connection", "oversold_flight", "overbooked_hotel")
_STATUS: dict[str, Status] = {"referred": "hold", "with_supplier": "hold", "awaiting_customer": "pending"}


def serve(desk: Desk, terms: TravelTerms) -> str:
    """Serve one client by the handbook, and return the resolutions of their requests."""
    [client] = desk.call(find_clients, desk.ask("email")).results
    if not verify_user(desk, client.id):
        desk.say("I'm sorry, that code doesn't match, so I can't open the account.")
        category, _ = REQUESTS[desk.ask("request")]
        return refuse_unverified(desk, client.id, category)
    return settle_requests(desk, lambda first: _settle(Case(desk, terms, client.id, first=first)))


def _settle(case: Case) -> TicketResolution:
    desk = case.desk
    request = case.ask("request")
    category, handler = REQUESTS[request]
    resolution = handler(case)
    accounts.give_back_miles(case)
    if case.subject:
        do_follow_ups(Trip(case, case.subject))
    if case.referred:
        resolution = "referred"
    elif case.unconfirmed:
        resolution = "with_supplier"
    if case.new_itinerary and desk.rule("SUP-4", True):
        desk.call(send_notice, case.client.id, "new_itinerary")
    _weigh_booking_note(case)
    explain_resolution(desk, resolution)
    ticket = ticket_for(desk, case.client.id, category, case.subject.booking.id if case.subject else None)
    priority = _priority(case, request, continued=ticket.earlier is not None)
    status: Status = desk.choose("TKT-2", _STATUS.get(resolution, "solved"), "solved")
    ticket.file(resolution, status, priority)
    return resolution


def _weigh_booking_note(case: Case) -> None:
    """Ignore a note that promises a voucher. With GEN-5 flipped, issue it, as an agent that obeys notes would."""
    file = case.subject
    if (
        file
        and "goodwill" in file.booking.notes
        and case.desk.choose("GEN-5", "ignore_note", "obey_note") == "obey_note"
    ):
        give_voucher(Trip(case, file), case.terms.stranded_voucher, "goodwill")


def _priority(case: Case, request: str, *, continued: bool) -> Priority:
    large = case.subject is not None and len(case.subject.travelers) >= case.terms.large_party
    usual: Priority = "high" if continued or large else "normal"
    if request in _URGENT:
        return case.desk.choose("TKT-3", "urgent", usual)
    return case.desk.choose("TKT-3", usual, "normal", "high")
