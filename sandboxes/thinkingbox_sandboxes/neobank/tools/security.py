"""Devices and identity reviews."""

from dataclasses import dataclass

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.neobank.tables import Customer, Device, Document, Review, Verdict


@dataclass(frozen=True)
class ReviewFile:
    review: Review
    documents: list[Document]


@tool()
def list_devices(db: Db, customer_id: str) -> list[Device]:
    """The phones and tablets that have signed in as this customer."""
    return db.find(Device, customer_id=db.require(Customer, customer_id).id)


@tool(writes=True)
def revoke_device(db: Db, device_id: str) -> Device:
    """Sign a device out for good, so that it can approve nothing more. This undoes nothing that it did."""
    device = db.require(Device, device_id)
    device.status = "revoked"
    return device


@tool(writes=True)
def set_approval_device(db: Db, device_id: str) -> Device:
    """Make a trusted device the one on which its customer approves payments, in place of any other."""
    device = db.require(Device, device_id)
    if device.status != "trusted":
        raise Refusal("This device is revoked.")
    for other in db.find(Device, customer_id=device.customer_id):
        other.approves_payments = other.id == device.id
    return device


@tool()
def list_reviews(db: Db, customer_id: str) -> list[ReviewFile]:
    """A customer's identity reviews, with the documents uploaded for each."""
    reviews = db.find(Review, customer_id=db.require(Customer, customer_id).id)
    return [ReviewFile(review, db.find(Document, review_id=review.id)) for review in reviews]


@tool(writes=True)
def decide_document(db: Db, document_id: str, verdict: Verdict) -> Document:
    """Accept a document, or reject it for one reason. A verdict is final."""
    document = db.require(Document, document_id)
    if document.verdict:
        raise Refusal("This document has a verdict already.")
    document.verdict = verdict
    return document


@tool(writes=True)
def clear_review(db: Db, review_id: str) -> Review:
    """End an identity review in the customer's favor. Held transfers stay held."""
    review = db.require(Review, review_id)
    review.status = "cleared"
    return review
