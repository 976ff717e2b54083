"""Decides whether two tool calls do the same thing, whatever their wording, spelling and generated ids."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from thinkingbox.base.records.effects import Effect, Shape
from thinkingbox.base.records.events import END_CONVERSATION, SEARCH_POLICY, Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Flip, Solution

_NEW_ID = "<new>"
_IGNORED_TOOLS = (SEARCH_POLICY, END_CONVERSATION)
"""Every agent searches the policy and ends the chat in its own way, so those calls are never compared."""


class _IncidentalValues:
    """The values in a set of effects that may differ between two right solutions: free text, and the ids of new rows."""

    def __init__(self, effects: Sequence[Effect], shapes: Mapping[str, Shape]) -> None:
        self._effects, self._shapes = effects, shapes

    @cached_property
    def free_texts(self) -> set[str]:
        cells = (
            effect.row.get(column)
            for effect in self._effects
            for column, comparison in self._shapes[effect.table].compare.items()
            if comparison == "free"
        )
        return {cell for cell in cells if isinstance(cell, str)}

    @cached_property
    def new_ids(self) -> set[str]:
        return {effect.key for effect in self._effects if effect.action == "insert"}


@dataclass(frozen=True)
class ComparableCall:
    """A tool call of an episode or of a solution. A call of a user's tool is the same whoever made it."""

    place: int
    """The call's index among the events or the steps."""
    tool: str
    arguments: Json
    writes: bool
    took_effect: bool
    """Whether the call succeeded, or timed out after it had written."""
    _incidental: _IncidentalValues
    _effects: Sequence[Effect]
    """The call's own effects, or for a step those of its whole solution."""

    def is_like(self, other: "ComparableCall") -> bool:
        if self.tool != other.tool or (self.took_effect and other.took_effect and self.writes != other.writes):
            return False
        return self._agrees_with(other) and other._agrees_with(self)

    def is_incidental(self, value: Any) -> bool:
        """Return whether an argument's value may differ between two right solutions, or is not given."""
        return value is None or self._is_free_text(value) or str(value) in self._incidental.new_ids

    def _agrees_with(self, other: "ComparableCall") -> bool:
        """Return whether the other call has this one's arguments.

        An argument that the other leaves out may be a default, unless only this call wrote its value.
        """
        others = other._essential_arguments
        both_write = self.writes and other.writes
        for name, value in self._essential_arguments.items():
            if name in others:
                if others[name] != value:
                    return False
            elif both_write and str(value) in self._cells - other._cells:
                return False
        return True

    @cached_property
    def _cells(self) -> set[str]:
        cells = (cell for effect in self._effects for cell in effect.row.values())
        return {str(self._normalize(cell)) for cell in cells if not self._is_free_text(cell)}

    @cached_property
    def _essential_arguments(self) -> Json:
        given = {name: value for name, value in self.arguments.items() if value is not None}
        return {name: self._normalize(value) for name, value in given.items() if not self._is_free_text(value)}

    def _is_free_text(self, value: Any) -> bool:
        return isinstance(value, str) and value.strip() in self._incidental.free_texts

    def _normalize(self, value: Any) -> Any:
        if isinstance(value, str):
            if value.strip() in self._incidental.new_ids:
                return _NEW_ID
            with suppress(ValueError, RecursionError):  # Tools take "25" for 25, and a list sent as text.
                decoded = json.loads(value)
                if not isinstance(decoded, str):
                    return self._normalize(decoded)
            return re.sub(r"[\W_]+", "", value.casefold())
        if isinstance(value, dict):
            return sorted((name, str(self._normalize(item))) for name, item in value.items() if item is not None)
        if isinstance(value, list):
            return sorted(str(self._normalize(item)) for item in value)
        return int(value) if isinstance(value, float) and value.is_integer() else value


def calls_in_events(events: Sequence[Event], shapes: Mapping[str, Shape]) -> list[ComparableCall]:
    """Return the calls among an episode's events."""
    incidental = _IncidentalValues([effect for event in events for effect in event.effects], shapes)
    calls = []
    for place, event in enumerate(events):
        if event.tool is not None and event.tool not in _IGNORED_TOOLS:
            tool, arguments = event.call or (event.tool, {})
            writes = bool(event.effects)
            took_effect = writes or not event.error
            calls.append(ComparableCall(place, tool, arguments, writes, took_effect, incidental, event.effects))
    return calls


def calls_in_solution(solution: Solution | Flip, shapes: Mapping[str, Shape]) -> list[ComparableCall]:
    """Return the calls among a solution's steps."""
    incidental = _IncidentalValues(solution.effects, shapes)
    return [
        ComparableCall(place, *step.call, step.writes, step.writes or not step.error, incidental, solution.effects)
        for place, step in enumerate(solution.steps)
        if step.tool is not None and step.tool not in _IGNORED_TOOLS
    ]


def unmatched_calls(wanted: Iterable[ComparableCall], made: Iterable[ComparableCall]) -> list[ComparableCall]:
    """Return the `wanted` calls that no `made` call matches, in any order. Only calls that took effect count."""
    missing = [call for call in wanted if call.took_effect]
    unused = [call for call in made if call.took_effect]
    # Equal calls are paired first, so that a looser match cannot take the partner of another.
    for alike in (_are_equal, ComparableCall.is_like):
        still_missing = []
        for call in missing:
            partner = next((place for place, other in enumerate(unused) if alike(call, other)), None)
            if partner is None:
                still_missing.append(call)
            else:
                del unused[partner]
        missing = still_missing
    return missing


def _are_equal(call: ComparableCall, other: ComparableCall) -> bool:
    return call.tool == other.tool and call.arguments == other.arguments
