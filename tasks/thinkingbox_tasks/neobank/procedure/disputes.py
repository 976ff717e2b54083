"""Claims on card payments and direct debits, and chasing disputes."""

from collections.abc import Collection
from functools import partial

from thinkingbox_sandboxes.neobank.tables import Dispute, DisputeReason, Entry, TicketResolution
from thinkingbox_sandboxes.neobank.tools.cards import cancel_mandate, list_disputes, open_dispute, settle_dispute
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_tasks.neobank.procedure.cards import card_named, reissue
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.money import Allowance, credit, reverse_knock_on_fees
from thinkingbox_tasks.shared.calls import write_once

_BEST_FIRST: tuple[TicketResolution, ...] = ("disputed", "refunded", "too_early", "out_of_time", "not_eligible")


def _payments(case: Case, *merchants: str) -> list[Entry]:
    return [entry for entry in case.entries("card_payment") if entry.counterparty in merchants]


def _disputes_of(case: Case, payment: Entry) -> list[Dispute]:
    return [dispute for dispute in case.read_all(list_disputes) if dispute.entry_id == payment.id]


def _unclaimed_cents(case: Case, payment: Entry) -> int:
    disputed = any(row.entry_id == payment.id for row in case.disputes)
    claimed = disputed or case.returned_on(payment, "credit", "write_off") != 0
    if claimed and case.desk.choose("DSP-2", "left_alone", "claimed_again") == "left_alone":
        return 0
    cents = -payment.amount_cents
    refunded = case.returned_on(payment, "merchant_refund")
    return case.desk.value("DSP-2", net=cents - refunded, gross=cents) if refunded else cents


def _claim(
    case: Case,
    payments: list[Entry],
    reason: DisputeReason,
    excess: int = 0,
    waiting: bool = False,
    failed: Collection[str] = (),
) -> TicketResolution:
    """Write off or dispute each payment that qualifies, and return the best outcome among them.

    The customer bears the first `excess` cents. `waiting` means that it is too early to claim. `failed` holds
    the ids of payments covered by a merchant's failure, to which no time limit applies.
    """
    desk, terms = case.desk, case.terms
    ceiling = case.by_plan("DSP-4", terms.provisional_basic, terms.provisional_plus)
    if earlier := sum(dispute.provisional_cents for dispute in case.live_disputes):
        ceiling = desk.value("DSP-4", less_earlier=ceiling - earlier, whole=ceiling)
    advances = Allowance(ceiling)
    unpaid_excess = Allowance(excess)
    days = terms.dispute_days * (2 if case.has_marker("extra_care") else 1)
    watched = case.has_marker("claims_watch") and not case.has_marker("extra_care")
    claimed: dict[str, int] = {}
    outcomes = {"not_eligible"}
    for payment in payments:
        cents = _unclaimed_cents(case, payment)
        if not cents:
            continue
        usual = payment.id not in failed
        if usual and not desk.rule("DSP-1", case.business_days_since(payment.posted_at.date()) <= days):
            desk.leave_out("DSP-1", payment.id)
            outcomes.add("out_of_time")
            continue
        if usual and waiting:
            outcomes.add("too_early")
            continue
        cents -= unpaid_excess.take(cents)
        if not cents:
            continue
        claimed[payment.id] = cents
        if not watched and desk.rule("DSP-3", cents <= terms.write_off_up_to):
            credit(case, cents, "write_off", payment)
            outcomes.add("refunded")
            continue
        unfunded = watched or case.exception_applies("GDS-2", usual and reason == "not_received")
        advance = 0 if unfunded else advances.take(cents)
        write = partial(desk.call, open_dispute, payment.id, reason, cents, advance)
        write_once(desk, "GEN-6", write, partial(_disputes_of, case, payment))
        case.paid["provisional"] += advance
        outcomes.add("disputed")
    if reason != "not_received":
        reverse_knock_on_fees(case, claimed)
    fitting = [outcome for outcome in _BEST_FIRST if outcome in outcomes]
    return desk.choose("DSP-5", *fitting[:2])


