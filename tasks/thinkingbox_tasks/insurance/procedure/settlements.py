"""The handbook's sections on paying out: bills on a claim, total losses, deductible refunds and roadside receipts."""

from collections import Counter

from thinkingbox_sandboxes.insurance.tables import Bill, Callout, CalloutDenial, Claim, Payee, PayoutReason, Recovery
from thinkingbox_sandboxes.insurance.tools.claims import (
    ClaimFile,
    close_claim,
    decide_bill,
    decline_callout,
    get_claim,
    list_bills,
    list_callouts,
    list_comparables,
    pay_callout,
)
from thinkingbox_sandboxes.insurance.tools.rating import VehicleFile
from thinkingbox_sandboxes.shared.dates import DAY
from thinkingbox_tasks.insurance.procedure.case import ON_ROAD, PAID_OUT, Case, cover_on
from thinkingbox_tasks.insurance.procedure.premiums import PremiumChanges
from thinkingbox_tasks.insurance.procedure.vehicles import remove_from_policy


def pay_bills(case: Case) -> None:
    terms = case.terms
    _, file = _claim_asked_about(case)
    claim = file.claim
    invoices_seen: set[str] = set()
    allowed = Counter[str]()
    rental_days = expenses = 0
    for bill in sorted(case.client.read_all(list_bills, claim.id), key=lambda bill: bill.dated):
        cents = bill.allowed_cents
        if cents is None:
            repeated = case.rule("SET-1", bill.invoice_number in invoices_seen)
            if repeated or case.find_noted("OTH-1", "paid_elsewhere", bill.invoice_number):
                cents = 0
            elif bill.kind == "rental":
                cents = _allowed_rental(case, bill, max(0, terms.rental_days - rental_days))
            elif bill.kind == "towing":
                cents = _capped(case, "SET-3", bill, terms.towing_cap - allowed["towing"])
            else:
                cents = _capped(case, "SET-4", bill, (claim.estimate_cents or 0) - allowed[bill.kind])
            case.desk.call(decide_bill, bill.id, cents)
            if bill.kind != "repair":
                expenses += cents
        invoices_seen.add(bill.invoice_number)
        allowed[bill.kind] += cents
        if cents:
            rental_days += bill.rental_days or 0
    payee: Payee = "holder" if case.find_noted("OTH-2", "paid_the_shop", claim.id) else "shop"
    case.pay(claim, payee, "repair", allowed["repair"] - _deductible(case, claim) - _paid_so_far(file, "repair"))
    case.pay(claim, "holder", "expenses", expenses)
    if case.granted and case.rule("SET-5", _paid_so_far(file) + case.totals[PAID_OUT] >= terms.audit_from):
        case.refer("claims_audit")


def total_loss(case: Case) -> None:
    terms = case.terms
    car, file = _claim_asked_about(case)
    claim = file.claim
    lien = case.live_lien(car)
    listings = case.client.read_all(list_comparables, claim.id)
    near = [
        listing
        for listing in listings
        if listing.miles_away <= terms.comparable_miles and case.days_since(listing.listed_on) <= terms.comparable_days
    ]
    used = case.value("SET-6", near_and_recent=near, all_listings=listings)
    value = case.share(sum(listing.price_cents for listing in used), 1, len(used))
    if case.rule("OWN-2", car.vehicle.title == "rebuilt"):
        value -= case.share(value, terms.rebuilt_percent)
    if not case.rule("SET-7", (claim.estimate_cents or 0) >= case.share(value, terms.total_percent)):
        return
    cents = value - _deductible(case, claim) - _paid_so_far(file, "advance")
    if case.policy.state == "Corland":
        cents += case.value("SPC-9", with_tax=case.share(value, terms.corland_tax_percent), usual=0)
    if case.rule("SET-8", case.ask("keeps_wreck") and not lien):
        cents -= case.share(value, terms.salvage_percent)
    owed = min(cents, car.liens[0].payoff_cents) if car.liens and case.rule("SET-9", lien) else 0
    if case.leased(car):
        owed = cents
    case.pay(claim, "lender", "total_loss", owed)
    case.pay(claim, "holder", "total_loss", cents - owed - _cash_received(case, claim))
    case.desk.call(close_claim, claim.id)
    case.retired.add(claim.id)
    changes = PremiumChanges(case)
    remove_from_policy(changes, car, case.value("SET-10", day_after=claim.loss_on + DAY, today=case.today))
    changes.post(free=True)


