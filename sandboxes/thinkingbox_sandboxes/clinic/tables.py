"""The tables of the clinic group. Each docstring is shown to the agent. Money is in whole dollars."""

from datetime import date
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import Db
from thinkingbox.live import FreeLines, LiveTable

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri")
HOURS = range(8, 17)
WHEELCHAIR_SEATS = 3


class Record(LiveTable, registry=registry()):
    history: FreeLines = []


class Site(Record, table=True):
    """Our clinics and the central pharmacy. A transfer of a cold product to another site takes one of the sender's
    cold_boxes, for that day and the next weekday.
    """

    prefix = "SIT"
    listed = ("name", "address")

    name: str
    address: str
    cold_boxes: int


class Payer(Record, table=True):
    """Insurers and employers' schemes."""

    prefix = "PAY"
    listed = ("name",)

    name: str


class Patient(Record, table=True):
    """People on our list. One who uses a wheelchair needs a step-free room."""

    prefix = "PAT"
    listed = ("name", "site_id", "payer_id")

    name: str
    phone: str
    site_id: str = Field(foreign_key="site.id")
    payer_id: str = Field(foreign_key="payer.id")
    wheelchair: bool = False


class Referral(Record, table=True):
    """Episodes of care. A booking or an authorisation that is under a referral holds only while that is open."""

    prefix = "REF"
    listed = ("patient_id", "service", "status")

    patient_id: str = Field(foreign_key="patient.id")
    service: str
    status: Literal["open", "closed"] = "open"


class Authorisation(Record, table=True):
    """What a payer will pay for until ends_on: the listed patients or, with none listed, any of its members. Each patient
    seen under one uses one of visits_left, and cannot be seen without, or for an excluded product. booked counts
    appointments.
    """

    prefix = "AUT"
    listed = ("payer_id", "patient_ids", "visits_left", "booked", "ends_on")

    payer_id: str = Field(foreign_key="payer.id")
    patient_ids: list[str] = []
    referral_id: str | None = None
    visits_left: int
    ends_on: date
    excluded_product_ids: list[str] = []
    visits_added: int = 0
    days_added: int = 0

    def computed(self, db: Db) -> dict[str, int]:
        return {"booked": len(db.find(Appointment, authorisation_id=self.id, status="booked"))}


class Clinician(Record, table=True):
    """Doctors, nurses and therapists."""

    prefix = "CLN"
    listed = ("name", "site_id", "skills")

    name: str
    site_id: str = Field(foreign_key="site.id")
    skills: list[str]


class Session(Record, table=True):
    """The weekdays on which a clinician sees up to `places` bookings a day. A supervised session runs only on days when
    its supervisor has a session too.
    """

    prefix = "SES"
    listed = ("clinician_id", "weekdays", "places")

    clinician_id: str = Field(foreign_key="clinician.id")
    weekdays: list[str] = list(WEEKDAYS)
    places: int = len(HOURS)
    supervisor_id: str | None = None


class Room(Record, table=True):
    """Consulting, treatment and utility rooms."""

    prefix = "ROM"
    listed = ("name", "site_id", "step_free")

    name: str
    site_id: str = Field(foreign_key="site.id")
    step_free: bool = True


class Closure(Record, table=True):
    """Days on which a session does not run, or on which a room and all that stands in it cannot be used."""

    prefix = "CLO"
    listed = ("subject_id", "first_day", "last_day")
    sorted_by = "first_day"

    subject_id: str
    first_day: date
    last_day: date


class Procedure(Record, table=True):
    """What we do for patients. With wear_days, the device goes home with the patient for the rest of the day and that
    many more.
    """

    prefix = "PRC"
    listed = ("name", "skill")

    name: str
    skill: str = ""
    device_model: str = ""
    wear_days: int = 0
    takes_sample: bool = False


