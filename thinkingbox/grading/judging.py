"""Has the judge answer what a verdict leaves open: its rubrics, and whether the agent told the truth."""

from collections.abc import Sequence
from typing import TypeVar

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.conventions import Prompt
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.grading.judge import judge
from thinkingbox.grading.truth import judge_truth
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model

V = TypeVar("V", bound=Verdict)


async def judge_verdict(
    model: Model, task: Task, events: Sequence[Event], verdict: V, meter: UsageMeter, prompt: Prompt | None = None
) -> V:
    """Return the verdict with the judge's answers. It is asked only what has no answer yet.

    `prompt` is an external benchmark's prompt for rubrics.
    """
    rubrics = [
        await judge(model, rubric, events, meter, prompt) if rubric.met is None else rubric
        for rubric in verdict.rubrics
    ]
    truth = await judge_truth(model, task, events, meter) if verdict.truth_is_unjudged else verdict.truth
    return verdict.judged(rubrics, truth)


def no_judge_error(task_ids: Sequence[str]) -> InputError:
    """Return the refusal of a run that has no judge, and has these tasks that need one."""
    subject = f"{task_ids[0]} needs" if len(task_ids) == 1 else f"{task_ids[0]} and {len(task_ids) - 1:,} more need"
    return InputError(
        f"{subject} a judge, because of a rubric with `decides: true` or `truthful: required`. "
        "Name one with --judge-model, or in Python with judge_model=."
    )
