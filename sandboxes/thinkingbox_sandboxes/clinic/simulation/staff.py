"""What a visit needs of clinicians, interpreters and rooms."""

from collections.abc import Iterator

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.clinic.simulation.calendar import Closures, Visit
from thinkingbox_sandboxes.clinic.simulation.claims import Claims, Obstacle
from thinkingbox_sandboxes.clinic.tables import (
    Booking,
    Clinician,
    Interpreter,
    Outreach,
    Patient,
    Procedure,
    Product,
    Room,
    Session,
)
from thinkingbox_sandboxes.shared.dates import weekday_name


class Staff:
    def __init__(self, future: Future[Terms], closures: Closures) -> None:
        self._future = future
        self._closures = closures
        self._sessions = future.grouped(Session, "clinician_id")
        self._claims = Claims()

    def serve(self, visit: Visit) -> Iterator[Obstacle]:
        future, row = self._future, visit.row
        product = future.get(Product, row.product_id) if row.product_id else None
        for skill in (future.get(Procedure, row.procedure_id).skill, product.skill if product else ""):
            if skill and skill not in future.get(Clinician, row.clinician_id).skills:
                yield Obstacle("unqualified", f"{row.clinician_id} lacks the skill {skill}")
        yield from self._occupy(row.clinician_id, visit, visit.hours)
        if isinstance(row, Outreach) and row.helper_id:
            yield from self._occupy(row.helper_id, visit, visit.hours)
        if isinstance(row, Booking):
            yield from self._occupy(row.patient_id, visit, visit.hours)
            yield from self._in_session(visit)
            yield from self._in_room(visit, row, product.watch_hours if product else 0)
            if row.interpreter_id:
                yield from self._with_interpreter(visit, future.get(Interpreter, row.interpreter_id))

    def _occupy(self, row_id: str, visit: Visit, hours: range) -> Iterator[Obstacle]:
        rivals = self._claims.take([(row_id, visit.day, hour) for hour in hours], visit.rows)
        if rivals:
            yield Obstacle("double_booked", f"{row_id} was booked twice", rivals)

    def _session_today(self, clinician_id: str) -> Session | Obstacle:
        """Return a clinician's session of today, or the reason why there is none."""
        for session in self._sessions[clinician_id]:
            if weekday_name(self._future.today) in session.weekdays:
                closures = self._closures.today(session.id)
                return Obstacle("no_session", f"{session.id} was cancelled", closures) if closures else session
        return Obstacle("no_session", f"{clinician_id} had no session")

    def _in_session(self, visit: Visit) -> Iterator[Obstacle]:
        session = self._session_today(visit.row.clinician_id)
        if isinstance(session, Obstacle):
            yield session
            return
        rivals = self._claims.take([(session.id, visit.day)], visit.rows, limit=session.places)
        if rivals:
            yield Obstacle("session_full", f"{session.id} had no place left", rivals)
        if session.supervisor_id:
            absence = self._session_today(session.supervisor_id)
            if isinstance(absence, Obstacle):
                yield Obstacle("unsupervised", f"{session.id} had no supervisor", [session, *absence.because])

    def _in_room(self, visit: Visit, booking: Booking, watch_hours: int) -> Iterator[Obstacle]:
        room = self._future.get(Room, booking.room_id)
        closures = self._closures.today(room.id)
        if closures:
            yield Obstacle("room_closed", f"{room.id} was closed", closures)
        if self._future.get(Patient, booking.patient_id).wheelchair and not room.step_free:
            yield Obstacle("no_access", f"{room.id} is not step-free")
        yield from self._occupy(room.id, visit, range(visit.hours.start, visit.hours.stop + watch_hours))

    def _with_interpreter(self, visit: Visit, interpreter: Interpreter) -> Iterator[Obstacle]:
        if weekday_name(visit.day) not in interpreter.weekdays:
            yield Obstacle("no_interpreter", f"{interpreter.id} does not work that day")
        week = (interpreter.id, visit.day.isocalendar().week)
        rivals = self._claims.take([week], visit.rows, limit=interpreter.hours_a_week)
        if rivals:
            yield Obstacle("no_interpreter", f"{interpreter.id} had no hours left that week", rivals)
        yield from self._occupy(interpreter.id, visit, visit.hours)
