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
from thinkingbox_tasks.retail.planting import records
from thinkingbox_tasks.retail.planting.records import Purchase, Shop, Shopper
from thinkingbox_tasks.retail.procedure.rewards import tier_on


def plant_refund(
    world: Shop, buyer: Shopper, bought: Purchase, cents: int, reason: RefundReason, days_ago: int
) -> None:
    """Plant an earlier refund, with the points that it took back."""
    records.refund(world, bought.payments[0], cents, reason, days_ago)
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


def plant_credit(world: Shop, buyer: Shopper, bought: Purchase, reason: CreditReason, days_ago: int) -> None:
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


def plant_return(
    world: Shop, buyer: Shopper, bought: Purchase, reason: ReturnReason, days_ago: int, item: OrderItem | None = None
) -> None:
    """Plant a received and refunded return of an item, by default the first. It broke the item's deal, if any."""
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
    plant_refund(
        world, buyer, bought, item.paid_cents - fee, "return" if reason == "changed_mind" else "damaged", days_ago - 4
    )


def _past_orders(
    world: Shop, people: list[Shopper], ages: list[int], kind: str, lead: int
) -> Iterator[tuple[Shopper, Purchase, int]]:
    """Yield an order for each event, delivered `lead` days before it. A household's accounts take turns."""
    for buyer, age in zip(cycle(people[::-1]), ages):
        product: Product = records.product(world, kind, buyer.address.region)
        yield buyer, records.purchase(world, buyer, [product], "delivered", age + lead), age


def _ages(world: Shop, period: int, within: int) -> list[int]:
    """Return the ages of `within` events in a period, the first on its earliest day, and of one a day too old."""
    return [period, *(world.between(30, period - 3) for _ in range(within - 1)), period + 1]


def plant_used_labels(world: Shop, people: list[Shopper], left: int) -> None:
    """Plant returns that leave `left` free labels, and one that does not count."""
    terms = world.terms
    ages = _ages(world, terms.free_label_days, terms.free_labels - left)
    for buyer, bought, age in _past_orders(world, people, ages, "small", 11):
        plant_return(world, buyer, bought, "changed_mind", age)
    for buyer, bought, age in _past_orders(world, people, [world.between(30, 60)], "small", 2):
        plant_return(world, buyer, bought, "damaged", age)


def plant_late_credits(world: Shop, people: list[Shopper], left: int) -> None:
    """Plant credits that leave `left` late-delivery credits, and one that does not count."""
    terms = world.terms
    ages = _ages(world, terms.late_credit_days, terms.late_credits_most - left)
    for buyer, bought, age in _past_orders(world, people, ages, "small", -1):
        bought.shipment.promised_on = world.day(-age - terms.late_grace_days - 1)
        bought.shipment.delay_cause = "carrier"
        bought.order.placed_at = bought.payments[0].made_at = world.moment(-age - terms.late_grace_days - 5)
        world.add(CarrierCase(order_id=bought.order.id, kind="trace", opened_on=world.day(-age)))
        plant_credit(world, buyer, bought, "late_delivery", age)
    for buyer, bought, age in _past_orders(world, people, [world.between(30, 60)], "small", 3):
        plant_credit(world, buyer, bought, "goodwill", age)


def plant_price_matches(world: Shop, people: list[Shopper], left: int) -> None:
    """Plant price matches that leave `left` cents of the limit, and a refund that does not count."""
    terms = world.terms
    count = 5
    used = terms.price_match_most - left
    amounts = [used // count + world.between(-250, 250) for _ in range(count - 1)]
    amounts += [used - sum(amounts), world.between(2_000, 4_000)]
    past = _past_orders(world, people, _ages(world, terms.price_match_history_days, count), "machine", 2)
    for (_, bought, age), cents in zip(past, amounts, strict=True):
        # The points had not been posted yet, so none were taken back.
        records.refund(world, bought.payments[0], cents, "price_adjustment", age)
    for buyer, bought, age in _past_orders(world, people, [world.between(30, 60)], "lamp", 2):
        plant_refund(world, buyer, bought, bought.item.paid_cents * terms.allowance_percent // 100, "allowance", age)
