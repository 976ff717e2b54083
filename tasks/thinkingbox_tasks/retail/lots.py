"""The orders of a request that ranges over many records, written briefly enough to read a variant at a glance."""

from dataclasses import dataclass
from typing import Any, Literal

from thinkingbox.domain.sandbox.tools import Tool
from thinkingbox_sandboxes.retail.tables import Deal, DealItem, OrderItem, Product, ProtectionPlan, Topic
from thinkingbox_sandboxes.retail.tools.money import issue_refund
from thinkingbox_tasks.retail import circumstances, records
from thinkingbox_tasks.retail.circumstances import Fate, Term
from thinkingbox_tasks.retail.records import Paid, Purchase, Stocked
from thinkingbox_tasks.retail.story import Story

DealKind = Literal["set", "any_two", "spend_kept", "spend_missed"]
"""A spending offer's minimum lies just under, or just over, what the items marked `stays` come to."""


class Lot:
    """One order. A thing is a kind of product followed by marks, as in "lamp opened deal".

    Every workflow knows the marks `stays` (no part of the request), `deal`, `plan`, `final`, `custom`, `sold_out` and
    `elsewhere` on a thing, and `express` and `trade` on the order; each explains its others. `age` is in days, or is a
    figure of the terms and the days past it. The workflow says what it dates.
    """

    def __init__(
        self,
        *things: str,
        age: int | tuple[str, int],
        marks: str = "",
        hour: int | None = None,
        paid: Paid = "card",
        deal: DealKind | None = None,
        bulletin: tuple[Topic, Fate] | None = None,
        disputed: Term | None = None,
        times_out: tuple[Tool[..., Any], Literal["before", "after"]] | None = None,
    ) -> None:
        self.things, self.age, self.marks = [thing.split() for thing in things], age, marks.split()
        self.hour, self.paid, self.deal = hour, paid, deal
        self.bulletin, self.disputed, self.times_out = bulletin, disputed, times_out

    def days(self, story: Story) -> int:
        return self.age if isinstance(self.age, int) else int(getattr(story.terms, self.age[0])) + self.age[1]


@dataclass(frozen=True)
class Thing:
    item: OrderItem
    product: Product
    marks: list[str]


def buy(story: Story, lot: Lot, **how: Any) -> tuple[Purchase, list[Thing]]:
    """Plant the order. Call `surround` once its dates are final."""
    world = story.world
    cut, plan_cents = world.pick(10, 12, 15), world.pick(3_900, 5_900, 8_900)
    bought = story.buy(
        *(_product(story, kind, marks) for kind, *marks in lot.things),
        cuts=[cut * ("deal" in thing) for thing in lot.things],
        extras=plan_cents * sum("plan" in thing for thing in lot.things),
        express="express" in lot.marks,
        paid=lot.paid,
        **how,
    )
    things = [Thing(*parts) for parts in zip(bought.items, bought.products, lot.things, strict=True)]
    for thing in marked(things, "plan"):
        starts = -how["days_ago"]
        world.add(
            ProtectionPlan(
                item_id=thing.item.id,
                paid_cents=plan_cents,
                covers_accidents=False,
                starts_on=world.day(starts),
                ends_on=world.day(starts + 1095),
            )
        )
    if lot.deal:
        _deal(story, bought, lot.deal, marked(things, "deal"))
    return bought, things


def surround(story: Story, lot: Lot, bought: Purchase) -> None:
    """Plant the order's own circumstances."""
    world = story.world
    if lot.bulletin:
        circumstances.bulletin_on(world, bought, *lot.bulletin)
    if lot.disputed:
        circumstances.dispute(world, story.shopper, bought, lot.disputed)
    if "trade" in lot.marks:
        story.trade_order = bought
    if lot.times_out:
        tool, when = lot.times_out
        where = {"payment_id": bought.payments[0].id} if tool is issue_refund else {"order_id": bought.order.id}
        world.fault(tool, committed=when == "after", **where)


def marked(things: list[Thing], mark: str) -> list[Thing]:
    return [thing for thing in things if mark in thing.marks]


def names(story: Story, things: list[Thing]) -> list[str]:
    """As the user lists them: in no useful order, and without those that stay."""
    listed = [thing.item.name for thing in things if "stays" not in thing.marks]
    return story.world.random.sample(listed, len(listed))


def bury(story: Story, things: list[Thing]) -> None:
    """Other recent orders, one of them for a named product in another color."""
    world = story.world
    named = world.pick(*(thing for thing in things if "stays" not in thing.marks))
    story.other_order(world.between(1, 5), records.recolored(world, named.product, story.region))
    for _ in range(2):
        story.other_order(world.between(1, 12))


def _product(story: Story, kind: str, marks: list[str]) -> Product:
    stocked: Stocked = "nowhere" if "sold_out" in marks else "elsewhere" if "elsewhere" in marks else "at_home"
    return records.product(
        story.world, kind, story.region, stocked, final_sale="final" in marks, made_to_order="custom" in marks
    )


def _deal(story: Story, bought: Purchase, kind: DealKind, members: list[Thing]) -> None:
    kept = sum(thing.item.list_cents for thing in marked(members, "stays")) // 1_000 * 1_000
    name, items, cents = {
        "set": ("The complete set", len(members), 0),
        "any_two": ("Mix and match", 2, 0),
        "spend_kept": ("Spend and save", 1, kept),
        "spend_missed": ("Spend and save", 1, kept + 1_000),
    }[kind]
    deal = story.world.add(Deal(order_id=bought.order.id, name=name, minimum_items=items, minimum_cents=cents))
    for thing in members:
        story.world.add(DealItem(deal_id=deal.id, item_id=thing.item.id))
