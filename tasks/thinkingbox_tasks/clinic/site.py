"""One clinic of the group, in which a request and its hazards, or the background, plant their records."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from thinkingbox import Table, Terms, World
from thinkingbox_sandboxes.clinic.tables import (
    HOURS,
    Appointment,
    Authorisation,
    Clinician,
    Device,
    Interpreter,
    LabRun,
    Lot,
    Message,
    Outreach,
    Patient,
    Payer,
    Procedure,
    Product,
    Recall,
    Referral,
    Room,
    Series,
    Session,
    Shuttle,
    Site,
    Steriliser,
    Store,
    TraySet,
    WaitingEntry,
)
from thinkingbox_sandboxes.shared.dates import add_business_days
from thinkingbox_tasks.clinic.catalogue import INJECTION, PHARMACY, RARE_SKILLS, REVIEW, USUAL_SKILLS
from thinkingbox_tasks.shared.people import STREETS, person, street, town

LANGUAGES = ("Polish", "Somali", "Bengali", "Portuguese", "Cantonese", "Arabic", "Romanian", "Tamil")
_STEMS = "Alve Bren Cora Dexo Elvi Feno Gala Hexi Ilu Jora Kelo Luma Mira Novi Orta Pexa Quil Rivo Sola Tavi".split()
_ENDINGS = "dane lith mox nera pral quen rix sant thal vane zor".split()
_VENUES = ("Care Home", "Lodge", "Academy", "Works", "Community Hall")
_SERVICES = ("Rheumatology", "Dermatology", "Cardiology", "Musculoskeletal", "Respiratory", "Endocrinology")
_NAMED_DESKS = 3
_PLANTED_HOURS = 6


class Desk(NamedTuple):
    """A clinician, with their session and their usual room."""

    clinician: Clinician
    session: Session
    room: Room


class Clinic:
    """A site. `day` counts from the Monday of the week that its request is about.

    Requests and hazards book the six hours that `hour` gives, and leave the rest to routine work. The first three desks
    are booked only on purpose. A booking that names no desk gets an hour at a later one, which it has on every day.
    """

    def __init__(self, world: World[Terms], parent: "Clinic | None" = None) -> None:
        self.world = world
        self.monday: date = parent.monday if parent else world.day(world.pick(7, 14))
        self.procedures: dict[str, Procedure] = (
            parent.procedures if parent else {each.name: each for each in world.find(Procedure)}
        )
        self.pharmacy: Store = parent.pharmacy if parent else world.find(Store, name=PHARMACY)[0]
        self.payer: Payer = parent.payer if parent else world.pick(*world.find(Payer))
        name = f"{town(world)} {world.pick(*STREETS)} Clinic"
        self.site = world.add(Site(name=name, address=street(world), cold_boxes=world.between(4, 6)))
        self._first_hour = world.pick(HOURS.start, HOURS.stop - _PLANTED_HOURS)
        self._given_out: set[tuple[str, int]] = set()
        self._stores = 0
        self.kept_free: set[tuple[str, date]] = set()
        self.desks: list[Desk] = []
        self.other_desks: list[Desk] = []
        self.fridge = self.store()
        if not parent:
            for _ in range(_NAMED_DESKS):
                self.desks.append(self.desk())

    def day(self, offset: int) -> date:
        return self.monday + timedelta(days=offset)

    def hour(self, number: int) -> int:
        return self._first_hour + number

    @cached_property
    def routine_hours(self) -> list[int]:
        return [hour for hour in HOURS if not 0 <= hour - self._first_hour < _PLANTED_HOURS]

    def keep_free(self, row: Table, days: Iterable[date]) -> None:
        """Keep routine work away from a clinician or a room on these days."""
        self.kept_free.update((row.id, day) for day in days)

    def branch(self) -> "Clinic":
        """Plant another site, with the same dates."""
        return Clinic(self.world, self)

    def clinician(self, *rare_skills: str) -> Clinician:
        skills = [*USUAL_SKILLS, *rare_skills]
        return self.world.add(Clinician(name=person(self.world).name, site_id=self.site.id, skills=skills))

    def room(self) -> Room:
        name = f"Room {self.world.pick(*'ABCD')}{self.world.between(1, 39)}"
        return self.world.add(Room(name=name, site_id=self.site.id))

    def desk(self, *rare_skills: str) -> Desk:
        clinician = self.clinician(*rare_skills)
        return Desk(clinician, self.world.add(Session(clinician_id=clinician.id)), self.room())

    def patient(self, **fields: Any) -> Patient:
        who = person(self.world)
        return self.world.add(
            Patient(name=who.name, phone=who.phone, site_id=self.site.id, payer_id=self.payer.id, **fields)
        )

    def referral(self, patient: Patient, **fields: Any) -> Referral:
        return self.world.add(Referral(patient_id=patient.id, service=self.world.pick(*_SERVICES), **fields))

    def authorisation(self, *patients: Patient, **fields: Any) -> Authorisation:
        world = self.world
        usual: dict[str, Any] = {"visits_left": world.between(9, 14), "ends_on": world.day(world.between(55, 200))}
        patient_ids = [patient.id for patient in patients]
        return world.add(Authorisation(payer_id=self.payer.id, patient_ids=patient_ids, **(usual | fields)))

    def message(self, patient: Patient, subject: str, text: str, **fields: Any) -> Message:
        day = self.world.day(-self.world.between(1, 9))
        lines = [f"{day} {patient.name}: {text}"]
        return self.world.add(Message(patient_id=patient.id, opened_on=day, subject=subject, lines=lines, **fields))

    def interpreter(self, language: str, **fields: Any) -> Interpreter:
        usual: dict[str, Any] = {"name": person(self.world).name, "hours_a_week": self.world.between(6, 12)}
        return self.world.add(Interpreter(language=language, site_id=self.site.id, **(usual | fields)))

    def shuttle(self, **fields: Any) -> Shuttle:
        usual: dict[str, Any] = {"name": f"{self.world.pick(*STREETS)} minibus", "seats": self.world.between(6, 8)}
        return self.world.add(Shuttle(site_id=self.site.id, **(usual | fields)))

    def lab_run(self, **fields: Any) -> LabRun:
        usual: dict[str, Any] = {"max_samples": self.world.between(8, 12)}
        return self.world.add(LabRun(site_id=self.site.id, **(usual | fields)))

    def device(self, model: str, **fields: Any) -> Device:
        uses_left = self.world.between(30, 90)
        return self.world.add(Device(model=model, site_id=self.site.id, uses_left=uses_left, **fields))

    def steriliser(self, **fields: Any) -> Steriliser:
        usual: dict[str, Any] = {"trays_a_night": self.world.between(6, 10)}
        return self.world.add(Steriliser(site_id=self.site.id, **(usual | fields)))

    def tray_set(self, kind: str, trays: int, steriliser: Steriliser) -> TraySet:
        return self.world.add(TraySet(kind=kind, site_id=self.site.id, trays=trays, steriliser_id=steriliser.id))

    def store(self, **fields: Any) -> Store:
        self._stores += 1
        name = f"{self.site.name.removesuffix(' Clinic')} {fields.get('kind', 'fridge')} {self._stores}"
        return self.world.add(Store(name=name, site_id=self.site.id, capacity=self.world.between(90, 140), **fields))

    def product(self, form: str = "injection", **fields: Any) -> Product:
        """Plant a product, of which the central pharmacy has plenty."""
        world = self.world
        name = f"{world.pick(*_STEMS)}{world.pick(*_ENDINGS)} {world.between(1, 40) * 5} {form}"
        product = world.add(Product(name=name, **fields))
        self.lot(product, world.between(25, 60), self.pharmacy)
        return product

    def lot(self, product: Product, packs: int, store: Store | None = None, **fields: Any) -> Lot:
        world = self.world
        batch = f"{world.pick(*'BFKMRT')}{world.between(10_000, 99_999)}"
        usual: dict[str, Any] = {"batch": batch, "expires_on": world.day(world.between(50, 400))}
        store_id = (store or self.fridge).id
        return world.add(Lot(product_id=product.id, store_id=store_id, packs=packs, **(usual | fields)))

    def dose(self, product: Product, store: Store | None = None) -> dict[str, Any]:
        """Return the columns of a booking or an outreach that takes a product."""
        return {"product_id": product.id, "store_id": (store or self.fridge).id}

    def at(self, number: int, hour: int) -> dict[str, Any]:
        """Return the columns of a booking at one of the first three desks, in one of the six hours."""
        desk = self.desks[number]
        return {"clinician_id": desk.clinician.id, "room_id": desk.room.id, "hour": self.hour(hour)}

    def appointment(self, day: date, procedure: str = REVIEW, **fields: Any) -> Appointment:
        usual: dict[str, Any] = {
            "not_before": add_business_days(day, -2),
            "due_by": add_business_days(day, 2),
            "status": "booked" if day > self.world.today else "done",
        }
        return self.world.add(Appointment(day=day, **(usual | self._booking(procedure, fields))))

    def series(self, next_on: date, visits_left: int, procedure: str = REVIEW, **fields: Any) -> Series:
        return self.world.add(Series(next_on=next_on, visits_left=visits_left, **self._booking(procedure, fields)))

    def recall(self, first: Appointment, after_days: int, procedure: str = REVIEW, **fields: Any) -> Recall:
        columns = self._booking(procedure, {"patient_id": first.patient_id} | fields)
        return self.world.add(Recall(appointment_id=first.id, after_days=after_days, **columns))

    def recall_on(self, day: date, procedure: str = REVIEW, **fields: Any) -> Recall:
        """Plant a recall that falls on a day, with the past appointment that it counts from."""
        weeks = self.world.pick(8, 12, 26)
        patient_id = fields.get("patient_id") or self.patient().id
        first = self.appointment(day - timedelta(weeks=weeks), patient_id=patient_id, **self._past_hour())
        return self.recall(first, 7 * weeks, procedure, **fields)

    def waiting_entry(self, desk: Desk, procedure: str, **fields: Any) -> WaitingEntry:
        entry = WaitingEntry(
            site_id=self.site.id,
            procedure_id=self.procedures[procedure].id,
            patient_id=self.patient().id,
            clinician_id=desk.clinician.id,
            room_id=desk.room.id,
            added_on=self.world.day(-self.world.between(5, 70)),
            **fields,
        )
        return self.world.add(entry)

    def outreach(self, next_on: date, patients: int, procedure: str, **fields: Any) -> Outreach:
        """Plant an outreach, with a clinician of its own unless one is given."""
        world = self.world
        if "clinician_id" not in fields:
            fields["clinician_id"] = self.clinician(*RARE_SKILLS).id
        venue = f"{world.pick(*STREETS)} {world.pick(*_VENUES)}"
        what: dict[str, Any] = {"site_id": self.site.id, "procedure_id": self.procedures[procedure].id}
        return world.add(Outreach(venue=venue, next_on=next_on, patients=patients, **what, **fields))

    def outreach_given_with(self, companion: Product, next_on: date, patients: int) -> Outreach:
        """Plant an outreach whose drug, of which the fridge has enough, is given with this product."""
        drug = self.product(given_with_id=companion.id)
        self.lot(drug, patients + self.world.between(1, 4))
        return self.outreach(next_on, patients, INJECTION, **self.dose(drug))

    def _booking(self, procedure: str, fields: dict[str, Any]) -> dict[str, Any]:
        columns: dict[str, Any] = {"site_id": self.site.id, "procedure_id": self.procedures[procedure].id}
        if "patient_id" not in fields:
            columns["patient_id"] = self.patient().id
        if not {"clinician_id", "room_id"} <= fields.keys():
            columns |= self._free_hour(fields.get("hour"))
        return columns | fields

    def _past_hour(self) -> dict[str, Any]:
        """Return the columns of a booking in the past, which nothing can clash with."""
        desk = self.world.pick(*self.desks, *self.other_desks) if self.desks or self.other_desks else self.desk()
        return {"clinician_id": desk.clinician.id, "room_id": desk.room.id, "hour": self.world.pick(*HOURS)}

    def _free_hour(self, wanted: int | None) -> dict[str, Any]:
        hours = [wanted] if wanted else [self.hour(number) for number in range(_PLANTED_HOURS)]
        for desk in self.other_desks:
            for hour in hours:
                if (desk.room.id, hour) not in self._given_out:
                    self._given_out.add((desk.room.id, hour))
                    return {"clinician_id": desk.clinician.id, "room_id": desk.room.id, "hour": hour}
        self.other_desks.append(self.desk())
        return self._free_hour(wanted)
