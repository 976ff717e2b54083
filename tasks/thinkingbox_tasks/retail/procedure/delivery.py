"""Late and missing parcels."""

from thinkingbox_sandboxes.retail.tables import TicketResolution
from thinkingbox_sandboxes.retail.tools.money import list_store_credit
from thinkingbox_sandboxes.retail.tools.orders import list_carrier_cases, open_carrier_case
from thinkingbox_sandboxes.shared.outbox import refer_to_team
from thinkingbox_tasks.retail import remarks
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.goods import claim_from_carrier, replace_or_refund
from thinkingbox_tasks.retail.procedure.money import credit, refund_order


def late_parcel(case: Case) -> TicketResolution:
    desk, order = case.desk, case.order
    if desk.rule("DEL-7", case.days_since(case.parcel.last_scan_at) > case.terms.lost_after_days):
        claim_from_carrier(case, case.file.items)
        return replace_or_refund(case, case.file.items, "undelivered")
    backlog = case.circumstances.parameter("carrier_delay", case.parcel.carrier, case.parcel.promised_on, 0)
    overdue = (desk.today - case.parcel.promised_on).days - backlog
    if not desk.rule("DEL-1", overdue > 0):
        return "explained"
    opened = case.read(list_carrier_cases, case.customer.id)
    if not desk.rule("DEL-6", any((earlier.order_id, earlier.kind) == (order.id, "trace") for earlier in opened)):
        reply = desk.call(open_carrier_case, order.id, "trace").reply
        if remarks.PARCEL_DESTROYED.is_in(reply) and desk.rule("END-4", True):
            claim_from_carrier(case, case.file.items)
            replace_or_refund(case, case.file.items, "undelivered")
    if not desk.rule("DEL-4", case.parcel.delay_cause in ("weather", "address")):
        _compensate(case, overdue)
    return "with_carrier"


def _compensate(case: Case, overdue: int) -> None:
    desk, terms, order = case.desk, case.terms, case.order
    if desk.rule("DEL-5", order.speed == "express") and not desk.rule("DEL-6", case.refunded("shipping") > 0):
        refund_order(case, order.shipping_cents, "shipping")
    if desk.rule("DEL-2", overdue > terms.late_grace_days) and not case.on_trade_terms:
        given = case.read(list_store_credit, case.customer.id)
        credited = any((entry.order_id, entry.reason) == (order.id, "late_delivery") for entry in given)
        if desk.rule("DEL-6", credited):
            return
        if case.use_one("DEL-13", lambda: terms.late_credits_most - _late_credits(case)):
            cents = case.by_tier("DEL-3", terms.late_credit_standard, terms.late_credit_plus, terms.late_credit_premier)
            credit(case, cents, "late_delivery")


def _late_credits(case: Case) -> int:
    return sum(
        entry.reason == "late_delivery" and case.days_since(entry.issued_at) <= case.terms.late_credit_days
        for account in case.circumstances.household
        for entry in case.read(list_store_credit, account)
    )


def late_orders(case: Case) -> TicketResolution:
    parts = case.split_by_order(order.id for order in case.all_orders() if order.status == "shipped")
    return case.combine([late_parcel(part) for part in parts])


def missing_parcel(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    if desk.rule("DEL-9", case.parcel.signed_by is not None):
        return "not_eligible"
    if desk.rule("DEL-8", case.days_since(case.parcel.delivered_at) < terms.doorstep_wait_days):
        return "awaiting_customer"
    claims = [
        earlier
        for account in case.circumstances.household
        for earlier in desk.call(list_carrier_cases, account)
        if earlier.kind == "claim" and (desk.today - earlier.opened_on).days <= terms.claim_history_days
    ]
    if desk.rule("DEL-10", len(claims) >= terms.claims_before_review):
        desk.call(refer_to_team, "fraud", case.order.id)
        return "referred"
    claim_from_carrier(case, case.file.items)
    signed = desk.value("DEL-11", always_signed=True, signed_by_value=False)
    return replace_or_refund(case, case.file.items, "undelivered", signed=signed)
