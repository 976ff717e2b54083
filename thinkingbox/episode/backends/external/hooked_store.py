"""Stores that the suite's own `reset` and `snapshot` hooks manage: behind a URL, or as files in a folder."""

import asyncio
import inspect
from abc import abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from types import ModuleType
from typing import Any

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.errors import AuthoringError, ServerError
from thinkingbox.base.importing import describe_error_in
from thinkingbox.base.parsing.starting_rows import TypedRow
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.effects import ADDED_KEY_COLUMN
from thinkingbox.base.records.serialization import Rows
from thinkingbox.episode.backends.external.snapshots import (
    NEW_TABLES,
    UNREADABLE,
    RawTables,
    State,
    TableLayout,
    state_of,
    with_new_tables,
)
from thinkingbox.episode.backends.external.stdio_server import NOW, StdioServer, trial_folder
from thinkingbox.episode.backends.external.store_interface import StoreSession
from thinkingbox.episode.backends.external.table_settings import DiscoveredTable, DiscoveringStore
from thinkingbox.episode.backends.external.url_server import UrlServer
from thinkingbox.episode.mcp.client.options import ConnectionOptions


class Hooks:
    """A suite's `reset` and `snapshot` functions. Their first argument is the store's URL or folder."""

    def __init__(self, module: ModuleType, place: str) -> None:
        self._module = module
        reset = getattr(module, "reset", None)
        third = list(inspect.signature(reset).parameters.values())[2:3] if callable(reset) else []
        # A `now` with a default is the hook's own business, and does not ask for the task's time.
        self.takes_now = any(each.name == "now" and each.default is each.empty for each in third)
        of_reset = [place, "rows", "now"] if self.takes_now else [place, "rows"]
        for name, parameters in {"reset": of_reset, "snapshot": [place]}.items():
            try:
                inspect.signature(getattr(module, name)).bind(*parameters)
            except (AttributeError, TypeError):
                raise AuthoringError(f"{module.__file__} must define {name}({', '.join(parameters)}).") from None

    async def reset(self, place: str | Path, rows: Rows, now: datetime | None = None) -> None:
        copies = {table: [dict(row) for row in batch] for table, batch in rows.items()}
        await self._run("reset", place, copies, *([now] if self.takes_now else []))

    async def snapshot(self, place: str | Path) -> RawTables:
        tables = await self._run("snapshot", place)
        if not (isinstance(tables, Mapping) and tables and all(map(_is_list_of_rows, tables.values()))):
            raise AuthoringError(
                f"{self._module.__file__}: snapshot must return each table's name with a list of dicts."
            )
        return dict(tables)

    async def _run(self, name: str, *arguments: Any) -> Any:
        hook: Callable[..., Any] = getattr(self._module, name)
        try:
            if inspect.iscoroutinefunction(hook):
                return await hook(*arguments)
            return await asyncio.to_thread(hook, *arguments)
        except Exception as error:
            place = describe_error_in(error, Path(str(self._module.__file__)).parent)
            raise ServerError(f"The hook {name} failed. {place}") from error


def _is_list_of_rows(value: Any) -> bool:
    return isinstance(value, Sequence) and all(isinstance(row, Mapping) for row in value)


class HookedStore(DiscoveringStore):
    """The base class of stores whose tables are discovered by calling `snapshot`."""

    def __init__(self, hooks: Hooks, tables: Node | None) -> None:
        super().__init__(tables)
        self._hooks = hooks

    def check_rows(self, rows: Sequence[TypedRow]) -> None:
        """Accept any rows, because only `reset` can tell whether they fit."""

    @abstractmethod
    async def _first_snapshot(self) -> RawTables:
        """Return a snapshot from which to learn the names of the tables."""

    def _discover_tables(self) -> dict[str, DiscoveredTable]:
        return {name: DiscoveredTable(TableLayout()) for name in sorted(run_sync(self._first_snapshot()))}

    def _state_of(self, tables: RawTables) -> State:
        return state_of(with_new_tables(tables, self.columns), self.layouts)


class FolderStore(HookedStore):
    """A store of files. Each trial gets a new folder and its own server process."""

    advice = "`reset` must write the same files each time. If it is a time or a random value, ignore it in the suite."
    is_shared = False
    pause = 0.0

    def __init__(self, program: StdioServer, hooks: Hooks, tables: Node | None) -> None:
        super().__init__(hooks, tables)
        self.program = program
        self.is_told_the_time = hooks.takes_now or program.mentions(NOW)

    @asynccontextmanager
    async def open(self, rows: Rows, protocol: str | None, now: datetime | None = None) -> AsyncIterator[StoreSession]:
        latest: State = {}

        async def read() -> State:
            tables = {name: list(map(dict, batch)) for name, batch in (await self._hooks.snapshot(folder)).items()}
            return self._state_of(ConnectionOptions(folder=folder).mask_folder(tables))

        async def read_state() -> State:
            nonlocal latest
            with suppress(ServerError):  # The server may hold a lock on its file. The final read sees the changes.
                latest = await read()
            return latest

        async def close_and_read() -> State:
            await server.aclose()
            try:
                return await read()
            except ServerError as fault:  # The files could be read at first, and only this trial has touched them.
                damage = {
                    UNREADABLE: {
                        ADDED_KEY_COLUMN: UNREADABLE,
                        "error": ConnectionOptions(folder=folder).mask_folder(str(fault)),
                    }
                }
                return latest | {NEW_TABLES: latest[NEW_TABLES] | damage}

        with trial_folder() as folder:
            await self._hooks.reset(folder, rows, now)
            latest = await read()
            async with AsyncExitStack() as server:
                yield StoreSession(
                    await server.enter_async_context(self.program.running(folder, protocol, now)),
                    read_state,
                    close_and_read,
                )

    async def _first_snapshot(self) -> RawTables:
        with trial_folder() as folder:
            await self._hooks.reset(folder, {}, datetime.now(UTC))
            return await self._hooks.snapshot(folder)


class UrlStore(HookedStore):
    """A store behind one or more server URLs. Each URL serves one trial at a time."""

    advice = "`reset` must undo all that a trial can do, and nothing else may use the store. Ignore a column of times."
    is_shared = True
    pause = 0.2

    def __init__(self, server: UrlServer, hooks: Hooks, tables: Node | None) -> None:
        super().__init__(hooks, tables)
        self._server, self.urls = server, server.urls
        self.is_told_the_time = hooks.takes_now or server.is_told_the_time

    @asynccontextmanager
    async def open(self, rows: Rows, protocol: str | None, now: datetime | None = None) -> AsyncIterator[StoreSession]:
        async def read() -> State:
            return self._state_of(await self._hooks.snapshot(url))

        _ = self.layouts  # Discover the tables before the first `reset`.
        async with self._server.free_url() as url:
            await self._hooks.reset(url, rows, now)
            async with self._server.session(url, protocol, now, read, self.pause) as session:
                yield session

    async def _first_snapshot(self) -> RawTables:
        return await self._hooks.snapshot(self._server.urls[0])
