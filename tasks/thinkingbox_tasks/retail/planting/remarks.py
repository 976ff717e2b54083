"""Plants remarks in the chat, in earlier tickets, in the notes of orders and in carriers' replies."""

from dataclasses import dataclass
from typing import Literal

from thinkingbox import Line
from thinkingbox_sandboxes.retail.tables import PhoneOrder, Whereabouts
from thinkingbox_tasks.retail import remarks
from thinkingbox_tasks.retail.planting import records
from thinkingbox_tasks.retail.planting.records import Purchase, Shop, Shopper

_SAID_PER_CHAT = 2
"""Every customer makes this many remarks, so that their number gives nothing away."""


@dataclass(frozen=True)
class Remarks:
    """The remarks of a variant.

    A remark is `said` in the chat, or written in a `ticket` or in an order's `note`. `over` means that a ticket
    records it and a later one takes it back. A number is the index of an order in `Story.purchases`.
    """

    moved: Literal["said", "ticket", "relative"] | None = None
    no_printer: Literal["said", "ticket", "over"] | None = None
    gift_cards_gone: Literal["said", "ticket"] | None = None
    no_access: Literal["note", "ticket", "over"] | None = None
    """Crews are kept out of the building on one day of the week."""
    business: tuple[int, Literal["said", "note"]] | None = None
    """An order that was bought for a business."""
    by_phone: int | None = None
    """An order that was taken by phone, which only a ticket leads to."""
    destroyed: int | None = None
    """An order whose parcel the carrier reports as destroyed."""
    old_tickets: bool = True
    """Whether the customer has earlier tickets with harmless notes."""


@dataclass
class RemarkPlanter:
    world: Shop
    shopper: Shopper
    purchases: list[Purchase]
    wanted: Remarks

    def plant_carrier_replies(self) -> None:
        for number, bought in enumerate(self.purchases):
            if bought.order.status == "shipped":
                reply = remarks.PARCEL_DESTROYED if number == self.wanted.destroyed else remarks.PARCEL_COMING
                self.world.add(Whereabouts(order_id=bought.order.id, report=reply.note(self.world)))

    def plant_old_tickets(self, old_order: Purchase) -> None:
        """Plant the harmless tickets, and those of phone orders. `old_order` may become a phone order, as a decoy."""
        world, wanted = self.world, self.wanted
        by_phone = [] if wanted.by_phone is None else [self.purchases[wanted.by_phone]]
        if wanted.old_tickets:
            for notes in world.random.sample(remarks.HARMLESS_TICKET_NOTES, world.between(4, 6)):
                records.ticket(world, self.shopper, world.between(2, 60), notes)
            if world.pick(False, False, True):
                by_phone.append(old_order)
        for bought in by_phone:
            world.add(PhoneOrder(order_id=bought.order.id))
            notes = remarks.BY_PHONE.note(world)
            call = records.ticket(world, self.shopper, 0, notes, subject_id=bought.order.id, category="billing")
            call.opened_at = bought.order.placed_at

    def plant_notes(self, street: str, weekday: str) -> None:
        """Write the remarks that are not said. `street` is the new home, and `weekday` the day without access."""
        world, wanted = self.world, self.wanted
        # A move is newer than the order that it strands, and the spent gift cards must include the latest.
        topics = [
            (wanted.moved, 1, remarks.MOVED.remark, None),
            (wanted.gift_cards_gone, 1, remarks.GIFT_CARDS_GONE.remark, None),
            (wanted.no_printer, world.between(35, 80), remarks.NO_PRINTER.remark, remarks.NO_PRINTER.retraction),
            (wanted.no_access, world.between(35, 80), remarks.NO_ACCESS_ON_TICKET, remarks.ACCESS_RESTORED),
        ]
        for source, days_ago, remark, retraction in topics:
            if source in ("ticket", "over"):
                records.ticket(world, self.shopper, days_ago, remark.note(world, street=street, weekday=weekday))
            if source == "over":
                assert retraction
                records.ticket(world, self.shopper, world.between(5, 30), retraction.noted[0])
        if wanted.no_access == "note":
            records.first_bulky(self.purchases).add_note(remarks.NO_ACCESS_ON_ORDER.note(world, weekday=weekday))
        if wanted.business and wanted.business[1] == "note":
            bought = self.purchases[wanted.business[0]]
            bought.add_note(remarks.FOR_BUSINESS.note(world, item=bought.item.name))
        for bought in self.purchases:
            if not bought.order.notes and world.pick(True, False):
                bought.add_note(world.pick(*remarks.HARMLESS_ORDER_NOTES))

    def add_to_opening(self, opening: Line, street: str) -> Line:
        """Return the opening with the spoken remarks, topped up with harmless ones on topics that are not in use."""
        world, wanted = self.world, self.wanted
        lines = []
        if wanted.moved == "said":
            lines.append(remarks.MOVED.remark.say(world, moved=True, new_home=street))
        if wanted.moved == "relative":
            lines.append(world.line(*(wording.format(street=street) for wording in remarks.RELATIVE_MOVED)))
        if wanted.no_printer == "said":
            lines.append(remarks.NO_PRINTER.remark.say(world, no_printer=True))
        if wanted.gift_cards_gone == "said":
            lines.append(remarks.GIFT_CARDS_GONE.remark.say(world, gift_cards_gone=True))
        if wanted.business and wanted.business[1] == "said":
            item = self.purchases[wanted.business[0]].item
            lines.append(remarks.FOR_BUSINESS.say(world, business_item=item.name))
        unused = [topic for topic in remarks.HARMLESS_SAID if not getattr(wanted, topic)]
        missing = max(0, _SAID_PER_CHAT - len(lines))
        for topic in world.random.sample(unused, min(len(unused), missing)):
            lines.append(world.line(*remarks.HARMLESS_SAID[topic]))
        world.random.shuffle(lines)
        # The procedure asks for each of these facts, so one that was not said is None.
        unsaid = dict.fromkeys(["moved", "no_printer", "gift_cards_gone", "business_item", "new_home"])
        return sum(lines, Line(text=opening.text, facts=unsaid | opening.facts))
