"""A new row may get another id when its call is made again."""

import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from thinkingbox.records.data import Json
from thinkingbox.records.effects import OWN_KEY, Effect, Shape
from thinkingbox.records.events import Event, ToolResult, ToolSpec
from thinkingbox.serving.backend import Backend
from thinkingbox.wording import HAN


def renamings(before: Iterable[str], now: Iterable[str]) -> dict[str, str]:
    """An id that is a number is left alone, since it cannot be told from an amount."""
    return {old: new for old, new in zip(before, now, strict=False) if old != new and old and not old.isdecimal()}


def rename(value: Any, renamed: Mapping[str, str]) -> Any:
    if not renamed:
        return value
    if isinstance(value, str):
        olds = "|".join(map(re.escape, sorted(renamed, key=len, reverse=True)))
        return re.sub(rf"(?<![^\W{HAN}])(?:{olds})(?![^\W{HAN}])", lambda match: renamed[match[0]], value)
    if isinstance(value, dict):
        return {name: rename(item, renamed) for name, item in value.items()}
    return [rename(item, renamed) for item in value] if isinstance(value, list) else value


def renamed_effect(effect: Effect, renamed: Mapping[str, str]) -> Effect:
    parts = {name: rename(getattr(effect, name), renamed) for name in ("key", "before", "after")}
    return effect.model_copy(update=parts)


def generated_in(effects: Iterable[Effect], shapes: Mapping[str, Shape]) -> list[str]:
    return [effect.key for effect in effects if effect.action == "insert" and shapes[effect.table].key != OWN_KEY]


class SameIds:
    """Shows a server that draws its ids at random as if it had drawn those of an earlier attempt."""

    def __init__(self, backend: Backend, earlier: Sequence[Event], shapes: Mapping[str, Shape]) -> None:
        self._backend, self._shapes = backend, shapes
        self._earlier = deque(event for event in earlier if event.effects)
        self._live: dict[str, str] = {}
        self._effects: list[Effect] = []

    async def list_tools(self) -> list[ToolSpec]:
        return await self._backend.list_tools()

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        result = await self._backend.call(tool, rename(arguments, self._live))
        effects = await self._backend.effects()
        if effects and self._earlier and (self._earlier[0].tool, self._earlier[0].arguments) == (tool, arguments):
            then = self._earlier.popleft().effects
            self._live |= renamings(generated_in(then, self._shapes), generated_in(effects, self._shapes))
        shown = {live: old for old, live in self._live.items()}
        self._effects = [renamed_effect(effect, shown) for effect in effects]
        return result.model_copy(update={"text": rename(result.text, shown)})

    async def effects(self) -> list[Effect]:
        return self._effects
