"""Finds the agent's steps that had a part in a failure of a live task."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from thinkingbox.base.records.effects import Effect, graded_effects
from thinkingbox.grading.evidence import Evidence

VERBS = {"insert": "created", "update": "changed", "delete": "deleted"}


@dataclass(frozen=True)
class _Change:
    """What one of the agent's steps did to one row."""

    step: int
    tool: str | None
    effect: Effect

    @property
    def sentence(self) -> str:
        return f" Step {self.step} ({self.tool}) {VERBS[self.effect.action]} {self.effect.key}."

    def alters(self, column: str) -> bool:
        return bool((self.effect.before or {}).get(column) != (self.effect.after or {}).get(column))


def _changes_to(rows: Sequence[str], evidence: Evidence) -> list[_Change]:
    shapes = evidence.task.setting.shapes
    steps = [event for event in evidence.events if event.is_step]
    return [
        _Change(number, step.tool, effect)
        for number, step in enumerate(steps, start=1)
        for effect in graded_effects(step.effects, shapes)
        if effect.key in rows
    ]


def every_change(rows: Sequence[str], evidence: Evidence) -> tuple[int | None, str]:
    """Return the first step that changed a row of an incident, and a sentence for each step that did.

    Any of them may be the cause. A later one is often a fix of something else, or a fix that fell short.
    """
    changes = _changes_to(rows, evidence)
    return (changes[0].step if changes else None), "".join(change.sentence for change in changes)


def last_change(rows: Sequence[str], columns: Collection[str], evidence: Evidence) -> tuple[int | None, str]:
    """Return the number of the step to blame, and a sentence that says what it did.

    It is the last step that changed one of these columns of the rows, or else the last that changed anything graded.
    """
    changes = _changes_to(rows, evidence)
    if not changes:
        return None, ""
    of_columns = [change for change in changes if any(map(change.alters, columns))]
    last = (of_columns or changes)[-1]
    return last.step, last.sentence
