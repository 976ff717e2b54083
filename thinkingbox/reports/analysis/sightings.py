"""Finds the steps of a live trial whose answers showed the agent a row, or a change that someone else made."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.live import JUST_CHANGED, Race
from thinkingbox.base.records.serialization import Json


@dataclass(frozen=True)
class Sighting:
    """A row as one answer showed it."""

    event_index: int
    fields: Json
    in_full: bool
    """False if the row was a line of a search's list, which has only its main fields."""


def step_numbers(events: Sequence[Event]) -> dict[int, int]:
    """Return the number of each of the agent's steps, as findings count them, by the index of its event."""
    indices = [index for index, event in enumerate(events) if event.is_step]
    return {index: number for number, index in enumerate(indices, start=1)}


def answers_naming(row_id: str, events: Sequence[Event]) -> list[int]:
    """Return the indices of the agent's successful calls whose answers hold a row's id, if only as a link."""
    return [
        index
        for index, event in enumerate(events)
        if event.is_step and event.tool and not event.error and row_id in event.text
    ]


def sightings_of(row_id: str, events: Sequence[Event]) -> list[Sighting]:
    sightings = []
    for index in answers_naming(row_id, events):
        try:
            answer = json.loads(events[index].text)
        except ValueError:
            continue
        sightings += [Sighting(index, row, in_full) for row, in_full in _rows_in(answer) if row["id"] == row_id]
    return sightings


def _rows_in(answer: Any) -> Iterator[tuple[Json, bool]]:
    """Yield each row of a tool's answer, and whether it is there in full."""
    match answer:
        case {"fields": ["id", *_] as names, "rows": list(rows)}:
            yield from ((dict(zip(names, row, strict=False)), False) for row in rows)
        case {"id": _, "error": _} if len(answer) == 2:  # This is how a read says that there is no such row.
            pass
        case dict():
            if "id" in answer:
                yield answer, True
            yield from _rows_in(list(answer.values()))
        case list():
            for item in answer:
                yield from _rows_in(item)


def shows_change(sighting: Sighting, effect: Effect) -> bool:
    """Tell whether a row was shown with one of the values that an effect gave it."""
    if not (effect.before and effect.after):
        return True
    for column, value in effect.after.items():
        if value == effect.before.get(column):
            continue
        if column in sighting.fields:
            if sighting.fields[column] == value:
                return True
        elif sighting.in_full and value in (None, "", []):  # A read leaves out the fields that have no value.
            return True
    return False


def first_sign_of(race: Race, events: Sequence[Event]) -> int | None:
    """Return the index of the first call that showed a race's change, or was refused because of it."""
    signs = [
        sighting.event_index
        for effect in race.effects
        for sighting in sightings_of(effect.key, events)
        if shows_change(sighting, effect)
    ]
    for index, event in enumerate(events):
        if event.error and event.tool and JUST_CHANGED in event.text and any(row in event.text for row in race.watched):
            signs.append(index)
    return min(signs, default=None)