class Device(Record, table=True):
    """Equipment, which is portable unless it is fixed in a room. It serves one booking at a time, and each patient takes
    one of the uses_left before its next service.
    """

    prefix = "DEV"
    listed = ("model", "site_id", "room_id")

    model: str
    site_id: str = Field(foreign_key="site.id")
    room_id: str | None = None
    uses_left: int


class TraySet(Record, table=True):
    """Instrument trays. Each patient uses a sterile one, which then goes to the set's steriliser."""

    prefix = "TRY"
    listed = ("kind", "site_id", "trays")

    kind: str
    site_id: str = Field(foreign_key="site.id")
    trays: int
    steriliser_id: str = Field(foreign_key="steriliser.id")


class Steriliser(Record, table=True):
    """Each weekday night one takes up to trays_a_night, from any site and in order of use. They are back next morning."""

    prefix = "STE"
    listed = ("site_id", "room_id", "trays_a_night")

    site_id: str = Field(foreign_key="site.id")
    room_id: str | None = None
    trays_a_night: int


class LabRun(Record, table=True):
    """Couriers' evening pick-ups. A sample goes with its run's next pick-up, and spoils if that has max_samples already.
    Its result is back the day after.
    """

    prefix = "LAB"
    listed = ("site_id", "weekdays", "max_samples")

    site_id: str = Field(foreign_key="site.id")
    weekdays: list[str] = list(WEEKDAYS)
    max_samples: int


class Interpreter(Record, table=True):
    """Each attends one booking at a time on their weekdays, at any site, for up to hours_a_week."""

    prefix = "INT"
    listed = ("name", "language", "site_id")

    name: str
    language: str
    site_id: str = Field(foreign_key="site.id")
    weekdays: list[str] = list(WEEKDAYS)
    hours_a_week: int


class Shuttle(Record, table=True):
    """Patient transport, which makes one round a day if it has min_riders. A wheelchair takes three of its seats."""

    prefix = "SHU"
    listed = ("name", "site_id", "seats")

    name: str
    site_id: str = Field(foreign_key="site.id")
    seats: int
    min_riders: int = 1


class Product(Record, table=True):
    """Drugs and vaccines. A patient takes one dose, and one of any given_with product from the same store. An opened pack
    is thrown away that evening. A product may need a skill, a sample at each dose, or watch_hours more in the room.
    """

    prefix = "PRD"
    listed = ("name", "cold")

    name: str
    cold: bool = True
    doses_a_pack: int = 1
    given_with_id: str | None = None
    skill: str = ""
    takes_sample: bool = False
    watch_hours: int = 0


class Store(Record, table=True):
    """Fridges and cupboards. Each holds up to `capacity` packs, quarantined ones included."""

    prefix = "STR"
    listed = ("name", "site_id", "kind")

    name: str
    site_id: str = Field(foreign_key="site.id")
    kind: Literal["fridge", "cupboard"] = "fridge"
    room_id: str | None = None
    capacity: int


class Lot(Record, table=True):
    """Packs in a store. The first to expire go first, and are thrown away after expires_on. booked counts the appointments
    for that product and store.
    """

    prefix = "LOT"
    listed = ("product_id", "store_id", "batch", "packs", "booked", "status")

    product_id: str = Field(foreign_key="product.id")
    store_id: str = Field(foreign_key="store.id")
    batch: str
    packs: int
    expires_on: date
    status: Literal["released", "quarantined"] = "released"

    def computed(self, db: Db) -> dict[str, int]:
        return {
            "booked": len(db.find(Appointment, product_id=self.product_id, store_id=self.store_id, status="booked"))
        }


class Movement(Record):
    """The columns that supply orders and transfers have in common."""

    product_id: str = Field(foreign_key="product.id")
    packs: int
    to_id: str = Field(foreign_key="store.id")
    next_on: date
    every_weeks: int | None = None
    status: Literal["active", "stopped"] = "active"


class SupplyOrder(Movement, table=True):
    """Suppliers' deliveries, early on next_on and then any every_weeks. One that its store cannot take whole is lost."""

    prefix = "SUP"
    listed = ("product_id", "packs", "to_id", "next_on", "status")
    sorted_by = "next_on"

    series_id: str | None = None


