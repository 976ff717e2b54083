"""Plants the past from which a customer's remaining entitlements must be worked out, look-alikes included."""

from collections.abc import Iterator
from itertools import cycle

from thinkingbox_sandboxes.retail.tables import (
    CarrierCase,
    CreditEntry,
    CreditReason,
    Membership,
    OrderItem,
    PointsEntry,
    Product,
    RefundReason,
    Return,
    ReturnReason,
)
from thinkingbox_tasks.retail import records
from thinkingbox_tasks.retail.procedure.rewards import tier_on
from thinkingbox_tasks.retail.records import Purchase, Shop, Shopper


def paid_back(world: Shop, buyer: Shopper, bought: Purchase, cents: int, reason: RefundReason, days_ago: int) -> None:
    """A refund, with the points that it took back."""
    records.refunded(world, bought.payments[0], cents, reason, days_ago)
    if reason in ("return", "price_adjustment") and world.find(PointsEntry, order_id=bought.order.id, reason="earned"):
        points = min(cents // 100 * world.terms.points_standard, buyer.customer.points)
        buyer.customer.points -= points
        world.add(
            PointsEntry(
                customer_id=buyer.customer.id,
                order_id=bought.order.id,
                points=-points,
                reason="reversal",
                posted_at=world.moment(-days_ago, 17),
            )
        )


def credited(world: Shop, buyer: Shopper, bought: Purchase, reason: CreditReason, days_ago: int) -> None:
    tier = tier_on(world.find(Membership, customer_id=buyer.customer.id), world.day(-days_ago))
    cents = getattr(world.terms, f"late_credit_{tier}") if reason == "late_delivery" else world.pick(1_000, 1_500)
    buyer.customer.store_credit_cents += cents
    world.add(
        CreditEntry(
            customer_id=buyer.customer.id,
            order_id=bought.order.id,
            amount_cents=cents,
            reason=reason,
            issued_at=world.moment(-days_ago),
        )
    )


def sent_back(
    world: Shop, buyer: Shopper, bought: Purchase, reason: ReturnReason, days_ago: int, item: OrderItem | None = None
) -> None:
    """A return of an item (by default the first), received and refunded. It broke any deal that the item was in."""
    item = item or bought.item
    member = tier_on(world.find(Membership, customer_id=buyer.customer.id), world.day(-days_ago)) != "standard"
    fee = 0 if member or reason != "changed_mind" else world.terms.label_fee
    fee += sum(kept.list_cents - kept.paid_cents for kept in bought.items if kept is not item)
    world.add(
        Return(
            item_id=item.id,
            reason=reason,
            method="label",
            fee_cents=fee,
            opened_on=world.day(-days_ago),
            received_on=world.day(4 - days_ago),
            condition="as_new",
        )
    )
    paid_back(
        world, buyer, bought, item.paid_cents - fee, "return" if reason == "changed_mind" else "damaged", days_ago - 4
    )


def _past(
    world: Shop, people: list[Shopper], ages: list[int], kind: str, lead: int
) -> Iterator[tuple[Shopper, Purchase, int]]:
    """An order for each event, delivered `lead` days before it. The accounts of a household take turns."""
    for buyer, age in zip(cycle(people[::-1]), ages):
        product: Product = records.product(world, kind, buyer.address.region)
        yield buyer, records.purchase(world, buyer, [product], "delivered", age + lead), age


def _ages(world: Shop, period: int, within: int) -> list[int]:
    """The first falls on the period's earliest day, and the last a day before that."""
    return [period, *(world.between(30, period - 3) for _ in range(within - 1)), period + 1]


def labels_used(world: Shop, people: list[Shopper], left: int) -> None:
    terms = world.terms
    for buyer, bought, age in _past(
        world, people, _ages(world, terms.free_label_days, terms.free_labels - left), "small", 11
    ):
        sent_back(world, buyer, bought, "changed_mind", age)
    for buyer, bought, age in _past(world, people, [world.between(30, 60)], "small", 2):
        sent_back(world, buyer, bought, "damaged", age)


def late_credits_given(world: Shop, people: list[Shopper], left: int) -> None:
    terms = world.terms
    for buyer, bought, age in _past(
        world, people, _ages(world, terms.late_credit_days, terms.late_credits_most - left), "small", -1
    ):
        bought.shipment.promised_on, bought.shipment.delay_cause = (
            world.day(-age - terms.late_grace_days - 1),
            "carrier",
        )
        bought.order.placed_at = bought.payments[0].made_at = world.moment(-age - terms.late_grace_days - 5)
        world.add(CarrierCase(order_id=bought.order.id, kind="trace", opened_on=world.day(-age)))
        credited(world, buyer, bought, "late_delivery", age)
    for buyer, bought, age in _past(world, people, [world.between(30, 60)], "small", 3):
        credited(world, buyer, bought, "goodwill", age)


def prices_matched(world: Shop, people: list[Shopper], left: int) -> None:
    terms, count = world.terms, 5
    used = terms.price_match_most - left
    amounts = [used // count + world.between(-250, 250) for _ in range(count - 1)]
    amounts += [used - sum(amounts), world.between(2_000, 4_000)]
    past = _past(world, people, _ages(world, terms.price_match_history_days, count), "machine", 2)
    for (_, bought, age), cents in zip(past, amounts, strict=True):
        # The points had not been posted yet, so none were taken back.
        records.refunded(world, bought.payments[0], cents, "price_adjustment", age)
    for buyer, bought, age in _past(world, people, [world.between(30, 60)], "lamp", 2):
        paid_back(world, buyer, bought, bought.item.paid_cents * terms.allowance_percent // 100, "allowance", age)
