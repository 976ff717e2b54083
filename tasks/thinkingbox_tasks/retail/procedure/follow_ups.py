"""Follow-ups: the work that a request or the records call for, though the customer does not ask (GEN-11)."""

from thinkingbox_sandboxes.retail.tools.service import cancel_appointment, get_service_history
from thinkingbox_sandboxes.shared.helpdesk import update_ticket
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_tasks.retail import remarks
from thinkingbox_tasks.retail.procedure.billing import settle_duplicate, settle_hold
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.money import refund_order
from thinkingbox_tasks.retail.procedure.orders import booked_visits
from thinkingbox_tasks.retail.procedure.products import active_plan, end_plan


def do_follow_ups(case: Case) -> None:
    parts = case.tally.parts
    if not parts and case.has_order:
        parts = [case]
    for part in parts:
        _cancel_installations(part)
        _end_plans(part)
        if case.ask("request") != "double_charge":
            _settle_extra_payment(part)
        if part.return_paid and part is not case:
            _solve_waiting_tickets(part)
    if case.tally.label_sent and case.has_remark(remarks.NO_PRINTER):
        case.desk.call(send_notice, case.customer.id, "mail_in_kit")


def _cancel_installations(case: Case) -> None:
    charges = {item.id: item.installation_cents for item in case.going_back if item.installation_cents}
    if not charges:
        return
    for visit in booked_visits(case):
        booking = visit.appointment
        if booking.kind == "installation" and booking.item_id in charges and case.desk.rule("END-2", True):
            case.desk.call(cancel_appointment, booking.id)
            refund_order(case, charges[booking.item_id], "installation")


def _end_plans(case: Case) -> None:
    if not case.has_plans:
        return
    for item in case.given_up:
        history = case.desk.call(get_service_history, item.id)
        if active_plan(history) and case.desk.rule("END-1", True):
            end_plan(case, history)


def _settle_extra_payment(case: Case) -> None:
    extra = case.extra_payment
    if extra and extra.refunded_cents < extra.amount_cents and case.desk.rule("END-5", True):
        if extra.status == "authorized":
            settle_hold(case, extra)
        else:
            settle_duplicate(case, extra)


def _solve_waiting_tickets(case: Case) -> None:
    for ticket in case.tickets:
        waits = (ticket.subject_id, ticket.resolution) == (case.order.id, "awaiting_return")
        if waits and case.desk.rule("END-3", True):
            case.desk.call(update_ticket, ticket.id, status="solved", resolution="refunded")
