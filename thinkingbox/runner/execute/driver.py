"""The driver keeps a number of trials in flight until the plan is done. No worker writes to the store."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from thinkingbox.agents.function_agent import AgentFunction
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.base.terminal.output import print_note
from thinkingbox.runner.budget.ledger import Ledger, OutOfBudget
from thinkingbox.runner.building.background import BackgroundBuild
from thinkingbox.runner.execute.backlog import Backlog
from thinkingbox.runner.execute.job import Job, OpenMeter, Pool, Runner
from thinkingbox.runner.execute.progress import SECONDS_BETWEEN_LOOKS, FlightWatch
from thinkingbox.runner.execute.provisional_results import ProvisionalResults
from thinkingbox.runner.execute.rounds import OnRound, has_rounds_left, run_rounds
from thinkingbox.runner.execute.trial import open_stored_runner
from thinkingbox.runner.execute.workers import open_process_runners
from thinkingbox.runner.execution_options import Execution

MAX_ATTEMPTS = 3
MAX_ERRORS_IN_A_ROW = 20
"""The run halts after this many trials in a row have used up their attempts, since something must be down."""
_TASKS_IN_AN_OUTAGE = 3
"""Errors on fewer tasks than this may be caused by those tasks, and must not hold up the others."""
MAX_FALSE_STARTS = 50
"""The run halts if the agent crashes before it acts in this many trials at the start, since it is set up wrongly."""
OUT_OF_BUDGET = "The budget has no room for another trial."
_BUILD_FAILED = "A task cannot be built, so no more trials will begin. The other tasks are still being checked."
_TRIALS_WORTH_A_WORKER = 50

OnTrial = Callable[[PackedTrial, int], object]
"""Takes a trial's last attempt, and how many later trials are skipped because it failed."""
OnFlight = Callable[[str], object]
"""Takes a few words on the trials in flight, about once a second."""


async def drive(
    store: RunStore,
    execution: Execution,
    on_trial: OnTrial,
    on_flight: OnFlight,
    on_round: OnRound = lambda *_: None,
    building: BackgroundBuild | None = None,
) -> str | None:
    """Run the trials that the store still needs. Return why the run ended early, if it did.

    `building` is needed if the store has unbuilt tasks.
    """
    provisional = ProvisionalResults(store)  # It may store attempts, so it comes before the backlog.
    backlog = Backlog(store)
    ledger = Ledger(store)
    if not backlog and not has_rounds_left(store.plan):
        return None
    open_meter = partial(ledger.open_meter, on_provisional=provisional.save)
    workers = max(1, min(execution.workers, store.plan.concurrency, backlog.lanes))
    if execution.scheduler:
        from thinkingbox.runner.dask.driver import open_cluster_pool

        opening = open_cluster_pool(store, execution.scheduler, workers, open_meter)
    else:
        workers = 1 if execution.function else min(workers, math.ceil(len(backlog) / _TRIALS_WORTH_A_WORKER))
        opening = _open_local_pool(store, workers, open_meter, execution.function, building)
    reporting = asyncio.create_task(_report_flight(ledger, building, on_flight))
    try:
        async with opening as pool:
            driver = _Driver(store.plan, ledger, provisional, pool, on_trial, building)
            if building and (first := await building.begin()):  # The workers are starting meanwhile.
                driver.note_built(backlog, first)
            if has_rounds_left(store.plan):
                return await driver.supervise(run_rounds(store, ledger, driver.run_trials, on_round))
            return await driver.supervise(driver.run_trials(backlog))
    finally:
        reporting.cancel()
        ledger.write()


def _first_error(error: BaseException) -> BaseException:
    return _first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


async def _report_flight(ledger: Ledger, building: BackgroundBuild | None, on_flight: OnFlight) -> None:
    watch = FlightWatch()
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
        parts = [watch.describe(ledger.meters), building.describe() if building else ""]
        on_flight("; ".join(filter(None, parts)))


@asynccontextmanager
async def _open_local_pool(
    store: RunStore,
    workers: int,
    open_meter: OpenMeter,
    function: AgentFunction | None,
    building: BackgroundBuild | None,
) -> AsyncIterator[Pool]:
    plan = store.plan
    async with AsyncExitStack() as stack:
        if workers > 1:
            # A server's database may have to be put back. A suite that has one builds all its tasks first.
            has_server = any(store.setting(entry.setting).is_external for entry in store.entries()[:1])
            graceful = plan.has_custom_agent or plan.isolation != "memory" or has_server
            runners = await stack.enter_async_context(
                open_process_runners(store.folder, workers, open_meter, graceful=graceful)
            )
        else:
            runners = [await stack.enter_async_context(open_stored_runner(store.folder, open_meter, function))]

        async def pool() -> Sequence[Runner]:
            # Workers that start together share the CPU for their imports, and so delay the first trial.
            return runners[:1] if building and building.is_held_back else runners

        yield pool


