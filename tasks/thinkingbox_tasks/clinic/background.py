"""The everyday work that all clinic tasks share. Nothing in it goes wrong by itself."""

from collections.abc import Sequence

from thinkingbox import Table, Terms, World
from thinkingbox_sandboxes.clinic.simulation import only_looks_up
from thinkingbox_sandboxes.clinic.tables import (
    HOURS,
    Appointment,
    Authorisation,
    Clinician,
    Closure,
    Device,
    Lot,
    Patient,
    Prepayment,
    Product,
    Room,
    Series,
    Session,
    Store,
    Transfer,
)
from thinkingbox_sandboxes.shared.dates import date_range
from thinkingbox_tasks.clinic.catalogue import MONITOR, RARE_SKILLS, plant_catalogue
from thinkingbox_tasks.clinic.routine import Routine
from thinkingbox_tasks.clinic.site import Clinic
from thinkingbox_tasks.shared.clutter import add_histories

_SITES = 17
_STAFF = ("b.okonkwo", "e.szabo", "h.winslow", "n.quiroga", "r.drummond")
_HISTORY: dict[type[Table], Sequence[str]] = {
    Patient: ("Address confirmed.", "Prefers texts.", "Next of kin updated.", "Consent form scanned."),
    Appointment: ("Letter sent.", "Directions sent.", "Booked by phone."),
    Series: ("Information leaflet sent.", "Care plan filed."),
    Authorisation: ("Payer's letter scanned.", "Member number checked."),
    Clinician: ("Badge renewed.", "Fire training done.", "Registration checked."),
    Room: ("Curtains changed.", "Couch inspected."),
    Store: ("Temperature log signed.", "Shelves wiped down."),
    Lot: ("Counted.", "Delivery note filed."),
    Product: ("Leaflet updated.", "Barcode added."),
    Device: ("Asset tag replaced.", "Battery changed."),
}
_MESSAGES = (
    ("Parking", "Is there parking near the entrance?"),
    ("New number", "I have a new mobile number, which I gave to reception."),
    ("Thank you", "The nurse was very kind. No reply needed."),
    ("Letter", "Could I have my letters in large print?"),
)


def dress(world: World[Terms]) -> None:
    add_histories(world, _STAFF, _HISTORY)


def populate(world: World[Terms]) -> None:
    plant_catalogue(world)
    for _ in range(_SITES):
        clinic = Clinic(world)
        clinic.site.cold_boxes = world.between(1, 5)
        clinic.other_desks += [clinic.desk(world.pick(*RARE_SKILLS)), clinic.desk()]
        _plant_rota(clinic)
        routine = Routine(clinic, HOURS, patients=32, products=4)
        routine.plant(appointments=52, repeating=11)
        _plant_paperwork(clinic, routine.patients)
        clinic.shuttle(min_riders=world.between(2, 3))
        clinic.device(MONITOR, room_id=world.pick(clinic.desks[0].room.id, None))
    _require_no_routine_transfer_from_a_shared_store(world)
    dress(world)


def _require_no_routine_transfer_from_a_shared_store(world: World[Terms]) -> None:
    """Grading leaves out unlinked sites, and so would miss the cold boxes that such a transfer takes."""
    for store in world.find(Store):
        if only_looks_up(store, "from_id") and world.find(Transfer, from_id=store.id):
            raise ValueError(f"A background transfer leaves {store.name}, which all sites must only look up.")


def _plant_rota(clinic: Clinic) -> None:
    """Plant a trainee, a room with steps, and days on which a room and a session are closed."""
    world = clinic.world
    senior, away, closed = clinic.desks
    trainee = clinic.other_desks[-1]
    trainee.session.supervisor_id = senior.clinician.id
    trainee.room.step_free = False
    pairs: list[tuple[Session | Room, Table]] = [(away.session, away.clinician), (closed.room, closed.room)]
    for subject, kept in pairs:
        first = world.between(1, 35)
        days = date_range(world.day(first), world.day(first + world.between(0, 4)))
        world.add(Closure(subject_id=subject.id, first_day=days[0], last_day=days[-1]))
        clinic.keep_free(kept, days)


def _plant_paperwork(clinic: Clinic, patients: Sequence[Patient]) -> None:
    world = clinic.world
    for appointment in world.find(Appointment, site_id=clinic.site.id)[:9]:
        amount = world.between(4, 30) * 5
        refunded = amount if appointment.status == "cancelled" else 0
        world.add(
            Prepayment(patient_id=appointment.patient_id, booking_id=appointment.id, amount=amount, refunded=refunded)
        )
    for patient in world.random.sample(patients, 9):
        clinic.message(patient, *world.pick(*_MESSAGES))
    clinic.referral(world.pick(*patients), status="closed")
