"""Keeps the ids that a server draws at random out of a task, and so out of its hash. Each gets a name in its place.

An id that is the same in every attempt, such as a count, stays as it is.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from thinkingbox.base.records.effects import (
    OWN_KEY,
    Effect,
    Shape,
    mention_of,
    net,
    new_row_name,
    whole_words,
    with_texts,
)
from thinkingbox.base.records.serialization import Json, digest
from thinkingbox.episode.backends.generated_ids import is_telling, rekeyed
from thinkingbox.suites.folder.task_files.call_playback import Attempt
from thinkingbox.suites.folder.task_files.unstable_values import Masked, holds_the_clock, looks_random

RowKey = tuple[str, str]
_MASK = new_row_name("?")
_SHORTEST_NUMBER_IN_TEXT = 4
_ROUNDS = 3
"""How many references away two otherwise equal rows are told apart."""


def has_doubtful_key(attempt: Attempt) -> bool:
    """Whether it takes another attempt to tell if an id was drawn: `RF-0001` looks much like `re_3fa9`."""
    by_table = defaultdict(set)
    for table, key in _unasked_for(attempt) - drawn_in(attempt, ()):
        by_table[table].add(key)
    for table, keys in by_table.items():
        last = max((int(key) for key in attempt.task.start[table] if key.isdecimal()), default=0)
        if keys != {str(last + 1 + offset) for offset in range(len(keys))}:
            return True
    return False


def names_depend_on_order(attempt: Attempt) -> bool:
    """Whether `creates` picks among several new rows of a table that the store may list by a random key."""
    return any(
        row.table not in attempt.tables_in_order
        and sum(table == row.table for table, _ in _new_rows(taken.effects, attempt)) > 1
        for taken in attempt.taken
        for row in taken.named.values()
    )


def tables_that_draw(attempt: Attempt, others: Sequence[Attempt]) -> set[str]:
    ours = set(_new_rows(attempt.effects, attempt))
    return {table for other in others for table, _ in ours - set(_new_rows(other.effects, other))}


def drawn_in(attempt: Attempt, tables: Collection[str]) -> set[RowKey]:
    """The new rows whose ids are plainly drawn, and those of the `tables` that are known to draw them."""
    named = _given_names(attempt)
    typed = {name for taken in attempt.taken for name in taken.step.creates}
    drawn = {row for row in named if not row[1].isdecimal()}
    drawn |= {row for row in _new_rows(attempt.effects, attempt) if looks_random(row[1]) and row[1] not in typed}
    return drawn | {(table, key) for table, key in _unasked_for(attempt) if table in tables or holds_the_clock(key)}


def masked(attempt: Attempt, tables: Collection[str]) -> Masked:
    """The attempt's changes in a form that another attempt's can be compared with."""
    given = _given_names(attempt)
    names = _Names({row: given.get(row, _MASK) for row in drawn_in(attempt, tables)}, attempt.task.setting.shapes)
    return Masked(attempt, list(map(names.put_in, attempt.effects)), list(map(names.put_in, net(attempt.effects))))


def named(attempt: Attempt, tables: Collection[str]) -> tuple[Attempt, set[str]]:
    """The attempt with a name for each drawn id, and those names. A row that `creates` does not name gets a number."""
    drawn, given, shapes = drawn_in(attempt, tables), _given_names(attempt), attempt.task.setting.shapes
    names: dict[RowKey, str] = {}
    used: set[str] = set()

    def arranged(effects: Sequence[Effect], named_here: Mapping[str, Effect]) -> list[Effect]:
        used.update(named_here)
        names.update({row: given[row] for row in _new_rows(effects, attempt) if row in given and row in drawn})
        result = []
        for (table, action), batch in groupby(effects, key=lambda effect: (effect.table, effect.action)):
            group = list(batch)
            if action == "insert" and table not in attempt.tables_in_order and len(group) > 1:
                group = _by_content(group, attempt, dict.fromkeys(drawn, _MASK) | names)
            for row in _new_rows(group, attempt):
                if row in drawn and row not in names:
                    names[row] = new_row_name(len(used) + 1)
                    used.add(names[row])
            result += group
        return result

    steps = [arranged(taken.effects, taken.named) for taken in attempt.taken]
    at_the_end = arranged(attempt.at_the_end, {})
    put_in = _Names(names, shapes).put_in
    taken = [replace(old, effects=list(map(put_in, new))) for old, new in zip(attempt.taken, steps, strict=True)]
    return replace(attempt, taken=taken, at_the_end=list(map(put_in, at_the_end))), set(names.values())


class _Names:
    """Puts names in the place of ids: in keys, in references, and within any text that mentions one."""

    def __init__(self, names: Mapping[RowKey, str], shapes: Mapping[str, Shape]) -> None:
        self._names, self._shapes = names, shapes
        self._in_text = {
            key: name for (_, key), name in names.items() if not key.isdecimal() or len(key) >= _SHORTEST_NUMBER_IN_TEXT
        }
        self._words = whole_words(self._in_text)

    def put_in(self, effect: Effect) -> Effect:
        if not self._names:
            return effect
        shape = self._shapes[effect.table]
        before, after = (row and self._row(effect.table, row) for row in (effect.before, effect.after))
        if shape.key != OWN_KEY:
            return Effect(table=effect.table, key=self._name(effect.table, effect.key), before=before, after=after)
        return rekeyed(effect, before, after)

    def _name(self, table: str, key: str) -> str:
        return self._in_text.get(key) or self._names.get((table, key), key)

    def _row(self, table: str, row: Json) -> Json:
        shape = self._shapes[table]
        pointing = {shape.key: table} | shape.references
        cells = {}
        for column, cell in row.items():
            if column not in pointing:
                cells[column] = with_texts(cell, lambda text: self._words.sub(self._mention, text))
            elif (name := self._name(pointing[column], str(cell))) != str(cell):
                cells[column] = name
            else:
                cells[column] = cell
        return cells

    def _mention(self, found: re.Match[str]) -> str:
        return mention_of(self._in_text[found[0]])


def _by_content(group: list[Effect], attempt: Attempt, names: Mapping[RowKey, str]) -> list[Effect]:
    """A store that sorts rows by a random key lists them in another order each time. Those that `creates` names stay."""
    put_in, given = _Names(names, attempt.task.setting.shapes).put_in, _given_names(attempt)
    fixed, movable = [], []
    for effect in group:
        if (effect.table, effect.key) in given or put_in(effect).key == effect.key:
            fixed.append(effect)
        else:
            movable.append(effect)
    labels = _labels(attempt, names) if movable else {}
    return fixed + sorted(movable, key=lambda effect: labels[effect.table, effect.key])


def _labels(attempt: Attempt, names: Mapping[RowKey, str]) -> dict[RowKey, str]:
    """A digest of each changed row, and of the rows that are linked to it, in which no drawn id has a part."""
    put_in = _Names(names, attempt.task.setting.shapes).put_in
    by_id = {key: (table, key) for table, key in names}
    ids = whole_words(by_id)
    labels, links = {}, []
    for effect in attempt.effects:
        row = (effect.table, effect.key)
        content = {column: cell for column, cell in put_in(effect).row.items() if column != OWN_KEY}
        labels[row] = digest([effect.table, content])
        for column, cell in effect.row.items():
            links += [(row, column, by_id[key]) for key in ids.findall(str(cell)) if by_id[key] != row]
    for _ in range(_ROUNDS):
        around = defaultdict(list)
        for source, column, target in links:
            around[source].append(f"to {column} {labels[target]}")
            around[target].append(f"from {column} {labels[source]}")
        labels = {row: digest([label, *sorted(around[row])]) for row, label in labels.items()}
    return labels


def _new_rows(effects: Sequence[Effect], attempt: Attempt) -> list[RowKey]:
    """The inserted rows whose keys the server makes up."""
    shapes = attempt.task.setting.shapes
    inserted = (effect for effect in effects if effect.action == "insert")
    return [(effect.table, effect.key) for effect in inserted if shapes[effect.table].key != OWN_KEY]


def _unasked_for(attempt: Attempt) -> set[RowKey]:
    """A call may spell out the id of its new row. A short number among its arguments is more likely an amount."""
    rows = _new_rows(attempt.effects, attempt)
    sent = set(whole_words(key for _, key in rows if is_telling(key)).findall(attempt.sent))
    return {row for row in rows if row[1] not in sent}


def _given_names(attempt: Attempt) -> dict[RowKey, str]:
    return {(row.table, row.key): name for taken in attempt.taken for name, row in taken.named.items()}
