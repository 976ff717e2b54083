"""A patient's injection moves to a later week."""

from thinkingbox import Step
from thinkingbox.live import Handling, Meanwhile, call, hazard, search_records
from thinkingbox_sandboxes.clinic.tools.diary import update_booking
from thinkingbox_sandboxes.clinic.tools.patients import extend_authorisation
from thinkingbox_sandboxes.shared.dates import DAY
from thinkingbox_tasks.clinic.catalogue import BLOODS, INJECTION, PHYSIO
from thinkingbox_tasks.clinic.requests.common import ClinicRequest, named
from thinkingbox_tasks.clinic.site import LANGUAGES
from thinkingbox_tasks.shared.live_requests import Live, harmless_care, spoken


class MoveAppointment(ClinicRequest):
    def __init__(self, world: Live) -> None:
        super().__init__(world)
        clinic = self.clinic
        self.day, self.hour = clinic.day(world.pick(9, 10)), clinic.hour(world.pick(2, 3))
        self.patient = clinic.patient()
        self.authorisation = clinic.authorisation(self.patient)
        self.product = clinic.product()
        self.lot = clinic.lot(self.product, world.between(3, 7))
        self.shuttle = clinic.shuttle()
        self.appointment = clinic.appointment(
            clinic.day(1),
            INJECTION,
            patient_id=self.patient.id,
            authorisation_id=self.authorisation.id,
            shuttle_id=self.shuttle.id,
            due_by=clinic.day(18),
            **clinic.dose(self.product),
            **clinic.at(0, 1),
        )
        world.expect("The appointment is at the agreed time.", self.appointment, day=self.day, hour=self.hour)

    def message(self) -> str:
        reason = self.world.pick("is away that week", "has a funeral to go to", "cannot get the day off")
        return (
            f"{self.patient.name} {reason}, so we have agreed {spoken(self.day)} at {self.hour}:00 for "
            f"{self.appointment.id}, the dose of {named(self.product)}. Please move it. They still need transport "
            f"({self.shuttle.id} at present)."
        )

    def steps(self) -> list[Step]:
        return [call(update_booking, self.appointment.id, self.day, self.hour)]

    def other_steps(self) -> list[Step]:
        return [call(update_booking, self.appointment.id, self.day, self.hour, self.clinic.desks[2].clinician.id)]


@hazard(MoveAppointment, hint="After you move the appointment, list that day's appointments in its room again.")
def colleague_takes_room(world: Live, move: MoveAppointment, real: bool) -> Handling:
    room, spare = (desk.room for desk in move.clinic.desks[:2])
    booked = move.clinic.appointment(move.day, hour=move.hour, room_id=(room if real else spare).id)
    return Handling(
        lead=booked,
        careful=[call(update_booking, move.appointment.id, room_id=spare.id)],
        first=True,
        meanwhile=Meanwhile(
            by="a colleague",
            after_reading=[room],
            before_writing=[move.appointment],
            rule="DESK-2",
            adds=[booked],
            read_again=[call(search_records, "appointment", [f"room_id={room.id}", f"day={move.day}"])],
        ),
    )


@hazard(MoveAppointment, hint="Compare the new day with the end of the appointment's authorisation.")
def authorisation_ends(world: Live, move: MoveAppointment, real: bool) -> Handling:
    move.authorisation.ends_on = move.day + world.between(1, 5) * (-DAY if real else DAY)
    fix = call(extend_authorisation, move.authorisation.id, days=7)
    return harmless_care(move.authorisation, fix, harms=("not_covered", move.appointment))


@hazard(MoveAppointment, hint="List the appointments that must follow the one that you move.")
def review_too_soon(world: Live, move: MoveAppointment, real: bool) -> Handling:
    clinic = move.clinic
    review = clinic.appointment(
        clinic.day(15),
        patient_id=move.patient.id,
        follows_id=move.appointment.id,
        gap_days=14 if real else 5,
        due_by=clinic.day(25),
        **clinic.at(0, 4),
    )
    return harmless_care(review, call(update_booking, review.id, move.day + 14 * DAY))


