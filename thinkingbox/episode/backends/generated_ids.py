"""A new row may get another id when its call is made again."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import Any, Protocol, runtime_checkable

from thinkingbox.base.records.effects import OWN_KEY, Effect, Shape, content_key, net, whole_words
from thinkingbox.base.records.events import Event, ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.interface import Backend, Settling

_SHORTEST_TELLING_NUMBER = 6
_WORD = re.compile(r"[\w-]+")
_ID_LIKE = re.compile(r"(?=.*[a-z])(?=.*\d)[\w-]{4,}", re.IGNORECASE | re.ASCII)


@runtime_checkable
class Outside(Settling, Protocol):
    """The backend over a suite's own server."""

    is_shared: bool
    """Others can reach its store, so an agent can write to it without any call."""
    wrote_late: bool
    tables_in_order: Collection[str]
    unanswered: list[str]
    """For each question to the user that the task had no answer to, what its author should add."""

    def ignored_in(self, table: str) -> Set[str]: ...


def is_telling(key: str) -> bool:
    """Whether an id can be told wherever it stands. A short number might as well be an amount."""
    return bool(key) and (not key.isdecimal() or len(key) >= _SHORTEST_TELLING_NUMBER)


def renamings(before: Iterable[str], now: Iterable[str]) -> dict[str, str]:
    return {old: new for old, new in zip(before, now, strict=False) if old != new and is_telling(old)}


def rename(value: Any, renamed: Mapping[str, str]) -> Any:
    if not renamed:
        return value
    match value:
        case str():
            return whole_words(renamed).sub(lambda found: renamed[found[0]], value)
        case int() if str(value).isdecimal() and str(value) in renamed:
            new = renamed[str(value)]
            return int(new) if new.isdecimal() else new
        case dict():
            return {name: rename(item, renamed) for name, item in value.items()}
        case list():
            return [rename(item, renamed) for item in value]
    return value


def renamed_effect(effect: Effect, shape: Shape, renamed: Mapping[str, str]) -> Effect:
    before, after = rename(effect.before, renamed), rename(effect.after, renamed)
    if shape.key == OWN_KEY:
        return rekeyed(effect, before, after)
    return Effect(table=effect.table, key=rename(effect.key, renamed), before=before, after=after)


def rekeyed(effect: Effect, before: Json | None, after: Json | None) -> Effect:
    """The effect with other ids in its rows, for a table whose keys are made from its cells and so must follow them."""
    old, new = effect.row, after or before or {}
    stem, mark, copy = effect.key.partition(" #")
    if stem == content_key(old):
        stem = content_key(new)
    else:
        cells = {
            str(old[column]): str(new[column]) for column in old if column != OWN_KEY and old[column] != new[column]
        }
        stem = whole_words(cells).sub(lambda found: cells[found[0]], stem)
    key = stem + mark + copy
    before, after = (row and row | {OWN_KEY: key} for row in (before, after))
    return Effect(table=effect.table, key=key, before=before, after=after)


def generated_in(effects: Iterable[Effect], shapes: Mapping[str, Shape]) -> list[str]:
    return [effect.key for effect in effects if effect.action == "insert" and shapes[effect.table].key != OWN_KEY]


