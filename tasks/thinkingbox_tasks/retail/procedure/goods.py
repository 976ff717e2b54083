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
from thinkingbox_tasks.retail.procedure import prose
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.money import pay_back
from thinkingbox_tasks.shared.calls import write_once


def make_good(
    case: Case, items: list[OrderItem], reason: RefundReason, *, product_id: str | None = None, signed: bool = False
) -> TicketResolution:
    wanted, unreplaced = case.ask("remedy") == "replacement", []
    for item in items:
        sent = product_id or item.product_id
        if case.desk.rule("FIX-1", wanted and any(case.listing(sent).stock.values())):
            replace(case, item, sent, signed=signed)
        else:
            unreplaced.append(item)
    if unreplaced:
        case.given_up += unreplaced
        pay_back(case, sum(map(case.paid, unreplaced)), reason)
    return "refunded" if len(unreplaced) == len(items) else "replaced"


def replace(case: Case, item: OrderItem, product_id: str, *, signed: bool = False) -> None:
    desk, stock, home = case.desk, case.listing(product_id).stock, case.file.address.region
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


def is_bulky(case: Case) -> bool:
    return case.product.bulky


def get_back(case: Case, reason: ReturnReason, fee: int = 0) -> None:
    collected = case.desk.rule("RET-6", is_bulky(case))
    opened = case.desk.call(create_return, case.item.id, reason, "collection" if collected else "label", fee)
    case.going_back.append(case.item)
    case.tally.labelled |= not collected
    if not case.tally.several:
        case.desk.state("GEN-3", "Your return is", reference=opened.id)
    if collected:
        book(case, "collection", case.ask("home_from"))


def claim(case: Case, items: list[OrderItem]) -> None:
    value, limit = sum(map(case.paid, items)), case.terms.carrier_liability
    case.desk.call(
        open_carrier_case, case.order.id, "claim", limit if case.desk.rule("DEL-12", value > limit) else value
    )


def book(case: Case, kind: VisitKind, day: date, region: Region | None = None, item_id: str | None = None) -> None:
    day = case.desk.value("APT-1", from_that_day=day, after_that_day=day + timedelta(days=1))
    slot = next(_bookable(case, region or case.file.address.region, day))
    case.desk.call(book_appointment, item_id or case.item.id, kind, slot.id)


def _day_without_access(case: Case) -> str | None:
    lifted = False
    for note in [case.order.notes, *(ticket.notes for ticket in case.tickets)]:
        lifted = lifted or prose.CREWS_LET_IN.search(note) is not None
        if found := prose.CREWS_KEPT_OUT.search(note):
            return found[1] if case.circumstances.once("HOM-2", found[1], not lifted) else None
    return None


def _bookable(case: Case, region: Region, day: date) -> Iterator[Slot]:
    closed = _day_without_access(case)
    while slots := case.desk.call(list_slots, region, day):
        for slot in slots:
            suits = slot.places_left and (slot.window == "afternoon" or not case.circumstances.assisted)
            suits = suits and prose.WEEKDAYS[slot.day.weekday()] != closed
            if suits and not case.circumstances.bulletin("crews", region, slot.day):
                yield slot
        day = slots[-1].day + timedelta(days=1)
