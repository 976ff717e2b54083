"""The records that a premium is made of: vehicles and their cover, drivers and discounts. Nothing here posts money."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.insurance.tables import (
    Cover,
    Discount,
    DiscountKind,
    Document,
    Driver,
    Level,
    Lien,
    Model,
    Policy,
    Quote,
    Reading,
    State,
    Use,
    Vehicle,
    Violation,
)
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of

CentsOrZero = Annotated[int, Field(ge=0, le=1_000_000_000)]


@dataclass(frozen=True)
class VehicleFile:
    vehicle: Vehicle
    model: Model
    cover_history: list[Cover]
    liens: list[Lien]


@dataclass(frozen=True)
class QuoteFile:
    quote: Quote
    model: Model


@dataclass(frozen=True)
class DriverFile:
    driver: Driver
    violations: list[Violation]


def vehicles_of(db: Db, policy_id: str) -> list[Vehicle]:
    return db.find(Vehicle, policy_id=db.require(Policy, policy_id).id)


@tool()
def list_vehicles(db: Db, policy_id: str, page: PageNumber = 1) -> Page[VehicleFile]:
    """A policy's vehicles, removed ones included, each with its rate-book model, cover records and liens."""
    shown = page_of(vehicles_of(db, policy_id), page)
    covers = sorted(db.among(Cover, "vehicle_id", shown.results), key=lambda cover: cover.starts_on)
    liens = db.among(Lien, "vehicle_id", shown.results)
    files = [
        VehicleFile(
            car,
            db.require(Model, car.model_id),
            [cover for cover in covers if cover.vehicle_id == car.id],
            [lien for lien in liens if lien.vehicle_id == car.id],
        )
        for car in shown.results
    ]
    return Page(files, page, shown.pages)


@tool()
def list_quotes(db: Db, policy_id: str, page: PageNumber = 1) -> Page[QuoteFile]:
    """The vehicles that the policyholder has saved online to be added to a policy, each with its rate-book model."""
    quotes = db.find(Quote, policy_id=db.require(Policy, policy_id).id)
    return page_of([QuoteFile(quote, db.require(Model, quote.model_id)) for quote in quotes], page)


@tool()
def list_readings(db: Db, vehicle_id: str) -> list[Reading]:
    """A vehicle's odometer readings, oldest first."""
    return sorted(db.find(Reading, vehicle_id=db.require(Vehicle, vehicle_id).id), key=lambda row: row.taken_on)


@tool()
def list_drivers(db: Db, policy_id: str, page: PageNumber = 1) -> Page[DriverFile]:
    """A policy's drivers and applicants, each with their motor record in the policy's state."""
    policy = db.require(Policy, policy_id)
    drivers = db.find(Driver, policy_id=policy.id)
    records = [row for row in db.among(Violation, "driver_id", drivers) if row.state == policy.state]
    return page_of(
        [DriverFile(driver, [row for row in records if row.driver_id == driver.id]) for driver in drivers], page
    )


@tool()
def get_motor_record(db: Db, driver_id: str, state: State) -> list[Violation]:
    """What one state has on record for a driver."""
    return db.find(Violation, driver_id=db.require(Driver, driver_id).id, state=state)


@tool()
def list_documents(db: Db, policy_id: str, page: PageNumber = 1) -> Page[Document]:
    """The transcripts and course certificates uploaded for a policy's drivers."""
    return page_of(db.among(Document, "driver_id", db.find(Driver, policy_id=db.require(Policy, policy_id).id)), page)


