"""Plants customers, products and orders that add up, for the background and for the scenarios."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, Literal

from thinkingbox import World
from thinkingbox_sandboxes.retail.tables import (
    Address,
    Card,
    Customer,
    Department,
    GiftCard,
    Membership,
    Order,
    OrderItem,
    Payment,
    PointsEntry,
    Product,
    ProtectionPlan,
    Refund,
    RefundReason,
    Region,
    Shipment,
    Slot,
    Stock,
    Tier,
)
from thinkingbox_sandboxes.retail.terms import RetailTerms
from thinkingbox_sandboxes.retail.tools.money import gift_code
from thinkingbox_sandboxes.shared.helpdesk import Ticket
from thinkingbox_tasks.retail.procedure.rewards import tier_on
from thinkingbox_tasks.shared import people

Shop = World[RetailTerms]
Stocked = Literal["at_home", "elsewhere", "nowhere"]
Paid = Literal["card", "mostly_card", "mostly_gift_card"]
Stage = Literal["processing", "shipped", "delivered"]

REGIONS: dict[Region, str] = {"east": "0123", "central": "456", "west": "789"}
CARRIERS = ("Parcelway", "Northline Freight", "Swift Post")
COLORS = ("black", "white", "slate", "sage", "cream", "navy", "copper", "charcoal", "sand", "olive")
_BRANDS = ("Halden", "Orvelle", "Tessaro", "Nordby", "Quillon", "Marrow", "Ketterby", "Solvane", "Brackett", "Ansel")
_RANGES = ("Arc", "Loft", "Nova", "Ridge", "Haven", "Duo", "Terra", "Pico", "Vale", "Aero", "Cove", "Lumen")
PLAN_PRICES = (3_900, 5_900, 8_900)
_YEAR = timedelta(days=365)
KINDS: dict[str, tuple[Department, int, int, tuple[str, ...]]] = {
    "trinket": ("kitchen", 18, 33, ("pepper mill", "butter dish", "tea caddy", "salad bowl", "utensil jar")),
    "small": ("kitchen", 55, 97, ("kettle", "toaster", "hand blender", "coffee grinder", "waffle maker")),
    "lamp": ("lighting", 142, 174, ("desk lamp", "floor lamp", "pendant light", "wall light")),
    "machine": ("kitchen", 360, 560, ("stand mixer", "espresso machine", "food processor", "bread oven")),
    "gadget": ("electronics", 142, 174, ("smart speaker", "video doorbell", "table radio", "air monitor")),
    "linen": ("bedding", 88, 170, ("duvet", "sheet set", "mattress topper", "quilt")),
    "chair": ("furniture", 142, 174, ("bookcase", "dining bench", "console table", "shoe cabinet")),
    "sofa": ("furniture", 1250, 1900, ("sofa", "wardrobe", "dining table", "sideboard")),
    "appliance": ("appliances", 420, 1150, ("dishwasher", "washing machine", "wall oven", "tumble dryer")),
}
"""Each kind of product: its department, its lowest and highest price in dollars, and its sorts."""


@dataclass
class Shopper:
    customer: Customer
    address: Address
    cards: list[Card]
    """The customer's cards, the default one first."""
    support_code: str
    membership: Membership | None


@dataclass
class Purchase:
    order: Order
    items: list[OrderItem]
    products: list[Product]
    payments: list[Payment]
    shipment: Shipment
    """The shipment, which is in the database only if the order has shipped."""

    @property
    def item(self) -> OrderItem:
        return self.items[0]

    @property
    def product(self) -> Product:
        return self.products[0]

    def add_note(self, text: str) -> None:
        self.order.notes = f"{self.order.notes} {text}".strip()

    def add_to_total(self, cents: int) -> None:
        self.order.total_cents += cents
        self.payments[0].amount_cents += cents


def first_bulky(purchases: list[Purchase]) -> Purchase:
    """Return the first purchase that has a bulky item."""
    return next(bought for bought in purchases if any(product.bulky for product in bought.products))


def postcode(world: Shop, region: Region) -> str:
    return f"{world.pick(*REGIONS[region])}{world.between(1000, 9999)}"


def address(world: Shop, customer: Customer, region: Region, days_ago: int = 1200) -> Address:
    return world.add(
        Address(
            customer_id=customer.id,
            region=region,
            added_on=world.day(-days_ago),
            street=people.street(world),
            city=people.town(world),
            postcode=postcode(world, region),
        )
    )


