"""Keeps a number of trials in flight until the plan is done. It alone writes the store."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from dataclasses import replace

from thinkingbox.agents.function import Function
from thinkingbox.errors import InputError
from thinkingbox.records.store import RunStore
from thinkingbox.records.trial import Trial
from thinkingbox.running.ledger import Ledger, OutOfBudget
from thinkingbox.running.trials import Job, Runner, local_runner
from thinkingbox.running.workers import process_runner

MOST_ATTEMPTS = 3
MOST_ERRORS_IN_A_ROW = 20
"""Trials that used up their attempts. Past this something is down, and the rest of the plan would only burn."""
_TASKS_IN_AN_OUTAGE = 3
"""Errors on fewer may be those tasks' own, and must not hold up the others."""
MOST_FALSE_STARTS = 50
"""If a run begins with this many trials whose agent crashed before it acted, the agent is set up wrongly."""
OUT_OF_BUDGET = "The budget has no room for another trial."
_TRIALS_WORTH_A_WORKER = 50

OnTrial = Callable[[Trial, int], object]
"""Takes a trial's last attempt, and how many later trials are skipped because it failed."""


def open_jobs(store: RunStore) -> list[list[Job]]:
    """For each task, the trials that are missing or ended in an error."""
    plan, jobs = store.plan, []
    for entry in store.entries():
        stored = {trial.trial: trial for trial in store.trials(entry.id)}
        decided = plan.stop_on_fail and any(trial.outcome == "fail" for trial in stored.values())
        # The first trial is always needed: it alone is unbiased when the others may be skipped.
        jobs.append(
            [
                Job(entry.id, number, stored[number].attempt + 1 if number in stored else 1)
                for number in range(1, (1 if decided else plan.trials) + 1)
                if number not in stored or stored[number].outcome == "error"
            ]
        )
    # Tasks that have never had an error come first.
    return sorted(filter(None, jobs), key=lambda lane: max(job.attempt for job in lane))


async def drive(store: RunStore, workers: int, on_trial: OnTrial, function: Function | None = None) -> str | None:
    """Return why the run ended early, if it did. `function` is an agent that exists only in this process."""
    plan, by_task = store.plan, open_jobs(store)
    total = sum(map(len, by_task))
    # To stop at a failure, a task's trials must run one after another.
    lanes = iter(by_task) if plan.stop_on_fail else ([job] for jobs in by_task for job in jobs)
    slots = min(plan.concurrency, len(by_task) if plan.stop_on_fail else total)
    workers = min(1 if function else workers, slots, -(-total // _TRIALS_WORTH_A_WORKER))
    driver = _Driver(Ledger(store), lanes, plan.stop_on_fail, on_trial)
    async with AsyncExitStack() as stack:
        starts = (
            process_runner(store.folder, driver.ledger.charge, gentle=plan.has_foreign_agent)
            if workers > 1
            else local_runner(store.folder, driver.ledger.charge, function)
            for _ in range(workers)
        )
        runners = [await stack.enter_async_context(start) for start in starts]
        await driver.run([runners[slot % workers] for slot in range(slots)])
    return driver.halted


class _Driver:
    def __init__(self, ledger: Ledger, lanes: Iterator[list[Job]], stop_on_fail: bool, on_trial: OnTrial) -> None:
        self.ledger, self._lanes, self._stop_on_fail, self._on_trial = ledger, lanes, stop_on_fail, on_trial
        self.halted: str | None = None
        self._errors_in_a_row: list[str] = []
        self._finished = self._false_starts = 0

    async def run(self, slots: list[Runner]) -> None:
        fatal = None
        try:
            async with asyncio.TaskGroup() as group:
                watch = group.create_task(self.ledger.watch())
                if busy := [group.create_task(self._keep_busy(run)) for run in slots]:
                    await asyncio.wait(busy)
                watch.cancel()
        except* OutOfBudget:
            self.halted = OUT_OF_BUDGET
        except* InputError as errors:
            fatal = errors.exceptions[0]
        if fatal:  # Before Python 3.11.4, what is raised in `except*` is wrapped in a group.
            raise fatal

    async def _keep_busy(self, run: Runner) -> None:
        for lane in self._lanes:
            for done, job in enumerate(lane, start=1):
                if self.halted or not (trial := await self._try(job, run)):
                    return
                skips = self._stop_on_fail and trial.outcome == "fail"
                self._on_trial(trial, (len(lane) - done) * skips)
                self._watch_for_trouble(trial)
                if skips:
                    break

    def _watch_for_trouble(self, trial: Trial) -> None:
        errors = self._errors_in_a_row = [*self._errors_in_a_row, trial.task] if trial.outcome == "error" else []
        if len(errors) >= MOST_ERRORS_IN_A_ROW and len(set(errors)) >= _TASKS_IN_AN_OUTAGE:
            self.halted = f"{len(errors)} trials in a row ended in an error."
        self._finished += 1
        self._false_starts += trial.stop_reason == "agent_crash" and all(e.actor != "agent" for e in trial.events)
        if self._false_starts == self._finished == MOST_FALSE_STARTS:
            self.halted = f"The agent crashed before it acted in {MOST_FALSE_STARTS} trials, which stay failures."

    async def _try(self, first: Job, run: Runner) -> Trial | None:
        for attempt in range(first.attempt, first.attempt + MOST_ATTEMPTS):
            if not await self.ledger.admit(job := replace(first, attempt=attempt)):
                self.halted = OUT_OF_BUDGET
                return None
            if (trial := self.ledger.settle(job, await run(job))).outcome != "error":
                break
        return trial