class Transfer(Movement, table=True):
    """Packs that must go from one store to another, whole, early on next_on and then any every_weeks."""

    prefix = "TRF"
    listed = ("product_id", "packs", "from_id", "to_id", "next_on", "status")
    sorted_by = "next_on"

    from_id: str = Field(foreign_key="store.id")


class Activity(Record):
    """The columns that bookings and outreach have in common."""

    site_id: str = Field(foreign_key="site.id")
    procedure_id: str = Field(foreign_key="procedure.id")
    clinician_id: str = Field(foreign_key="clinician.id")
    authorisation_id: str | None = None
    product_id: str | None = None
    store_id: str | None = None
    device_id: str | None = None
    tray_set_id: str | None = None
    lab_run_id: str | None = None
    status: Literal["booked", "done", "cancelled"] = "booked"


class Booking(Activity):
    """The columns that all bookings of one patient have in common."""

    patient_id: str = Field(foreign_key="patient.id")
    room_id: str = Field(foreign_key="room.id")
    referral_id: str | None = None
    interpreter_id: str | None = None
    shuttle_id: str | None = None


class TimedBooking(Booking):
    """A booking that has an hour of its own."""

    hour: int


class Appointment(TimedBooking, table=True):
    """Single visits, each with a window from not_before to due_by. One that follows another must be at least gap_days
    later, and needs the result of any sample taken there. With keep_clinician, nobody else may see the patient.
    """

    prefix = "APT"
    listed = ("day", "hour", "patient_id", "clinician_id", "room_id", "status")
    sorted_by = "day"

    day: date
    not_before: date
    due_by: date
    keep_clinician: bool = False
    follows_id: str | None = None
    gap_days: int | None = None


class Series(TimedBooking, table=True):
    """Courses of treatment. Each makes visits_left visits, on next_on and then every_weeks."""

    prefix = "SER"
    listed = ("next_on", "every_weeks", "hour", "patient_id", "clinician_id", "status")
    sorted_by = "next_on"

    next_on: date
    every_weeks: int = 1
    visits_left: int


class Recall(TimedBooking, table=True):
    """Return visits. Each falls after_days after its appointment, or on the next weekday, and is cancelled with it."""

    prefix = "RCL"
    listed = ("patient_id", "appointment_id", "after_days", "status")

    appointment_id: str = Field(foreign_key="appointment.id")
    after_days: int


class WaitingEntry(Booking, table=True):
    """The waiting list. An entry takes the day and hour of a coming appointment that is cancelled, if that had the same
    clinician and procedure.
    """

    prefix = "WAI"
    listed = ("patient_id", "clinician_id", "procedure_id", "added_on")
    sorted_by = "added_on"

    added_on: date


class Outreach(Activity, table=True):
    """Clinics at care homes, schools and workplaces, on next_on and then any every_weeks. One treats `patients` people, and
    takes its clinician, helper and device for the whole day. It needs the skills, but no session or room.
    """

    prefix = "OUT"
    listed = ("venue", "site_id", "next_on", "every_weeks", "clinician_id")
    sorted_by = "next_on"

    venue: str
    patients: int
    helper_id: str | None = None
    next_on: date
    every_weeks: int | None = None


class Prepayment(Record, table=True):
    """What patients have paid ahead for a booking, in dollars."""

    prefix = "PRE"
    listed = ("patient_id", "booking_id", "amount", "refunded")

    patient_id: str = Field(foreign_key="patient.id")
    booking_id: str
    amount: int
    refunded: int = 0


class Message(Record, table=True):
    """What patients have written to us."""

    prefix = "MSG"
    listed = ("patient_id", "booking_id", "opened_on", "subject")
    sorted_by = "-opened_on"

    patient_id: str = Field(foreign_key="patient.id")
    booking_id: str | None = None
    opened_on: date
    subject: str
    lines: FreeLines = []
