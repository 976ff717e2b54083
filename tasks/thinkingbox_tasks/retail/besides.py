"""Plants what a file holds besides the request: passing remarks, old notes, and things attached to an order."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal

from thinkingbox import Brief, Line
from thinkingbox_sandboxes.retail.tables import (
    Appointment,
    Bulletin,
    CreditEntry,
    Payment,
    PhoneOrder,
    ProtectionPlan,
    Return,
    Slot,
    Whereabouts,
)
from thinkingbox_sandboxes.shared.helpdesk import Ticket
from thinkingbox_tasks.retail import records, wordings
from thinkingbox_tasks.retail.procedure.prose import WEEKDAYS
from thinkingbox_tasks.retail.records import Purchase

if TYPE_CHECKING:
    from thinkingbox_tasks.retail.story import Story

REMARKS = 2


@dataclass(frozen=True)
class Besides:
    """A number is an order of the story, counted from 0, and a pair of numbers is an order and one of its items.

    A fact is `said` by the user, or is in a `ticket` or an order's `note`. It is `over` if a later ticket takes it back.
    """

    moved: Literal["said", "ticket", "relative"] | None = None
    no_printer: Literal["said", "ticket", "over"] | None = None
    gift_cards_gone: Literal["said", "ticket"] | None = None
    no_access: Literal["note", "ticket", "over"] | None = None
    business: tuple[int, Literal["said", "note"]] | None = None
    extra_payment: tuple[int, Literal["captured", "authorized", "refunded"]] | None = None
    by_phone: int | None = None
    destroyed: int | None = None
    plan: tuple[int, int] | None = None
    installation: Literal["booked", "done"] | None = None
    """Of the first bulky item."""
    waiting_tickets: tuple[int, ...] = ()
    old_tickets: bool = True


def plant(story: "Story", brief: Brief) -> Brief:
    """Call this last: it dates its records by the story's others."""
    _attachments(story)
    _carrier_reports(story)
    _tickets(story)
    street = _new_address(story) if story.besides.moved else ""
    _notes(story, street)
    return brief.model_copy(update={"opening": _with_remarks(story, brief.opening, street)})


def _sold_with(bought: Purchase, cents: int) -> None:
    bought.order.total_cents += cents
    bought.payments[0].amount_cents += cents


def _note(bought: Purchase, words: str) -> None:
    bought.order.notes = f"{bought.order.notes} {words}".strip()


def _attachments(story: "Story") -> None:
    world, besides = story.world, story.besides
    if besides.plan:
        bought, cents = story.purchases[besides.plan[0]], world.pick(3_900, 5_900, 8_900)
        item, began = bought.items[besides.plan[1]], bought.order.placed_at.date()
        ends_on = began + timedelta(days=1095)
        world.add(
            ProtectionPlan(item_id=item.id, paid_cents=cents, covers_accidents=False, starts_on=began, ends_on=ends_on)
        )
        _sold_with(bought, cents)
        _note(bought, "Plan certificate emailed separately.")
    if besides.installation:
        bought = _with_bulky_item(story)
        item = next(item for item, product in zip(bought.items, bought.products, strict=True) if product.bulky)
        item.installation_cents = world.pick(4_900, 5_900, 7_900)
        _sold_with(bought, item.installation_cents)
        # Tomorrow is before any day on which the user is home for a collection, so the freed place changes no booking.
        slot = story.slot(1 if besides.installation == "booked" else -1, "afternoon")
        world.add(Appointment(item_id=item.id, slot_id=slot.id, kind="installation", status=besides.installation))
    if besides.extra_payment:
        _extra_payment(story, story.purchases[besides.extra_payment[0]], besides.extra_payment[1])


def _with_bulky_item(story: "Story") -> Purchase:
    return next(bought for bought in story.purchases if any(product.bulky for product in bought.products))


def _extra_payment(story: "Story", bought: Purchase, fate: str) -> None:
    world, terms = story.world, story.terms
    [first] = bought.payments
    again = world.add(
        Payment(
            order_id=first.order_id,
            card_id=first.card_id,
            amount_cents=first.amount_cents,
            status="authorized" if fate == "authorized" else "captured",
            made_at=first.made_at + timedelta(minutes=2),
        )
    )
    if fate == "refunded":
        made = records.refunded(world, again, again.amount_cents, "duplicate")
        if again.amount_cents >= terms.double_charge_from:
            story.customer.store_credit_cents += terms.double_charge_credit
            world.add(
                CreditEntry(
                    customer_id=story.customer.id,
                    order_id=bought.order.id,
                    amount_cents=terms.double_charge_credit,
                    reason="double_charge",
                    issued_at=made.issued_at,
                )
            )


def _carrier_reports(story: "Story") -> None:
    for number, bought in enumerate(story.purchases):
        if bought.order.status == "shipped":
            reports = wordings.PARCEL_GONE if number == story.besides.destroyed else wordings.PARCEL_COMING
            story.world.add(Whereabouts(order_id=bought.order.id, report=story.world.pick(*reports)))


