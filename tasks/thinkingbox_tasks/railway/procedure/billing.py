"""Invoices and points, for journeys that are over."""

import re

from thinkingbox_sandboxes.railway.app.screens import read_messages, view_invoice_titles
from thinkingbox_sandboxes.railway.tables import Invoice, PointsReason, Reason
from thinkingbox_sandboxes.railway.tools.billing import (
    list_invoices,
    list_points,
    request_invoice,
    request_points,
    request_reissue,
)
from thinkingbox_sandboxes.railway.tools.tickets import Trip
from thinkingbox_tasks.railway.procedure.approval import submit
from thinkingbox_tasks.railway.procedure.case import Case


def invoice(case: Case) -> Reason | None:
    reasons = [_invoice_trip(case, trip) for trip in case.named_trips()]
    return next(filter(None, reasons), None)


def _invoice_trip(case: Case, trip: Trip) -> Reason | None:
    desk, ticket = case.desk, trip.ticket
    if not desk.rule("FP-1", ticket.status != "待乘车"):
        return "尚未乘车"
    if not _in_time(case, trip):
        return "超过时限"
    if desk.rule("FP-5", _invoice_of(case, trip) is not None):
        return "无需办理"
    amounts = {
        "travelled": ticket.paid_fen + ticket.change_fee_fen,
        "refunded": ticket.refund_fee_fen,
        "fare": ticket.paid_fen,
    }
    amount = amounts[desk.choose("FP-3", "refunded" if ticket.status == "已退票" else "travelled", "fare")]
    title, tax_number = _invoice_title(case, trip)
    submit(case, "开票", request_invoice, ticket_id=ticket.id, amount_fen=amount, title=title, tax_number=tax_number)
    return None


def _invoice_title(case: Case, trip: Trip) -> tuple[str, str | None]:
    """Return the name and the tax number to put on the invoice."""
    desk = case.desk
    if company := desk.ask("company"):
        saved = {row["抬头"]: row["税号"] for row in desk.call(view_invoice_titles)}
        return company, desk.value("FP-4", company=saved[company], no_tax_number=None)
    return desk.value("FP-4", passenger=trip.passenger_name, holder=case.account.name), None


def reissue(case: Case) -> Reason | None:
    desk = case.desk
    trip = case.named_trip()
    old = _invoice_of(case, trip)
    assert old
    messages = " ".join(row["内容"] for row in desk.call(read_messages))
    title, tax_number = re.findall(r"抬头：(\w+)，税号：(\w+)", messages)[-1]
    if desk.rule("FP-5", (old.title, old.tax_number) == (title, tax_number)):
        return "无需办理"
    if not _in_time(case, trip):
        return "超过时限"
    if not desk.rule("FP-6", old.reissues < case.terms.reissue_limit):
        return "次数已满"
    submit(case, "换开发票", request_reissue, invoice_id=old.id, title=title, tax_number=tax_number)
    return None


def _in_time(case: Case, trip: Trip) -> bool:
    return case.desk.rule("FP-2", case.days_since(trip.train.day) <= case.terms.invoice_days)


def _invoice_of(case: Case, trip: Trip) -> Invoice | None:
    invoices = case.desk.call(list_invoices, case.account_id)
    return next((row for row in invoices if row.ticket_id == trip.ticket.id and row.status == "有效"), None)


def missing_points(case: Case) -> Reason | None:
    desk, terms = case.desk, case.terms
    trip = case.named_trip()
    own = case.passenger_named(trip.passenger_name).is_holder
    recent = case.days_since(trip.train.day) <= terms.points_days
    if not desk.rule("JF-1", own and recent):
        return "超过时限" if own else "不符合条件"
    rates = {"standard": terms.standard_points, "silver": terms.silver_points, "gold": terms.gold_points}
    tier = {"普通": "standard", "银卡": "silver", "金卡": "gold"}[case.account.tier]
    return _credit_points(case, trip, "乘车积分", rates[desk.choose("JF-2", tier, *rates)])


def compensate(case: Case) -> Reason | None:
    desk, terms = case.desk, case.terms
    trip = case.named_trip()
    rates = {"none": 0, "late": terms.late_points, "very_late": terms.very_late_points}
    delay = trip.train.delay_minutes
    if delay >= terms.very_late_minutes:
        band = "very_late"
    elif delay >= terms.late_minutes:
        band = "late"
    else:
        band = "none"
    rate = rates[desk.choose("YC-3", band, *rates)]
    if not rate:
        return "不符合条件"
    if not desk.rule("YC-4", case.days_since(trip.train.day) <= terms.late_claim_days):
        return "超过时限"
    return _credit_points(case, trip, "晚点补偿", rate)


def _credit_points(case: Case, trip: Trip, reason: PointsReason, per_yuan: int) -> Reason | None:
    ticket = trip.ticket
    entries = case.desk.call(list_points, case.account_id)
    if case.desk.rule("JF-3", any((row.ticket_id, row.reason) == (ticket.id, reason) for row in entries)):
        return "无需办理"
    points = ticket.paid_fen // 100 * per_yuan
    submit(case, "发放积分", request_points, ticket_id=ticket.id, points_reason=reason, points=points)
    return None
