"""Software seats and devices."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.workplace.tables import (
    Device,
    Employee,
    EndReason,
    Incident,
    IncidentKind,
    Model,
    Office,
    Seat,
    Software,
    Stock,
    Unreachable,
)
from thinkingbox_sandboxes.workplace.tools.filters import find_by_ids


@dataclass(frozen=True)
class Kit:
    devices: list[Device]
    incidents: list[Incident]


@tool()
def list_software(db: Db) -> list[Software]:
    """Every licensed product, with the price of a seat. included_in_id names a suite that contains the product,
    and next_in_line_id a person who is waiting for a seat."""
    return db.find(Software)


@tool()
def list_seats(
    db: Db,
    employee_id: str | None = None,
    software_id: str | None = None,
    engagement_id: str | None = None,
    page: PageNumber = 1,
) -> Page[Seat]:
    """Licence seats by holder, by product or by the engagement that pays for them, including released ones."""
    return page_of(
        find_by_ids(db, Seat, employee_id=employee_id, software_id=software_id, engagement_id=engagement_id), page
    )


@tool(writes=True)
def assign_seat(db: Db, employee_id: str, software_id: str) -> Seat:
    """Give a person one of a product's free seats."""
    software = db.require(Software, software_id)
    if db.require(Employee, employee_id).account != "active":
        raise Refusal("This person has no active account.")
    if not software.seats_free:
        raise Refusal("This product has no free seat.")
    software.seats_free -= 1
    if software.next_in_line_id == employee_id:
        software.next_in_line_id = None
    return db.insert(Seat(employee_id=employee_id, software_id=software_id, assigned_on=db.today))


@tool(writes=True)
def release_seat(db: Db, seat_id: str, reason: EndReason) -> Seat:
    """Take a seat from its holder and make it free. Their files in the product are erased. The seat does not pass by
    itself to anyone who is waiting for the product."""
    seat = db.require(Seat, seat_id)
    if seat.status != "active":
        raise Refusal("This seat has been released.")
    seat.status, seat.end_reason = "released", reason
    db.require(Software, seat.software_id).seats_free += 1
    return seat


@tool(writes=True)
def buy_seat(db: Db, software_id: str) -> Software:
    """Buy one more seat of a product, which is then free to assign. It cannot be returned."""
    software = db.require(Software, software_id)
    software.seats_free += 1
    software.seats_bought += 1
    return software


@tool()
def list_devices(db: Db, employee_id: str) -> Kit:
    """Every device ever issued to a person, and the incidents on them. Any model but phone is a laptop.
    engagement_id is the engagement whose files a device holds, and seat_id a licence seat that is tied to it."""
    devices = find_by_ids(db, Device, employee_id=employee_id)
    return Kit(devices, db.among(Incident, "device_id", devices))


@tool()
def list_stock(db: Db) -> list[Stock]:
    """The laptops in each office's store."""
    return db.find(Stock)


@tool(writes=True)
def issue_laptop(db: Db, employee_id: str, model: Model, from_office: Office) -> Device:
    """Send a person a laptop from an office's store."""
    employee = db.require(Employee, employee_id)
    stock = next(iter(db.find(Stock, office=from_office, model=model)), None)
    if not stock or not stock.units:
        raise Refusal("That office has none of this model.")
    stock.units -= 1
    return db.insert(Device(employee_id=employee.id, model=model, price_cents=stock.price_cents, issued_on=db.today))


@tool(writes=True)
def recall_device(db: Db, device_id: str, due_on: date) -> Device:
    """Ask the holder to hand a device back by a date."""
    device = db.require(Device, device_id)
    if device.status not in ("in_use", "return_due"):
        raise Refusal("This device is not in use.")
    device.status, device.due_on = "return_due", due_on
    return device


@tool(writes=True)
def secure_device(db: Db, device_id: str, action: Literal["lock", "wipe"]) -> Device:
    """Lock or wipe a device remotely. A wipe cannot be undone."""
    device = db.require(Device, device_id)
    if device.status in ("wiped", "wipe_queued"):
        raise Refusal("A wipe has been sent to this device.")
    if action == "lock":
        device.status = "locked"
    else:
        device.status = "wipe_queued" if db.find(Unreachable, subject_id=device.id) else "wiped"
    return device


@tool(writes=True)
def record_incident(db: Db, device_id: str, kind: IncidentKind) -> Incident:
    """Log what has happened to a device, dated today."""
    return db.insert(Incident(device_id=db.require(Device, device_id).id, kind=kind, reported_on=db.today))