class _Driver:
    def __init__(
        self,
        plan: Plan,
        ledger: Ledger,
        provisional: ProvisionalResults,
        pool: Pool,
        on_trial: OnTrial,
        building: BackgroundBuild | None,
    ) -> None:
        self._ledger = ledger
        self._provisional = provisional
        self._pool = pool
        self._concurrency = plan.concurrency
        self._stop_on_fail = plan.stop_on_fail
        self._on_trial = on_trial
        self._building = building
        self._changed = asyncio.Event()
        """Wakes the slots that wait for a task to be built."""
        self._halted: str | None = None
        self._load: Counter[Runner] = Counter()
        self._errors_in_a_row: list[str] = []
        self._finished = self._false_starts = 0

    async def supervise(self, work: Coroutine[Any, Any, str | None]) -> str | None:
        """Do the work until it ends, or the ledger stops it. Return why it ended early, if it did."""
        fatal = None
        try:
            async with asyncio.TaskGroup() as group:
                watch = group.create_task(self._ledger.watch())
                working = group.create_task(work)
                await asyncio.wait([working])
                watch.cancel()
            self._halted = working.result()
        except* OutOfBudget:
            self._halted = OUT_OF_BUDGET
        except* InputError as errors:
            fatal = _first_error(errors)
        if fatal:  # Before Python 3.11.4, what is raised in `except*` is wrapped in a group.
            raise fatal
        return self._halted

    async def run_trials(self, backlog: Backlog) -> str | None:
        """Run a backlog's trials, and return once none is in flight. Return why some were not begun, if so."""
        building = self._building if backlog.has_unbuilt else None
        async with asyncio.TaskGroup() as group:
            slots = [group.create_task(self._keep_busy(backlog)) for _ in range(min(self._concurrency, backlog.lanes))]
            if building:
                on_built = partial(self.note_built, backlog)
                work = group.create_task(building.run(on_built, self._note_failed_build))
                await asyncio.wait(slots)
                if self._halted not in (None, _BUILD_FAILED):
                    work.cancel()
        if building:
            building.raise_errors()
        return self._halted

    def note_built(self, backlog: Backlog, entry: TaskEntry) -> None:
        self._ledger.note_task(entry)
        backlog.note_built(entry.id)
        self._changed.set()

    def _note_failed_build(self) -> None:
        if self._halted != _BUILD_FAILED:
            print_note(_BUILD_FAILED)
        self._halt(_BUILD_FAILED)

    def _halt(self, reason: str) -> None:
        """Begin no more trials. Those in flight are finished."""
        if self._halted != _BUILD_FAILED:
            self._halted = reason
        self._changed.set()

    def _hurry_building(self) -> None:
        if self._building:
            self._building.hurry()

    async def _keep_busy(self, backlog: Backlog) -> None:
        while backlog and not self._halted:
            if not backlog.ready:
                self._hurry_building()
                self._changed.clear()
                await self._changed.wait()
                continue
            runner = min(await self._pool(), key=self._load.__getitem__)
            self._load[runner] += 1
            await self._run_lane(backlog.take(runner), runner)
            self._load[runner] -= 1

    async def _run_lane(self, lane: list[Job], runner: Runner) -> None:
        for done, job in enumerate(lane, start=1):
            if self._halted:
                return
            trial = await self._run_with_retries(job, runner)
            if not trial:
                return
            skips_the_rest = self._stop_on_fail and trial.outcome == "fail"
            self._on_trial(trial, len(lane) - done if skips_the_rest else 0)
            self._halt_if_hopeless(trial)
            self._hurry_building()
            if skips_the_rest:
                return

    def _halt_if_hopeless(self, trial: PackedTrial) -> None:
        errors = self._errors_in_a_row
        if trial.outcome == "error":
            errors.append(trial.task)
        else:
            errors.clear()
        if len(errors) >= MAX_ERRORS_IN_A_ROW and len(set(errors)) >= _TASKS_IN_AN_OUTAGE:
            self._halt(f"{len(errors)} trials in a row ended in an error.")
        self._finished += 1
        if trial.is_false_start:
            self._false_starts += 1
        if self._false_starts == self._finished == MAX_FALSE_STARTS:
            self._halt(f"The agent crashed before it acted in {MAX_FALSE_STARTS} trials, which stay failures.")

    async def _run_with_retries(self, first: Job, runner: Runner) -> PackedTrial | None:
        """Return the trial's last attempt, or None if the budget has no room for one."""
        for attempt in range(first.attempt, first.attempt + MAX_ATTEMPTS):
            job = first._replace(attempt=attempt)
            if not await self._ledger.admit(job):
                self._halt(OUT_OF_BUDGET)
                return None
            present = await self._pool()
            if runner not in present:
                runner = present[hash(job) % len(present)]  # This spreads a lost worker's trials over the others.
            trial = self._provisional.attempt_that_counts(job, await runner(job))
            self._ledger.settle(job, trial)
            if not trial.must_run_again:
                break
        return trial
