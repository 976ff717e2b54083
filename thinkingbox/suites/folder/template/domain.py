"""A shop's refund desk. Edit it into your own process, and run `thinkingbox validate --suite FOLDER` as you go."""

import sys
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

import thinkingbox as tb


@dataclass(frozen=True)
class Terms(tb.Terms):
    """The parameters of policy.md. The first value of each is the default, and `--fresh` draws one of the others."""

    refund_days: int = tb.figure(30, 14, 45)
    restocking_fee: int = tb.figure(500, 300, 750)


# The tables. A column's type says how it is graded.


class Base(tb.Table, registry=registry()):
    pass


class Order(Base, table=True):
    prefix = "ORD"
    item: str
    price_cents: int
    delivered_on: date
    status: Literal["delivered", "refunded", "declined"] = "delivered"


class Refund(Base, table=True):
    prefix = "RFD"
    order_id: str = Field(foreign_key="order.id")
    amount_cents: int
    note: tb.FreeText = ""


# The tools. They refuse only what the real system would. Following the policy is the agent's job.


@tb.tool()
def get_order(db: tb.Db, order_id: str) -> Order:
    """An order, by the id on the receipt."""
    return db.require(Order, order_id)


@tb.tool(writes=True)
def issue_refund(db: tb.Db, order_id: str, amount_cents: tb.Cents, note: tb.FreeText = "") -> Refund:
    """Send money back to the customer. This cannot be undone."""
    order = db.require(Order, order_id)
    if amount_cents > order.price_cents:
        raise tb.Refusal("The amount is more than the order's price.")
    order.status = "refunded"
    return db.insert(Refund(order_id=order.id, amount_cents=amount_cents, note=note))


@tb.tool(writes=True)
def decline_refund(db: tb.Db, order_id: str) -> Order:
    """Record that a refund was asked for and declined."""
    order = db.require(Order, order_id)
    order.status = "declined"
    return order


# The policy as code, and the scenarios that generate tasks. A suite with only task files needs just `sandbox` below.


def procedure(desk: tb.Desk, terms: Terms) -> str:
    """Handle one request as the policy says, with only an agent's tools. What it writes is the expected state."""
    order = desk.call(get_order, desk.ask("order_id"))
    if not desk.rule("REF-1", (desk.today - order.delivered_on).days <= terms.refund_days):
        desk.call(decline_refund, order.id)
        desk.say("I am sorry, it is too late for a refund.")
        return "declined"
    fee = terms.restocking_fee if desk.rule("REF-2", desk.ask("opened")) else 0
    refund = desk.call(issue_refund, order.id, order.price_cents - fee)
    desk.state("GEN-1", "I have refunded", cents=refund.amount_cents)
    return "refunded"


def new_order(world: tb.World[Terms], days_ago: int) -> Order:
    item = world.pick("Kettle", "Headphones", "Backpack", "Blender")
    return world.add(Order(item=item, price_cents=world.between(20, 200) * 100, delivered_on=world.day(-days_ago)))


# Each variant is one task: its name, its expected outcome, the rules that decide it, its tags and its arguments.
@tb.scenario(
    tb.Variant("last_day", "refunded", {"REF-1": True, "REF-2": False}, "near_threshold", late=0, opened=False),
    tb.Variant("a_day_late", "declined", {"REF-1": False}, "near_threshold", "refusal", late=1, opened=False),
    tb.Variant("opened", "refunded", {"REF-2": True}, late=-5, opened=True),
)
def refund(world: tb.World[Terms], late: int, opened: bool) -> tb.Brief:
    order = new_order(world, world.terms.refund_days + late)
    return tb.Brief(
        opening=world.line("I want to return {order_id}.", "Can I get a refund on {order_id}?", order_id=order.id),
        sheet=[world.line("I have opened it." if opened else "It is still sealed.", opened=opened)],
    )


def populate(world: tb.World[Terms]) -> None:
    """Add the background rows that every task shares."""
    for _ in range(30):
        new_order(world, world.between(1, 90))


here = [sys.modules[__name__]]
sandbox = tb.Sandbox(
    name="shop",
    role="You work at the refund desk of an online shop.",
    modules=here,
    policy=Path(__file__).with_name("policy.md"),
    terms=Terms(),
)
domain = tb.Domain(
    sandbox=sandbox, procedure=procedure, modules=here, populate=populate, epoch=datetime(2027, 1, 4, tzinfo=UTC)
)
