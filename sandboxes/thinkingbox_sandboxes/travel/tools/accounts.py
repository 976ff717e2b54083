"""Clients, their flags and contracts, fee waivers and miles."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.shared.identity import Contact
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.travel.tables import (
    Booking,
    Card,
    Client,
    Contract,
    Flag,
    MilesEntry,
    MilesReason,
    Seat,
    Tier,
    Waiver,
)


@dataclass(frozen=True)
class Account:
    client: Client
    cards: list[Card]
    others_in_household: list[str]


@tool()
def find_clients(db: Db, query: str, page: PageNumber = 1) -> Page[Contact]:
    """Find clients by email address or by name."""
    found = db.find(Client, email=query.lower()) if "@" in query else db.search(Client, "name", query)
    return page_of([Contact(client.id, client.name, client.email) for client in found], page)


@tool()
def get_client(db: Db, client_id: str) -> Account:
    """A client, their cards, and the ids of the other clients in their household."""
    client = db.require(Client, client_id)
    others = [other.id for other in db.find(Client, household=client.household) if other.id != client.id]
    return Account(client, db.find(Card, client_id=client.id), others)


@tool()
def list_flags(db: Db, client_id: str) -> list[Flag]:
    """The flags on a client's account, past and present. One without a last_day has no end yet."""
    return db.find(Flag, client_id=db.require(Client, client_id).id)


@tool()
def list_contracts(db: Db, company: str) -> list[Contract]:
    """Our contracts with a company, past and present, by the company's name."""
    return db.search(Contract, "company", company)


@tool()
def list_waivers(db: Db, client_id: str, page: PageNumber = 1) -> Page[Waiver]:
    """The service fee waivers recorded on one client's account, newest first."""
    waivers = db.find(Waiver, client_id=db.require(Client, client_id).id)
    return page_of(sorted(waivers, key=lambda waiver: waiver.used_on, reverse=True), page)


@tool(writes=True)
def record_waivers(db: Db, booking_id: str, count: Annotated[int, Field(ge=1)]) -> Waiver:
    """Record that the booking's client has used this many service fee waivers on it. It cannot be undone."""
    booking = db.require(Booking, booking_id)
    return db.insert(Waiver(client_id=booking.client_id, booking_id=booking.id, count=count, used_on=db.today))


@tool()
def list_miles(db: Db, client_id: str, page: PageNumber = 1) -> Page[MilesEntry]:
    """A client's miles ledger, newest first."""
    entries = db.find(MilesEntry, client_id=db.require(Client, client_id).id)
    return page_of(sorted(entries, key=lambda entry: entry.posted_on, reverse=True), page)


@tool(writes=True)
def post_miles(db: Db, client_id: str, miles: int, reason: MilesReason, seat_id: str | None = None) -> MilesEntry:
    """Add miles, or take them away with a negative number. The entry stays in the ledger for good."""
    client = db.require(Client, client_id)
    if miles == 0 or client.miles + miles < 0:
        raise Refusal(f"The entry must not be zero or take the balance below zero. The balance is {client.miles}.")
    client.miles += miles
    seat = db.require(Seat, seat_id).id if seat_id else None
    return db.insert(MilesEntry(client_id=client.id, seat_id=seat, miles=miles, reason=reason, posted_on=db.today))


@tool(writes=True)
def set_tier(db: Db, client_id: str, tier: Tier) -> Client:
    """Change a client's tier. This sends them nothing."""
    client = db.require(Client, client_id)
    client.tier = tier
    return client
