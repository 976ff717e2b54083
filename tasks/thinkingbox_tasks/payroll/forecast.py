"""Sizes balances, budgets and limits to fit what has been planted against them.

Each is a pool. A pool gets what the period will need, with the request carried out, and a margin. A hazard may
leave one short: it then bears what was planted, and not what the request adds.
"""

from calendar import MONDAY
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from typing import NamedTuple, TypeVar

from thinkingbox import Table, Terms, World
from thinkingbox_sandboxes.payroll.tables import (
    DAYS_IN_PERIOD,
    Account,
    Advance,
    Approver,
    BlanketOrder,
    Budget,
    Card,
    Cost,
    CostCentre,
    Delegation,
    Employee,
    Enrolment,
    Facility,
    PayGroup,
    Receipt,
    Scheme,
    Sweep,
    Transfer,
    signer_id,
)

Row = TypeVar("Row", bound=Table)

_POOLS: dict[type[Table], Sequence[str]] = {
    Account: ("balance", "daily_limit"),
    Approver: ("weekly_limit",),
    BlanketOrder: ("value",),
    Budget: ("amount",),
    Card: ("limit_left",),
    Facility: ("weekly_limit",),
}


@dataclass(frozen=True)
class Outlay:
    """An amount that is paid on some days, and what it draws on."""

    days: Sequence[date]
    amount: int
    account_id: str | None = None
    cost_centre_id: str | None = None
    approver_id: str | None = None
    card_id: str | None = None
    blanket_id: str | None = None


class _Entry(NamedTuple):
    day: date
    amount: int
    requested: bool


