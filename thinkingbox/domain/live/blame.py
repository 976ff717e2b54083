"""Finds the agent's steps that had a part in a failure of a live task."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

from thinkingbox.base.records.effects import Effect, graded_effects
from thinkingbox.grading.evidence import Evidence

VERBS = {"insert": "created", "update": "changed", "delete": "deleted"}


@dataclass(frozen=True)
class _Change:
    """What one of the agent's steps did to one row."""

    place: int
    """Its position among all the changes of the episode."""
    step: int
    tool: str | None
    effect: Effect

    @property
    def sentence(self) -> str:
        return f" Step {self.step} ({self.tool}) {VERBS[self.effect.action]} {self.effect.key}."

    def alters(self, column: str) -> bool:
        return bool((self.effect.before or {}).get(column) != (self.effect.after or {}).get(column))


class Blame:
    """The graded changes of one episode, by row."""

    def __init__(self, evidence: Evidence) -> None:
        self._changes: defaultdict[str, list[_Change]] = defaultdict(list)
        shapes = evidence.task.setting.shapes
        places = count()
        steps = [event for event in evidence.events if event.is_step]
        for number, step in enumerate(steps, start=1):
            for effect in graded_effects(step.effects, shapes):
                self._changes[effect.key].append(_Change(next(places), number, step.tool, effect))

    def every_change(self, rows: Sequence[str]) -> tuple[int | None, str]:
        """Return the first step that changed a row of an incident, and a sentence for each step that did.

        Any of them may be the cause. A later one is often a fix of something else, or a fix that fell short.
        """
        changes = self._changes_to(rows)
        return (changes[0].step if changes else None), "".join(change.sentence for change in changes)

    def last_change(self, rows: Sequence[str], columns: Collection[str]) -> tuple[int | None, str]:
        """Return the number of the step to blame, and a sentence that says what it did.

        It is the last step that changed one of these columns of the rows, or else the last that changed anything graded.
        """
        changes = self._changes_to(rows)
        if not changes:
            return None, ""
        of_columns = [change for change in changes if any(map(change.alters, columns))]
        last = (of_columns or changes)[-1]
        return last.step, last.sentence

    def _changes_to(self, rows: Sequence[str]) -> list[_Change]:
        changes = [change for row in set(rows) for change in self._changes.get(row, [])]
        return sorted(changes, key=lambda change: change.place)