def shopper(world: Shop, tier: Tier = "standard", name: str | None = None) -> Shopper:
    customer = world.add(Customer(tier=tier, **vars(people.person(world, name))))
    cards = [
        world.add(Card(customer_id=customer.id, last_four=str(world.between(1000, 9999)), is_default=is_default))
        for is_default in (True, False)
    ]
    membership = None
    if tier != "standard":
        fee = world.terms.plus_fee if tier == "plus" else world.terms.premier_fee
        began = world.moment(-world.between(70, 150))
        payment = world.add(Payment(card_id=cards[0].id, amount_cents=fee, made_at=began))
        membership = world.add(
            Membership(
                customer_id=customer.id,
                payment_id=payment.id,
                plan=tier,
                paid_cents=fee,
                starts_on=began.date(),
                ends_on=began.date() + _YEAR,
            )
        )
    home = address(world, customer, world.pick(*REGIONS), world.between(1100, 1900))
    return Shopper(customer, home, cards, people.support_code(world, customer.id), membership)


def product(world: Shop, kind: str, home: Region, stocked: Stocked = "at_home", **columns: Any) -> Product:
    """Plant a product and its stock. Its range and sort are unique, so that its name alone finds it."""
    department, least, most, sorts = KINDS[kind]
    names = [known.name for known in world.find(Product)]
    while "name" not in columns:
        model = f"{world.pick(*_BRANDS)} {world.pick(*_RANGES)} {world.pick(*sorts)}"
        if not any(name.endswith(model) for name in names):
            columns["name"] = f"{world.pick(*COLORS)} {model}"
    usual: dict[str, Any] = {
        "department": department,
        "price_cents": world.between(least, most) * 100 + world.pick(49, 95, 99),
        "warranty_days": world.pick(365, 730),
        "bulky": department in ("furniture", "appliances"),
    }
    made = world.add(Product(**(usual | columns)))
    for region, quantity in zip(REGIONS, world.random.sample(range(2, 60), len(REGIONS)), strict=True):
        empty = stocked == "nowhere" or (stocked == "elsewhere" and region == home)
        world.add(Stock(product_id=made.id, warehouse=region, quantity=0 if empty else quantity))
    return made


def recolored(world: Shop, original: Product, home: Region, stocked: Stocked = "at_home", **columns: Any) -> Product:
    """Plant the same model as `original` in another color."""
    model = original.name.partition(" ")[2]
    taken = {known.name for known in world.find(Product)}
    names = [f"{color} {model}" for color in COLORS]
    name = world.pick(*(name for name in names if name not in taken))
    return product(world, "small", home, stocked, **(original.model_dump() | {"id": "", "name": name} | columns))


def purchase(
    world: Shop,
    buyer: Shopper,
    products: list[Product],
    stage: Stage,
    days_ago: int,
    *,
    hour: int | None = None,
    express: bool = False,
    paid: Paid = "card",
    percent_off: int = 0,
    cuts: Sequence[int] = (),
    placed_at: datetime | None = None,
    installation: bool = False,
    extras: int = 0,
    earned: bool = True,
) -> Purchase:
    """Plant an order with its items, payments, shipment and points.

    `days_ago` and `hour` date the delivery if there has been one, and otherwise the order. `extras` is the
    cents in the total beyond items and shipping. `cuts` gives each item its own percentage off.
    """
    happened = world.moment(-days_ago, hour)
    if placed_at is None:
        placed_at = world.moment(-days_ago - world.between(3, 5)) if stage == "delivered" else happened
    shipping = world.pick(1499, 1899, 2499) if express else world.pick(599, 699, 899)
    order = world.add(
        Order(
            customer_id=buyer.customer.id,
            address_id=buyer.address.id,
            placed_at=placed_at,
            status=stage,
            speed="express" if express else "standard",
            shipping_cents=shipping,
            total_cents=0,
            promotion_code=f"WELCOME{percent_off}" if percent_off else None,
        )
    )
    items = [
        world.add(
            OrderItem(
                order_id=order.id,
                product_id=bought.id,
                name=bought.name,
                list_cents=bought.price_cents,
                paid_cents=bought.price_cents - bought.price_cents * cut // 100,
                installation_cents=world.pick(7900, 9900, 11900) if installation and bought.bulky else 0,
                batch=world.between(2000, 8000),
            )
        )
        for bought, cut in zip(products, cuts or [percent_off] * len(products), strict=True)
    ]
    order.total_cents = shipping + extras + sum(item.paid_cents + item.installation_cents for item in items)
    shipment = Shipment(
        order_id=order.id,
        carrier=world.pick(*CARRIERS),
        status="delivered" if stage == "delivered" else "in_transit",
        promised_on=happened.date() if stage == "delivered" else world.day(world.between(2, 4)),
        last_scan_at=happened if stage == "delivered" else world.moment(-1),
        delivered_at=happened if stage == "delivered" else None,
    )
    bought = Purchase(order, items, products, _pay(world, buyer, order, paid), shipment)
    if stage != "processing":
        world.add(shipment)
    if earned and stage == "delivered" and days_ago >= world.terms.points_post_days:
        post_points(world, buyer, bought, points_due(world, buyer, bought))
    return bought


