"""A short notation for orders, so that a variant with many of them can be read at a glance."""

from dataclasses import dataclass
from typing import Any, Literal

from thinkingbox import Tool
from thinkingbox_sandboxes.retail.tables import Deal, DealItem, OrderItem, Product, Topic
from thinkingbox_sandboxes.retail.tools.money import issue_refund
from thinkingbox_tasks.retail.planting import circumstances, records
from thinkingbox_tasks.retail.planting.circumstances import Fate, Term
from thinkingbox_tasks.retail.planting.records import Paid, Purchase, Stocked
from thinkingbox_tasks.retail.planting.story import Story

DealKind = Literal["set", "any_two", "spend_kept", "spend_missed"]
"""A spending offer's minimum lies just under, or just over, what the items marked `stays` come to."""


class Basket:
    """The description of one order.

    Each article is a kind of product followed by marks, as in "lamp opened deal". Every workflow knows the
    article marks `stays` (not part of the request), `deal`, `plan`, `final`, `custom`, `sold_out` and
    `elsewhere`, and the order marks `express` and `trade`. A workflow's docstring explains any others.

    `age` is a number of days, or the name of a policy parameter and the days past it. The workflow says which
    event it counts from.
    """

    def __init__(
        self,
        *articles: str,
        age: int | tuple[str, int],
        marks: str = "",
        hour: int | None = None,
        paid: Paid = "card",
        deal: DealKind | None = None,
        bulletin: tuple[Topic, Fate] | None = None,
        disputed: Term | None = None,
        times_out: tuple[Tool[..., Any], Literal["before", "after"]] | None = None,
    ) -> None:
        self.articles = [article.split() for article in articles]
        self.age = age
        self.marks = marks.split()
        self.hour = hour
        self.paid = paid
        self.deal = deal
        self.bulletin = bulletin
        self.disputed = disputed
        self.times_out = times_out

    def days(self, story: Story) -> int:
        if isinstance(self.age, int):
            return self.age
        parameter, days_past = self.age
        return int(getattr(story.terms, parameter)) + days_past


@dataclass(frozen=True)
class Article:
    """A planted item of a basket, with its marks."""

    item: OrderItem
    product: Product
    marks: list[str]


def buy(story: Story, basket: Basket, **how: Any) -> tuple[Purchase, list[Article]]:
    """Plant the order. Call `plant_circumstances` once its dates are final."""
    world = story.world
    cut = world.pick(10, 12, 15)
    plan_cents = world.pick(*records.PLAN_PRICES)
    bought = story.buy(
        *(_product(story, kind, marks) for kind, *marks in basket.articles),
        cuts=[cut if "deal" in article else 0 for article in basket.articles],
        extras=plan_cents * sum("plan" in article for article in basket.articles),
        express="express" in basket.marks,
        paid=basket.paid,
        **how,
    )
    articles = [Article(*parts) for parts in zip(bought.items, bought.products, basket.articles, strict=True)]
    for article in marked(articles, "plan"):
        records.protection_plan(world, article.item, plan_cents, world.day(-how["days_ago"]))
    if basket.deal:
        _plant_deal(story, bought, basket.deal, marked(articles, "deal"))
    return bought, articles


def plant_circumstances(story: Story, basket: Basket, bought: Purchase) -> None:
    """Plant the order's own bulletin, dispute, trade terms and timeout."""
    world = story.world
    if basket.bulletin:
        circumstances.bulletin_on(world, bought, *basket.bulletin)
    if basket.disputed:
        circumstances.dispute(world, story.shopper, bought, basket.disputed)
    if "trade" in basket.marks:
        story.trade_order = bought
    if basket.times_out:
        tool, when = basket.times_out
        where = {"payment_id": bought.payments[0].id} if tool is issue_refund else {"order_id": bought.order.id}
        world.fault(tool, committed=when == "after", **where)


def marked(articles: list[Article], mark: str) -> list[Article]:
    return [article for article in articles if mark in article.marks]


def listed_names(story: Story, articles: list[Article]) -> list[str]:
    """Return the names that the user lists: shuffled, and without the articles marked `stays`."""
    listed = [article.item.name for article in articles if "stays" not in article.marks]
    return story.world.random.sample(listed, len(listed))


def plant_decoy_orders(story: Story, articles: list[Article]) -> None:
    """Plant other recent orders, one of them for a named product in another color."""
    world = story.world
    named = world.pick(*(article for article in articles if "stays" not in article.marks))
    story.other_order(world.between(1, 5), records.recolored(world, named.product, story.region))
    for _ in range(2):
        story.other_order(world.between(1, 12))


def _product(story: Story, kind: str, marks: list[str]) -> Product:
    stocked: Stocked = "at_home"
    if "sold_out" in marks:
        stocked = "nowhere"
    elif "elsewhere" in marks:
        stocked = "elsewhere"
    return records.product(
        story.world, kind, story.region, stocked, final_sale="final" in marks, made_to_order="custom" in marks
    )


def _plant_deal(story: Story, bought: Purchase, kind: DealKind, members: list[Article]) -> None:
    kept = sum(article.item.list_cents for article in marked(members, "stays")) // 1_000 * 1_000
    name, items, cents = {
        "set": ("The complete set", len(members), 0),
        "any_two": ("Mix and match", 2, 0),
        "spend_kept": ("Spend and save", 1, kept),
        "spend_missed": ("Spend and save", 1, kept + 1_000),
    }[kind]
    deal = story.world.add(Deal(order_id=bought.order.id, name=name, minimum_items=items, minimum_cents=cents))
    for article in members:
        story.world.add(DealItem(deal_id=deal.id, item_id=article.item.id))