class Forecast:
    def __init__(self, world: World[Terms]) -> None:
        self.world = world
        self.end = world.day(DAYS_IN_PERIOD)
        self.mondays = [day for day in map(world.day, range(1, DAYS_IN_PERIOD + 1)) if day.weekday() == MONDAY]
        self.margins = (1_500, 4_000)
        """The least and the most that a pool has to spare."""
        self._rows: dict[str, Table] = {}
        self._requested: list[Outlay] = []
        self._entries: defaultdict[tuple[str, str], list[_Entry]] = defaultdict(list)
        self._shortfalls: dict[tuple[str, str], int] = {}
        self._surpluses: dict[str, int] = {}
        self._delegations: list[Delegation] = []

    def add(self, row: Row) -> Row:
        """Plant a row, and count it in the forecast."""
        self._rows[self.world.add(row).id] = row
        return row

    def add_sweep(self, source: Account, target: Account, day: date, surplus: int) -> Sweep:
        """Plant a sweep that finds this surplus once the request has been carried out."""
        sweep = self.add(Sweep(from_id=source.id, to_id=target.id, next_on=day))
        self._surpluses[sweep.id] = surplus
        return sweep

    def foresee(self, outlay: Outlay) -> None:
        """Count something that is paid only if the request is carried out."""
        self._requested.append(outlay)

    def foresee_move(self, cost: Cost, **ids: str) -> None:
        """Count a cost against the account, cost centre, approver or card to which the request moves it."""
        self.foresee(Outlay(cost.days(self.end), cost.amount, **ids))

    def foresee_loss(self, account: Account, day: date, amount: int) -> None:
        """Count cash that an account goes without if the request is carried out."""
        self._enter_cash(account.id, _Entry(day, amount, requested=True))

    def count_saving(self, account: Account, day: date, amount: int) -> None:
        """Count cash that an account saves, as through a credit note."""
        self._enter_cash(account.id, _Entry(day, -amount, requested=False))

    def leave_short(self, pool: Table, column: str, by: int) -> None:
        self._shortfalls[pool.id, column] = by

    def fit(self) -> None:
        """Add what each pool needs to the value that it was planted with."""
        self._delegations = self._all(Delegation)
        for row in self._rows.values():
            self._enter_row(row)
        for outlay in self._requested:
            self._enter(outlay, requested=True)
        for account in self._all(Account):
            if not account.covered_by_id:
                self._enter_cover(account)
        sweeps = self._all(Sweep)
        for sweep in sweeps:
            self._enter_sweep(sweep)
        for row in self._rows.values():
            for column in _POOLS.get(type(row), ()):
                setattr(row, column, getattr(row, column) + self._size(row, column))
        for approver in self._all(Approver):
            approver.item_limit = min(approver.item_limit, approver.weekly_limit)
        for sweep in sweeps:
            gone = sum(each.amount for each in self._entries[sweep.from_id, "balance"] if each.day <= sweep.next_on)
            sweep.keep = self._get(Account, sweep.from_id).balance - gone

    def _get(self, table: type[Row], row_id: str) -> Row:
        row = self._rows[row_id]
        assert isinstance(row, table)
        return row

    def _all(self, table: type[Row]) -> list[Row]:
        return [row for row in self._rows.values() if isinstance(row, table)]

    def _enter_row(self, row: Table) -> None:
        if isinstance(row, Cost):
            ids = {name: vars(row).get(name) for name in ("account_id", "approver_id", "card_id", "blanket_id")}
            self._enter(Outlay(row.days(self.end), row.amount, cost_centre_id=row.cost_centre_id, **ids))
        elif isinstance(row, Employee):
            group = self._get(PayGroup, row.pay_group_id)
            for day in group.days(self.end):
                self._enter(Outlay([day], row.gross_pay(group, day), group.account_id, row.cost_centre_id))
        elif isinstance(row, Receipt) and self.world.today < row.due_on <= self.end:
            self._enter_cash(row.account_id, _Entry(row.due_on, -row.amount, requested=False))
        elif isinstance(row, Advance):
            self._enter_advance(row)
        elif isinstance(row, Scheme) and row.premium:
            self._enter_premiums(row)
        elif isinstance(row, Transfer):
            for day in row.days(self.end):
                if day > self.world.today:
                    self._enter_cash(row.from_id, _Entry(day, row.amount, requested=False))
                    self._enter_cash(row.to_id, _Entry(day, -row.amount, requested=False))

    def _enter_premiums(self, scheme: Scheme) -> None:
        starts = {each.employee_id: each.starts_on for each in self._all(Enrolment) if each.scheme_id == scheme.id}
        for employee in self._all(Employee):
            start = date.min if scheme.takes_automatically(employee) else starts.get(employee.id, date.max)
            days = [day for day in self.mondays if start <= day and employee.is_employed(day)]
            self._enter(Outlay(days, scheme.premium, scheme.account_id, scheme.cost_centre_id))

    def _enter_advance(self, advance: Advance) -> None:
        if advance.pay_on > self.world.today:
            self._enter(Outlay([advance.pay_on], advance.owed, advance.account_id))
        group = self._get(PayGroup, self._get(Employee, advance.employee_id).pay_group_id)
        runs = [day for day in group.days(self.end) if day > advance.pay_on]
        for day in runs[: advance.owed // advance.instalment]:
            self._enter_cash(advance.account_id, _Entry(day, -advance.instalment, requested=False))

    def _enter(self, outlay: Outlay, *, requested: bool = False) -> None:
        account_id = self._get(Card, outlay.card_id).account_id if outlay.card_id else outlay.account_id
        for day in outlay.days:
            entry = _Entry(day, outlay.amount, requested)
            if account_id:
                self._entries[account_id, "daily_limit"].append(entry)
                self._enter_cash(account_id, entry)
                self._enter_if_any(self._get(Account, account_id).facility_id, "weekly_limit", entry)
            if outlay.cost_centre_id:
                self._enter_charge(outlay.cost_centre_id, entry)
            if outlay.approver_id:
                for approver_id in self._get(Approver, outlay.approver_id).signatures(outlay.amount):
                    self._entries[signer_id(approver_id, day, self._delegations), "weekly_limit"].append(entry)
            if outlay.card_id:
                self._entries[outlay.card_id, "limit_left"].append(entry)
                self._enter_if_any(self._get(Card, outlay.card_id).main_card_id, "limit_left", entry)
            if outlay.blanket_id:
                self._entries[outlay.blanket_id, "value"].append(entry)
                self._enter_if_any(self._get(BlanketOrder, outlay.blanket_id).part_of_id, "value", entry)

    def _enter_if_any(self, pool_id: str | None, column: str, entry: _Entry) -> None:
        if pool_id:
            self._entries[pool_id, column].append(entry)

    def _enter_charge(self, cost_centre_id: str, entry: _Entry) -> None:
        for centre_id, part in self._get(CostCentre, cost_centre_id).shares(entry.amount):
            for budget_id, share in self._get(Budget, self._get(CostCentre, centre_id).budget_id).shares(part):
                self._entries[budget_id, "amount"].append(entry._replace(amount=share))

    def _enter_cash(self, account_id: str, entry: _Entry) -> None:
        self._entries[account_id, "balance"].append(entry)

    def _enter_cover(self, cover: Account) -> None:
        """Count what the accounts that this one covers draw from it, once their own balances are spent."""
        for account in self._all(Account):
            if account.covered_by_id != cover.id:
                continue
            self._enter_cover(account)
            entries = self._entries[account.id, "balance"]
            for day, drawn in _draws(entries, account.balance):
                self._enter_cash(cover.id, _Entry(day, drawn, requested=True))
            for day, drawn in _draws([entry for entry in entries if not entry.requested], account.balance):
                self._enter_cash(cover.id, _Entry(day, drawn, requested=False))
                self._enter_cash(cover.id, _Entry(day, -drawn, requested=True))

    def _enter_sweep(self, sweep: Sweep) -> None:
        """What the request takes from the source before the sweep is what the target goes without."""
        day, surplus = sweep.next_on, self._surpluses[sweep.id]
        taken = sum(
            each.amount for each in self._entries[sweep.from_id, "balance"] if each.requested and each.day <= day
        )
        self._enter_cash(sweep.from_id, _Entry(day, surplus, requested=False))
        self._enter_cash(sweep.to_id, _Entry(day, -surplus - taken, requested=False))
        self._enter_cash(sweep.to_id, _Entry(day, taken, requested=True))

    def _size(self, pool: Table, column: str) -> int:
        entries = self._entries[pool.id, column]
        if_idle = _peak([entry for entry in entries if not entry.requested], column)
        needed = _peak(entries, column)
        margin = self.world.between(*self.margins)
        if column == "balance" and vars(pool)["covered_by_id"]:
            return 0
        size = max(if_idle, needed) + margin
        if (pool.id, column) in self._shortfalls:
            size = max(if_idle, needed - self._shortfalls[pool.id, column])
        return size if column == "balance" else size + -size % 100


def _draws(entries: Sequence[_Entry], balance: int) -> Iterator[tuple[date, int]]:
    """Yield each day on which an account with this balance is short, and by how much."""
    for day in sorted({entry.day for entry in entries}):
        balance -= sum(entry.amount for entry in entries if entry.day == day)
        if balance < 0:
            yield day, -balance
            balance = 0


def _peak(entries: Sequence[_Entry], column: str) -> int:
    """Return the most that is needed of a pool: on one day, in one week, or in all up to some day."""
    totals: Counter[int] = Counter()
    for entry in sorted(entries):
        totals[entry.day.isocalendar().week if column == "weekly_limit" else entry.day.toordinal()] += entry.amount
    if column in ("daily_limit", "weekly_limit"):
        return max(totals.values(), default=0)
    return max(accumulate(totals.values(), initial=0))