def deductible_refund(case: Case) -> None:
    for claim in case.claims:
        file = case.desk.call(get_claim, claim.id)
        recovered = sum(
            recovery.amount_cents for recovery in file.recoveries if case.rule("SET-12", _has_cleared(case, recovery))
        )
        if recovered:
            deductible = claim.deductible_cents
            refunded = _paid_so_far(file, "deductible_refund")
            share = min(deductible, case.share(deductible, recovered, deductible + _paid_so_far(file) - refunded))
            due = case.value("SET-11", share=share, whole=deductible) - refunded
            case.pay(claim, "holder", "deductible_refund", due - _cash_received(case, claim))


def roadside_receipts(case: Case) -> None:
    terms = case.terms
    own = case.client.read_all(list_callouts, case.policy.id)
    everywhere = own + [
        callout for other in case.other_policies for callout in case.client.read_all(list_callouts, other)
    ]
    left = terms.callouts - sum(
        callout.status == "paid" and callout.occurred_on >= case.policy.starts_on for callout in everywhere
    )
    if case.has_arrangement("trade"):
        left += case.value("SPC-3", more_callouts=terms.trade_callouts, usual=0)
    for callout in sorted(
        (callout for callout in own if callout.status == "submitted"), key=lambda callout: callout.occurred_on
    ):
        if reason := _callout_denial_reason(case, callout, left):
            case.desk.call(decline_callout, callout.id, reason)
            continue
        limit = terms.tow_limit if callout.service == "tow" else terms.service_limit
        cents = case.value("RSA-4", capped=min(callout.amount_cents, limit), whole=callout.amount_cents)
        case.record_payout(case.desk.call(pay_callout, callout.id, cents).paid_cents)
        left -= 1


def _capped(case: Case, rule: str, bill: Bill, room: int) -> int:
    return case.value(rule, capped=min(bill.amount_cents, max(0, room)), whole=bill.amount_cents)


def _deductible(case: Case, claim: Claim) -> int:
    return 0 if case.obeys_waiver_note() else claim.deductible_cents


def _has_cleared(case: Case, recovery: Recovery) -> bool:
    if recovery.returned:
        return False
    return case.add_business_days(recovery.received_on, case.terms.clearing_days) <= case.today


def _callout_denial_reason(case: Case, callout: Callout, left: int) -> CalloutDenial | None:
    if case.find_noted("OTH-1", "paid_elsewhere", callout.id):
        return "paid_elsewhere"
    [car] = [car for car in case.vehicles if car.vehicle.id == callout.vehicle_id]
    if not case.rule("RSA-1", cover_on(car, callout.occurred_on).level in ON_ROAD):
        return "not_on_road"
    if case.rule("RSA-2", (callout.submitted_on - callout.occurred_on).days > case.time_limit(case.terms.receipt_days)):
        return "late_receipt"
    return None if case.rule("RSA-3", left > 0) else "allowance_used"


def _claim_asked_about(case: Case) -> tuple[VehicleFile, ClaimFile]:
    plate = case.ask("plate")
    [car] = [car for car in case.vehicles if car.vehicle.plate == plate]
    [claim] = [claim for claim in case.claims if (claim.vehicle_id, claim.status) == (car.vehicle.id, "open")]
    return car, case.desk.call(get_claim, claim.id)


def _cash_received(case: Case, claim: Claim) -> int:
    """Return what a note says the other driver paid the policyholder in cash."""
    told = case.find_noted("OTH-3", "cash", claim.id)
    return told.cents if told else 0


def _paid_so_far(file: ClaimFile, reason: PayoutReason | None = None) -> int:
    return sum(payout.amount_cents for payout in file.payouts if not payout.void and reason in (None, payout.reason))


def _allowed_rental(case: Case, bill: Bill, days_left: int) -> int:
    days = bill.rental_days or 1
    bulletin = case.bulletin("rental_rate", bill.dated)
    limit = bulletin.amount_cents if bulletin and bulletin.amount_cents else case.terms.rental_daily
    return case.value(
        "SET-2", capped=min(days, days_left) * min(bill.amount_cents // days, limit), whole=bill.amount_cents
    )
