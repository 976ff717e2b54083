"""Tells whether two calls do the same thing, whatever their wording, spelling and generated ids."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from thinkingbox.base.records.dual_control import unrelayed
from thinkingbox.base.records.effects import Effect, Shape
from thinkingbox.base.records.events import HANG_UP, POLICY_SEARCH, Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Flip, Solution

_NEW_ID = "<new>"


class _Writing:
    """Which values of an attempt are its own wording, and which are ids that it was given for new rows."""

    def __init__(self, effects: Sequence[Effect], shapes: Mapping[str, Shape]) -> None:
        self._effects, self._shapes = effects, shapes

    @cached_property
    def free(self) -> set[str]:
        return {
            cell
            for effect in self._effects
            for column, comparison in self._shapes[effect.table].compare.items()
            if comparison == "free" and isinstance(cell := effect.row.get(column), str)
        }

    @cached_property
    def new(self) -> set[str]:
        return {effect.key for effect in self._effects if effect.action == "insert"}


@dataclass(frozen=True)
class ComparableCall:
    """A call, at its `place` among the events or steps. One of a user's tool is the same whoever made it."""

    place: int
    tool: str
    arguments: Json
    writes: bool
    took_effect: bool
    """It was answered, or it timed out after it had written."""
    _writing: _Writing
    _effects: Sequence[Effect]
    """Its own, or for a step those of its whole solution."""

    def is_like(self, other: "ComparableCall") -> bool:
        if self.tool != other.tool or (self.took_effect and other.took_effect and self.writes != other.writes):
            return False
        return self._agrees_with(other) and other._agrees_with(self)

    def _agrees_with(self, other: "ComparableCall") -> bool:
        """An argument that the other leaves out may be a default, unless only this call wrote its value."""
        theirs, both_write = other._substance, self.writes and other.writes
        return all(
            theirs[name] == value if name in theirs else not (both_write and str(value) in self._cells - other._cells)
            for name, value in self._substance.items()
        )

    @cached_property
    def _cells(self) -> set[str]:
        cells = (cell for effect in self._effects for cell in effect.row.values())
        return {str(self._plain(cell)) for cell in cells if not self._is_wording(cell)}

    @cached_property
    def _substance(self) -> Json:
        given = {name: value for name, value in self.arguments.items() if value is not None}
        return {name: self._plain(value) for name, value in given.items() if not self._is_wording(value)}

    def _is_wording(self, value: Any) -> bool:
        return isinstance(value, str) and value.strip() in self._writing.free

    def _plain(self, value: Any) -> Any:
        if isinstance(value, str):
            if value.strip() in self._writing.new:
                return _NEW_ID
            with suppress(ValueError, RecursionError):  # Tools take "25" for 25, and a list sent as text.
                if not isinstance(decoded := json.loads(value), str):
                    return self._plain(decoded)
            return re.sub(r"[\W_]+", "", value.casefold())
        if isinstance(value, dict):
            return sorted((name, str(self._plain(item))) for name, item in value.items() if item is not None)
        if isinstance(value, list):
            return sorted(str(self._plain(item)) for item in value)
        return int(value) if isinstance(value, float) and value.is_integer() else value


def acts_in(events: Sequence[Event], shapes: Mapping[str, Shape]) -> list[ComparableCall]:
    """Searching the policy and ending the chat are no acts: any agent does both in its own way."""
    writing = _Writing([effect for event in events for effect in event.effects], shapes)
    return [
        ComparableCall(
            place, *call, bool(event.effects), bool(event.effects) or not event.error, writing, event.effects
        )
        for place, event in enumerate(events)
        if event.tool is not None and event.tool not in (POLICY_SEARCH, HANG_UP)
        for call in [unrelayed(event.tool, event.arguments if isinstance(event.arguments, dict) else {})]
    ]


def acts_of(solution: Solution | Flip, shapes: Mapping[str, Shape]) -> list[ComparableCall]:
    writing = _Writing(solution.effects, shapes)
    return [
        ComparableCall(place, *step.call, step.writes, step.writes or not step.error, writing, solution.effects)
        for place, step in enumerate(solution.steps)
        if step.tool is not None and step.tool not in (POLICY_SEARCH, HANG_UP)
    ]


def unmatched(wanted: Iterable[ComparableCall], made: Iterable[ComparableCall]) -> list[ComparableCall]:
    """Those of `wanted` that no call in `made` stands for, in any order. Only calls that took effect count."""
    left, spare = [act for act in wanted if act.took_effect], [act for act in made if act.took_effect]
    # Equal calls are paired first, so that a looser match cannot take the partner of another.
    for alike in (lambda a, b: a.tool == b.tool and a.arguments == b.arguments, ComparableCall.is_like):
        waiting, left = left, []
        for act in waiting:
            if (place := next((place for place, other in enumerate(spare) if alike(act, other)), None)) is None:
                left.append(act)
            else:
                del spare[place]
    return left
