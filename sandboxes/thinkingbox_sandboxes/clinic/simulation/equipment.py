"""What a visit needs of devices and instrument trays, and the sterilising of those trays."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.clinic.simulation.calendar import Closures, Visit
from thinkingbox_sandboxes.clinic.simulation.claims import Claims, Obstacle
from thinkingbox_sandboxes.clinic.tables import HOURS, Booking, Device, Procedure, Steriliser, TraySet
from thinkingbox_sandboxes.shared.dates import DAY


class Equipment:
    def __init__(self, future: Future[Terms], closures: Closures) -> None:
        self._future = future
        self._closures = closures
        self._claims = Claims()
        self._dirty: Counter[str] = Counter()
        self._queues: defaultdict[str, list[str]] = defaultdict(list)
        """For each steriliser, the set of each tray that waits for it."""
        self._involved: defaultdict[str, list[Table]] = defaultdict(list)
        """For each steriliser, the rows that gave it work or kept it from working."""

    def serve(self, visit: Visit) -> Iterator[Obstacle]:
        future, row = self._future, visit.row
        procedure = future.get(Procedure, row.procedure_id)
        if row.device_id:
            yield from self._use_device(visit, future.get(Device, row.device_id), procedure.wear_days)
        elif procedure.device_model:
            yield Obstacle("no_device", f"it had no {procedure.device_model}")
        if row.tray_set_id:
            yield from self._use_trays(visit, future.get(TraySet, row.tray_set_id))

    def sterilise(self) -> None:
        for steriliser_id, queue in self._queues.items():
            steriliser = self._future.get(Steriliser, steriliser_id)
            closures = self._closures.today(steriliser.room_id)
            self._involved[steriliser_id] += closures
            if not closures:
                self._dirty.subtract(queue[: steriliser.trays_a_night])
                del queue[: steriliser.trays_a_night]

    def _use_device(self, visit: Visit, device: Device, wear_days: int) -> Iterator[Obstacle]:
        if device.room_id and not (isinstance(visit.row, Booking) and visit.row.room_id == device.room_id):
            yield Obstacle("no_device", f"{device.id} is fixed in {device.room_id}")
        hours = range(visit.hours.start, HOURS.stop) if wear_days else visit.hours
        times = [(device.id, visit.day, hour) for hour in hours]
        times += [(device.id, visit.day + days * DAY, hour) for days in range(1, wear_days + 1) for hour in HOURS]
        rivals = self._claims.take(times, visit.rows)
        if rivals:
            yield Obstacle("device_in_use", f"{device.id} was in use", rivals)
        rivals = self._claims.take([device.id], visit.rows, limit=device.uses_left, amount=visit.patients)
        if rivals:
            yield Obstacle("service_due", f"{device.id} had too few uses left", rivals)

    def _use_trays(self, visit: Visit, tray_set: TraySet) -> Iterator[Obstacle]:
        involved = self._involved[tray_set.steriliser_id]
        used = min(visit.patients, tray_set.trays - self._dirty[tray_set.id])
        if used < visit.patients:
            yield Obstacle("no_tray", f"{tray_set.id} had too few sterile trays", [tray_set, *involved])
        involved += visit.rows
        self._dirty[tray_set.id] += used
        self._queues[tray_set.steriliser_id] += [tray_set.id] * used