def unauthorized_payments(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    payments = _payments(case, *case.ask("merchants"))
    payments = [row for row in payments if not case.exception_applies("FRD-1", row.approval == "app")]
    late = desk.rule("FRD-2", case.business_days_since(case.ask("noticed_on")) > terms.report_days)
    excess = terms.late_report_excess if late and not case.has_marker("extra_care") else 0
    resolution = _claim(case, payments, "unauthorized", excess)
    reissue(case, card_named(case), "fraud", "standard")
    return resolution


def duplicate_charges(case: Case) -> TicketResolution:
    payments = _payments(case, case.ask("merchant"))
    repeats = []
    for place, payment in enumerate(payments):
        same_order = {row.id for row in payments[:place] if row.order_ref == payment.order_ref}
        same_amount = {row.id for row in payments[:place] if row.amount_cents == payment.amount_cents}
        if (same_order or same_amount) and case.desk.rule("DUP-1", bool(same_order & same_amount)):
            repeats.append(payment)
    return _claim(case, repeats, "duplicate")


def goods_not_received(case: Case) -> TicketResolution:
    merchant = case.ask("merchant")
    payments = _payments(case, merchant)
    failures = [bulletin for bulletin in case.bulletins("merchant_failure") if bulletin.merchant == merchant]
    failed = []
    for payment in payments:
        covered = any(row.first_day <= payment.posted_at.date() <= row.last_day for row in failures)
        if failures and case.desk.rule("BUL-2", covered):
            failed.append(payment.id)
    waited = case.desk.rule("GDS-1", case.business_days_since(case.ask("promised_on")) > case.terms.goods_wait_days)
    return _claim(case, payments, "not_received", waiting=not waited, failed=failed)


def cancelled_subscription(case: Case) -> TicketResolution:
    desk = case.desk
    merchant = case.ask("merchant")
    notice = case.ask("cancelled_on")
    [mandate] = [mandate for mandate in case.mandates if mandate.merchant == merchant]
    if mandate.notice_given_on:
        notice = desk.value("SUB-1", on_record=mandate.notice_given_on, as_told=notice)
    late = []
    for payment in _payments(case, merchant):
        days_after_notice = case.business_days_since(notice, on=payment.posted_at.date())
        if desk.rule("SUB-1", days_after_notice > case.terms.subscription_notice_days):
            late.append(payment)
    if case.exception_applies("SUB-2", mandate.status == "active"):
        desk.call(cancel_mandate, mandate.id)
    return _claim(case, late, "cancelled_subscription")


def chase_disputes(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    days_late = 0
    remaining = set()
    for dispute in case.live_disputes:
        payment = case.line(dispute.entry_id).entry
        refunded = case.returned_on(payment, "merchant_refund")
        deadline = terms.decide_days_abroad if payment.abroad else terms.decide_days
        late = case.business_days_since(dispute.opened_on) - deadline
        if refunded and desk.rule("CHS-1", refunded >= -payment.amount_cents):
            desk.call(settle_dispute, dispute.id, "withdrawn")
        elif case.exception_applies("CHS-4", dispute.status == "awaiting_evidence"):
            remaining.add("evidence")
        elif desk.rule("CHS-2", late > 0):
            desk.call(settle_dispute, dispute.id, "upheld")
            if desk.rule("CHS-3", dispute.provisional_cents < dispute.amount_cents):
                days_late += late
        else:
            remaining.add("decision")
    credit(case, min(days_late * terms.late_decision_daily, terms.late_decision_cap), "late_decision")
    if "evidence" in remaining:
        desk.call(send_notice, case.customer.id, "evidence_needed")
        return "awaiting_customer"
    return "disputed" if remaining else "updated"


def wrong_direct_debits(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    [mandate] = [mandate for mandate in case.mandates if mandate.merchant == case.ask("merchant")]
    days = terms.debit_claim_days * (2 if case.has_marker("extra_care") else 1)
    returned = {}
    too_old = False
    for debit in case.entries("direct_debit"):
        if debit.related_id != mandate.id:
            continue
        day = debit.posted_at.date()
        cents = -debit.amount_cents
        if not (mandate.notice_given_on and desk.rule("DDB-1", day > mandate.notice_given_on)):
            over = cents - (mandate.most_per_debit_cents or cents)
            cents = desk.value("DDB-1", the_excess=over, in_full=cents) if over > 0 else 0
        cents -= case.returned_on(debit, "credit", "debit_returned")
        if cents <= 0:
            continue
        if desk.rule("DDB-2", case.days_since(day) <= days):
            credit(case, cents, "debit_returned", debit)
            returned[debit.id] = cents
        else:
            desk.leave_out("DDB-2", debit.id)
            too_old = True
    reverse_knock_on_fees(case, returned)
    ends = bool(mandate.notice_given_on) or len(returned) >= terms.wrong_debits_ending
    if mandate.status == "active" and desk.rule("DDB-3", ends):
        desk.call(cancel_mandate, mandate.id)
    if returned:
        return "refunded"
    return "out_of_time" if too_old else "not_eligible"
