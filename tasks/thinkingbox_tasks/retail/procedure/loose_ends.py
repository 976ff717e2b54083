"""The work that nobody asks for: what the file shows, and what a request leaves behind (GEN-11)."""

from thinkingbox_sandboxes.retail.tools.orders import get_order, set_order_address
from thinkingbox_sandboxes.retail.tools.service import cancel_appointment, get_service_history
from thinkingbox_sandboxes.shared.helpdesk import update_ticket
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_tasks.retail.procedure import prose
from thinkingbox_tasks.retail.procedure.billing import settle_duplicate, settle_hold
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.money import pay_back
from thinkingbox_tasks.retail.procedure.orders import booked_visits
from thinkingbox_tasks.retail.procedure.products import active_plan, end_plan


def tie_up(case: Case) -> None:
    for part in case.tally.parts or [case] * case.has_order:
        _installations(part)
        _plans(part)
        if case.ask("request") != "double_charge":
            _extra_payment(part)
        if part.return_paid and part is not case:
            _waiting_tickets(part)
    if case.tally.labelled and case.known(prose.NO_PRINTER):
        case.desk.call(send_notice, case.customer.id, "mail_in_kit")


def follow_a_move(case: Case) -> None:
    if not case.known(prose.MOVED):
        return
    said = [case.ask("new_home") or "", *(ticket.notes for ticket in case.tickets)]
    [home] = [address for address in case.account.addresses if any(address.street in words for words in said)]
    for order in case.all_orders():
        if order.status == "processing" and case.read(get_order, order.id).address.id != home.id:
            case.desk.call(set_order_address, order.id, home.id)


def _installations(case: Case) -> None:
    charges = {item.id: item.installation_cents for item in case.going_back if item.installation_cents}
    for visit in booked_visits(case) if charges else []:
        booking = visit.appointment
        if booking.kind == "installation" and booking.item_id in charges and case.desk.rule("END-2", True):
            case.desk.call(cancel_appointment, booking.id)
            pay_back(case, charges[booking.item_id], "installation")


def _plans(case: Case) -> None:
    for item in case.given_up if case.has_plans else []:
        history = case.desk.call(get_service_history, item.id)
        if active_plan(history) and case.desk.rule("END-1", True):
            end_plan(case, history)


def _extra_payment(case: Case) -> None:
    extra = case.extra_payment
    if extra and extra.refunded_cents < extra.amount_cents and case.desk.rule("END-5", True):
        (settle_hold if extra.status == "authorized" else settle_duplicate)(case, extra)


def _waiting_tickets(case: Case) -> None:
    for ticket in case.tickets:
        waits = (ticket.subject_id, ticket.resolution) == (case.order.id, "awaiting_return")
        if waits and case.desk.rule("END-3", True):
            case.desk.call(update_ticket, ticket.id, status="solved", resolution="refunded")