class SameIds:
    """Shows a server that draws its ids at random as if it had drawn those of an earlier attempt."""

    def __init__(self, backend: Backend, earlier: Sequence[Event], shapes: Mapping[str, Shape]) -> None:
        self._backend, self._shapes = backend, shapes
        self._calls = deque(event for event in earlier if event.tool)
        self._unclaimed = [
            (event, effect)
            for event in earlier
            for effect in event.effects
            if effect.table in shapes and generated_in([effect], shapes)
        ]
        self._live: dict[str, str] = {}
        """The id that each earlier row has now."""
        self._told: dict[str, str] = {}
        """What the server's answers now hold in place of each word like an id. Its row may not be stored yet."""
        self._effects: list[Effect] = []
        self._then = [effect for event in earlier for effect in event.effects if effect.table in shapes]
        self._now: list[Effect] = []

    async def list_tools(self) -> list[ToolSpec]:
        return await self._backend.list_tools()

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        result = await self._backend.call(tool, rename(arguments, self._told | self._live))
        earlier = self._earlier_call(tool, arguments)
        if earlier:
            self._told = _ids_that_differ(earlier.text, result.text) | self._told
        self._effects = self._as_earlier(await self._backend.effects(), earlier)
        shown = {now: old for old, now in self._told.items()} | self._shown
        return result.model_copy(update={"text": rename(result.text, shown)})

    async def effects(self) -> list[Effect]:
        return self._effects

    async def settle(self) -> list[Effect]:
        if not isinstance(self._backend, Settling):
            return []
        return self._as_earlier(await self._backend.settle(), None)

    def missed_a_write(self) -> bool:
        """Whether the earlier attempt left a change that its calls, made again and settled, have not.

        An agent can write to a shared store through another door, such as a REST API. No replay can judge that attempt.
        """
        if not isinstance(self._backend, Outside) or not self._backend.is_shared:
            return False
        left = net(self._now)
        for old in net(self._then):
            match = next((new for new in left if _is_same_change(old, new)), None)
            if match:
                left.remove(match)
            elif old.action != "update" or _changed_columns(old) - self._backend.ignored_in(old.table):
                return True
        return False

    @property
    def _shown(self) -> dict[str, str]:
        return {live: old for old, live in self._live.items()}

    def _earlier_call(self, tool: str, arguments: Json) -> Event | None:
        """Some of the earlier calls never reached the server, so they are passed over."""
        if not any((event.tool, event.arguments) == (tool, arguments) for event in self._calls):
            return None
        while (self._calls[0].tool, self._calls[0].arguments) != (tool, arguments):
            self._calls.popleft()
        return self._calls.popleft()

    def _as_earlier(self, effects: list[Effect], call: Event | None) -> list[Effect]:
        for effect in effects:
            if generated_in([effect], self._shapes) and (old := self._earlier_key(effect, call)):
                self._live |= renamings([old], [effect.key])
        shown = self._shown
        if shown:
            effects = [renamed_effect(effect, self._shapes[effect.table], shown) for effect in effects]
        self._now += effects
        return effects

    def _earlier_key(self, new: Effect, call: Event | None) -> str | None:
        """Rows go by their content, since a store may list them by their random keys, or show them after a later call."""
        shape, row = self._shapes[new.table], rename(new.row, self._shown)
        candidates = []
        for place, (event, old) in enumerate(self._unclaimed):
            if old.table == new.table:
                differing = {name for name in old.row.keys() & row.keys() if old.row[name] != row[name]} - {shape.key}
                if event is call or differing <= shape.references.keys():
                    is_told = self._told.get(old.key, old.key) == new.key
                    candidates.append((event is not call, len(differing), not is_told, place))
        if candidates:
            return self._unclaimed.pop(min(candidates)[-1])[1].key
        return next((old for old, told in self._told.items() if told == new.key), None)


def _is_same_change(old: Effect, new: Effect) -> bool:
    """The suite may since have been told to ignore a column, or to read one, so only those in both rows count."""
    columns = (old.row.keys() & new.row.keys()) - {OWN_KEY}
    return (old.table, old.action) == (new.table, new.action) and all(old.row[c] == new.row[c] for c in columns)


def _changed_columns(update: Effect) -> set[str]:
    return {column for column, cell in update.row.items() if cell != (update.before or {}).get(column)}


def _ids_that_differ(earlier: str, now: str) -> dict[str, str]:
    """It finds none unless the two answers are the same in all else, but for numbers."""
    olds, news = _WORD.findall(earlier), _WORD.findall(now)
    if len(olds) != len(news):
        return {}
    pairs = {old: new for old, new in zip(olds, news, strict=True) if old != new and not old.isdecimal()}
    if set(pairs) & set(news):  # These are the same rows in another order.
        return {}
    return pairs if all(_ID_LIKE.fullmatch(old) or _ID_LIKE.fullmatch(new) for old, new in pairs.items()) else {}
