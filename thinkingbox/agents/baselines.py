"""Scripted agents. They work from the task's answer, so they test the harness and say nothing of any model."""

from collections.abc import Callable
from random import Random

from thinkingbox.base.records.task import Step, Task

MISREADS_A_RULE = 0.03
"""The chance for each deciding rule of a task."""
DROPS_A_WRITE = 0.015
REPEATS_A_WRITE = 0.015


def reference(task: Task, random: Random) -> list[Step]:
    return task.solution.steps


def idle(task: Task, random: Random) -> list[Step]:
    return [Step(say="That is all taken care of.")]


def careless(task: Task, random: Random) -> list[Step]:
    """The procedure with seeded slips: at most one misread rule, and writes dropped or repeated."""
    steps = task.solution.steps
    if misread := [rule for rule in task.solution.deciding_rules if random.random() < MISREADS_A_RULE]:
        rule = random.choice(misread)
        steps = random.choice([flip for flip in task.solution.flips if rule in flip.rules]).steps
    slipped = []
    for step in steps:
        luck = random.random() if step.writes else 0.5
        slipped += [step] * (0 if luck < DROPS_A_WRITE else 2 if luck > 1 - REPEATS_A_WRITE else 1)
    return slipped


BASELINES: dict[str, Callable[[Task, Random], list[Step]]] = {
    "reference": reference,
    "careless": careless,
    "idle": idle,
}
DEFAULT_BASELINE = "careless"