def _pay(world: Shop, buyer: Shopper, order: Order, paid: Paid) -> list[Payment]:
    percent = {"card": 0, "mostly_card": world.between(20, 35), "mostly_gift_card": world.between(70, 85)}[paid]
    by_gift_card = order.total_cents * percent // 100 // 500 * 500
    payments = [
        Payment(
            card_id=buyer.cards[-1].id,
            amount_cents=order.total_cents - by_gift_card,
            order_id=order.id,
            made_at=order.placed_at,
        )
    ]
    if by_gift_card:
        payments.append(
            Payment(
                gift_card_id=gift_card(world, buyer, 0).id,
                amount_cents=by_gift_card,
                order_id=order.id,
                made_at=order.placed_at,
            )
        )
    return [world.add(payment) for payment in payments]


def gift_card(world: Shop, buyer: Shopper, balance: int) -> GiftCard:
    return world.add(GiftCard(purchaser_id=buyer.customer.id, code=gift_code(world.random), balance_cents=balance))


def points_due(world: Shop, buyer: Shopper, bought: Purchase) -> int:
    by_gift_card = sum(payment.amount_cents for payment in bought.payments if payment.gift_card_id)
    tier = tier_on(world.find(Membership, customer_id=buyer.customer.id), bought.order.placed_at.date())
    rate: int = getattr(world.terms, f"points_{tier}")
    return max(0, sum(item.paid_cents for item in bought.items) - by_gift_card) // 100 * rate


def post_points(world: Shop, buyer: Shopper, bought: Purchase, points: int) -> None:
    assert bought.shipment.delivered_at
    posted_at = min(bought.shipment.delivered_at + timedelta(days=world.terms.points_post_days), world.moment(0, 6))
    world.add(
        PointsEntry(
            points=points, reason="earned", posted_at=posted_at, customer_id=buyer.customer.id, order_id=bought.order.id
        )
    )
    buyer.customer.points += points


def refund(world: Shop, payment: Payment, cents: int, reason: RefundReason, days_ago: int = 1) -> Refund:
    payment.refunded_cents += cents
    return world.add(
        Refund(payment_id=payment.id, amount_cents=cents, reason=reason, issued_at=world.moment(-days_ago))
    )


def protection_plan(world: Shop, item: OrderItem, cents: int, starts_on: date, accidents: bool = False) -> None:
    world.add(
        ProtectionPlan(
            item_id=item.id,
            paid_cents=cents,
            covers_accidents=accidents,
            starts_on=starts_on,
            ends_on=starts_on + 3 * _YEAR,
        )
    )


def slot(world: Shop, region: Region, day: int, window: str) -> Slot:
    """Return the crews' slot `day` days from today. The whole calendar is planted when it is first needed."""
    if not world.find(Slot):
        for area in REGIONS:
            for offset in range(-14, 22):
                for half in ("morning", "afternoon"):
                    places = world.pick(0, 1, 2, 3) if offset > 0 else 0
                    world.add(Slot(region=area, day=world.day(offset), window=half, places_left=places))
    return world.find(Slot, region=region, day=world.day(day), window=window)[0]


def ticket(world: Shop, buyer: Shopper, days_ago: int, notes: str, **columns: Any) -> Ticket:
    """Plant an earlier ticket, which is closed unless `columns` say otherwise."""
    usual: dict[str, Any] = {
        "category": world.pick("delivery", "product", "billing"),
        "status": "closed",
        "resolution": "explained",
    }
    opened_at = world.moment(-days_ago)
    return world.add(Ticket(requester_id=buyer.customer.id, opened_at=opened_at, notes=notes, **(usual | columns)))
