"""Money that goes out: bills on a claim, total losses, deductible refunds and roadside receipts."""

from collections import Counter

from thinkingbox_sandboxes.insurance.tables import Bill, Callout, CalloutDenial, Claim, PayoutReason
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
from thinkingbox_tasks.insurance.dates import DAY
from thinkingbox_tasks.insurance.procedure.case import ON_ROAD, PAID_OUT, Case, cover_on
from thinkingbox_tasks.insurance.procedure.premiums import Changes
from thinkingbox_tasks.insurance.procedure.vehicles import take_off
from thinkingbox_tasks.shared.deskwork import every


def pay_bills(case: Case) -> None:
    terms, (_, file) = case.terms, _open_claim(case)
    claim, seen, days = file.claim, set[str](), 0
    so_far, expenses = Counter[str](), 0
    for bill in sorted(every(lambda page: case.desk.call(list_bills, claim.id, page=page)), key=lambda one: one.dated):
        cents, repeated = bill.allowed_cents, bill.invoice_number in seen
        if cents is None:
            if case.rule("SET-1", repeated) or case.heard("OTH-1", "paid_elsewhere", bill.invoice_number):
                cents = 0
            elif bill.kind == "rental":
                cents = _rental(case, bill, max(0, terms.rental_days - days))
            else:
                rule, cap = (
                    ("SET-3", terms.towing_cap) if bill.kind == "towing" else ("SET-4", claim.estimate_cents or 0)
                )
                cents = case.value(
                    rule, capped=min(bill.amount_cents, max(0, cap - so_far[bill.kind])), whole=bill.amount_cents
                )
            case.desk.call(decide_bill, bill.id, cents)
            expenses += cents * (bill.kind != "repair")
        seen.add(bill.invoice_number)
        so_far[bill.kind] += cents
        days += (bill.rental_days or 0) * bool(cents)
    case.pay(
        claim,
        "holder" if case.heard("OTH-2", "paid_the_shop", claim.id) else "shop",
        "repair",
        so_far["repair"] - claim.deductible_cents * (not case.waived_by_note()) - _paid(file, "repair"),
    )
    case.pay(claim, "holder", "expenses", expenses)
    if case.granted and case.rule("SET-5", _paid(file) + case.totals[PAID_OUT] >= terms.audit_from):
        case.refer("claims_audit")


def total_loss(case: Case) -> None:
    terms, (car, file) = case.terms, _open_claim(case)
    claim, lien = file.claim, case.live_lien(car)
    listings = list(every(lambda page: case.desk.call(list_comparables, claim.id, page=page)))
    near = [
        one
        for one in listings
        if one.miles_away <= terms.comparable_miles and case.age(one.listed_on) <= terms.comparable_days
    ]
    used = case.value("SET-6", near_and_recent=near, all_listings=listings)
    value = case.share(sum(one.price_cents for one in used), 1, len(used))
    if case.rule("OWN-2", car.vehicle.title == "rebuilt"):
        value -= case.share(value, terms.rebuilt_percent)
    if not case.rule("SET-7", (claim.estimate_cents or 0) >= case.share(value, terms.total_percent)):
        return
    cents = value - claim.deductible_cents * (not case.waived_by_note()) - _paid(file, "advance")
    if case.policy.state == "Corland":
        cents += case.value("SPC-9", with_tax=case.share(value, terms.corland_tax_percent), usual=0)
    if case.rule("SET-8", case.ask("keeps_wreck") and not lien):
        cents -= case.share(value, terms.salvage_percent)
    owed = min(cents, car.liens[0].payoff_cents) if car.liens and case.rule("SET-9", lien) else 0
    if case.leased(car):
        owed = cents
    case.pay(claim, "lender", "total_loss", owed)
    case.pay(claim, "holder", "total_loss", cents - owed - _cash(case, claim))
    case.desk.call(close_claim, claim.id)
    case.retired.add(claim.id)
    changes = Changes(case)
    take_off(changes, car, case.value("SET-10", day_after=claim.loss_on + DAY, today=case.today))
    changes.post(free=True)


def deductible_refund(case: Case) -> None:
    for claim in case.claims:
        file = case.desk.call(get_claim, claim.id)
        recovered = sum(
            one.amount_cents
            for one in file.recoveries
            if case.rule(
                "SET-12",
                not one.returned and case.business_days(one.received_on, case.terms.clearing_days) <= case.today,
            )
        )
        if recovered:
            refunded, deductible = _paid(file, "deductible_refund"), claim.deductible_cents
            share = min(deductible, case.share(deductible, recovered, deductible + _paid(file) - refunded))
            due = case.value("SET-11", share=share, whole=deductible) - refunded
            case.pay(claim, "holder", "deductible_refund", due - _cash(case, claim))


def roadside_receipts(case: Case) -> None:
    terms, own = case.terms, _callouts(case, case.policy.id)
    everywhere = own + [one for other in case.other_policies for one in _callouts(case, other)]
    left = terms.callouts - sum(one.status == "paid" and one.occurred_on >= case.policy.starts_on for one in everywhere)
    if case.under("trade"):
        left += case.value("SPC-3", more_callouts=terms.trade_callouts, usual=0)
    for one in sorted((one for one in own if one.status == "submitted"), key=lambda one: one.occurred_on):
        if reason := _callout_denial(case, one, left):
            case.desk.call(decline_callout, one.id, reason)
            continue
        limit = terms.tow_limit if one.service == "tow" else terms.service_limit
        cents = case.value("RSA-4", capped=min(one.amount_cents, limit), whole=one.amount_cents)
        case.paid_out(case.desk.call(pay_callout, one.id, cents).paid_cents)
        left -= 1


def _callouts(case: Case, policy_id: str) -> list[Callout]:
    return list(every(lambda page: case.desk.call(list_callouts, policy_id, page=page)))


def _callout_denial(case: Case, callout: Callout, left: int) -> CalloutDenial | None:
    if case.heard("OTH-1", "paid_elsewhere", callout.id):
        return "paid_elsewhere"
    [car] = [car for car in case.vehicles if car.vehicle.id == callout.vehicle_id]
    if not case.rule("RSA-1", cover_on(car, callout.occurred_on).level in ON_ROAD):
        return "not_on_road"
    if case.rule("RSA-2", (callout.submitted_on - callout.occurred_on).days > case.limit(case.terms.receipt_days)):
        return "late_receipt"
    return None if case.rule("RSA-3", left > 0) else "allowance_used"


def _open_claim(case: Case) -> tuple[VehicleFile, ClaimFile]:
    plate = case.ask("plate")
    [car] = [car for car in case.vehicles if car.vehicle.plate == plate]
    [claim] = [one for one in case.claims if (one.vehicle_id, one.status) == (car.vehicle.id, "open")]
    return car, case.desk.call(get_claim, claim.id)


def _cash(case: Case, claim: Claim) -> int:
    told = case.heard("OTH-3", "cash", claim.id)
    return told.cents if told else 0


def _paid(file: ClaimFile, reason: PayoutReason | None = None) -> int:
    return sum(one.amount_cents for one in file.payouts if not one.void and reason in (None, one.reason))


def _rental(case: Case, bill: Bill, days_left: int) -> int:
    days, bulletin = bill.rental_days or 1, case.bulletin("rental_rate", bill.dated)
    limit = (bulletin and bulletin.amount_cents) or case.terms.rental_daily
    return case.value(
        "SET-2", capped=min(days, days_left) * min(bill.amount_cents // days, limit), whole=bill.amount_cents
    )
