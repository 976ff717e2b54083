"""A server over any store: at a URL, or over the files in a folder. The suite's own code resets the store and reads it."""

import asyncio
import inspect
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from functools import cached_property
from http import HTTPStatus
from itertools import cycle
from pathlib import Path
from types import ModuleType
from typing import Any

from filelock import FileLock, Timeout

from thinkingbox.base.async_bridge import blocking
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.errors import AuthoringError, ServerFault
from thinkingbox.base.importing import blame
from thinkingbox.base.parsing.nodes import Node
from thinkingbox.base.parsing.rows import Columns, TypedRow
from thinkingbox.base.records.effects import OWN_KEY
from thinkingbox.base.records.serialization import Rows, digest
from thinkingbox.episode.backends.external.connection import connected
from thinkingbox.episode.backends.external.snapshots import (
    STRAYS,
    UNREADABLE,
    Layout,
    State,
    Tables,
    state_of,
    with_strays,
)
from thinkingbox.episode.backends.external.stdio_server import Program, trial_folder
from thinkingbox.episode.backends.external.stores import Found, Session, declared
from thinkingbox.episode.mcp.client.options import Options
from thinkingbox.episode.mcp.sdk_versions import http_transport

_SECONDS_BETWEEN_TRIES = 0.02
_MOST_LAST_LOOKS = 50


class Hooks:
    """A suite's `reset` and `snapshot`. Their first argument is the place of the store, which is a URL or a folder."""

    def __init__(self, module: ModuleType, place: str) -> None:
        self._module = module
        for name, parameters in {"reset": [place, "rows"], "snapshot": [place]}.items():
            try:
                inspect.signature(getattr(module, name)).bind(*parameters)
            except (AttributeError, TypeError):
                raise AuthoringError(f"{module.__file__} must define {name}({', '.join(parameters)}).") from None

    async def reset(self, place: str | Path, rows: Rows) -> None:
        await self._run("reset", place, {table: [dict(row) for row in batch] for table, batch in rows.items()})

    async def snapshot(self, place: str | Path) -> Tables:
        tables = await self._run("snapshot", place)
        batches = tables.values() if isinstance(tables, Mapping) and tables else [None]
        if not all(isinstance(batch, Sequence) and all(isinstance(row, Mapping) for row in batch) for batch in batches):
            raise AuthoringError(
                f"{self._module.__file__}: snapshot must return each table's name with a list of dicts."
            )
        return dict(tables)

    async def _run(self, name: str, *arguments: Any) -> Any:
        hook: Callable[..., Any] = getattr(self._module, name)
        try:
            return await (
                hook(*arguments) if inspect.iscoroutinefunction(hook) else asyncio.to_thread(hook, *arguments)
            )
        except Exception as error:
            place = blame(error, Path(str(self._module.__file__)).parent)
            raise ServerFault(f"The hook {name} failed. {place}") from error


class HookedStore(ABC):
    def __init__(self, hooks: Hooks, tables: Node | None) -> None:
        self._hooks, self._tables = hooks, tables

    @property
    def layouts(self) -> dict[str, Layout]:
        return self._declared[0]

    @property
    def columns(self) -> dict[str, Columns]:
        return self._declared[1]

    def vet(self, rows: Sequence[TypedRow]) -> None:  # noqa: B027
        """Only `reset` can tell."""

    @abstractmethod
    async def _first_snapshot(self) -> Tables:
        """Only the names of its tables are used."""

    @cached_property
    def _declared(self) -> tuple[dict[str, Layout], dict[str, Columns]]:
        return declared({name: Found(Layout()) for name in sorted(blocking(self._first_snapshot()))}, self._tables)

    def _state_of(self, tables: Tables) -> State:
        return state_of(with_strays(tables, self.columns), self.layouts)


class FolderStore(HookedStore):
    """Each trial has a new folder, and its own process of the server."""

    advice = "`reset` must write the same files each time. If it is a time or a random value, ignore it in the suite."
    is_shared = False
    pause = 0.0

    def __init__(self, program: Program, hooks: Hooks, tables: Node | None) -> None:
        super().__init__(hooks, tables)
        self._program = program

    @asynccontextmanager
    async def open(self, rows: Rows, protocol: str | None) -> AsyncIterator[Session]:
        latest: State = {}

        async def read() -> State:
            tables = {name: list(map(dict, batch)) for name, batch in (await self._hooks.snapshot(folder)).items()}
            return self._state_of(Options(folder=folder).shown(tables))

        async def look() -> State:
            nonlocal latest
            with suppress(ServerFault):  # The server may hold a lock on its file. The last look finds what has changed.
                latest = await read()
            return latest

        async def leave() -> State:
            await server.aclose()
            try:
                return await read()
            except ServerFault as fault:  # The files could be read at first, and only this trial has touched them.
                damage = {UNREADABLE: {OWN_KEY: UNREADABLE, "error": Options(folder=folder).shown(str(fault))}}
                return latest | {STRAYS: latest[STRAYS] | damage}

        with trial_folder() as folder:
            await self._hooks.reset(folder, rows)
            latest = await read()
            async with AsyncExitStack() as server:
                yield Session(await server.enter_async_context(self._program.running(folder, protocol)), look, leave)

    async def _first_snapshot(self) -> Tables:
        with trial_folder() as folder:
            await self._hooks.reset(folder, {})
            return await self._hooks.snapshot(folder)


class UrlStore(HookedStore):
    advice = "`reset` must undo all that a trial can do, and nothing else may use the store. Ignore a column of times."
    is_shared = True
    pause = 0.2

    def __init__(
        self, urls: Sequence[str], headers: Mapping[str, str], options: Options, hooks: Hooks, tables: Node | None
    ) -> None:
        super().__init__(hooks, tables)
        self._urls, self._headers, self._options = urls, headers, options

    @asynccontextmanager
    async def open(self, rows: Rows, protocol: str | None) -> AsyncIterator[Session]:
        refusal = ""
        latest: State = {}

        async def look() -> State:
            nonlocal latest
            latest = self._state_of(await self._hooks.snapshot(url))
            return latest

        async def leave() -> State:
            await client.aclose()
            for _ in range(_MOST_LAST_LOOKS):
                earlier = latest
                if await look() == earlier:
                    break
                await asyncio.sleep(self.pause)  # A store that has changed by itself may not have finished.
            return latest

        def on_status(status: int, name: str) -> None:
            nonlocal refusal
            refusal = "" if status < HTTPStatus.MULTIPLE_CHOICES else f"It answered HTTP {status} {name}".strip() + "."

        _ = self.layouts  # The tables are learnt before any `reset`.
        async with self._free_url() as url:
            await self._hooks.reset(url, rows)
            transport = http_transport(url, self._headers, on_status)
            async with AsyncExitStack() as client:
                options = replace(self._options.preferring(protocol), url=url)
                connection = await client.enter_async_context(connected(transport, lambda: refusal, options))
                yield Session(connection, look, leave)

    async def _first_snapshot(self) -> Tables:
        return await self._hooks.snapshot(self._urls[0])

    @asynccontextmanager
    async def _free_url(self) -> AsyncIterator[str]:
        """One trial at a time has a URL, over all the runs and processes of this user."""
        (folder := cache_root() / "locks").mkdir(parents=True, exist_ok=True)
        for url in cycle(self._urls):
            lock = FileLock(folder / digest(url), thread_local=False)
            with suppress(Timeout):
                lock.acquire(blocking=False)
                break
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
        try:
            yield url
        finally:
            lock.release()
