"""Keeps account of what a run spends, request by request, and holds it to its budget."""

import asyncio
from dataclasses import dataclass, field
from uuid import uuid4

from thinkingbox.errors import InputError
from thinkingbox.records.store import RunStore
from thinkingbox.records.trial import Trial
from thinkingbox.records.usage import Role, Usage, add_usage, total_cost
from thinkingbox.running.trials import Job

_MARGIN = 1.25


class OutOfBudget(Exception):
    pass


@dataclass
class _Open:
    id: str = field(default_factory=lambda: uuid4().hex)
    usage: dict[Role, Usage] = field(default_factory=dict)

    @property
    def cost(self) -> float:
        return total_cost(self.usage.values()) or 0.0


class Ledger:
    """A trial starts only if there is room for it and for all in flight to cost a quarter more than the dearest so far,
    so that none is cut short and paid for twice. If they are dearer still, they are dropped before the budget is passed.
    """

    def __init__(self, store: RunStore) -> None:
        self._store, self._budget = store, store.plan.budget
        self._open: dict[Job, _Open] = {}
        self._settled = asyncio.Event()
        self._halt: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._spent = self._dearest_request = 0.0
        self._dearest_trial: float | None = None
        if self._budget is not None:
            if (spent := total_cost(store.usage().values())) is None:
                raise InputError("Some of what this run has spent has no known cost, so --budget cannot hold it.")
            self._spent = spent
            for trial in store.trials():
                self._learn_from(trial)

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
        self._spent += usage.cost or 0
        self._dearest_request = max(self._dearest_request, usage.cost or 0)
        try:
            self._store.set_tab(tab.id, tab.usage)
            if self._budget is not None and usage.cost is None:
                raise InputError(f"The {role}'s endpoint gives no token counts, so --budget cannot hold the run.")
            if self._budget is not None and self._spent + self._dearest_request * len(self._open) > self._budget:
                raise OutOfBudget
        except (InputError, OutOfBudget) as reason:
            if not self._halt.done():
                self._halt.set_exception(reason)

    def settle(self, job: Job, trial: Trial) -> Trial:
        """Store a finished attempt, with what it spent."""
        tab = self._open.pop(job)
        trial = trial.model_copy(update={"usage": tab.usage})
        self._store.add_trial(trial, tab.id)
        self._learn_from(trial)
        self._settled.set()
        self._settled.clear()
        return trial

    async def watch(self) -> None:
        """Raises when the trials in flight must be dropped."""
        await self._halt

    def _learn_from(self, trial: Trial) -> None:
        if trial.outcome != "error":
            self._dearest_trial = max(self._dearest_trial or 0, total_cost(trial.usage.values()) or 0)

    def _has_room(self) -> bool:
        if self._budget is None:
            return True
        if self._dearest_trial is None:  # The first runs alone, to learn what one costs.
            return not self._open and self._spent < self._budget
        reserve = self._dearest_trial * _MARGIN + self._dearest_request
        promised = sum(max(self._dearest_request, reserve - tab.cost) for tab in self._open.values())
        return self._spent + promised + reserve <= self._budget