def _ticket(story: "Story", days_ago: int, notes: str, **columns: Any) -> Ticket:
    world = story.world
    category = world.pick("delivery", "product", "billing")
    columns = {"category": category, "status": "closed", "resolution": "explained"} | columns
    opened_at = world.moment(-days_ago)
    return world.add(Ticket(requester_id=story.customer.id, opened_at=opened_at, notes=notes, **columns))


def _tickets(story: "Story") -> None:
    world, besides = story.world, story.besides
    by_phone = [] if besides.by_phone is None else [story.purchases[besides.by_phone]]
    if besides.old_tickets:
        for notes in world.random.sample(wordings.NOTED_IDLY, world.between(4, 6)):
            _ticket(story, world.between(2, 60), notes)
        by_phone += [story.history[-1]] * world.pick(0, 0, 1)
    for bought in by_phone:
        world.add(PhoneOrder(order_id=bought.order.id))
        call = _ticket(story, 0, world.pick(*wordings.BY_PHONE), subject_id=bought.order.id, category="billing")
        call.opened_at = bought.order.placed_at
    for number in besides.waiting_tickets:
        bought = story.purchases[number]
        [sent] = world.find(Return, item_id=bought.item.id)
        _ticket(
            story,
            (world.today - sent.opened_on).days,
            "Label emailed.",
            subject_id=bought.order.id,
            category="return",
            status="pending",
            resolution="awaiting_return",
        )


def _new_address(story: "Story") -> str:
    """A second address, and an order from before it was saved that has yet to ship."""
    world = story.world
    records.purchase(world, story.shopper, [story.product("small")], "processing", world.between(2, 3))
    return records.address(world, story.customer, story.region, days_ago=1).street


def _first_visit_day(story: "Story") -> date:
    """The day that a clerk would book who knew nothing of the building."""
    world, assisted = story.world, story.assisted in ("open", "last_day")
    replaced = {bulletin.replaces_id for bulletin in world.find(Bulletin)}
    stood_down = [
        (bulletin.first_day, bulletin.last_day)
        for bulletin in world.find(Bulletin, topic="crews", scope=story.region)
        if bulletin.id not in replaced and bulletin.first_day and bulletin.last_day
    ]
    return min(
        slot.day
        for slot in world.find(Slot, region=story.region)
        if slot.places_left
        and slot.day >= world.day(story.visit_day or 0)
        and (slot.window == "afternoon" or not assisted)
        and not any(first <= slot.day <= last for first, last in stood_down)
    )


def _notes(story: "Story", street: str) -> None:
    world, besides = story.world, story.besides
    weekday = WEEKDAYS[_first_visit_day(story).weekday()] if besides.no_access else ""
    # A move is newer than the order that it strands, and spent gift cards must include the latest.
    ages = {"moved": 1, "gift_cards_gone": 1, "no_printer": world.between(35, 80), "no_access": world.between(35, 80)}
    for topic, age in ages.items():
        source = getattr(besides, topic)
        if source in ("ticket", "over"):
            _ticket(story, age, world.pick(*wordings.NOTED[topic]).format(street=street, weekday=weekday))
        if source == "over":
            _ticket(story, world.between(5, 30), wordings.NOTED_AS_OVER[topic])
    if besides.no_access == "note":
        _note(_with_bulky_item(story), world.pick(*wordings.ORDER_NO_ACCESS).format(weekday=weekday))
    if besides.business and besides.business[1] == "note":
        bought = story.purchases[besides.business[0]]
        _note(bought, world.pick(*wordings.ORDER_FOR_BUSINESS).format(item=bought.item.name))
    for bought in story.purchases:
        if not bought.order.notes and world.pick(True, False):
            _note(bought, world.pick(*wordings.ORDER_IDLE))


def _with_remarks(story: "Story", opening: Line, street: str) -> Line:
    """Every user makes as many remarks, and none on a topic that the file has covered."""
    world, besides = story.world, story.besides
    remarks = []
    if besides.moved == "said":
        remarks.append(world.line(*wordings.SAID["moved"], moved=True, new_home=street))
    if besides.moved == "relative":
        remarks.append(world.line(*(line.format(street=street) for line in wordings.SAID_OF_ANOTHER_HOME)))
    for topic in ("no_printer", "gift_cards_gone"):
        if getattr(besides, topic) == "said":
            remarks.append(world.line(*wordings.SAID[topic], **{topic: True}))
    if besides.business and besides.business[1] == "said":
        item = story.purchases[besides.business[0]].item
        remarks.append(world.line(*wordings.SAID["business_item"], business_item=item.name))
    free = [topic for topic in wordings.SAID_IDLY if not getattr(besides, topic.removesuffix("_item"))]
    for topic in world.random.sample(free, min(len(free), max(0, REMARKS - len(remarks)))):
        remarks.append(world.line(*wordings.SAID_IDLY[topic]))
    world.random.shuffle(remarks)
    unsaid = dict.fromkeys([*wordings.SAID, "new_home"])
    return sum(remarks, Line(text=opening.text, facts=unsaid | opening.facts))
