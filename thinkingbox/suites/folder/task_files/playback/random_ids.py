"""Replaces the ids that a server generates at random with stable names, so that they stay out of a task's hash.

An id that is the same in every playback, such as one from a counter, stays as it is.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from thinkingbox.base.records.effects import (
    ADDED_KEY_COLUMN,
    Effect,
    Shape,
    map_texts,
    net_effects,
    new_row_name,
    new_row_placeholder,
    whole_word_pattern,
)
from thinkingbox.base.records.serialization import Json, digest
from thinkingbox.episode.backends.generated_ids import is_distinctive, rekeyed
from thinkingbox.suites.folder.task_files.playback.call_playback import Playback
from thinkingbox.suites.folder.task_files.playback.unstable_values import (
    MaskedPlayback,
    contains_current_time,
    looks_random,
)

RowKey = tuple[str, str]
_MASK = new_row_name("?")
_SHORTEST_NUMBER_IN_TEXT = 4
_ROUNDS = 3
"""How many references to follow to tell apart two otherwise equal rows."""


def may_have_random_key(playback: Playback) -> bool:
    """Whether a second playback is needed to tell if an id is random. `RF-0001` looks much like `re_3fa9`."""
    by_table = defaultdict(set)
    for table, key in _rows_with_generated_ids(playback) - rows_with_random_ids(playback, ()):
        by_table[table].add(key)
    for table, keys in by_table.items():
        last = max((int(key) for key in playback.task.start[table] if key.isdecimal()), default=0)
        if keys != {str(last + 1 + offset) for offset in range(len(keys))}:
            return True
    return False


def names_depend_on_order(playback: Playback) -> bool:
    """Whether `creates` picks among several new rows of a table that the store may list by a random key."""
    return any(
        row.table not in playback.tables_in_order
        and sum(table == row.table for table, _ in _new_rows(played.effects, playback)) > 1
        for played in playback.played
        for row in played.named.values()
    )


def tables_with_random_ids(playback: Playback, others: Sequence[Playback]) -> set[str]:
    """Return the tables whose new rows got different ids in another playback."""
    ours = set(_new_rows(playback.effects, playback))
    return {table for other in others for table, _ in ours - set(_new_rows(other.effects, other))}


def rows_with_random_ids(playback: Playback, tables: Collection[str]) -> set[RowKey]:
    """Return the new rows whose ids are evidently random, and those in `tables`, which are known to use random ids."""
    typed = {name for played in playback.played for name in played.step.creates}
    found = {(table, key) for table, key in _given_names(playback) if not key.isdecimal()}
    for table, key in _new_rows(playback.effects, playback):
        if looks_random(key) and key not in typed:
            found.add((table, key))
    for table, key in _rows_with_generated_ids(playback):
        if table in tables or contains_current_time(key):
            found.add((table, key))
    return found


def masked(playback: Playback, tables: Collection[str]) -> MaskedPlayback:
    """Return the playback's effects in a form that can be compared with another playback's."""
    given = _given_names(playback)
    masks = {row: given.get(row, _MASK) for row in rows_with_random_ids(playback, tables)}
    replacer = _IdReplacer(masks, playback.task.setting.shapes)
    return MaskedPlayback(
        playback, replacer.apply_all(playback.effects), replacer.apply_all(net_effects(playback.effects))
    )


def with_named_ids(playback: Playback, tables: Collection[str]) -> tuple[Playback, set[str]]:
    """Return the playback with a name for each random id, and those names. A row not named in `creates` is numbered."""
    random_rows = rows_with_random_ids(playback, tables)
    given = _given_names(playback)
    names: dict[RowKey, str] = {}
    used: set[str] = set()

    def arranged(effects: Sequence[Effect], named_here: Mapping[str, Effect]) -> list[Effect]:
        """Put one step's effects in a stable order, and name its new rows in that order."""
        used.update(named_here)
        names.update({row: given[row] for row in _new_rows(effects, playback) if row in given and row in random_rows})
        result = []
        for (table, action), batch in groupby(effects, key=lambda effect: (effect.table, effect.action)):
            group = list(batch)
            if action == "insert" and table not in playback.tables_in_order and len(group) > 1:
                group = _by_content(group, playback, dict.fromkeys(random_rows, _MASK) | names)
            for row in _new_rows(group, playback):
                if row in random_rows and row not in names:
                    names[row] = new_row_name(len(used) + 1)
                    used.add(names[row])
            result += group
        return result

    steps = [arranged(played.effects, played.named) for played in playback.played]
    final_effects = arranged(playback.final_effects, {})
    replacer = _IdReplacer(names, playback.task.setting.shapes)
    played = [replace(old, effects=replacer.apply_all(new)) for old, new in zip(playback.played, steps, strict=True)]
    return replace(playback, played=played, final_effects=replacer.apply_all(final_effects)), set(names.values())


