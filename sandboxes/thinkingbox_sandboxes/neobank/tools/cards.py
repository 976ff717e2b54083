"""Cards, the mandates and holds that merchants have on an account, and disputes."""

from typing import Annotated, Literal

from pydantic import Field

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.neobank.tables import (
    Account,
    Card,
    CardReason,
    Customer,
    Dispute,
    DisputeReason,
    Entry,
    Hold,
    Mandate,
    Speed,
)
from thinkingbox_sandboxes.neobank.tools.ledger import post_entry
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@tool(writes=True)
def cancel_card(db: Db, card_id: str, reason: CardReason) -> Card:
    """Cancel a card for good. Its mandates stay active."""
    card = db.require(Card, card_id)
    if card.status == "cancelled":
        raise Refusal("This card is cancelled already.")
    card.status, card.cancelled_for = "cancelled", reason
    return card


@tool(writes=True)
def order_card(db: Db, old_card_id: str, speed: Speed) -> Card:
    """Mail a replacement for a cancelled card to its holder's address on file. This charges nothing, and copies
    no settings from the old card."""
    old = db.require(Card, old_card_id)
    if old.status != "cancelled" or db.find(Card, replaces_id=old.id):
        raise Refusal("Only a card that is cancelled, and not yet replaced, can be replaced.")
    if db.require(Customer, old.holder_id).mail_returned:
        raise Refusal("Mail to this address has been returned, so no card can be sent there.")
    digits = f"{(int(old.last_four) * 7 + 1313) % 10_000:04}"
    return db.insert(
        Card(
            account_id=old.account_id,
            holder_id=old.holder_id,
            last_four=digits,
            issued_on=db.today,
            replaces_id=old.id,
            speed=speed,
        )
    )


@tool(writes=True)
def set_card_controls(db: Db, card_id: str, gambling_block: bool, cash_cap_cents: Cents | None = None) -> Card:
    """Set both controls of an active card. Leave out cash_cap_cents for no daily cap on cash."""
    card = db.require(Card, card_id)
    if card.status != "active":
        raise Refusal("This card is cancelled.")
    card.gambling_block, card.cash_cap_cents = gambling_block, cash_cap_cents
    return card


@tool()
def list_mandates(db: Db, account_id: str, page: PageNumber = 1) -> Page[Mandate]:
    """Merchants' standing permissions to take money, by card (subscriptions) or by direct debit.
    notice_given_on is the day on which the customer told the merchant to stop, where we have a record of it."""
    return page_of(db.find(Mandate, account_id=db.require(Account, account_id).id), page)


@tool(writes=True)
def move_mandate(db: Db, mandate_id: str, card_id: str) -> Mandate:
    """Put a card mandate on another active card of the same account."""
    mandate, card = _require_active_mandate(db, mandate_id), db.require(Card, card_id)
    if mandate.kind != "card" or card.status != "active" or card.account_id != mandate.account_id:
        raise Refusal("Only a card mandate can move, and only to an active card of its account.")
    mandate.card_id = card.id
    return mandate


@tool(writes=True)
def cancel_mandate(db: Db, mandate_id: str) -> Mandate:
    """End a mandate for good. This refunds nothing."""
    mandate = _require_active_mandate(db, mandate_id)
    mandate.status = "cancelled"
    return mandate


@tool(writes=True)
def resume_mandate(db: Db, mandate_id: str) -> Mandate:
    """Let a paused mandate take money again."""
    mandate = _require_active_mandate(db, mandate_id)
    if not mandate.paused_by:
        raise Refusal("This mandate is not paused.")
    mandate.paused_by = None
    return mandate


@tool()
def list_holds(db: Db, account_id: str, page: PageNumber = 1) -> Page[Hold]:
    """Pending card authorizations, newest first. They are not on the statement, and not part of the balance."""
    holds = db.find(Hold, account_id=db.require(Account, account_id).id)
    return page_of(sorted(holds, key=lambda hold: hold.placed_on, reverse=True), page)


@tool(writes=True)
def release_hold(db: Db, hold_id: str) -> Hold:
    """Drop a pending authorization. It cannot be put back."""
    hold = db.require(Hold, hold_id)
    if hold.status != "active":
        raise Refusal("This hold has been released.")
    hold.status = "released"
    return hold


@tool()
def list_disputes(db: Db, account_id: str, page: PageNumber = 1) -> Page[Dispute]:
    """An account's disputes, newest first."""
    disputes = db.find(Dispute, account_id=db.require(Account, account_id).id)
    return page_of(sorted(disputes, key=lambda dispute: dispute.opened_on, reverse=True), page)


@tool(writes=True)
def open_dispute(
    db: Db, entry_id: str, reason: DisputeReason, amount_cents: Cents, provisional_cents: Annotated[int, Field(ge=0)]
) -> Dispute:
    """Dispute amount_cents of one card payment, and pay provisional_cents (which may be 0) into the account now."""
    payment = db.require(Entry, entry_id)
    if payment.kind != "card_payment" or not provisional_cents <= amount_cents <= -payment.amount_cents:
        raise Refusal("A dispute is for a card payment and at most its amount, and provisional credit at most that.")
    dispute = db.insert(
        Dispute(
            account_id=payment.account_id,
            entry_id=entry_id,
            reason=reason,
            amount_cents=amount_cents,
            provisional_cents=provisional_cents,
            opened_on=db.today,
        )
    )
    if provisional_cents:
        post_entry(db, payment.account_id, "dispute", provisional_cents, "provisional", dispute.id)
    return dispute


@tool(writes=True)
def settle_dispute(db: Db, dispute_id: str, outcome: Literal["upheld", "withdrawn"]) -> Dispute:
    """End a dispute. Upholding it pays whatever provisional credit did not cover. Withdrawing it takes the
    provisional credit back, even if that overdraws the account."""
    dispute = db.require(Dispute, dispute_id)
    if dispute.status in ("upheld", "withdrawn"):
        raise Refusal("This dispute has ended.")
    dispute.status = outcome
    owed = dispute.amount_cents if outcome == "upheld" else 0
    if cents := owed - dispute.provisional_cents:
        post_entry(db, dispute.account_id, "dispute", cents, outcome, dispute.id)
    return dispute


def _require_active_mandate(db: Db, mandate_id: str) -> Mandate:
    mandate = db.require(Mandate, mandate_id)
    if mandate.status != "active":
        raise Refusal("This mandate is cancelled.")
    return mandate
