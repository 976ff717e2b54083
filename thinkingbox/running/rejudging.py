"""Judges the stored rubrics that have no answer: the judge was down, or was named only later."""

import asyncio
from collections.abc import Iterator
from uuid import uuid4

from thinkingbox.judging import judge
from thinkingbox.models.interface import Tab
from thinkingbox.models.model import Model
from thinkingbox.records.store import RunStore
from thinkingbox.records.trial import Trial
from thinkingbox.records.usage import total_cost
from thinkingbox.running.ledger import spent_so_far


def has_unjudged(store: RunStore) -> bool:
    return store.plan.judge is not None and any(map(_is_unjudged, store.trials()))


async def judge_the_rest(store: RunStore) -> None:
    plan, tab, tab_id = store.plan, Tab(), uuid4().hex
    assert plan.judge
    spent, dear = (0.0, 0.0) if plan.budget is None else spent_so_far(store)
    trials = _unjudged(store)

    async def work(model: Model) -> None:
        for trial in trials:
            promised = spent + (total_cost(tab.usage.values()) or 0) + dear * plan.concurrency
            if plan.budget is not None and promised > plan.budget:
                return
            answers = [
                await judge(model, rubric, trial.events, tab) if rubric.met is None else rubric
                for rubric in trial.rubrics
            ]
            store.set_tabs({tab_id: tab.usage})
            store.set_rubrics(trial, answers)

    async with Model(plan.judge, "judge", plan.max_retries) as model:
        await asyncio.gather(*(work(model) for _ in range(plan.concurrency)))


def _is_unjudged(trial: Trial) -> bool:
    return any(rubric.met is None for rubric in trial.rubrics)


def _unjudged(store: RunStore) -> Iterator[Trial]:
    for task in dict.fromkeys(trial.task for trial in store.trials() if _is_unjudged(trial)):
        yield from [trial for trial in store.trials(task, events=True) if _is_unjudged(trial)]
