"""Follows the ids that recorded calls created, which the suite's server gives other values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from thinkingbox.base.parsing.syntax_tree import normalize_name
from thinkingbox.base.records.effects import Effect
from thinkingbox.episode.backends.generated_ids import is_distinctive, replace_ids
from thinkingbox.suites.folder.importing.conversation import WORD, leaves, words_in
from thinkingbox.suites.folder.importing.formats.messages import result_data

_ID_ENDING = re.compile(r"(ids?|number|pk)$")


@dataclass(frozen=True)
class _NewRow:
    place: int
    """The place of the call that inserted the row."""
    table: str
    key: str
    recorded: str | None
    """The id that the row had in the recording, if a result shows it."""

    @property
    def can_be_named(self) -> bool:
        return self.recorded is not None and is_distinctive(self.recorded)


@dataclass
class NewIds:
    _rows: list[_NewRow] = field(default_factory=list)

    def learn(self, place: int, inserted: Sequence[Effect], result: str, recorded_result: Any) -> None:
        """Find each new row's recorded id: it stood in the recorded result where the new id stands in this one."""
        for effect in inserted:
            recorded = _counterpart(effect.key, result_data(result), recorded_result)
            if any(row.place == place and row.recorded == recorded for row in self._rows):
                recorded = None  # Two tables have handed out the same number.
            self._rows.append(_NewRow(place, effect.table, effect.key, recorded))

    def as_sent(self, arguments: Any, place: int) -> Any:
        """Return a call's arguments with the ids of this run."""
        named = {str(row.recorded): row.key for row in self._rows if row.place < place and row.can_be_named}
        return replace_ids(self.as_written(arguments, place), named)

    def as_written(self, data: Any, place: int, name: str = "") -> Any:
        """Return a call's arguments for the task file. A short number cannot be a name, so it becomes the suite's own."""
        if isinstance(data, dict):
            return {key: self.as_written(item, place, key) for key, item in data.items()}
        if isinstance(data, list):
            return [self.as_written(item, place, name) for item in data]
        for row in self._rows:
            if row.place < place and not row.can_be_named and row.recorded == str(data) and _is_id_of(row, name):
                return int(row.key) if isinstance(data, int) and row.key.isdecimal() else row.key
        return data

    def created_by(self, place: int, later_arguments: Any) -> list[str]:
        """Return a step's `creates`, which lists the new rows in order, up to the last that a later call uses."""
        used = words_in(later_arguments)
        rows = [row for row in self._rows if row.place == place]
        while rows and not (rows[-1].can_be_named and rows[-1].recorded in used):
            rows.pop()
        return [
            str(row.recorded) if row.can_be_named else f"new-{row.table}-{row.place}-{n}" for n, row in enumerate(rows)
        ]


def _is_id_of(row: _NewRow, argument: str) -> bool:
    """Whether an argument's name allows that it holds this row's id. `customer_id` does not hold an order's."""
    noun = _ID_ENDING.sub("", normalize_name(argument))
    return noun in normalize_name(row.table)


def _counterpart(key: str, result: Any, recorded: Any) -> str | None:
    theirs = dict(leaves(recorded))
    ours = sorted(leaves(result), key=lambda leaf: (leaf[0][-1:] != ("id",), len(leaf[0])))
    for path, value in ours:
        if str(value) == key and (other := _at(path, theirs)) is not None:
            return str(other)
        words, others = WORD.findall(str(value)), WORD.findall(str(theirs.get(path, "")))
        if key in words and len(words) == len(others):
            return str(others[words.index(key)])
    return None


def _at(path: tuple[str | int, ...], values: dict[tuple[str | int, ...], Any]) -> Any:
    """Return the value at a path. The recorded tool may have wrapped the same object in more fields, or in fewer."""
    alike = [other for other in values if other[-1:] == path[-1:]]
    return values.get(path, values[min(alike, key=len)] if alike else None)
