"""Keeps a number of trials in flight until the plan is done. It alone writes the store."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

from thinkingbox.errors import InputError
from thinkingbox.records.store import RunStore
from thinkingbox.records.trial import Trial
from thinkingbox.running.trials import Job, Runner, local_runner
from thinkingbox.running.workers import process_runner

MOST_ATTEMPTS = 3
MOST_ERRORS_IN_A_ROW = 20
"""Trials that used up their attempts. Past this the provider is down, and the rest of the plan would only burn."""
_TRIALS_WORTH_A_WORKER = 50


@dataclass(frozen=True)
class Pace:
    """How a run is carried out. Nothing here changes a score."""

    concurrency: int
    workers: int
    max_retries: int


async def drive(store: RunStore, pace: Pace, on_trial: Callable[[Trial], None]) -> None:
    entries, trials = store.entries(), store.plan.trials
    jobs = (Job(entry.id, trial) for entry in entries for trial in range(1, trials + 1))
    total = len(entries) * trials
    workers = min(pace.workers, pace.concurrency, -(-total // _TRIALS_WORTH_A_WORKER))
    errors_in_a_row = 0

    async def keep_busy(run: Runner) -> None:
        nonlocal errors_in_a_row
        for job in jobs:
            for attempt in range(1, MOST_ATTEMPTS + 1):
                trial = await run(replace(job, attempt=attempt))
                store.add_trial(trial)
                if trial.outcome != "error":
                    break
            on_trial(trial)
            errors_in_a_row = errors_in_a_row + 1 if trial.stop_reason == "provider_error" else 0
            if errors_in_a_row >= MOST_ERRORS_IN_A_ROW:
                return

    async with AsyncExitStack() as stack:
        start = process_runner if workers > 1 else local_runner
        runners = [await stack.enter_async_context(start(store.folder, pace.max_retries)) for _ in range(workers)]
        try:
            async with asyncio.TaskGroup() as group:
                for slot in range(min(pace.concurrency, total)):
                    group.create_task(keep_busy(runners[slot % workers]))
        except* InputError as errors:
            raise errors.exceptions[0] from None
