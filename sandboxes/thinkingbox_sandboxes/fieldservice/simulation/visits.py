"""Visits, and those that maintenance plans make, each of which happens only if it has all that it needs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.fieldservice.simulation.deliveries import Deliveries
from thinkingbox_sandboxes.fieldservice.simulation.equipment import feeders_of
from thinkingbox_sandboxes.fieldservice.simulation.sites import is_occupied, is_open
from thinkingbox_sandboxes.fieldservice.simulation.stores import Shelf, Stores
from thinkingbox_sandboxes.fieldservice.tables import (
    Absence,
    Asset,
    Certificate,
    Contract,
    Job,
    Kit,
    Order,
    Plan,
    Product,
    Site,
    Store,
    Technician,
    Visit,
)
from thinkingbox_sandboxes.shared.dates import add_business_days, recurrences

_LONGEST_DRIVE_IN_A_SLOT = 2


class _Obstacle(NamedTuple):
    kind: str
    why: str
    because: Sequence[Table] = ()


class Visits:
    def __init__(self, future: Future[Terms], stores: Stores, deliveries: Deliveries) -> None:
        self._future = future
        self._stores = stores
        self._deliveries = deliveries
        self._absences = future.grouped(Absence, "technician_id")
        self._certificates = future.grouped(Certificate, "technician_id", "skill")
        self._assessed = future.grouped(Certificate, "assessed_at_id", "technician_id")
        self._covered = future.grouped(Asset, "contract_id")
        self._users: defaultdict[tuple[object, ...], list[Table]] = defaultdict(list)
        """The jobs that have used each slot, week, kit and contract."""
        self._driven = Counter[tuple[str, int]]()
        self._tried: set[str] = set()
        self._jobs_on: defaultdict[date, list[Job]] = defaultdict(list)
        for visit in future.all(Visit):
            if visit.status == "booked":
                self._jobs_on[visit.day].append(visit)
        for plan in future.all(Plan):
            if plan.status == "active":
                for day in recurrences(plan.next_on, plan.every_weeks, future.end):
                    self._jobs_on[day].append(plan)

    def run_day(self) -> None:
        """Try each of today's jobs. One that fails is reported, and what waited for it is not reported again."""
        for job in sorted(self._jobs_on[self._future.today], key=lambda job: job.slot):
            site = self._site_of(job)
            obstacles = (
                *self._with_site(job, site),
                *self._with_technician(job, site),
                *self._with_supplies(job, site),
            )
            self._tried.add(job.id)
            for kind, why, because in obstacles:
                self._future.incident(kind, job, f"{job.id} could not be done: {why}", because=because)
            if not obstacles:
                self._carry_out(job, site)

    def _site_of(self, job: Job) -> Site:
        site = self._future.get(Site, job.site_id)
        if site.moves_to_id and site.closes_on and site.closes_on <= self._future.today:
            return self._future.get(Site, site.moves_to_id)
        return site

    def _slots(self, job: Job, site: Site) -> list[list[Table]]:
        slots = ("am", "pm") if site.drive_hours > _LONGEST_DRIVE_IN_A_SLOT else (job.slot,)
        return [self._users[job.technician_id, self._future.today, slot] for slot in slots]

    def _week(self, job: Job) -> tuple[str, int]:
        return job.technician_id, self._future.today.isocalendar().week

    def _shelves(self, job: Job) -> list[Shelf]:
        """Return where a job gets its part, that part's accessory and its kit's supply."""
        shelves = []
        if job.part_id and job.parts_from_id:
            part = self._future.get(Product, job.part_id)
            shelves += [(job.parts_from_id, each) for each in (part.id, part.accessory_id) if each]
        if job.kit_id:
            kit = self._future.get(Kit, job.kit_id)
            shelves.append((kit.supply_from_id, kit.supply_id))
        return shelves

    def _with_site(self, job: Job, site: Site) -> Iterator[_Obstacle]:
        future, today = self._future, self._future.today
        asset = future.get(Asset, job.asset_id)
        if not is_open(site, today):
            yield _Obstacle("site_shut", f"{site.id} was shut", [future.get(Site, job.site_id)])
        if asset.status == "retired":
            yield _Obstacle("asset_retired", f"{asset.id} had been retired", [asset])
        for feeder in feeders_of(future, asset):
            for other in self._jobs_on[today]:
                if isinstance(other, Visit) and other.work == "repair" and other.asset_id == feeder.id:
                    yield _Obstacle("feed_stopped", f"{feeder.id}, which feeds it, was being repaired", [other])
        if not isinstance(job, Visit):
            return
        if job.after_id and job.after_id not in self._tried:
            earlier = future.get(Visit, job.after_id)
            if earlier.status != "done":
                yield _Obstacle("out_of_order", f"{earlier.id} had to come first", [earlier])
        if job.order_id:
            order = future.get(Order, job.order_id)
            if order.status != "delivered" and self._deliveries.delivered_on.get(order.id, today) >= today:
                delay, because = self._deliveries.delay_of(order)
                yield _Obstacle(delay, f"{order.id} had not arrived by the day before", [order, *because])

    def _with_technician(self, job: Job, site: Site) -> Iterator[_Obstacle]:
        future = self._future
        technician = future.get(Technician, job.technician_id)
        asset = future.get(Asset, job.asset_id)
        skill = future.get(Product, asset.product_id).skill
        certificates = self._certificates[technician.id, skill]
        if technician.territory_id != site.territory_id:
            yield _Obstacle("wrong_territory", f"{technician.name} works in another territory")
        if absences := self._away(technician.id):
            yield _Obstacle("absent", f"{technician.name} was away", absences)
        if technician.mentor_id and (absences := self._away(technician.mentor_id)):
            yield _Obstacle("no_mentor", f"the mentor of {technician.name} was away", absences)
        if not any(future.today <= certificate.expires_on for certificate in certificates):
            assessments = [future.get(Visit, each.assessed_at_id) for each in certificates if each.assessed_at_id]
            yield _Obstacle("uncertified", f"{technician.name} was not certified for {skill}", [asset, *assessments])
        if site.cleared_technician_ids and technician.id not in site.cleared_technician_ids:
            yield _Obstacle(
                "not_cleared", f"{site.id} did not let {technician.name} in", [future.get(Site, job.site_id)]
            )
        if others := [other for slot in self._slots(job, site) for other in slot]:
            yield _Obstacle("double_booked", f"{technician.name} had another job at that time", others)
        week = self._week(job)
        if len(self._users[week]) >= technician.visits_a_week:
            yield _Obstacle("week_full", f"{technician.name} had done a full week", self._users[week])
        if self._driven[week] + site.drive_hours > technician.drive_hours_a_week:
            yield _Obstacle(
                "too_much_driving", f"{technician.name} could not drive so far that week", self._users[week]
            )

    def _away(self, technician_id: str) -> list[Absence]:
        return [each for each in self._absences[technician_id] if each.first_day <= self._future.today <= each.last_day]

    def _with_supplies(self, job: Job, site: Site) -> Iterator[_Obstacle]:
        future, today = self._future, self._future.today
        if job.kit_id:
            kit = future.get(Kit, job.kit_id)
            if kit.calibrated_until < today or kit.territory_id != site.territory_id:
                yield _Obstacle("kit_unusable", f"{kit.id} was out of calibration, or in another territory")
            if users := self._users[kit.id, today]:
                yield _Obstacle("kit_in_use", f"{kit.id} was on another job", users)
        for shelf in self._shelves(job):
            store = future.get(Store, shelf[0])
            host = future.get(Site, store.site_id) if store.site_id else site
            is_reachable = is_occupied(host, today) and host.territory_id == site.territory_id
            if store.technician_id not in (None, job.technician_id) or not is_reachable:
                yield _Obstacle("part_out_of_reach", f"{shelf[1]} was out of reach, in {store.name}", [host])
            if not self._stores.has(shelf, 1):
                yield _Obstacle("no_part", f"{store.name} had no usable {shelf[1]}", self._stores.involved[shelf])
        if job.contract_id:
            contract = future.get(Contract, job.contract_id)
            assets = self._covered[contract.id]
            if contract.ends_on < today:
                yield _Obstacle("contract_ended", f"{contract.id} had ended")
            if sum(asset.status == "working" for asset in assets) < contract.min_assets:
                yield _Obstacle("contract_lapsed", f"{contract.id} covered too few assets, and had lapsed", assets)
            if contract.visits_left < 1:
                yield _Obstacle("no_visits_left", f"{contract.id} had no visits left", self._users[contract.id,])

    def _carry_out(self, job: Job, site: Site) -> None:
        for slot in self._slots(job, site):
            slot.append(job)
        self._users[self._week(job)].append(job)
        self._driven[self._week(job)] += site.drive_hours
        if job.kit_id:
            machine = self._future.get(Product, self._future.get(Asset, job.asset_id).product_id)
            for offset in range(machine.kit_days or 1):
                self._users[job.kit_id, add_business_days(self._future.today, offset)].append(job)
        for shelf in self._shelves(job):
            self._stores.take(shelf, 1, job)
        if job.contract_id:
            self._future.get(Contract, job.contract_id).visits_left -= 1
            self._users[job.contract_id,].append(job)
        if isinstance(job, Visit):
            self._stores.send_transfers(job)
            for certificate in self._assessed[job.id, job.technician_id]:
                certificate.expires_on += timedelta(days=365)
