"""Customers, their addresses and their memberships."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, LooseText, Refusal, tool
from thinkingbox_sandboxes.retail.tables import Address, Card, Customer, Membership, region_of
from thinkingbox_sandboxes.shared.identity import Contact
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class Account:
    customer: Customer
    addresses: list[Address]
    cards: list[Card]
    memberships: list[Membership]


@tool()
def find_customers(db: Db, query: str, page: PageNumber = 1) -> Page[Contact]:
    """Find accounts by a whole email address, or by part of a name."""
    found = db.search(Customer, "name", query) or db.find(Customer, email=query.lower())
    return page_of([Contact(customer.id, customer.name, customer.email) for customer in found], page)


@tool()
def get_customer(db: Db, customer_id: str) -> Account:
    """An account: its tier and balances, saved addresses, payment cards and memberships."""
    return Account(
        db.require(Customer, customer_id),
        db.find(Address, customer_id=customer_id),
        db.find(Card, customer_id=customer_id),
        db.find(Membership, customer_id=customer_id),
    )


@tool(writes=True)
def add_address(
    db: Db, customer_id: str, street: LooseText, city: LooseText, postcode: Annotated[str, Field(pattern=r"^[0-9]{5}$")]
) -> Address:
    """Save a new address to an account, spelled as the customer gave it. This changes no order."""
    db.require(Customer, customer_id)
    return db.insert(
        Address(
            customer_id=customer_id,
            added_on=db.today,
            street=street,
            city=city,
            postcode=postcode,
            region=region_of(postcode),
        )
    )


@tool(writes=True)
def lock_account(db: Db, customer_id: str) -> Customer:
    """Stop all sign-ins and new orders. Only the fraud team can unlock an account."""
    customer = db.require(Customer, customer_id)
    customer.locked = True
    return customer


@tool(writes=True)
def end_membership(db: Db, membership_id: str) -> Membership:
    """End a membership now, which makes the account standard. This refunds nothing, and cannot be undone."""
    membership = _active(db, membership_id)
    membership.status = "ended"
    db.require(Customer, membership.customer_id).tier = "standard"
    return membership


@tool(writes=True)
def upgrade_membership(db: Db, membership_id: str) -> Membership:
    """Turn a Plus membership into Premier for the rest of its year. This charges nothing, and cannot be undone."""
    membership = _active(db, membership_id)
    if membership.plan == "premier":
        raise Refusal("This membership is Premier already.")
    membership.plan = "premier"
    db.require(Customer, membership.customer_id).tier = "premier"
    return membership


def _active(db: Db, membership_id: str) -> Membership:
    membership = db.require(Membership, membership_id)
    if membership.status != "active":
        raise Refusal("This membership has ended.")
    return membership
