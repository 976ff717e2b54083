"""Claims against airlines, and the evidence for them."""

from typing import Annotated

from pydantic import Field

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.travel.tables import Booking, Claim, ClaimKind, GateRecord, Receipt, Seat, SupplierHold


def _seats(db: Db, booking_id: str) -> list[Seat]:
    return db.find(Seat, booking_id=db.require(Booking, booking_id).id)


@tool()
def list_gate_records(db: Db, booking_id: str) -> list[GateRecord]:
    """What the airline recorded at the airport for a booking's seats on an oversold flight."""
    return db.among(GateRecord, "seat_id", _seats(db, booking_id))


@tool()
def list_claims(db: Db, booking_id: str) -> list[Claim]:
    """The claims made against airlines for a booking's seats."""
    return db.among(Claim, "seat_id", _seats(db, booking_id))


@tool(writes=True)
def file_claim(db: Db, seat_id: str, kind: ClaimKind, amount_cents: Cents) -> Claim:
    """Claim an amount in US cents from the airline for one seat. This pays the client nothing, and cannot be undone."""
    claim = Claim(seat_id=db.require(Seat, seat_id).id, kind=kind, amount_cents=amount_cents)
    if db.find(SupplierHold, record_id=claim.seat_id):
        claim.status = "queried"
    return db.insert(claim)


@tool()
def list_receipts(db: Db, booking_id: str, page: PageNumber = 1) -> Page[Receipt]:
    """The receipts uploaded for a booking. The total includes any alcohol. approved_cents is empty until decided."""
    return page_of(db.find(Receipt, booking_id=db.require(Booking, booking_id).id), page)


@tool(writes=True)
def decide_receipt(db: Db, receipt_id: str, approved_cents: Annotated[int, Field(ge=0)]) -> Receipt:
    """Record how much of a receipt is approved, in US cents; 0 rejects it. This pays nothing, and is final."""
    receipt = db.require(Receipt, receipt_id)
    if receipt.approved_cents is not None:
        raise Refusal("This receipt has already been decided.")
    receipt.approved_cents = approved_cents
    return receipt
