"""Bank accounts: what goes in and out, daily and weekly limits, sweeps and cover."""

from collections import Counter, defaultdict
from datetime import date

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.payroll.tables import Account, Facility, LimitWaiver, Sweep, Transfer


class Bank:
    """A payment that breaks a limit is reported and still made, so that it hides no later trouble."""

    def __init__(self, future: Future[Terms]) -> None:
        self._future = future
        self._transfers_on = defaultdict[date, list[Transfer]](list)
        for transfer in future.all(Transfer):
            for day in transfer.days(future.end):
                self._transfers_on[day].append(transfer)
        self._sweeps_on = future.grouped(Sweep, "next_on")
        self._waivers = future.grouped(LimitWaiver, "account_id", "day")
        self._paid_today: Counter[str] = Counter()
        self._payments_today: defaultdict[str, list[Table]] = defaultdict(list)
        self._paid_under: defaultdict[tuple[str, int], list[tuple[Table, int]]] = defaultdict(list)
        """The payments under each facility in each week, with their amounts."""
        self.involved: defaultdict[str, list[Table]] = defaultdict(list)
        """The rows that took from each account, or failed to fill it."""
        self._topped_up: Counter[str] = Counter()
        self._needed_top_up: set[str] = set()
        """The accounts that would have run short without their top-ups, or that pass cash on by a sweep."""

    def pay(self, account_id: str, amount: int, payment: Table) -> None:
        if self._post(account_id, -amount, payment):
            self._paid_today[account_id] += amount
            self._payments_today[account_id].append(payment)
            self._use_facility(account_id, amount, payment)

    def receive(self, account_id: str, amount: int, source: Table) -> None:
        self._post(account_id, amount, source)

    def end_day(self) -> None:
        today = self._future.today
        self._check_daily_limits()
        for transfer in self._transfers_on[today]:
            self._move(transfer.from_id, transfer.to_id, transfer.amount, transfer)
            if transfer.is_top_up:
                self._topped_up[transfer.to_id] += transfer.amount
        for sweep in self._sweeps_on[today]:
            source = self._future.get(Account, sweep.from_id)
            self._needed_top_up.add(source.id)
            self.involved[sweep.to_id] += [source, *self.involved[source.id]]
            if source.status == "open" and source.balance > sweep.keep:
                self._move(source.id, sweep.to_id, source.balance - sweep.keep, sweep)
        for account in self._future.all(Account):
            if account.balance < 0:
                self._cover(account)
        for account_id, amount in self._topped_up.items():
            if self._future.get(Account, account_id).balance < amount:
                self._needed_top_up.add(account_id)

    def report_needless_top_ups(self) -> None:
        for transfer in self._future.all(Transfer):
            if transfer.is_top_up and transfer.to_id not in self._needed_top_up:
                account = self._future.get(Account, transfer.to_id)
                text = f"{account.id} had been topped up, and would have had enough without"
                self._future.incident("needless_top_up", account, text, because=[transfer])

    def _post(self, account_id: str, amount: int, row: Table) -> bool:
        account = self._future.get(Account, account_id)
        if account.status == "closed":
            self._future.incident("account_closed", row, f"{row.id} found {account.id} closed", because=[account])
            return False
        account.balance += amount
        self.involved[account.id].append(row)
        return True

    def _move(self, from_id: str, to_id: str, amount: int, row: Table) -> None:
        self._post(from_id, -amount, row)
        self._post(to_id, amount, row)

    def _use_facility(self, account_id: str, amount: int, payment: Table) -> None:
        future = self._future
        facility_id = future.get(Account, account_id).facility_id
        if not facility_id:
            return
        facility, this_week = (
            future.get(Facility, facility_id),
            self._paid_under[facility_id, future.today.isocalendar().week],
        )
        this_week.append((payment, amount))
        if sum(paid for _, paid in this_week) > facility.weekly_limit:
            text = f"{payment.id} passed the weekly limit of {facility.id}, ${facility.weekly_limit:,}"
            future.incident("facility_limit", facility, text, because=[row for row, _ in this_week])

    def _check_daily_limits(self) -> None:
        future = self._future
        for account_id, paid in self._paid_today.items():
            account, payments = future.get(Account, account_id), self._payments_today[account_id]
            limit = account.daily_limit + sum(each.extra for each in self._waivers[account_id, future.today])
            if paid > limit:
                names = ", ".join(dict.fromkeys(payment.id for payment in payments))
                text = f"payments of ${paid:,} ({names}) passed the daily limit of {account_id}, ${limit:,}"
                future.incident("daily_limit", account, text, because=payments)
        self._paid_today.clear()
        self._payments_today.clear()

    def _cover(self, account: Account) -> None:
        """Pass a shortfall up the chain of cover, and report the account that is left with it."""
        passed = {account.id}
        while account.balance < 0 and account.covered_by_id and account.covered_by_id not in passed:
            cover = self._future.get(Account, account.covered_by_id)
            passed.add(cover.id)
            self.involved[cover.id] += self.involved[account.id]
            self._move(cover.id, account.id, -account.balance, account)
            account = cover
        if account.balance < 0:
            involved = self.involved[account.id]
            text = f"{account.id} was ${-account.balance:,} short, after {involved[-1].id}"
            self._future.incident("overdrawn", account, text, because=involved)
