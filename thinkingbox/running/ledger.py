"""Keeps account of what a run spends, request by request, and holds it to its budget."""

import asyncio
from dataclasses import dataclass, field
from uuid import uuid4

from thinkingbox.errors import InputError
from thinkingbox.records.packing import PackedTrial
from thinkingbox.records.store import RunStore
from thinkingbox.records.trial import Outcome
from thinkingbox.records.usage import Role, Usage, add_usage, total_cost
from thinkingbox.running.assignment import levels_for
from thinkingbox.running.trials import Job

_MARGIN = 1.25


class OutOfBudget(Exception):
    pass


@dataclass
class _Open:
    id: str = field(default_factory=lambda: uuid4().hex)
    usage: dict[Role, Usage] = field(default_factory=dict)
    cost: float = 0.0


def spent_so_far(store: RunStore) -> tuple[float, float]:
    """What the run has spent, and about what a dear request costs. One with no known cost is taken to cost that."""
    parts = [part for usage in store.spending() for part in usage.values() if part.requests]
    rates = [part.cost / part.requests for part in parts if part.cost is not None]
    if parts and not rates:
        raise InputError("What this run has spent has no known cost, so it can have no budget. --budget inf lifts one.")
    dear = max(rates, default=0.0)
    return sum(dear * part.requests if part.cost is None else part.cost for part in parts), dear


class Ledger:
    """A trial starts only if there is room for it and for all in flight to cost a quarter more than the dearest so far,
    so that none is cut short and paid for twice. If they are dearer still, they are dropped before the budget is passed.
    """

    def __init__(self, store: RunStore) -> None:
        self._store, self._plan = store, store.plan
        self._budget = self._plan.budget
        self._open: dict[Job, _Open] = {}
        self._unwritten: dict[str, dict[Role, Usage]] = {}
        self._settled = asyncio.Event()
        self._halt: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._spent = self._dearest_request = 0.0
        self._dearest_trial: float | None = None
        if self._budget is not None:
            self._spent, self._dearest_request = spent_so_far(store)
            for trial in store.trials():
                if (cost := total_cost(trial.usage.values())) is not None:
                    self._learn_from(trial.outcome, cost)

    async def admit(self, job: Job) -> bool:
        """Wait for room in the budget. False if there will be none."""
        while not self._has_room():
            if not self._open:
                return False
            await self._settled.wait()
        self._open[job] = _Open()
        return True

    def charge(self, job: Job, role: Role, usage: Usage) -> None:
        """Never raises, since a trial would take that for its own error. `watch` does."""
        if (tab := self._open.get(job)) is None:
            return
        add_usage(tab.usage, {role: usage})
        cost = self._dearest_request if usage.cost is None else usage.cost
        self._spent, tab.cost = self._spent + cost, tab.cost + cost
        self._dearest_request = max(self._dearest_request, cost)
        if not self._unwritten:  # Answers that come together are written together, as the loop's turn ends.
            asyncio.get_running_loop().call_soon(self.write)
        self._unwritten[tab.id] = tab.usage
        if self._budget is None:
            return
        if usage.cost is None and not cost:
            self._stop(InputError(f"The {role}'s endpoint gives no token counts, so --budget cannot hold the run."))
        elif self._spent + self._dearest_request * len(self._open) > self._budget:
            self._stop(OutOfBudget())

    def write(self) -> None:
        tabs, self._unwritten = self._unwritten, {}
        try:
            if tabs:
                self._store.set_tabs(tabs)
        except InputError as reason:
            self._stop(reason)

    def settle(self, job: Job, trial: PackedTrial) -> None:
        """Store a finished attempt, with what it spent and the levels that it ran under."""
        tab = self._open.pop(job)
        usage = {role: part.plain() for role, part in tab.usage.items()}
        more = {"usage": usage, "levels": levels_for(self._plan, job.task, job.trial)}
        verdict = trial.verdict | {name: value for name, value in more.items() if value}
        self._store.add_packed(trial._replace(verdict=verdict), tab.id)
        self._unwritten.pop(tab.id, None)
        self._learn_from(trial.outcome, tab.cost)
        self._settled.set()
        self._settled.clear()

    async def watch(self) -> None:
        """Raises when the trials in flight must be dropped."""
        await self._halt

    def _stop(self, reason: Exception) -> None:
        if not self._halt.done():
            self._halt.set_exception(reason)

    def _learn_from(self, outcome: Outcome, cost: float) -> None:
        if outcome != "error":
            self._dearest_trial = max(self._dearest_trial or 0, cost)

    def _has_room(self) -> bool:
        if self._budget is None:
            return True
        if self._dearest_trial is None:  # The first runs alone, to learn what one costs.
            return not self._open and self._spent < self._budget
        reserve = self._dearest_trial * _MARGIN + self._dearest_request
        promised = sum(max(self._dearest_request, reserve - tab.cost) for tab in self._open.values())
        return self._spent + promised + reserve <= self._budget
