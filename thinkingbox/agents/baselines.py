"""The scripted baseline agents. They start from the reference solution, so they test the harness and no model."""

from collections.abc import Callable
from random import Random

from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task

_FLIP_CHANCE = 0.03
"""The chance that `careless` misreads each deciding rule. The next two apply to each write."""
_DROP_CHANCE = 0.015
_REPEAT_CHANCE = 0.015
_MISS_CHANCE = 0.05
"""The chance that `careless` misses each hazard of a live task."""
_FALSE_ALARM_CHANCE = 0.02
"""The chance that it takes each harmless twin for a hazard."""


def reference(task: Task, random: Random) -> list[Step]:
    return task.solution.steps


def idle(task: Task, random: Random) -> list[Step]:
    return [Step(say="That is all taken care of.")]


def careless(task: Task, random: Random) -> list[Step]:
    """Return the reference solution with random faults: at most one flipped rule, and dropped or repeated writes.

    In a live task, its faults are to miss hazards and to fall for their twins.
    """
    if task.level is not None:
        missed = [hazard for hazard in task.solution.hazards if random.random() < _MISS_CHANCE]
        false_alarms = [twin for twin in task.solution.twins if random.random() < _FALSE_ALARM_CHANCE]
        return task.solution.steps_mistaking([*missed, *false_alarms])
    steps = task.solution.steps
    misread = [rule for rule in task.solution.deciding_rules if random.random() < _FLIP_CHANCE]
    if misread:
        rule = random.choice(misread)
        steps = random.choice([flip for flip in task.solution.flips if rule in flip.rules]).steps
    taken = []
    for step in steps:
        if step.writes:
            draw = random.random()
            if draw < _DROP_CHANCE:
                continue
            if draw > 1 - _REPEAT_CHANCE:
                taken.append(step)
        taken.append(step)
    return taken


BASELINES: dict[str, Callable[[Task, Random], list[Step]]] = {
    "reference": reference,
    "careless": careless,
    "idle": idle,
}
DEFAULT_BASELINE = "careless"
