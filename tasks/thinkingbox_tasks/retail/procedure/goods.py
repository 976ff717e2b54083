"""Steps that many requests share: replacing goods, getting them back, claiming for them, and booking visits."""

from collections.abc import Iterator
from datetime import date, timedelta

from thinkingbox_sandboxes.retail.tables import (
    OrderItem,
    RefundReason,
    Region,
    ReturnReason,
    Slot,
    TicketResolution,
    VisitKind,
)
from thinkingbox_sandboxes.retail.tools.orders import open_carrier_case
from thinkingbox_sandboxes.retail.tools.returns import create_return, list_replacements, send_replacement
from thinkingbox_sandboxes.retail.tools.service import book_appointment, list_slots
from thinkingbox_tasks.retail import remarks
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.money import refund_order
from thinkingbox_tasks.shared.calls import write_once


def replace_or_refund(
    case: Case, items: list[OrderItem], reason: RefundReason, *, product_id: str | None = None, signed: bool = False
) -> TicketResolution:
    """Replace each item if the customer wants that and it is in stock, and refund the rest."""
    wanted = case.ask("remedy") == "replacement"
    unreplaced = []
    for item in items:
        sent = product_id or item.product_id
        if case.desk.rule("FIX-1", wanted and any(case.listing(sent).stock.values())):
            replace_item(case, item, sent, signed=signed)
        else:
            unreplaced.append(item)
    if unreplaced:
        case.given_up += unreplaced
        refund_order(case, sum(map(case.paid, unreplaced)), reason)
    return "refunded" if len(unreplaced) == len(items) else "replaced"


def replace_item(case: Case, item: OrderItem, product_id: str, *, signed: bool = False) -> None:
    desk = case.desk
    stock = case.listing(product_id).stock
    home = case.file.address.region
    regions: list[Region] = ["east", "central", "west"]
    fullest, second, _ = sorted(regions, key=lambda region: -stock[region])
    if stock[home]:
        warehouse = desk.value("FIX-2", home=home, fullest=fullest)
    else:
        warehouse = desk.value("FIX-2", fullest=fullest, another=second)
    express = desk.rule("FIX-3", case.member or case.order.speed == "express")
    signed = signed or desk.rule("FIX-4", case.paid(item) >= case.terms.signature_from)
    signed = signed and not case.circumstances.assisted
    write_once(
        desk,
        "GEN-6",
        lambda: desk.call(
            send_replacement, item.id, product_id, warehouse, "express" if express else "standard", signed
        ),
        lambda: [sent for sent in desk.call(list_replacements, case.order.id) if sent.item_id == item.id],
    )


def open_return(case: Case, reason: ReturnReason, fee: int = 0) -> None:
    """Open a return for the current item, and book its collection if it is bulky."""
    collected = case.desk.rule("RET-6", case.product.bulky)
    opened = case.desk.call(create_return, case.item.id, reason, "collection" if collected else "label", fee)
    case.going_back.append(case.item)
    if not collected:
        case.tally.label_sent = True
    if not case.tally.many_orders:
        case.desk.state("GEN-3", "Your return is", reference=opened.id)
    if collected:
        book_visit(case, "collection", case.ask("home_from"))


def claim_from_carrier(case: Case, items: list[OrderItem]) -> None:
    value = sum(map(case.paid, items))
    if case.desk.rule("DEL-12", value > case.terms.carrier_liability):
        value = case.terms.carrier_liability
    case.desk.call(open_carrier_case, case.order.id, "claim", value)


def book_visit(
    case: Case, kind: VisitKind, day: date, region: Region | None = None, item_id: str | None = None
) -> None:
    """Book the first slot from `day` on that suits the customer."""
    day = case.desk.value("APT-1", from_that_day=day, after_that_day=day + timedelta(days=1))
    slot = next(_bookable_slots(case, region or case.file.address.region, day))
    case.desk.call(book_appointment, item_id or case.item.id, kind, slot.id)


def _day_without_access(case: Case) -> str | None:
    """Return the weekday on which crews are kept out of the customer's building, if any."""
    lifted = False
    for note in [case.order.notes, *(ticket.notes for ticket in case.tickets)]:
        if remarks.ACCESS_RESTORED.is_in(note):
            lifted = True
        if found := remarks.NO_ACCESS_ON_ORDER.read(note) or remarks.NO_ACCESS_ON_TICKET.read(note):
            weekday = found["weekday"]
            return weekday if case.circumstances.rule_once("HOM-2", weekday, not lifted) else None
    return None


def _bookable_slots(case: Case, region: Region, day: date) -> Iterator[Slot]:
    closed = _day_without_access(case)
    while slots := case.desk.call(list_slots, region, day):
        for slot in slots:
            if not slot.places_left or (slot.window != "afternoon" and case.circumstances.assisted):
                continue
            if remarks.WEEKDAYS[slot.day.weekday()] == closed:
                continue
            if not case.circumstances.bulletin("crews", region, slot.day):
                yield slot
        day = slots[-1].day + timedelta(days=1)
