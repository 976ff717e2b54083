"""Refunds, charges, payouts, vouchers and installments, all in US dollars."""

from datetime import date

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.travel.tables import (
    Booking,
    Card,
    Charge,
    ChargeReason,
    Client,
    Installment,
    Payment,
    Payout,
    PayoutReason,
    Refund,
    RefundReason,
    Voucher,
    VoucherReason,
)


def _open_card(db: Db, card_id: str) -> Card:
    card = db.require(Card, card_id)
    if card.status == "closed":
        raise Refusal("The bank rejected it: the card is closed.")
    return card


def _active_voucher(db: Db, voucher_id: str) -> Voucher:
    voucher = db.require(Voucher, voucher_id)
    if voucher.status == "closed":
        raise Refusal("This voucher is closed.")
    return voucher


@tool()
def list_refunds(db: Db, booking_id: str) -> list[Refund]:
    """The refunds made on a booking's payments."""
    return db.among(Refund, "payment_id", db.find(Payment, booking_id=db.require(Booking, booking_id).id))


@tool(writes=True)
def refund_payment(db: Db, payment_id: str, amount_cents: Cents, reason: RefundReason) -> Refund:
    """Send US dollars back to the card that made a payment. It cannot be undone."""
    payment = db.require(Payment, payment_id)
    if not payment.card_id:
        raise Refusal("This payment was made with a voucher, and cannot take a refund.")
    _open_card(db, payment.card_id)
    if amount_cents > payment.amount_cents - payment.refunded_cents:
        raise Refusal("The amount is more than what is left to refund on this payment.")
    payment.refunded_cents += amount_cents
    return db.insert(Refund(payment_id=payment.id, amount_cents=amount_cents, reason=reason, made_on=db.today))


@tool()
def list_charges(db: Db, booking_id: str) -> list[Charge]:
    """What the client desk has charged to cards for a booking."""
    return db.find(Charge, booking_id=db.require(Booking, booking_id).id)


@tool(writes=True)
def charge_card(db: Db, card_id: str, booking_id: str, amount_cents: Cents, reason: ChargeReason) -> Charge:
    """Take US dollars from a saved card for a booking. It cannot be undone."""
    card = _open_card(db, card_id)
    booking = db.require(Booking, booking_id)
    return db.insert(
        Charge(card_id=card.id, booking_id=booking.id, amount_cents=amount_cents, reason=reason, made_on=db.today)
    )


@tool()
def list_payouts(db: Db, client_id: str, page: PageNumber = 1) -> Page[Payout]:
    """The payouts to one client's bank account, newest first."""
    payouts = db.find(Payout, client_id=db.require(Client, client_id).id)
    return page_of(sorted(payouts, key=lambda payout: payout.made_on, reverse=True), page)


@tool(writes=True)
def send_payout(
    db: Db, client_id: str, amount_cents: Cents, reason: PayoutReason, booking_id: str | None = None
) -> Payout:
    """Pay US dollars to a client's bank account. Always give booking_id, except for a cash_out. It cannot be undone."""
    client = db.require(Client, client_id)
    booking = db.require(Booking, booking_id).id if booking_id else None
    return db.insert(
        Payout(client_id=client.id, booking_id=booking, amount_cents=amount_cents, reason=reason, made_on=db.today)
    )


@tool()
def list_vouchers(db: Db, client_id: str, page: PageNumber = 1) -> Page[Voucher]:
    """A client's vouchers, newest first. One that has expired may still show as active."""
    vouchers = db.find(Voucher, client_id=db.require(Client, client_id).id)
    return page_of(sorted(vouchers, key=lambda voucher: voucher.issued_on, reverse=True), page)


@tool(writes=True)
def issue_voucher(db: Db, booking_id: str, amount_cents: Cents, reason: VoucherReason, expires_on: date) -> Voucher:
    """Give a booking's client a voucher in US dollars that arises from that booking. It cannot be undone."""
    booking = db.require(Booking, booking_id)
    return db.insert(
        Voucher(
            client_id=booking.client_id,
            booking_id=booking.id,
            reason=reason,
            amount_cents=amount_cents,
            balance_cents=amount_cents,
            issued_on=db.today,
            expires_on=expires_on,
        )
    )


@tool(writes=True)
def redeem_voucher(db: Db, voucher_id: str, booking_id: str, amount_cents: Cents) -> Payment:
    """Pay toward a booking from a voucher's balance. It cannot be undone."""
    voucher = _active_voucher(db, voucher_id)
    booking = db.require(Booking, booking_id)
    if amount_cents > voucher.balance_cents:
        raise Refusal("The amount is more than the voucher's balance.")
    voucher.balance_cents -= amount_cents
    return db.insert(Payment(booking_id=booking.id, voucher_id=voucher.id, amount_cents=amount_cents, made_on=db.today))


@tool(writes=True)
def close_voucher(db: Db, voucher_id: str) -> Voucher:
    """Stop a voucher from being spent. This pays nothing, and cannot be undone."""
    voucher = _active_voucher(db, voucher_id)
    voucher.status = "closed"
    return voucher


@tool()
def list_installments(db: Db, booking_id: str) -> list[Installment]:
    """What remained to be paid on a booking after its deposit, in order of due date."""
    return sorted(db.find(Installment, booking_id=db.require(Booking, booking_id).id), key=lambda part: part.due_on)


@tool(writes=True)
def mark_installment_paid(db: Db, installment_id: str) -> Installment:
    """Mark an installment as paid. This takes no money, and cannot be undone."""
    installment = db.require(Installment, installment_id)
    installment.status = "paid"
    return installment
