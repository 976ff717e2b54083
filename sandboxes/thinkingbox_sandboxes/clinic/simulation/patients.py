"""What a visit needs on the patient's side: a referral, a payer, a ride, and earlier visits and their results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.clinic.simulation.calendar import Visit, next_pick_up
from thinkingbox_sandboxes.clinic.simulation.claims import Claims, Obstacle
from thinkingbox_sandboxes.clinic.tables import (
    WHEELCHAIR_SEATS,
    Activity,
    Appointment,
    Authorisation,
    Booking,
    LabRun,
    Patient,
    Procedure,
    Product,
    Referral,
    Series,
    Shuttle,
)


class Patients:
    def __init__(self, future: Future[Terms]) -> None:
        self._future = future
        self._claims = Claims()

    def serve(self, visit: Visit) -> Iterator[Obstacle]:
        future, row = self._future, visit.row
        if row.authorisation_id:
            yield from self._authorised(visit, future.get(Authorisation, row.authorisation_id))
        if self._takes_sample(row):
            yield from self._send_samples(visit)
        if isinstance(row, Booking):
            yield from self._under_referral(row.referral_id, "discharged")
            if row.shuttle_id:
                yield from self._ride(visit, row, future.get(Shuttle, row.shuttle_id))
        if isinstance(row, Appointment) and row.follows_id:
            yield from self._follows(row, future.get(Appointment, row.follows_id))

    def run_shuttles(self, visits: Sequence[Visit]) -> None:
        """Report the riders of each shuttle that has too few to go out today."""
        future = self._future
        riders: defaultdict[str, list[Booking]] = defaultdict(list)
        for visit in visits:
            if isinstance(visit.row, Booking) and visit.row.shuttle_id:
                riders[visit.row.shuttle_id].append(visit.row)
        for shuttle_id, bookings in riders.items():
            if len(bookings) < future.get(Shuttle, shuttle_id).min_riders:
                regulars = [*future.all(Appointment), *future.all(Series)]
                because = [each for each in regulars if each.shuttle_id == shuttle_id]
                for booking in bookings:
                    text = f"{booking.id} could not go ahead: {shuttle_id} had too few riders to go out"
                    future.incident("no_shuttle", booking, text, because=because)

    def _under_referral(self, referral_id: str | None, kind: str) -> Iterator[Obstacle]:
        if referral_id:
            referral = self._future.get(Referral, referral_id)
            if referral.status == "closed":
                yield Obstacle(kind, f"it depended on {referral.id}, which was closed", [referral])

    def _authorised(self, visit: Visit, authorisation: Authorisation) -> Iterator[Obstacle]:
        yield from self._under_referral(authorisation.referral_id, "not_covered")
        if visit.day > authorisation.ends_on:
            yield Obstacle("not_covered", f"{authorisation.id} had ended")
        if visit.row.product_id in authorisation.excluded_product_ids:
            yield Obstacle("not_covered", f"{authorisation.id} excludes {visit.row.product_id}")
        rivals = self._claims.take(
            [authorisation.id], visit.rows, limit=authorisation.visits_left, amount=visit.patients
        )
        if rivals:
            yield Obstacle("no_visits_left", f"{authorisation.id} had too few visits left", rivals)

    def _takes_sample(self, row: Activity) -> bool:
        if row.product_id and self._future.get(Product, row.product_id).takes_sample:
            return True
        return self._future.get(Procedure, row.procedure_id).takes_sample

    def _send_samples(self, visit: Visit) -> Iterator[Obstacle]:
        if not visit.row.lab_run_id:
            yield Obstacle("sample_spoiled", "its sample had no lab run")
            return
        run = self._future.get(LabRun, visit.row.lab_run_id)
        day = next_pick_up(run, visit.day)
        rivals = self._claims.take([(run.id, day)], visit.rows, limit=run.max_samples, amount=visit.patients)
        if rivals:
            yield Obstacle("sample_spoiled", f"the pick-up of {run.id} on {day} was full", rivals)

    def _ride(self, visit: Visit, booking: Booking, shuttle: Shuttle) -> Iterator[Obstacle]:
        seats = WHEELCHAIR_SEATS if self._future.get(Patient, booking.patient_id).wheelchair else 1
        rivals = self._claims.take([(shuttle.id, visit.day)], visit.rows, limit=shuttle.seats, amount=seats)
        if rivals:
            yield Obstacle("no_seat", f"{shuttle.id} had too few seats", rivals)

    def _follows(self, appointment: Appointment, first: Appointment) -> Iterator[Obstacle]:
        if first.status == "cancelled" or (appointment.day - first.day).days < (appointment.gap_days or 0):
            yield Obstacle("too_soon", f"it did not follow {first.id} by enough days", [first])
        elif first.lab_run_id and self._takes_sample(first):
            run = self._future.get(LabRun, first.lab_run_id)
            if appointment.day <= next_pick_up(run, first.day):
                yield Obstacle("too_soon", f"the result of {first.id} was not back", [first])