@tool(writes=True)
def add_vehicle(
    db: Db, quote_id: str, level: Literal["liability", "full"], yearly_cents: Cents, starts_on: date
) -> Vehicle:
    """Put a quoted vehicle on its policy, with a first cover record. Full cover takes the quote's deductible."""
    quote = db.require(Quote, quote_id)
    if db.find(Vehicle, policy_id=quote.policy_id, plate=quote.plate):
        raise Refusal("A vehicle with this plate is on the policy already.")
    car = db.insert(
        Vehicle(policy_id=quote.policy_id, model_id=quote.model_id, plate=quote.plate, use=quote.use, title=quote.title)
    )
    deductible = quote.deductible_cents if level == "full" else 0
    db.insert(
        Cover(
            vehicle_id=car.id, level=level, deductible_cents=deductible, yearly_cents=yearly_cents, starts_on=starts_on
        )
    )
    return car


@tool(writes=True)
def change_cover(
    db: Db,
    vehicle_id: str,
    level: Literal["liability", "full", "stored"],
    deductible_cents: CentsOrZero,
    yearly_cents: Cents,
    starts_on: date,
) -> Cover:
    """Add a cover record to a vehicle. Its records that start on or after that day become void."""
    return _insert_cover(db, vehicle_id, level, deductible_cents, yearly_cents, starts_on)


@tool(writes=True)
def remove_vehicle(db: Db, vehicle_id: str, from_day: date) -> Cover:
    """Take a vehicle off its policy, by a cover record of level none. from_day is the first day uninsured."""
    return _insert_cover(db, vehicle_id, "none", 0, 0, from_day)


@tool(writes=True)
def set_use(db: Db, vehicle_id: str, use: Use) -> Vehicle:
    """Record what a vehicle is used for. This changes no cover record."""
    car = db.require(Vehicle, vehicle_id)
    car.use = use
    return car


@tool(writes=True)
def rate_driver(db: Db, driver_id: str, yearly_cents: Cents) -> Driver:
    """Set a driver's yearly premium. One who is not listed becomes listed today."""
    driver = db.require(Driver, driver_id)
    if driver.status != "listed":
        driver.status, driver.status_since = "listed", db.today
    driver.yearly_cents = yearly_cents
    return driver


@tool(writes=True)
def exclude_driver(db: Db, driver_id: str) -> Driver:
    """Exclude a driver from today, with no premium."""
    driver = db.require(Driver, driver_id)
    driver.status, driver.status_since, driver.yearly_cents = "excluded", db.today, 0
    return driver


@tool(writes=True)
def remove_driver(db: Db, driver_id: str) -> Driver:
    """Take a driver off the policy from today, with no premium. This changes no other record."""
    driver = db.require(Driver, driver_id)
    driver.status, driver.status_since, driver.yearly_cents = "removed", db.today, 0
    return driver


@tool(writes=True)
def decide_document(db: Db, document_id: str, status: Literal["accepted", "rejected"]) -> Document:
    """Record the decision on a document. This adds no discount."""
    document = db.require(Document, document_id)
    document.status = status
    return document


@tool(writes=True)
def add_discount(
    db: Db, policy_id: str, kind: DiscountKind, yearly_cents: Cents, driver_id: str | None = None
) -> Discount:
    """Add a discount from today. driver_id is for student and course discounts only."""
    db.require(Policy, policy_id)
    driver = db.require(Driver, driver_id).id if driver_id else None
    return db.insert(Discount(policy_id=policy_id, kind=kind, yearly_cents=yearly_cents, driver_id=driver))


@tool(writes=True)
def end_discount(db: Db, discount_id: str) -> Discount:
    """End a discount from today."""
    discount = db.require(Discount, discount_id)
    discount.active = False
    return discount


def _insert_cover(db: Db, vehicle_id: str, level: Level, deductible: int, yearly: int, starts_on: date) -> Cover:
    """Insert a cover record, and void those that start on or after its first day."""
    for cover in db.find(Cover, vehicle_id=db.require(Vehicle, vehicle_id).id):
        if cover.starts_on >= starts_on:
            cover.void = True
    return db.insert(
        Cover(vehicle_id=vehicle_id, level=level, deductible_cents=deductible, yearly_cents=yearly, starts_on=starts_on)
    )
