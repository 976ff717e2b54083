"""`Evidence`, which is what a check gets to see of an episode."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from thinkingbox.base.records.effects import Effect, net_effects
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Task


@dataclass(frozen=True)
class Evidence:
    """What a check reads. A check is a function that takes this and its own parameters, and returns findings."""

    task: Task
    events: Sequence[Event]
    effects: Sequence[Effect]
    """The net changes that the episode made."""
    expected: Sequence[Effect]
    """The net changes that the reference solution makes."""
    finished: bool = True
    """Whether the agent has finished. If not, a check reports only what it has already done wrong."""
    allowed: Mapping[tuple[str, str, str], str] = field(default_factory=dict)
    """The range, in words, of each expected cell for which the agent gave no value within it. Its keys are the table,
    the expected row's key and the column."""


def evidence_of(task: Task, events: Sequence[Event], *, finished: bool = True) -> Evidence:
    effects = net_effects(effect for event in events for effect in event.effects)
    visible = [event for event in events if event.kind != "reasoning"]
    return Evidence(task, visible, effects, task.solution.effects, finished)
