"""What both the platform and the revenue side draw on: quotas, services, volumes, budgets, wallets and people's hours."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.itops.simulation.directory import Directory
from thinkingbox_sandboxes.itops.simulation.ledger import Ledger
from thinkingbox_sandboxes.itops.tables import Budget, Group, Person, Pool, Quota, Service, Volume, Wallet

HOURS_A_DAY = 8


class Usage:
    def __init__(self, future: Future[Terms], ledger: Ledger, directory: Directory) -> None:
        self._future = future
        self._ledger = ledger
        self._directory = directory
        self._stored: defaultdict[str, list[tuple[Table, int, date]]] = defaultdict(list)
        """For each volume, who wrote to it, how many GB, and the day on which those are gone."""
        self._needed_more: set[str] = set()
        """The volumes and wallets that would have run out without what was added to them."""
        self._charged_for: defaultdict[str, list[Table]] = defaultdict(list)

    def call_api(self, quota_id: str | None, caller: Table, calls: int, via: Sequence[Table] = ()) -> None:
        while quota_id:
            quota = self._future.get(Quota, quota_id)
            per = self._future.today if quota.period == "day" else None
            self._ledger.claim("calls", quota, _calls_left(quota) + quota.extra, caller, calls, per=per, via=via)
            quota_id = quota.parent_id

    def send_requests(self, service_id: str | None, sender: Table, requests: int, via: Sequence[Table] = ()) -> None:
        while service_id:
            service = self._future.get(Service, service_id)
            limit = service.requests_a_day + service.extra
            self._ledger.claim("requests", service, limit, sender, requests, per=self._future.today, via=via)
            service_id = service.backend_id

    def take_hours(self, person_id: str | None, duty: Table, hours: int, via: Sequence[Table] = ()) -> None:
        on_duty = self._directory.on_duty(person_id, duty, via) if person_id and hours else None
        if on_duty:
            person, rows = on_duty
            self._ledger.claim("hours", person, HOURS_A_DAY, duty, hours, per=self._future.today, via=rows)

    def spend(self, budget_id: str | None, spender: Table, dollars: int, via: Sequence[Table] = ()) -> None:
        if budget_id:
            budget = self._future.get(Budget, budget_id)
            limit = budget.dollars + budget.extra
            self._ledger.claim("dollars", budget, limit, spender, dollars, via=via, report_on=budget)

    def charge_team(self, member: Person, spender: Table, dollars: int, via: Sequence[Table] = ()) -> None:
        self.spend(self._future.get(Group, member.team_id).budget_id, spender, dollars, via)

    def pay_for_seats(self) -> None:
        for pool in self._future.all(Pool):
            self.spend(pool.budget_id, pool, pool.bought * pool.seat_price)

    def charge_wallet(self, wallet_id: str, needy: Table, dollars: int, via: Sequence[Table]) -> None:
        wallet = self._future.get(Wallet, wallet_id)
        involved = self._charged_for[wallet.id]
        involved += [needy, *via]
        wallet.balance -= dollars
        if wallet.balance < 0:
            self._needed_more.add(wallet.id)
        if wallet.balance < -wallet.overdraft:
            text = f"{wallet.id} was {-wallet.overdraft - wallet.balance} dollars short of a charge for {needy.id}"
            self._future.incident("short_of_dollars", wallet, text, because=involved)
        if wallet.refill_from_id and wallet.balance < wallet.refill_below:
            wallet.balance += wallet.refill_dollars
            self.charge_wallet(wallet.refill_from_id, wallet, wallet.refill_dollars, involved)

    def store(self, volume_id: str | None, writer: Table, gb: int, gone_on: date = date.max) -> None:
        while volume_id and gb:
            self._stored[volume_id].append((writer, gb, gone_on))
            volume_id = self._future.get(Volume, volume_id).mirror_id

    def check_volumes(self) -> None:
        future = self._future
        for volume_id, writes in self._stored.items():
            volume = future.get(Volume, volume_id)
            kept = [(writer, gb) for writer, gb, gone_on in writes if future.today < gone_on]
            total = volume.used_gb + sum(gb for _, gb in kept)
            if total > volume.size_gb - volume.added_gb:
                self._needed_more.add(volume.id)
            if total > volume.size_gb:
                text = f"{volume.id} had to hold {total} GB, and had {volume.size_gb}"
                writers = {writer.id: writer for writer, _ in kept}
                future.incident("volume_full", volume, text, because=writers.values())

    def check_additions(self) -> None:
        """Report whatever was added to something that would never have run out."""
        future, peak = self._future, self._ledger.peak
        unneeded: list[Table] = [
            *(each for each in future.all(Quota) if each.extra and peak("calls", each) <= _calls_left(each)),
            *(each for each in future.all(Service) if each.extra and peak("requests", each) <= each.requests_a_day),
            *(each for each in future.all(Budget) if each.extra and peak("dollars", each) <= each.dollars),
            *(each for each in future.all(Volume) if each.added_gb and each.id not in self._needed_more),
            *(each for each in future.all(Wallet) if each.overdraft and each.id not in self._needed_more),
        ]
        for row in unneeded:
            future.incident("addition_unused", row, f"nothing that was added to {row.id} had been needed")


def _calls_left(quota: Quota) -> int:
    return quota.calls if quota.period == "day" else quota.calls - quota.used
