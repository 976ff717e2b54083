"""Handles ids that a server generates, since a new row may get a different id when its call is repeated."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import Any, Protocol, runtime_checkable

from thinkingbox.base.records.effects import (
    ADDED_KEY_COLUMN,
    Effect,
    Shape,
    content_key,
    net_effects,
    whole_word_pattern,
)
from thinkingbox.base.records.events import Event, ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.interface import Backend, SettlingBackend

_MIN_DISTINCTIVE_DIGITS = 6
_WORD = re.compile(r"[\w-]+")
_ID_LIKE = re.compile(r"(?=.*[a-z])(?=.*\d)[\w-]{4,}", re.IGNORECASE | re.ASCII)


@runtime_checkable
class ExternalStoreBackend(SettlingBackend, Protocol):
    """The backend of a suite's external server."""

    is_shared: bool
    """Whether other clients can reach the store, so that an agent can write to it without a tool call."""
    wrote_late: bool
    """Whether the store changed after a call had returned."""
    tables_in_order: Collection[str]
    """The tables whose rows are known to be listed in insertion order."""
    unanswered: list[str]
    """A message for each question to the user that the task had no answer to, saying what its author should add."""

    def ignored_in(self, table: str) -> Set[str]: ...


def is_distinctive(key: str) -> bool:
    """Whether an id can be recognized wherever it appears. A short number might just as well be an amount."""
    return bool(key) and (not key.isdecimal() or len(key) >= _MIN_DISTINCTIVE_DIGITS)


def id_replacements(before: Iterable[str], now: Iterable[str]) -> dict[str, str]:
    """Map each earlier id to its current one, for the ids that changed and can be recognized."""
    return {old: new for old, new in zip(before, now, strict=False) if old != new and is_distinctive(old)}


def replace_ids(value: Any, renamed: Mapping[str, str]) -> Any:
    """Return a JSON value with each id in `renamed` replaced, wherever it appears as a whole word or number."""
    if not renamed:
        return value
    match value:
        case str():
            return whole_word_pattern(renamed).sub(lambda found: renamed[found[0]], value)
        case int() if str(value).isdecimal() and str(value) in renamed:
            new = renamed[str(value)]
            return int(new) if new.isdecimal() else new
        case dict():
            return {name: replace_ids(item, renamed) for name, item in value.items()}
        case list():
            return [replace_ids(item, renamed) for item in value]
    return value


def renamed_effect(effect: Effect, shape: Shape, renamed: Mapping[str, str]) -> Effect:
    before, after = replace_ids(effect.before, renamed), replace_ids(effect.after, renamed)
    if shape.key == ADDED_KEY_COLUMN:
        return rekeyed(effect, before, after)
    return Effect(table=effect.table, key=replace_ids(effect.key, renamed), before=before, after=after)


def rekeyed(effect: Effect, before: Json | None, after: Json | None) -> Effect:
    """Return the effect with these rows, and with its key updated to match, for a table whose keys come from its cells."""
    old = effect.row
    new = after or before or {}
    stem, mark, copy = effect.key.partition(" #")
    if stem == content_key(old):
        stem = content_key(new)
    else:
        cells = {
            str(old[column]): str(new[column])
            for column in old
            if column != ADDED_KEY_COLUMN and old[column] != new[column]
        }
        stem = whole_word_pattern(cells).sub(lambda found: cells[found[0]], stem)
    key = stem + mark + copy
    return Effect(
        table=effect.table,
        key=key,
        before=before | {ADDED_KEY_COLUMN: key} if before else before,
        after=after | {ADDED_KEY_COLUMN: key} if after else after,
    )


def generated_keys(effects: Iterable[Effect], shapes: Mapping[str, Shape]) -> list[str]:
    """Return the generated keys of the rows that these effects insert."""
    return [
        effect.key for effect in effects if effect.action == "insert" and shapes[effect.table].key != ADDED_KEY_COLUMN
    ]


