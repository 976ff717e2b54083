"""Claims, what is paid on them, and roadside receipts."""

from dataclasses import dataclass
from datetime import date

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.insurance.tables import (
    Bill,
    Callout,
    CalloutDenial,
    Claim,
    ClosedAccount,
    Comparable,
    Denial,
    Payee,
    Payout,
    PayoutReason,
    Peril,
    Recovery,
    Vehicle,
)
from thinkingbox_sandboxes.insurance.tools.rating import CentsOrZero, vehicles_of
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class ClaimFile:
    claim: Claim
    payouts: list[Payout]
    recoveries: list[Recovery]


@tool()
def list_claims(db: Db, policy_id: str, page: PageNumber = 1) -> Page[Claim]:
    """The claims on a policy's vehicles, latest loss first."""
    claims = db.among(Claim, "vehicle_id", vehicles_of(db, policy_id))
    return page_of(sorted(claims, key=lambda claim: claim.loss_on, reverse=True), page)


@tool()
def get_claim(db: Db, claim_id: str) -> ClaimFile:
    """A claim, what we have paid on it, and what we have recovered from the other party's insurer."""
    return ClaimFile(
        db.require(Claim, claim_id), db.find(Payout, claim_id=claim_id), db.find(Recovery, claim_id=claim_id)
    )


@tool()
def list_bills(db: Db, claim_id: str, page: PageNumber = 1) -> Page[Bill]:
    """The bills sent in on a claim. One whose allowed_cents is null has not been decided."""
    return page_of(db.find(Bill, claim_id=db.require(Claim, claim_id).id), page)


@tool()
def list_comparables(db: Db, claim_id: str, page: PageNumber = 1) -> Page[Comparable]:
    """Sale listings of vehicles like the one in a claim."""
    return page_of(db.find(Comparable, claim_id=db.require(Claim, claim_id).id), page)


@tool()
def list_callouts(db: Db, policy_id: str, page: PageNumber = 1) -> Page[Callout]:
    """The roadside receipts sent in for a policy's vehicles, latest call-out first."""
    callouts = db.among(Callout, "vehicle_id", vehicles_of(db, policy_id))
    return page_of(sorted(callouts, key=lambda callout: callout.occurred_on, reverse=True), page)


@tool(writes=True)
def open_claim(db: Db, vehicle_id: str, peril: Peril, loss_on: date, deductible_cents: CentsOrZero) -> Claim:
    """Open a claim for a covered loss, with the deductible that the policyholder bears on it. It cannot be deleted."""
    db.require(Vehicle, vehicle_id)
    return db.insert(
        Claim(vehicle_id=vehicle_id, peril=peril, loss_on=loss_on, status="open", deductible_cents=deductible_cents)
    )


@tool(writes=True)
def deny_loss(db: Db, vehicle_id: str, peril: Peril, loss_on: date, reason: Denial) -> Claim:
    """Record a reported loss as a denied claim. Use it in place of open_claim."""
    db.require(Vehicle, vehicle_id)
    return db.insert(Claim(vehicle_id=vehicle_id, peril=peril, loss_on=loss_on, status="denied", denial=reason))


@tool(writes=True)
def book_inspection(db: Db, claim_id: str, day: date) -> Claim:
    """Book, or move, the appraiser's visit for an open claim."""
    claim = _require_open_claim(db, claim_id)
    claim.inspection_on = day
    return claim


@tool(writes=True)
def decide_bill(db: Db, bill_id: str, allowed_cents: CentsOrZero) -> Bill:
    """Record how much of a bill is allowed, before any deductible; 0 rejects it. This pays nothing."""
    bill = db.require(Bill, bill_id)
    bill.allowed_cents = allowed_cents
    return bill


@tool(writes=True)
def issue_payout(db: Db, claim_id: str, payee: Payee, reason: PayoutReason, amount_cents: Cents) -> Payout:
    """Pay money on a claim, open or closed, by bank transfer. This cannot be undone."""
    if db.require(Claim, claim_id).status == "denied":
        raise Refusal("This claim was denied.")
    payout = Payout(claim_id=claim_id, payee=payee, reason=reason, amount_cents=amount_cents, paid_on=db.today)
    if db.find(ClosedAccount, claim_id=claim_id, payee=payee):
        payout.delivery = "rejected"
    return db.insert(payout)


@tool(writes=True)
def mail_check(db: Db, payout_id: str) -> Payout:
    """Send a payout as a paper check."""
    payout = db.require(Payout, payout_id)
    if payout.delivery != "rejected":
        raise Refusal("This payout has been delivered already.")
    payout.delivery = "check"
    return payout


@tool(writes=True)
def close_claim(db: Db, claim_id: str) -> Claim:
    """Close an open claim."""
    claim = _require_open_claim(db, claim_id)
    claim.status = "closed"
    return claim


@tool(writes=True)
def pay_callout(db: Db, callout_id: str, amount_cents: Cents) -> Callout:
    """Send the policyholder this much for a roadside receipt. This cannot be undone."""
    callout = _require_submitted_callout(db, callout_id)
    callout.status, callout.paid_cents = "paid", amount_cents
    return callout


@tool(writes=True)
def decline_callout(db: Db, callout_id: str, reason: CalloutDenial) -> Callout:
    """Decline a roadside receipt. This cannot be undone."""
    callout = _require_submitted_callout(db, callout_id)
    callout.status, callout.denial = "declined", reason
    return callout


def _require_open_claim(db: Db, claim_id: str) -> Claim:
    claim = db.require(Claim, claim_id)
    if claim.status != "open":
        raise Refusal(f"This claim is {claim.status}.")
    return claim


def _require_submitted_callout(db: Db, callout_id: str) -> Callout:
    callout = db.require(Callout, callout_id)
    if callout.status != "submitted":
        raise Refusal(f"This receipt has been {callout.status} already.")
    return callout
