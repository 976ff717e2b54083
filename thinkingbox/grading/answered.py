"""Finds the right answer that a finished trial was graded against. It runs no check, so a report may call it."""

from collections.abc import Sequence

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.grading.evidence import evidence_of
from thinkingbox.grading.range_fitting import fitted, without_ranges


def answer_of(task: Task, verdict: Verdict) -> Task:
    """Return the task with one right answer: the one that the verdict names."""
    answers = task.right_answers()
    return next((each for each in answers if each.solution.label == verdict.answer), answers[0])


def as_answered(task: Task, verdict: Verdict, events: Sequence[Event]) -> Task:
    """Return the answer that the verdict names, with the agent's values in place of its ranges."""
    answer = answer_of(task, verdict)
    if not answer.solution.ranges:
        return answer
    return without_ranges(fitted(evidence_of(answer, events)).task)
