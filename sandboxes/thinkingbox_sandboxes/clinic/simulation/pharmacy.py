"""Stock, as supply orders and transfers move it and visits take doses from it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from math import ceil

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.clinic.simulation.calendar import Closures, Visit, repeats
from thinkingbox_sandboxes.clinic.simulation.claims import Obstacle
from thinkingbox_sandboxes.clinic.tables import Lot, Movement, Product, Site, Store, SupplyOrder, Transfer
from thinkingbox_sandboxes.shared.dates import add_business_days

_Shelf = tuple[str, str]
"""The ids of a store and a product."""


@dataclass
class _Packs:
    source: Lot | Movement
    count: int
    expires_on: date = date.max
    is_usable: bool = True


class Pharmacy:
    def __init__(self, future: Future[Terms], closures: Closures) -> None:
        self._future = future
        self._closures = closures
        self._held: defaultdict[str, list[_Packs]] = defaultdict(list)
        self._open_doses: Counter[_Shelf] = Counter()
        self._boxes_out: defaultdict[tuple[str, date], list[Table]] = defaultdict(list)
        self._involved: defaultdict[_Shelf, list[Table]] = defaultdict(list)
        """The rows that took from each shelf, or failed to fill it."""
        self._due: defaultdict[date, list[Movement]] = defaultdict(list)
        for lot in future.all(Lot):
            self._held[lot.store_id].append(_Packs(lot, lot.packs, lot.expires_on, lot.status == "released"))
            if lot.status == "quarantined":
                self._involved[lot.store_id, lot.product_id].append(lot)
        for movement in (*future.all(SupplyOrder), *future.all(Transfer)):
            self._involved[movement.to_id, movement.product_id].append(movement)
            if movement.status == "active":
                for day in repeats(movement.next_on, movement.every_weeks, future.end):
                    self._due[day].append(movement)

    def start_day(self) -> None:
        """Throw away opened packs, and make today's deliveries. One that is held up is tried again after the others."""
        self._open_doses.clear()
        pending = self._due[self._future.today]
        while True:
            held_up = [(movement, obstacle) for movement in pending if (obstacle := self._deliver(movement))]
            if len(held_up) == len(pending):
                break
            pending = [movement for movement, _ in held_up]
        for movement, (kind, why, because) in held_up:
            self._involved[movement.to_id, movement.product_id] += because
            if isinstance(movement, Transfer):
                self._future.incident(kind, movement, f"{movement.id} could not be sent: {why}", because=because)

    def serve(self, visit: Visit) -> Iterator[Obstacle]:
        row = visit.row
        if not (row.product_id and row.store_id):
            return
        closed = self._closed(row.store_id)
        if closed:
            yield closed
        given_with_id = self._future.get(Product, row.product_id).given_with_id
        for kind, product_id in (("no_stock", row.product_id), ("no_companion", given_with_id)):
            if product_id and not self._draw_doses(visit, (row.store_id, product_id)):
                yield self._shortage((row.store_id, product_id))._replace(kind=kind)

    def _draw_doses(self, visit: Visit, shelf: _Shelf) -> bool:
        doses_a_pack = self._future.get(Product, shelf[1]).doses_a_pack
        packs = ceil((visit.patients - self._open_doses[shelf]) / doses_a_pack)
        self._involved[shelf] += visit.rows
        if not self._has(shelf, packs):
            return False
        self._take(shelf, packs)
        self._open_doses[shelf] += packs * doses_a_pack - visit.patients
        return True

    def _deliver(self, movement: Movement) -> Obstacle | None:
        """Make a delivery, or return what holds it up."""
        obstacle = self._closed(movement.to_id) or self._no_room(movement)
        if obstacle:
            return obstacle
        if not isinstance(movement, Transfer):
            self._held[movement.to_id].append(_Packs(movement, movement.packs))
            return None
        shelf = (movement.from_id, movement.product_id)
        if not self._has(shelf, movement.packs):
            return self._shortage(shelf)
        obstacle = self._closed(movement.from_id) or self._take_cold_box(movement)
        if not obstacle:
            self._involved[shelf].append(movement)
            for packs in self._take(shelf, movement.packs):
                self._held[movement.to_id].append(_Packs(movement, packs.count, packs.expires_on))
        return obstacle

    def _closed(self, store_id: str) -> Obstacle | None:
        closures = self._closures.today(self._future.get(Store, store_id).room_id)
        return Obstacle("store_closed", f"{store_id} was in a closed room", closures) if closures else None

    def _no_room(self, movement: Movement) -> Obstacle | None:
        held = sorted(self._in_date(movement.to_id), key=lambda packs: -packs.count)
        if sum(packs.count for packs in held) + movement.packs <= self._future.get(Store, movement.to_id).capacity:
            return None
        return Obstacle("store_full", f"{movement.to_id} had too little room", [packs.source for packs in held])

    def _take_cold_box(self, transfer: Transfer) -> Obstacle | None:
        future = self._future
        site = future.get(Site, future.get(Store, transfer.from_id).site_id)
        if not future.get(Product, transfer.product_id).cold or future.get(Store, transfer.to_id).site_id == site.id:
            return None
        out = self._boxes_out[site.id, future.today]
        if len(out) >= site.cold_boxes:
            return Obstacle("no_cold_box", f"{site.id} had no cold box left", out)
        out.append(transfer)
        self._boxes_out[site.id, add_business_days(future.today, 1)].append(transfer)
        return None

    def _shortage(self, shelf: _Shelf) -> Obstacle:
        return Obstacle("no_stock", f"{shelf[0]} had too little of {shelf[1]}", self._involved[shelf])

    def _in_date(self, store_id: str) -> list[_Packs]:
        return [packs for packs in self._held[store_id] if packs.count and packs.expires_on >= self._future.today]

    def _usable(self, shelf: _Shelf) -> list[_Packs]:
        return [packs for packs in self._in_date(shelf[0]) if packs.is_usable and packs.source.product_id == shelf[1]]

    def _has(self, shelf: _Shelf, count: int) -> bool:
        return sum(packs.count for packs in self._usable(shelf)) >= count

    def _take(self, shelf: _Shelf, count: int) -> list[_Packs]:
        """Remove and return the packs that expire first."""
        taken = []
        for packs in sorted(self._usable(shelf), key=lambda packs: packs.expires_on):
            part = min(packs.count, count)
            packs.count -= part
            count -= part
            taken.append(_Packs(packs.source, part, packs.expires_on))
        return taken