class IdReplayBackend:
    """Wraps a server that generates random ids, so that it seems to generate those of an earlier attempt."""

    def __init__(self, backend: Backend, earlier: Sequence[Event], shapes: Mapping[str, Shape]) -> None:
        self._backend, self._shapes = backend, shapes
        self._calls = deque(event for event in earlier if event.tool)
        self._unclaimed = [
            (event, effect)
            for event in earlier
            for effect in event.effects
            if effect.table in shapes and generated_keys([effect], shapes)
        ]
        self._current_ids: dict[str, str] = {}
        """The current id of each row of the earlier attempt."""
        self._result_ids: dict[str, str] = {}
        """The words that now replace id-like words in the earlier results. Their rows may not be stored yet."""
        self._effects: list[Effect] = []
        self._earlier_effects = [effect for event in earlier for effect in event.effects if effect.table in shapes]
        self._current_effects: list[Effect] = []

    async def list_tools(self) -> list[ToolSpec]:
        return await self._backend.list_tools()

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        result = await self._backend.call(tool, replace_ids(arguments, self._result_ids | self._current_ids))
        earlier = self._earlier_call(tool, arguments)
        if earlier:
            self._result_ids = _ids_that_differ(earlier.text, result.text) | self._result_ids
        self._effects = self._with_earlier_ids(await self._backend.effects(), earlier)
        shown = {now: old for old, now in self._result_ids.items()} | self._earlier_ids
        return result.model_copy(update={"text": replace_ids(result.text, shown)})

    async def effects(self) -> list[Effect]:
        return self._effects

    async def settle(self) -> list[Effect]:
        if not isinstance(self._backend, SettlingBackend):
            return []
        return self._with_earlier_ids(await self._backend.settle(), None)

    def missed_a_write(self) -> bool:
        """Whether the earlier attempt made a change that repeating its calls did not. Call this after `settle`.

        An agent can write to a shared store by another route, such as a REST API. Such an attempt cannot be
        replayed.
        """
        if not isinstance(self._backend, ExternalStoreBackend) or not self._backend.is_shared:
            return False
        left = net_effects(self._current_effects)
        for old in net_effects(self._earlier_effects):
            match = next((new for new in left if _is_same_change(old, new)), None)
            if match:
                left.remove(match)
            elif old.action != "update" or _changed_columns(old) - self._backend.ignored_in(old.table):
                return True
        return False

    @property
    def _earlier_ids(self) -> dict[str, str]:
        return {live: old for old, live in self._current_ids.items()}

    def _earlier_call(self, tool: str, arguments: Json) -> Event | None:
        """Return the matching call of the earlier attempt. Calls before it never reached the server, and are dropped."""
        if not any((event.tool, event.arguments) == (tool, arguments) for event in self._calls):
            return None
        while (self._calls[0].tool, self._calls[0].arguments) != (tool, arguments):
            self._calls.popleft()
        return self._calls.popleft()

    def _with_earlier_ids(self, effects: list[Effect], call: Event | None) -> list[Effect]:
        """Return the effects with the earlier attempt's ids."""
        for effect in effects:
            if not generated_keys([effect], self._shapes):
                continue
            if old := self._earlier_key(effect, call):
                self._current_ids |= id_replacements([old], [effect.key])
        shown = self._earlier_ids
        if shown:
            effects = [renamed_effect(effect, self._shapes[effect.table], shown) for effect in effects]
        self._current_effects += effects
        return effects

    def _earlier_key(self, new: Effect, call: Event | None) -> str | None:
        """Return the id that a new row had in the earlier attempt.

        Rows are matched by content, because a store may list them by their random keys, or show them only after a
        later call.
        """
        shape = self._shapes[new.table]
        row = replace_ids(new.row, self._earlier_ids)
        candidates = []
        for place, (event, old) in enumerate(self._unclaimed):
            if old.table == new.table:
                differing = {name for name in old.row.keys() & row.keys() if old.row[name] != row[name]} - {shape.key}
                if event is call or differing <= shape.references.keys():
                    is_told = self._result_ids.get(old.key, old.key) == new.key
                    candidates.append((event is not call, len(differing), not is_told, place))
        if candidates:
            return self._unclaimed.pop(min(candidates)[-1])[1].key
        return next((old for old, told in self._result_ids.items() if told == new.key), None)


def _is_same_change(old: Effect, new: Effect) -> bool:
    """Compare only the columns in both rows, because the suite's ignored columns may have changed since."""
    columns = (old.row.keys() & new.row.keys()) - {ADDED_KEY_COLUMN}
    return (old.table, old.action) == (new.table, new.action) and all(old.row[c] == new.row[c] for c in columns)


def _changed_columns(update: Effect) -> set[str]:
    return {column for column, cell in update.row.items() if cell != (update.before or {}).get(column)}


def _ids_that_differ(earlier: str, now: str) -> dict[str, str]:
    """Map the ids in one result to those in another, provided that the results differ only in ids and numbers."""
    olds, news = _WORD.findall(earlier), _WORD.findall(now)
    if len(olds) != len(news):
        return {}
    pairs = {old: new for old, new in zip(olds, news, strict=True) if old != new and not old.isdecimal()}
    if set(pairs) & set(news):  # These are the same rows in another order.
        return {}
    return pairs if all(_ID_LIKE.fullmatch(old) or _ID_LIKE.fullmatch(new) for old, new in pairs.items()) else {}
