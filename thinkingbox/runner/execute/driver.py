"""Keeps a number of trials in flight until the plan is done. It alone writes the store."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from thinkingbox.agents.function_agent import Function
from thinkingbox.base.errors import InputError
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.runner.budget.ledger import Ledger, OutOfBudget
from thinkingbox.runner.execute.backlog import Backlog
from thinkingbox.runner.execute.progress import SECONDS_BETWEEN_LOOKS, FlightWatch
from thinkingbox.runner.execute.provisional_results import take_up_provisional
from thinkingbox.runner.execute.trial import Job, OpenTab, Pool, Runner, stored_runner
from thinkingbox.runner.execute.workers import process_runners
from thinkingbox.runner.execution import Execution

MOST_ATTEMPTS = 3
MOST_ERRORS_IN_A_ROW = 20
"""Trials that used up their attempts. Past this something is down, and the rest of the plan would only burn."""
_TASKS_IN_AN_OUTAGE = 3
"""Errors on fewer may be those tasks' own, and must not hold up the others."""
MOST_FALSE_STARTS = 50
"""If a run begins with this many trials whose agent crashed before it acted, the agent is set up wrongly."""
OUT_OF_BUDGET = "The budget has no room for another trial."
_TRIALS_WORTH_A_WORKER = 50

OnTrial = Callable[[PackedTrial, int], object]
"""Takes a trial's last attempt, and how many later trials are skipped because it failed."""
OnFlight = Callable[[str], object]
"""Takes a few words on the trials in flight, about once a second."""


async def drive(store: RunStore, execution: Execution, on_trial: OnTrial, on_flight: OnFlight) -> str | None:
    """Run the trials that the store still needs. Return why the run ended early, if it did."""
    cut_short = take_up_provisional(store)
    plan, backlog, ledger = store.plan, Backlog(store), Ledger(store, failures_cut_short=cut_short)
    if not (slots := min(plan.concurrency, backlog.lanes)):
        return None
    workers = min(execution.workers, slots)
    if execution.scheduler:
        from thinkingbox.runner.dask.driver import cluster_pool

        opening = cluster_pool(store, execution.scheduler, workers, ledger.open_tab)
    else:
        workers = 1 if execution.function else min(workers, math.ceil(len(backlog) / _TRIALS_WORTH_A_WORKER))
        opening = _local_pool(store, workers, ledger.open_tab, execution.function)
    reporting = asyncio.create_task(_report_flight(ledger, on_flight))
    try:
        async with opening as pool:
            return await _Driver(ledger, backlog, pool, plan.stop_on_fail, on_trial).run(slots)
    finally:
        reporting.cancel()
        ledger.write()


async def _report_flight(ledger: Ledger, on_flight: OnFlight) -> None:
    watch = FlightWatch()
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
        on_flight(watch.describe(ledger.meters))


@asynccontextmanager
async def _local_pool(
    store: RunStore, workers: int, open_tab: OpenTab, function: Function | None
) -> AsyncIterator[Pool]:
    plan = store.plan
    async with AsyncExitStack() as stack:
        if workers > 1:
            gentle = plan.has_custom_agent or plan.isolation != "memory"
            runners = await stack.enter_async_context(process_runners(store.folder, workers, open_tab, gentle=gentle))
        else:
            runners = [await stack.enter_async_context(stored_runner(store.folder, open_tab, function))]

        async def pool() -> Sequence[Runner]:
            return runners

        yield pool


class _Driver:
    def __init__(self, ledger: Ledger, backlog: Backlog, pool: Pool, stop_on_fail: bool, on_trial: OnTrial) -> None:
        self._ledger, self._backlog, self._pool = ledger, backlog, pool
        self._stop_on_fail, self._on_trial = stop_on_fail, on_trial
        self._halted: str | None = None
        self._load: Counter[Runner] = Counter()
        self._errors_in_a_row: list[str] = []
        self._finished = self._false_starts = 0

    async def run(self, slots: int) -> str | None:
        fatal = None
        try:
            async with asyncio.TaskGroup() as group:
                watch = group.create_task(self._ledger.watch())
                await asyncio.wait([group.create_task(self._keep_busy()) for _ in range(slots)])
                watch.cancel()
        except* OutOfBudget:
            self._halted = OUT_OF_BUDGET
        except* InputError as errors:
            fatal = errors.exceptions[0]
        if fatal:  # Before Python 3.11.4, what is raised in `except*` is wrapped in a group.
            raise fatal
        return self._halted

    async def _keep_busy(self) -> None:
        while self._backlog and not self._halted:
            runner = min(await self._pool(), key=self._load.__getitem__)
            self._load[runner] += 1
            await self._run_lane(self._backlog.take(runner), runner)
            self._load[runner] -= 1

    async def _run_lane(self, lane: list[Job], runner: Runner) -> None:
        for done, job in enumerate(lane, start=1):
            if self._halted or not (trial := await self._try(job, runner)):
                return
            skips = self._stop_on_fail and trial.outcome == "fail"
            self._on_trial(trial, (len(lane) - done) * skips)
            self._watch_for_trouble(trial)
            if skips:
                return

    def _watch_for_trouble(self, trial: PackedTrial) -> None:
        errors = self._errors_in_a_row = [*self._errors_in_a_row, trial.task] if trial.outcome == "error" else []
        if len(errors) >= MOST_ERRORS_IN_A_ROW and len(set(errors)) >= _TASKS_IN_AN_OUTAGE:
            self._halted = f"{len(errors)} trials in a row ended in an error."
        self._finished += 1
        self._false_starts += trial.is_false_start
        if self._false_starts == self._finished == MOST_FALSE_STARTS:
            self._halted = f"The agent crashed before it acted in {MOST_FALSE_STARTS} trials, which stay failures."

    async def _try(self, first: Job, runner: Runner) -> PackedTrial | None:
        for attempt in range(first.attempt, first.attempt + MOST_ATTEMPTS):
            if not await self._ledger.admit(job := first._replace(attempt=attempt)):
                self._halted = OUT_OF_BUDGET
                return None
            if runner not in (present := await self._pool()):
                runner = present[hash(job) % len(present)]  # So that a lost worker's trials are spread over the rest.
            trial = self._ledger.settle(job, await runner(job))
            if not trial.must_run_again:
                break
        return trial
