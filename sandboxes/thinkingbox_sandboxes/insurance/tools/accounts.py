"""Policyholders, their policies, and the company's bulletins and calendar."""

from dataclasses import dataclass
from datetime import date

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.insurance.tables import (
    Arrangement,
    Booking,
    Bulletin,
    Discount,
    Holder,
    Holiday,
    Lapse,
    Method,
    Policy,
    State,
)
from thinkingbox_sandboxes.shared.identity import Contact
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class Account:
    holder: Holder
    policy_ids: list[str]
    payment_methods: list[Method]


@dataclass(frozen=True)
class PolicyFile:
    policy: Policy
    discounts: list[Discount]
    lapses: list[Lapse]
    diary: list[Booking]


@tool()
def find_holders(db: Db, query: str, page: PageNumber = 1) -> Page[Contact]:
    """Find policyholders by a whole email address, or by part of a name."""
    found = db.find(Holder, email=query.lower()) or db.search(Holder, "name", query)
    return page_of([Contact(holder.id, holder.name, holder.email) for holder in found], page)


@tool()
def get_holder(db: Db, holder_id: str) -> Account:
    """A policyholder, the ids of their policies, and their payment methods."""
    policies = [policy.id for policy in db.find(Policy, holder_id=holder_id)]
    return Account(db.require(Holder, holder_id), policies, db.find(Method, holder_id=holder_id))


@tool()
def list_arrangements(db: Db, holder_id: str) -> list[Arrangement]:
    """The special arrangements on a policyholder's file, past and present."""
    db.require(Holder, holder_id)
    return db.find(Arrangement, holder_id=holder_id)


@tool()
def get_policy(db: Db, policy_id: str) -> PolicyFile:
    """A policy with its discounts, lapses and diary of bookings, which no other change updates.
    starts_on is the first day of the present term, ends_on of the next."""
    return PolicyFile(
        db.require(Policy, policy_id),
        db.find(Discount, policy_id=policy_id),
        db.find(Lapse, policy_id=policy_id),
        db.find(Booking, policy_id=policy_id),
    )


@tool()
def list_bulletins(db: Db, state: State, page: PageNumber = 1) -> Page[Bulletin]:
    """Head office's bulletins for a state, oldest first."""
    return page_of(sorted(db.find(Bulletin, state=state), key=lambda bulletin: bulletin.issued_on), page)


@tool()
def list_holidays(db: Db) -> list[date]:
    """The company holidays, past and coming."""
    return sorted(holiday.day for holiday in db.find(Holiday))


@tool(writes=True)
def reinstate_policy(db: Db, policy_id: str, gap: bool) -> Policy:
    """Put a lapsed policy back in force today. With gap, the days of the lapse stay uninsured. This moves no money."""
    policy = db.require(Policy, policy_id)
    if policy.status != "lapsed":
        raise Refusal(f"This policy is {policy.status}, not lapsed.")
    policy.status = "active"
    for lapse in db.find(Lapse, policy_id=policy_id, reinstated_on=None):
        lapse.reinstated_on, lapse.gap = db.today, gap
    return policy


@tool(writes=True)
def cancel_policy(db: Db, policy_id: str, from_day: date) -> Policy:
    """Cancel a policy; from_day is the first day uninsured. This touches no instalment or money, and cannot be undone."""
    policy = db.require(Policy, policy_id)
    if policy.status == "cancelled":
        raise Refusal("This policy is cancelled already.")
    policy.status, policy.cancelled_from = "cancelled", from_day
    return policy


@tool(writes=True)
def cancel_booking(db: Db, booking_id: str) -> Booking:
    """Cancel a booking. This cannot be undone."""
    booking = db.require(Booking, booking_id)
    if booking.status == "cancelled":
        raise Refusal("This booking is cancelled already.")
    booking.status = "cancelled"
    return booking