class _IdReplacer:
    """Replaces ids with names in keys, in references, and inside any text that mentions one."""

    def __init__(self, names: Mapping[RowKey, str], shapes: Mapping[str, Shape]) -> None:
        self._names, self._shapes = names, shapes
        self._in_text = {
            key: name for (_, key), name in names.items() if not key.isdecimal() or len(key) >= _SHORTEST_NUMBER_IN_TEXT
        }
        self._words = whole_word_pattern(self._in_text)

    def apply_all(self, effects: Sequence[Effect]) -> list[Effect]:
        return [self.apply(effect) for effect in effects]

    def apply(self, effect: Effect) -> Effect:
        if not self._names:
            return effect
        shape = self._shapes[effect.table]
        before = self._row(effect.table, effect.before) if effect.before else effect.before
        after = self._row(effect.table, effect.after) if effect.after else effect.after
        if shape.key != ADDED_KEY_COLUMN:
            return Effect(table=effect.table, key=self._name(effect.table, effect.key), before=before, after=after)
        return rekeyed(effect, before, after)

    def _name(self, table: str, key: str) -> str:
        return self._in_text.get(key) or self._names.get((table, key), key)

    def _row(self, table: str, row: Json) -> Json:
        shape = self._shapes[table]
        pointing = {shape.key: table} | shape.references
        cells = {}
        for column, cell in row.items():
            if column in pointing:
                name = self._name(pointing[column], str(cell))
                cells[column] = cell if name == str(cell) else name
            else:
                cells[column] = map_texts(cell, lambda text: self._words.sub(self._mention, text))
        return cells

    def _mention(self, found: re.Match[str]) -> str:
        return new_row_placeholder(self._in_text[found[0]])


def _by_content(group: list[Effect], playback: Playback, names: Mapping[RowKey, str]) -> list[Effect]:
    """Sort new rows by content, because their order by random key varies. Rows named in `creates` are not sorted."""
    replacer = _IdReplacer(names, playback.task.setting.shapes)
    given = _given_names(playback)
    fixed, movable = [], []
    for effect in group:
        if (effect.table, effect.key) in given or replacer.apply(effect).key == effect.key:
            fixed.append(effect)
        else:
            movable.append(effect)
    labels = _labels(playback, names) if movable else {}
    return fixed + sorted(movable, key=lambda effect: labels[effect.table, effect.key])


def _labels(playback: Playback, names: Mapping[RowKey, str]) -> dict[RowKey, str]:
    """Return a digest of each changed row and of the rows linked to it, which does not depend on any random id."""
    replacer = _IdReplacer(names, playback.task.setting.shapes)
    by_id = {key: (table, key) for table, key in names}
    ids = whole_word_pattern(by_id)
    labels, links = {}, []
    for effect in playback.effects:
        row = (effect.table, effect.key)
        content = {column: cell for column, cell in replacer.apply(effect).row.items() if column != ADDED_KEY_COLUMN}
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


def _new_rows(effects: Sequence[Effect], playback: Playback) -> list[RowKey]:
    """Return the inserted rows whose keys the server generates."""
    shapes = playback.task.setting.shapes
    inserted = (effect for effect in effects if effect.action == "insert")
    return [(effect.table, effect.key) for effect in inserted if shapes[effect.table].key != ADDED_KEY_COLUMN]


def _rows_with_generated_ids(playback: Playback) -> set[RowKey]:
    """Return the new rows whose ids no call supplied. A short number in the arguments is more likely an amount."""
    rows = _new_rows(playback.effects, playback)
    sent = set(whole_word_pattern(key for _, key in rows if is_distinctive(key)).findall(playback.sent))
    return {row for row in rows if row[1] not in sent}


def _given_names(playback: Playback) -> dict[RowKey, str]:
    return {(row.table, row.key): name for played in playback.played for name, row in played.named.items()}
