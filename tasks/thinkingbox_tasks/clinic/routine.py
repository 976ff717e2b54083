"""A clinic's routine work. It has resources of its own, each with enough for that work and little to spare."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import date
from typing import Any

from thinkingbox_sandboxes.clinic import HORIZON_DAYS
from thinkingbox_sandboxes.clinic.simulation.calendar import next_pick_up, repeats
from thinkingbox_sandboxes.clinic.tables import WHEELCHAIR_SEATS, Patient, Product, SupplyOrder, Transfer
from thinkingbox_sandboxes.shared.dates import recurrences, roll_forward
from thinkingbox_tasks.clinic.catalogue import (
    BLOODS,
    DRESSING,
    ECG,
    FOOT_CARE,
    INJECTION,
    PHYSIO,
    RECORDER,
    REVIEW,
    VACCINATION,
)
from thinkingbox_tasks.clinic.site import LANGUAGES, Clinic


class Routine:
    def __init__(self, clinic: Clinic, hours: Sequence[int], patients: int, products: int) -> None:
        world = self._world = clinic.world
        self._clinic = clinic
        self._hours = hours
        self._last_day = world.day(HORIZON_DAYS)
        self._desks = [*clinic.desks, *clinic.other_desks]
        self._busy: set[tuple[str, date, int]] = set()
        self._demand: defaultdict[str, Counter[Hashable]] = defaultdict(Counter)
        """What is taken from each resource, by the period that its limit is for."""
        self.patients = [clinic.patient(wheelchair=world.between(1, 8) == 1) for _ in range(patients)]
        self._referrals = {each.id: clinic.referral(each) for each in self.patients[::2]}
        self._block = clinic.authorisation()
        self._families = [clinic.authorisation(*self.patients[at : at + 2]) for at in range(0, patients // 2, 2)]
        utility_room = clinic.room()
        self._fridge, self._cupboard = clinic.store(room_id=utility_room.id), clinic.store(kind="cupboard")
        self._second_fridge = clinic.store()
        self._diluent = clinic.product("diluent", cold=False)
        self._products = [self._product() for _ in range(products)]
        self._interpreter = clinic.interpreter(world.pick(*LANGUAGES))
        self._shuttle = clinic.shuttle()
        self._lab_run = clinic.lab_run(weekdays=list(world.pick(("Mon", "Thu"), ("Tue", "Fri"), ("Mon", "Wed", "Fri"))))
        self._device = clinic.device(RECORDER)
        self._steriliser = clinic.steriliser(room_id=utility_room.id)
        self._trays = clinic.tray_set("Podiatry", 1, self._steriliser)

    def plant(self, appointments: int, repeating: int) -> None:
        """Try to plant so many appointments, and so many each of series, recalls, outreach and deliveries."""
        world, clinic = self._world, self._clinic
        for _ in range(appointments):
            day = self._weekday(-10, HORIZON_DAYS - 3)
            if booking := self._booking([day]):
                appointment = clinic.appointment(day, **booking)
                if booking["procedure"] == REVIEW and world.between(1, 4) == 1:
                    appointment.status = "cancelled"
        for _ in range(repeating):
            day, every_weeks, visits = self._weekday(1, 20), world.pick(1, 1, 2, 4), world.between(2, 6)
            if booking := self._booking(recurrences(day, every_weeks, self._last_day)[:visits]):
                clinic.series(day, visits, every_weeks=every_weeks, **booking)
            day = self._weekday(1, HORIZON_DAYS)
            if booking := self._booking([day]):
                clinic.recall_on(day, **booking)
            clinic.waiting_entry(world.pick(*self._desks), DRESSING)
            self._plant_outreach()
        self._set_limits()
        self._stock_up(repeating)

    def _product(self) -> Product:
        world = self._world
        given_with_id = world.pick(self._diluent.id, None, None)
        form, doses = world.pick(("injection", 1), ("injection", 1), ("vaccine", 1), ("vaccine", 5), ("vaccine", 10))
        return self._clinic.product(form, doses_a_pack=doses, given_with_id=given_with_id)

    def _weekday(self, first: int, last: int) -> date:
        return roll_forward(self._world.day(self._world.between(first, last)))

    def _booking(self, days: Sequence[date]) -> dict[str, Any] | None:
        """Return the columns of a booking on these days, or None if what was drawn for it is not free."""
        world = self._world
        patient, desk, hour = world.pick(*self.patients), world.pick(*self._desks), world.pick(*self._hours)
        procedure = world.pick(REVIEW, REVIEW, PHYSIO, INJECTION, INJECTION, BLOODS, FOOT_CARE, ECG)
        columns = {"patient_id": patient.id, "clinician_id": desk.clinician.id, "room_id": desk.room.id}
        if procedure == ECG:
            columns["device_id"] = self._device.id
        if patient in self.patients[1::7]:
            columns["interpreter_id"] = self._interpreter.id
        times = {(row_id, day, hour) for row_id in columns.values() for day in days}
        if times & self._busy or any((row_id, day) in self._clinic.kept_free for row_id, day, _ in times):
            return None
        if patient.wheelchair and not desk.room.step_free:
            return None
        self._busy |= times
        columns |= self._needs(procedure) | self._cover_and_ride(patient)
        self._count(columns, days, seats=WHEELCHAIR_SEATS if patient.wheelchair else 1)
        return {"procedure": procedure, "hour": hour, **columns}

    def _needs(self, procedure: str) -> dict[str, str]:
        if procedure in (INJECTION, VACCINATION):
            return self._clinic.dose(self._world.pick(*self._products), self._fridge)
        return {BLOODS: {"lab_run_id": self._lab_run.id}, FOOT_CARE: {"tray_set_id": self._trays.id}}.get(procedure, {})

    def _cover_and_ride(self, patient: Patient) -> dict[str, str]:
        own = [each for each in self._families if patient.id in each.patient_ids]
        columns = {"authorisation_id": (own[0] if own else self._block).id}
        if patient.id in self._referrals:
            columns["referral_id"] = self._referrals[patient.id].id
        if patient.wheelchair or patient in self.patients[::5]:
            columns["shuttle_id"] = self._shuttle.id
        return columns

    def _plant_outreach(self) -> None:
        world = self._world
        day, every_weeks, patients = self._weekday(1, 30), world.pick(None, 2, 3, 4), world.between(2, 5)
        procedure = world.pick(VACCINATION, VACCINATION, BLOODS, FOOT_CARE)
        columns = self._needs(procedure)
        if world.between(1, 3) == 1:
            columns["helper_id"] = self._clinic.clinician().id
        self._count(columns, repeats(day, every_weeks, self._last_day), patients)
        self._clinic.outreach(day, patients, procedure, every_weeks=every_weeks, **columns)

    def _count(self, columns: dict[str, str], days: Sequence[date], patients: int = 1, seats: int = 0) -> None:
        for day in days:
            if day > self._world.today:
                periods: dict[str, Hashable] = {
                    "interpreter_id": day.isocalendar().week,
                    "shuttle_id": day,
                    "tray_set_id": day,
                    "lab_run_id": next_pick_up(self._lab_run, day),
                }
                for column, row_id in columns.items():
                    self._demand[row_id][periods.get(column)] += seats if column == "shuttle_id" else patients

    def _enough(self, row_id: str, least: int = 1) -> int:
        return max([least, *self._demand[row_id].values()]) + self._world.between(0, 2)

    def _set_limits(self) -> None:
        for authorisation in (self._block, *self._families):
            authorisation.visits_left = self._enough(authorisation.id)
        self._interpreter.hours_a_week = self._enough(self._interpreter.id, least=2)
        self._shuttle.seats = self._enough(self._shuttle.id, least=4)
        self._lab_run.max_samples = self._enough(self._lab_run.id, least=4)
        self._device.uses_left = self._enough(self._device.id, least=5)
        self._trays.trays = self._enough(self._trays.id, least=2)
        self._steriliser.trays_a_night = self._trays.trays

    def _stock_up(self, deliveries: int) -> None:
        """Plant enough of each product for all its doses, one odd lot, and regular deliveries."""
        world, clinic = self._world, self._clinic
        lots = {each.id: clinic.lot(each, self._enough(each.id), self._fridge) for each in self._products}
        diluted = sum(lots[each.id].packs for each in self._products if each.given_with_id)
        expiring: dict[str, Any] = {"expires_on": world.day(world.between(2, 30))}
        odd: dict[str, Any] = world.pick({"status": "quarantined"}, expiring)
        others = [
            clinic.lot(self._diluent, diluted + 1, self._fridge),
            clinic.lot(world.pick(*self._products), world.between(1, 4), self._fridge, **odd),
        ]
        clinic.lot(self._diluent, world.between(2, 20), self._cupboard)
        arriving = 0
        for _ in range(deliveries):
            order = world.add(SupplyOrder(to_id=self._fridge.id, **self._delivery()))
            arriving += order.packs * len(repeats(order.next_on, order.every_weeks, self._last_day))
            transfer = world.add(Transfer(from_id=self._fridge.id, to_id=self._second_fridge.id, **self._delivery()))
            moved = transfer.packs * len(repeats(transfer.next_on, transfer.every_weeks, self._last_day))
            lots[transfer.product_id].packs += moved
        self._fridge.capacity = sum(lot.packs for lot in (*lots.values(), *others)) + arriving

    def _delivery(self) -> dict[str, Any]:
        world = self._world
        return {
            "product_id": world.pick(*self._products).id,
            "packs": world.between(1, 3),
            "next_on": self._weekday(1, 28),
            "every_weeks": world.pick(None, 2, 4, 4),
        }
