"""Keeps the values that an answer must state in step with the value that the agent chose.

If the reference gives a credit of 20 and states 20.00, an agent that rightly gives 15 must state 15.00.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.base.text import format_stated_value
from thinkingbox.grading.quantities import read_quantity

_IN_CENTS = re.compile(r"(?<![A-Za-z])(?i:cents?)(?![a-z])|Cents")


@dataclass(frozen=True)
class ChangedValue:
    """An argument or a cell that has another value than in the reference solution."""

    name: str
    old: Any
    new: Any


def is_in_cents(name: str) -> bool:
    return bool(_IN_CENTS.search(name))


def stated_figures(task: Task) -> list[Json]:
    return [figure for check in task.checks if check.name == "stated" for figure in check.parameters["figures"]]


def restatements(figure: Json, changes: Sequence[ChangedValue]) -> dict[str, Json]:
    """Return what a stated value becomes if it means each of the changed values that it equals, by that value's name."""
    found = {change.name: _restated(figure, change) for change in changes}
    return {name: restated for name, restated in found.items() if restated}


def restated(task: Task, changes: Sequence[ChangedValue]) -> Task:
    """Return the task with the changed values in its `states`, and in the messages of its steps."""
    old_figures = stated_figures(task)
    figures = [next(iter(restatements(figure, changes).values()), figure) for figure in old_figures]
    if figures == old_figures:
        return task
    checks = [
        check.model_copy(update={"parameters": {"figures": figures}}) if check.name == "stated" else check
        for check in task.checks
    ]
    texts = {format_stated_value(old): format_stated_value(new) for old, new in zip(old_figures, figures, strict=True)}
    steps = _saying(task.solution.steps, {old: new for old, new in texts.items() if old != new})
    return task.replaced(checks=checks, solution=task.solution.model_copy(update={"steps": steps}))


def _restated(figure: Json, change: ChangedValue) -> Json | None:
    if "reference" in figure:
        return figure | {"reference": str(change.new)} if figure["reference"] == change.old else None
    old, new = read_quantity(change.old), read_quantity(change.new)
    if not (old and new and old.is_number and new.is_number):
        return None
    stated = Fraction(figure["cents"], 100) if "cents" in figure else Fraction(figure["number"])
    # A ledger may hold a payment as a negative number, which nobody says aloud.
    if abs(old.position) == stated:
        value = abs(new.position)
    elif abs(old.position) == stated * 100 and ("cents" in figure or is_in_cents(change.name)):
        value = abs(new.position) / 100
    else:
        return None
    if "number" in figure and value.denominator == 1:
        return figure | {"number": int(value)}
    return {name: part for name, part in figure.items() if name != "number"} | {"cents": round(value * 100)}


def _saying(steps: Sequence[Step], texts: dict[str, str]) -> list[Step]:
    """Return the steps with each old text replaced. One that was typed in another form is added to the last message."""
    pattern = re.compile(rf"(?<![\w.,])(?:{'|'.join(map(re.escape, texts))})(?!\w|[.,]\d)")
    said = {found for step in steps for found in pattern.findall(step.say or "")}
    steps = [Step(say=pattern.sub(lambda found: texts[found[0]], step.say)) if step.say else step for step in steps]
    unsaid = [new for old, new in texts.items() if old not in said]
    messages = [place for place, step in enumerate(steps) if step.say]
    if unsaid and messages:
        steps[messages[-1]] = Step(say=f"{steps[messages[-1]].say} ({'; '.join(unsaid)})")
    return steps
