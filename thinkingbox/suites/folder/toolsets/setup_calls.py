"""Makes the calls of a task's `setup` on its server.

The calls are made again before each trial, so a new row must get the same id each time. A counter is reset, which
sees to that. A random id is replaced, in the database, by one that follows from the call's place in the list.
"""

import asyncio
import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from thinkingbox.base.errors import ServerError
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader, read_texts
from thinkingbox.base.records.effects import Effect, whole_word_pattern
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.episode.backends.external.snapshots import State, effects_between
from thinkingbox.episode.backends.external.store_backend import WriteTiming
from thinkingbox.episode.backends.external.store_interface import Store, StoreSession
from thinkingbox.suites.folder.task_files.playback.unstable_values import looks_random
from thinkingbox.suites.folder.task_files.setup import Setup, with_ids
from thinkingbox.suites.folder.task_files.steps import read_tool

_UUID = re.compile(r"[0-9a-f]{8}(-?)[0-9a-f]{4}\1[0-9a-f]{4}\1[0-9a-f]{4}\1[0-9a-f]{12}")
_RANDOM_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_NAME = re.compile(r"[A-Z][A-Z0-9_-]+")


class SetupRun:
    """Makes one task's setup calls in an open store."""

    def __init__(self, session: StoreSession, store: Store, timing: WriteTiming) -> None:
        self._session, self._layouts, self._timing = session, store.layouts, timing
        self._pause = store.pause
        self._calls: list[Json] = []
        self._ids: dict[str, str] = {}
        self._state: State = {}
        self.changed_nothing = False

    async def read(self, node: Node, typing: ValueReader) -> Setup:
        """Read a task file's calls and make them, to learn the ids that they name."""
        start = self._state = await self._session.read_state()
        for item in node.items():
            await self._read_call(item, typing)
            for effect in effects_between(start, self._state):
                if effect.action == "delete":
                    raise item.error(f"This deletes a row of {effect.table}. A setup may only add and change rows.")
        await self._wait_for_late_writes()
        if await self._session.close_and_read() == start and self._calls:
            self.changed_nothing = True
            raise node.refuse(
                "these calls change no graded table. Check their arguments. Is the suite's database the one that the server uses?"
            )
        return Setup(self._calls, self._ids)

    async def repeat(self, calls: Sequence[Json]) -> None:
        """Make a built task's calls again."""
        self._state = await self._session.read_state()
        for call in calls:
            await self._call(call)
        await self._wait_for_late_writes()

    async def _wait_for_late_writes(self) -> None:
        await asyncio.sleep(self._pause)
        await self._timing.wait_after({call["tool"] for call in self._calls}, self._state, self._session.read_state)

    async def _read_call(self, node: Node, typing: ValueReader) -> None:
        parts = node.fields("arguments", "creates", required=["tool"])
        tools = {name: listed.spec for name, listed in self._session.connection.listed.items()}
        tool = read_tool(parts["tool"], tools)
        arguments = {}
        if "arguments" in parts:
            arguments = typing.read(with_ids(parts["arguments"], self._ids), tool.input_schema | {"type": "object"})
        try:
            ids = await self._call({"tool": tool.name, "arguments": arguments})
        except ServerError as fault:
            raise node.error(str(fault)) from None
        names = read_texts(parts.get("creates"))
        if len(names) > len(ids):
            raise node.error(f"`creates` names {len(names)} new rows, and the call makes {len(ids)}.")
        for name, key in zip(names, ids, strict=False):
            if not _NAME.fullmatch(name) or name in self._ids:
                raise parts["creates"].refuse(
                    f"{name} is replaced throughout the file, so it must be a new name in capitals, such as THE-ORDER."
                )
            self._ids[name] = key

    async def _call(self, call: Json) -> list[str]:
        """Make a call, and return the ids of its new rows. The one that its result gives as `id` comes first."""
        session = self._session
        result = await session.connection.call(call["tool"], call["arguments"])
        if result.error:
            raise ServerError(f"The setup call {call['tool']} answers with an error. {result.text[:500]}")
        before, self._state = self._state, await session.read_state()
        inserted = [effect for effect in effects_between(before, self._state) if effect.action == "insert"]
        new = [effect for effect in inserted if self._layouts[effect.table].generated]
        fixed = self._fixed_ids(new, canonical_json(call))
        if fixed:
            if session.replace_texts is None:
                raise ServerError(
                    f"The setup call {call['tool']} draws a random id, which thinkingbox can make the same in each "
                    "trial only in a `database` at a `url`. Put the row under `rows`."
                )
            pattern = whole_word_pattern(fixed)
            await session.replace_texts(lambda text: pattern.sub(lambda found: fixed[found[0]], text))
            self._state = await session.read_state()
        self._calls.append(call)
        keys = [_as_shown(effect.key, result.text) for effect in self._in_order(new)]
        main = _id_in(result.text)
        return [fixed.get(key, key) for key in sorted(keys, key=lambda key: key != main)]

    def _fixed_ids(self, new: Sequence[Effect], sent: str) -> dict[str, str]:
        """Return the replacement of each random id, in each of its spellings."""
        fixed: dict[str, str] = {}
        for place, effect in enumerate(self._in_order(new)):
            if not looks_random(effect.key) or _as_shown(effect.key, sent) in sent:
                continue
            digits = hashlib.shake_128(f"{len(self._calls)}/{effect.table}/{place}".encode()).hexdigest(100)
            if found := _UUID.search(effect.key):
                old, made = UUID(found[0]), UUID(digits[:32], version=4)
                fixed |= {old.hex: made.hex, str(old): str(made)}
                fixed[effect.key] = effect.key.replace(found[0], fixed[found[0]])
            elif found := _RANDOM_RUN.search(effect.key):
                digits = digits[: len(found[0])]
                fixed[effect.key] = effect.key.replace(found[0], digits.upper() if found[0].isupper() else digits)
        return fixed

    def _in_order(self, new: Sequence[Effect]) -> list[Effect]:
        """Put new rows table by table, and in an order that does not depend on their random ids."""
        tables = list(self._layouts)
        ids = whole_word_pattern(effect.key for effect in new if looks_random(effect.key))

        def order(effect: Effect) -> tuple[int, str]:
            is_in_order = self._layouts[effect.table].in_order_of_insertion
            return tables.index(effect.table), "" if is_in_order else ids.sub("", canonical_json(effect.row))

        return sorted(new, key=order)


def _as_shown(key: str, text: str) -> str:
    """Return a key as a text spells it. A database may hold a UUID without the dashes that its API shows."""
    return str(UUID(key)) if _UUID.fullmatch(key) and str(UUID(key)) in text else key


def _id_in(result: str) -> str | None:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(result)["id"])
    return None
