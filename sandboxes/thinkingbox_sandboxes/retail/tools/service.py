"""Home visits, repairs and protection plans."""

from dataclasses import dataclass
from datetime import date

from thinkingbox import Db, FreeText, Refusal, tool
from thinkingbox_sandboxes.retail.tables import (
    Appointment,
    Cover,
    OrderItem,
    ProtectionPlan,
    Region,
    Repair,
    Slot,
    VisitKind,
)
from thinkingbox_sandboxes.retail.tools.orders import items_of


@dataclass(frozen=True)
class Visit:
    appointment: Appointment
    slot: Slot


@dataclass(frozen=True)
class ServiceHistory:
    protection_plans: list[ProtectionPlan]
    repairs: list[Repair]


@tool()
def list_slots(db: Db, region: Region, from_day: date) -> list[Slot]:
    """The next ten slots for home visits in a region, from a day on, full ones included."""
    slots = [slot for slot in db.find(Slot, region=region) if slot.day >= max(from_day, db.today)]
    return sorted(slots, key=lambda slot: (slot.day, slot.window == "afternoon"))[:10]


@tool()
def list_appointments(db: Db, order_id: str) -> list[Visit]:
    """The home visits, past and to come, for an order's items."""
    appointments = db.among(Appointment, "item_id", items_of(db, order_id))
    return [Visit(appointment, db.require(Slot, appointment.slot_id)) for appointment in appointments]


@tool(writes=True)
def book_appointment(db: Db, item_id: str, kind: VisitKind, slot_id: str) -> Appointment:
    """Book a home visit for an item. Even a cancelled booking stays on the record."""
    db.require(OrderItem, item_id)
    slot = db.require(Slot, slot_id)
    if slot.day < db.today or not slot.places_left:
        raise Refusal("This slot has passed." if slot.day < db.today else "This slot is full.")
    slot.places_left -= 1
    return db.insert(Appointment(item_id=item_id, kind=kind, slot_id=slot_id))


@tool(writes=True)
def cancel_appointment(db: Db, appointment_id: str) -> Appointment:
    """Cancel a booked visit and free its place. No money moves. It cannot be undone."""
    appointment = db.require(Appointment, appointment_id)
    if appointment.status != "booked":
        raise Refusal(f"Only a booked visit can be cancelled, and this one is {appointment.status}.")
    appointment.status = "cancelled"
    db.require(Slot, appointment.slot_id).places_left += 1
    return appointment


@tool()
def get_service_history(db: Db, item_id: str) -> ServiceHistory:
    """An item's protection plans and repairs."""
    db.require(OrderItem, item_id)
    return ServiceHistory(db.find(ProtectionPlan, item_id=item_id), db.find(Repair, item_id=item_id))


@tool(writes=True)
def open_repair(db: Db, item_id: str, cover: Cover, problem: FreeText) -> Repair:
    """Open a repair job, paid for by the maker's warranty or by a protection plan. This books and sends nothing.
    It cannot be withdrawn."""
    db.require(OrderItem, item_id)
    return db.insert(Repair(item_id=item_id, cover=cover, status="open", opened_on=db.today, problem=problem))


@tool(writes=True)
def cancel_protection_plan(db: Db, plan_id: str) -> ProtectionPlan:
    """End a protection plan now. This refunds nothing, and cannot be undone."""
    plan = db.require(ProtectionPlan, plan_id)
    if plan.status != "active":
        raise Refusal("This plan is cancelled already.")
    plan.status = "cancelled"
    return plan