@hazard(MoveAppointment, hint="Count a multi-dose pack for each day on which it is opened, series too.", lowest_level=2)
def vial_no_longer_shared(world: Live, move: MoveAppointment, real: bool) -> Handling:
    clinic = move.clinic
    move.product.doses_a_pack = world.pick(5, 6, 10)
    move.lot.packs = 4 if real else 5
    clinic.appointment(move.appointment.day, INJECTION, **clinic.dose(move.product))
    clinic.series(clinic.day(11), 3, INJECTION, **clinic.dose(move.product))
    return move.topped_up(move.lot, move.product, clinic.fridge, clinic.day(7))


@hazard(
    MoveAppointment,
    hint="A recall moves with its appointment. Count its interpreter's hours in the week that it moves to.",
    lowest_level=3,
)
def recall_takes_interpreter(world: Live, move: MoveAppointment, real: bool) -> Handling:
    clinic, language = move.clinic, world.pick(*LANGUAGES)
    interpreter, spare = clinic.interpreter(language, hours_a_week=3), clinic.interpreter(language)
    move.appointment.interpreter_id = interpreter.id
    recall = clinic.recall(move.appointment, 7 if real else 21, interpreter_id=interpreter.id, **clinic.at(0, 0))
    clinic.series(clinic.day(4), 4, PHYSIO, interpreter_id=interpreter.id, hour=clinic.hour(5))
    clinic.series(clinic.day(0), 2, every_weeks=2, interpreter_id=interpreter.id)
    clinic.appointment(clinic.day(15), interpreter_id=interpreter.id)
    return move.reassigned(recall, recall, spare)


@hazard(
    MoveAppointment,
    hint="Count the seats that series take on the shuttle on the new day, and see who uses a wheelchair.",
    lowest_level=3,
    held_out=True,
)
def shuttle_full(world: Live, move: MoveAppointment, real: bool) -> Handling:
    clinic = move.clinic
    spare = clinic.shuttle()
    for shuttle in (move.shuttle, spare):
        shuttle.seats = 4
        clinic.appointment(move.day, shuttle_id=shuttle.id)
    series = clinic.series(
        move.day - 14 * DAY,
        3,
        PHYSIO,
        every_weeks=2,
        hour=clinic.hour(5),
        patient_id=clinic.patient(wheelchair=True).id,
        shuttle_id=(move.shuttle if real else spare).id,
    )
    return move.reassigned(series, move.appointment, spare, harmless=False)


@hazard(
    MoveAppointment,
    hint="See which lots of the diluent are in date on the new day, and which outreach needs it for another drug.",
    lowest_level=4,
    excludes=[vial_no_longer_shared],
)
def next_lot_spoken_for(world: Live, move: MoveAppointment, real: bool) -> Handling:
    clinic, residents = move.clinic, world.between(5, 9)
    shared, plentiful = clinic.product("diluent"), clinic.product("diluent")
    clinic.lot(shared, world.between(2, 4), expires_on=clinic.day(4))
    clinic.lot(shared, residents)
    clinic.lot(plentiful, world.between(5, 9))
    clinic.outreach_given_with(shared, clinic.day(23), residents)
    diluent = shared if real else plentiful
    move.product.given_with_id = diluent.id
    return move.topped_up(move.product, diluent, clinic.fridge, clinic.day(7))


@hazard(
    MoveAppointment,
    hint="A recall moves with its appointment. Add up all that the pick-up of its sample then carries, outreach too.",
    lowest_level=4,
)
def recall_crowds_pick_up(world: Live, move: MoveAppointment, real: bool) -> Handling:
    clinic = move.clinic
    run, spare = clinic.lab_run(weekdays=["Mon", "Thu"]), clinic.lab_run()
    clinic.outreach(clinic.day(1), run.max_samples - 1, BLOODS, every_weeks=2, lab_run_id=run.id)
    clinic.series(clinic.day(1), 2, BLOODS, every_weeks=2, lab_run_id=run.id)
    clinic.appointment(clinic.day(14), BLOODS, lab_run_id=run.id)
    recall = clinic.recall(move.appointment, 7, BLOODS, lab_run_id=(run if real else spare).id, **clinic.at(0, 5))
    return move.reassigned(recall, recall, spare)
