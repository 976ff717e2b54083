"""Refunds: the fee by the time to departure, the surcharges on it, and the waivers in their order."""

from dataclasses import dataclass

from thinkingbox_sandboxes.railway.tables import Notice, Reason, Ticket, Waiver
from thinkingbox_sandboxes.railway.tools.tickets import Trip, request_refund
from thinkingbox_sandboxes.railway.tools.trains import list_notices
from thinkingbox_tasks.railway.procedure.approval import submit
from thinkingbox_tasks.railway.procedure.case import Case


@dataclass(frozen=True)
class Quote:
    """The fee for refunding one ticket, before any waiver that the tickets of a request compete for."""

    ticket: Ticket
    fee: int = 0
    waiver: Waiver = "无"
    peak: bool = False


def refund(case: Case) -> Reason | None:
    return refund_trips(case, [trip for trip in case.named_trips() if trip.ticket.status == "待乘车"])


def refund_trips(case: Case, trips: list[Trip], replacement: Ticket | None = None) -> Reason | None:
    """Refund these tickets, using free refunds on the highest fees. A `replacement` ticket halves the fee."""
    desk = case.desk
    notices = desk.call(list_notices)
    quotes = list(filter(None, (_quote(case, trip, notices) for trip in trips)))
    free = _gold_refunds_left(case)
    for quote in sorted(quotes, key=lambda quote: -quote.fee):
        fee = quote.fee
        waiver = quote.waiver
        new_id = None
        if case.account.tier == "金卡":
            if fee and desk.rule("TP-6", free > 0 and not quote.peak):
                fee, waiver = 0, "金卡权益"
                free -= 1
            elif not quote.fee:
                waiver = desk.value("TP-7", in_order=waiver, gold_first="金卡权益")
        if fee and replacement and desk.rule("GQ-6", True):
            fee = case.share(fee // 2, 100)
            waiver = "换购减半"
            new_id = replacement.id
        if fee and "免" in quote.ticket.note:
            fee = desk.value("SZ-5", handbook=fee, note=0)
        submit(
            case, "退票", request_refund, ticket_id=quote.ticket.id, fee_fen=fee, waiver=waiver, new_ticket_id=new_id
        )
    return "超过时限" if len(quotes) < len(trips) else None


def _quote(case: Case, trip: Trip, notices: list[Notice]) -> Quote | None:
    """Return the fee for refunding a ticket, or None if it is too late to refund."""
    desk, terms, ticket, train = case.desk, case.terms, trip.ticket, trip.train
    if (train.status == "停运" or train.delay_minutes) and desk.rule("YC-1", case.is_disrupted(train)):
        return Quote(ticket, waiver="列车原因")
    if not desk.rule("TP-2", case.has_time_left(train, minutes=terms.cutoff_minutes)):
        return None
    if ticket.source == "候补" and desk.rule("HB-6", case.days_since(ticket.issued_on) <= terms.fulfilled_days):
        return Quote(ticket, waiver="候补兑现")
    percent = _percent_by_time(case, trip)
    if desk.rule("TP-3", ticket.changed):
        percent = max(percent, terms.changed_percent)
    peaks = [notice for notice in notices if notice.kind == "客流高峰" and notice.city == train.origin]
    peak = desk.rule("TP-4", any(notice.starts_on <= train.day <= notice.ends_on for notice in peaks))
    peak_percent = terms.peak_percent  # Read either way, since a task lists the parameters read.
    if peak:
        percent += peak_percent
    fee = case.share(ticket.paid_fen, percent)
    if percent and fee < 2 * terms.least_fee and desk.rule("TP-5", fee < terms.least_fee):
        fee = terms.least_fee
    return Quote(ticket, fee, peak=peak)


def _percent_by_time(case: Case, trip: Trip) -> int:
    terms = case.terms
    tiers = {
        "free": (terms.refund_free_hours, 0),
        "low": (terms.refund_low_hours, terms.refund_low_percent),
        "middle": (terms.refund_middle_hours, terms.refund_middle_percent),
        "high": (0, terms.refund_high_percent),
    }
    reached = next((name for name, (hours, _) in tiers.items() if case.has_time_left(trip.train, hours=hours)), "high")
    return tiers[case.desk.choose("TP-1", reached, *tiers)][1]


def _gold_refunds_left(case: Case) -> int:
    return case.terms.gold_refunds - sum(
        case.days_since(trip.ticket.refunded_on) <= case.terms.gold_days
        for trip in case.trips
        if trip.ticket.refund_waiver == "金卡权益" and trip.ticket.refunded_on
    )
