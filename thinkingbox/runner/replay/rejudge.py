"""Judges the stored trials that lack an answer, because the judge was down or was named only later."""

import asyncio
from collections.abc import Iterator

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import print_note
from thinkingbox.grading.judging import judge_verdict
from thinkingbox.models.model import Model
from thinkingbox.runner.budget.ledger import Ledger, OutOfBudget


def has_unjudged(store: RunStore) -> bool:
    return store.plan.judge is not None and any(map(_is_unjudged, store.trials()))


def awaits_judge(store: RunStore) -> bool:
    """Return whether any trial's outcome waits for the judge."""
    return store.plan.judge is not None and any(trial.awaits_judge for trial in store.trials())


def retry_judging(store: RunStore) -> None:
    """Ask the judge once more at the end of a run, since it may have come back."""
    if awaits_judge(store):
        print_note("Judging the trials that still wait for the judge.")
        run_sync(judge_unanswered(store))
        if awaits_judge(store):
            print_note("Some trials still wait for the judge. Only their judging will be repeated.")


async def judge_unanswered(store: RunStore) -> None:
    """Ask the judge each question about a stored trial that has no answer, as far as the budget allows."""
    ledger = Ledger(store)
    try:
        await ledger.run_watched(judge_with_ledger(store, ledger))
    except OutOfBudget as shortfall:
        print_note(f"The budget has no room to judge the rest. {shortfall}")


async def judge_with_ledger(store: RunStore, ledger: Ledger) -> None:
    """Do the work of `judge_unanswered`, and charge it to a ledger that the caller watches."""
    plan = store.plan
    trials = _unjudged(store)  # All the workers draw from this one iterator.
    prompt = plan.conventions.judge_prompt
    assert plan.judge

    async def work(model: Model) -> None:
        for task, trial in trials:
            with ledger.side_meter() as meter:
                judged = await judge_verdict(model, task, trial.events, trial, meter, prompt)
            store.set_judged(judged, meter.responders.get("judge", ()))

    async with Model(plan.judge, "judge", plan.max_retries) as model:
        await asyncio.gather(*(work(model) for _ in range(plan.concurrency)))


def _is_unjudged(trial: Trial) -> bool:
    return trial.truth_is_unjudged or any(rubric.met is None for rubric in trial.rubrics)


def _unjudged(store: RunStore) -> Iterator[tuple[Task, Trial]]:
    for task_id in dict.fromkeys(trial.task for trial in store.trials() if _is_unjudged(trial)):
        task = store.task(task_id)
        yield from [(task, trial) for trial in store.trials(task_id, events=True) if _is_unjudged(trial)]
