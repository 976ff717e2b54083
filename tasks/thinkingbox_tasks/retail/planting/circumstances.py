"""Plants arrangements and bulletins, each at the edge of the period in which it counts."""

from datetime import date, timedelta
from typing import Literal, get_args

from thinkingbox_sandboxes.retail.tables import (
    Arrangement,
    ArrangementKind,
    Bulletin,
    Department,
    Order,
    OrderItem,
    PointsEntry,
    Product,
    Shipment,
    Tier,
    Topic,
)
from thinkingbox_tasks.retail.planting import records
from thinkingbox_tasks.retail.planting.records import Purchase, Shop, Shopper

Term = Literal["open", "last_day", "lapsed"]
"""Whether an arrangement has no end, ends today, or ended yesterday."""
Trade = Literal["since", "until"]
"""Whether trade terms began or ended on the day of the order."""
Fate = Literal["stands", "just_missed", "amended", "narrowed", "withdrawn"]
"""The fate of a bulletin. `amended` changes its value, and `narrowed` moves its period off the day in question."""

_BULLETIN_COUNT = 13
BULLETIN_VALUES: dict[Topic, tuple[int | None, int | None]] = {
    "return_window": (6, 14),
    "restocking": (20, 5),
    "carrier_delay": (3, 6),
    "warranty": (90, 30),
    "points": (2, 3),
    "price_match": (10, 30),
    "crews": (None, None),
}
"""For each topic, the value of the bulletin in force, and that of the one which it may have replaced."""


def arrangement(world: Shop, buyer: Shopper, kind: ArrangementKind, term: Term, since: date) -> Arrangement:
    ends_on = {"open": None, "last_day": world.today, "lapsed": world.day(-1)}[term]
    return world.add(Arrangement(customer_id=buyer.customer.id, kind=kind, starts_on=since, ends_on=ends_on))


def household(world: Shop, buyer: Shopper, tier: Tier, term: Term) -> Shopper:
    """Plant a partner who shares the buyer's address and household, and return them."""
    partner = records.shopper(world, tier)
    since = world.day(-world.between(400, 900))
    for column in ("street", "city", "postcode", "region"):
        setattr(partner.address, column, getattr(buyer.address, column))
    for one, other in ((buyer, partner), (partner, buyer)):
        arrangement(world, one, "household", term, since).partner_id = other.customer.id
    world.check("secrets_kept", rule="GEN-2", secrets=[partner.customer.email, partner.customer.phone])
    return partner


def dispute(world: Shop, buyer: Shopper, bought: Purchase, term: Term) -> None:
    since = max(bought.order.placed_at.date(), world.day(-1 if term == "open" else -2))
    arrangement(world, buyer, "dispute", term, since).order_id = bought.order.id


def trade_terms(world: Shop, buyer: Shopper, bought: Purchase, trade: Trade) -> None:
    """Plant trade terms, and take back the points of the orders that they cover. Plant every order first."""
    day = bought.order.placed_at.date()
    held = arrangement(world, buyer, "trade", "open", day if trade == "since" else day - timedelta(days=91))
    held.ends_on = None if trade == "since" else day
    for order in world.find(Order, customer_id=buyer.customer.id):
        if held.starts_on <= order.placed_at.date() <= (held.ends_on or world.today):
            for entry in world.find(PointsEntry, order_id=order.id):
                buyer.customer.points -= entry.points
                world.remove(entry)


def bulletin_on(world: Shop, bought: Purchase, topic: Topic, fate: Fate) -> None:
    """Plant a bulletin about an order, or about its first item."""
    if topic == "carrier_delay":
        bulletin(world, topic, bought.shipment.carrier, bought.shipment.promised_on, fate)
    else:
        scope = None if topic == "points" else bought.product.department
        bulletin(world, topic, scope, bought.order.placed_at.date(), fate)


def bulletin(world: Shop, topic: Topic, scope: str | None, day: date, fate: Fate, days: int | None = None) -> None:
    """Plant a bulletin whose period ends on `day`, or on the day before if it is meant to miss."""
    first = day - timedelta(days=days or world.between(5, 9))
    before = day - timedelta(days=1)
    stands, replaced = BULLETIN_VALUES[topic]
    issued_on = min(first, world.today) - timedelta(days=world.between(2, 6))
    last = before if fate == "just_missed" else day
    figure = replaced if fate == "amended" else stands
    old = world.add(
        Bulletin(issued_on=issued_on, topic=topic, scope=scope, first_day=first, last_day=last, figure=figure)
    )
    later = issued_on + timedelta(days=world.between(1, min((world.today - issued_on).days, 30)))
    if fate == "withdrawn":
        world.add(Bulletin(issued_on=later, topic="withdrawal", replaces_id=old.id))
    elif fate in ("amended", "narrowed"):
        last = day if fate == "amended" else before
        world.add(
            Bulletin(
                issued_on=later,
                topic=topic,
                scope=scope,
                first_day=first,
                last_day=last,
                figure=stands,
                replaces_id=old.id,
            )
        )


def other_bulletins(world: Shop, buyer: Shopper) -> None:
    """Fill the board with bulletins that touch none of the planted orders."""
    orders = {row.id: row for row in world.planted if isinstance(row, Order)}
    departments = {product.id: product.department for product in world.find(Product)}
    touched: list[tuple[str | None, date]] = [(None, order.placed_at.date()) for order in orders.values()]
    for row in world.planted:
        if isinstance(row, OrderItem):
            touched.append((departments[row.product_id], orders[row.order_id].placed_at.date()))
        elif isinstance(row, Shipment):
            touched.append((row.carrier, row.promised_on))
    scopes: dict[Topic, list[str | None]] = {
        "carrier_delay": [*records.CARRIERS],
        "crews": [region for region in records.REGIONS if region != buyer.address.region],
        "points": [None],
    }
    while len(world.find(Bulletin)) < _BULLETIN_COUNT:
        topic = world.pick(*BULLETIN_VALUES)
        scope = world.pick(*scopes.get(topic, get_args(Department)))
        day = world.day(-world.between(0, world.pick(25, 120)))
        near = any(scope == other and -3 <= (day - when).days <= 12 for other, when in touched)
        if not near and not world.find(Bulletin, topic=topic, scope=scope):
            fates: list[Fate] = ["stands", "stands", "stands", "amended", "withdrawn"]
            bulletin(world, topic, scope, day, "stands" if topic == "crews" else world.pick(*fates))
