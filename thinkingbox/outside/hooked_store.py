"""A server at a URL, over any store. The suite's own code resets the store and reads it."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cached_property
from http import HTTPStatus
from itertools import cycle
from pathlib import Path
from types import ModuleType
from typing import Any

from filelock import FileLock, Timeout

from thinkingbox.blocking import blocking
from thinkingbox.errors import AuthoringError, ServerFault
from thinkingbox.importing import blame
from thinkingbox.outside.connection import Hidden, connected
from thinkingbox.outside.snapshots import Layout, State, state_of, with_strays
from thinkingbox.outside.stores import Found, Session, declared
from thinkingbox.records.data import Rows, digest
from thinkingbox.serving.mcp_versions import http_transport
from thinkingbox.suite.cache import cache_root
from thinkingbox.typed.nodes import Node
from thinkingbox.typed.rows import Columns, TypedRow

_SECONDS_BETWEEN_TRIES = 0.02
_MOST_LAST_LOOKS = 50


class HookedStore:
    advice = "`reset` must undo all that a trial can do, and nothing else may use the store. Ignore a column of times."
    is_shared = True
    pause = 0.2

    def __init__(
        self, urls: Sequence[str], headers: Mapping[str, str], hooks: ModuleType, tables: Node | None, hidden: Hidden
    ) -> None:
        self._urls, self._headers, self._hooks, self._tables, self._hidden = urls, headers, hooks, tables, hidden
        for name, parameters in {"reset": ["url", "rows"], "snapshot": ["url"]}.items():
            try:
                inspect.signature(getattr(hooks, name)).bind(*parameters)
            except (AttributeError, TypeError):
                raise AuthoringError(f"{hooks.__file__} must define {name}({', '.join(parameters)}).") from None

    @property
    def layouts(self) -> dict[str, Layout]:
        return self._declared[0]

    @property
    def columns(self) -> dict[str, Columns]:
        return self._declared[1]

    def vet(self, rows: Sequence[TypedRow]) -> None:
        """Only `reset` can tell."""

    @asynccontextmanager
    async def open(self, rows: Rows) -> AsyncIterator[Session]:
        refusal = ""
        latest: State = {}

        async def look() -> State:
            nonlocal latest
            latest = state_of(with_strays(await self._snapshot(url), self.columns), layouts)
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

        layouts = self.layouts
        async with self._free_url() as url:
            await self._run("reset", url, {table: [dict(row) for row in batch] for table, batch in rows.items()})
            transport = http_transport(url, self._headers, on_status)
            async with AsyncExitStack() as client:
                connection = await client.enter_async_context(connected(transport, lambda: refusal, self._hidden))
                yield Session(connection, look, leave)

    @cached_property
    def _declared(self) -> tuple[dict[str, Layout], dict[str, Columns]]:
        """It takes no lock, since only the names of the tables are used."""
        return declared(
            {name: Found(Layout()) for name in sorted(blocking(self._snapshot(self._urls[0])))}, self._tables
        )

    async def _snapshot(self, url: str) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        tables = await self._run("snapshot", url)
        batches = tables.values() if isinstance(tables, Mapping) and tables else [None]
        if not all(isinstance(batch, Sequence) and all(isinstance(row, Mapping) for row in batch) for batch in batches):
            raise AuthoringError(
                f"{self._hooks.__file__}: snapshot must return each table's name with a list of dicts."
            )
        return dict(tables)

    async def _run(self, name: str, *arguments: Any) -> Any:
        hook: Callable[..., Any] = getattr(self._hooks, name)
        try:
            return await (
                hook(*arguments) if inspect.iscoroutinefunction(hook) else asyncio.to_thread(hook, *arguments)
            )
        except Exception as error:
            place = blame(error, Path(str(self._hooks.__file__)).parent)
            raise ServerFault(f"The hook {name} failed. {place}") from error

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
