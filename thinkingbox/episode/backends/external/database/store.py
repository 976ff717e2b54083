"""The store of a server at a URL whose database thinkingbox saves, reads and puts back by itself."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, closing, suppress
from datetime import datetime
from functools import cached_property

from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.parsing.starting_rows import TypedRow
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.serialization import Json, Rows, canonical_json
from thinkingbox.episode.backends.external import store_backend
from thinkingbox.episode.backends.external.database.address import DatabaseAddress
from thinkingbox.episode.backends.external.database.backup import Backup, Undo
from thinkingbox.episode.backends.external.database.late_writes import LateWrites, WatchPolicy, seconds_to_watch
from thinkingbox.episode.backends.external.database.tables import Table, discovered
from thinkingbox.episode.backends.external.database.trial import TrialDatabase
from thinkingbox.episode.backends.external.snapshots import State
from thinkingbox.episode.backends.external.store_interface import StoreSession
from thinkingbox.episode.backends.external.table_settings import DiscoveredTable, DiscoveringStore
from thinkingbox.episode.backends.external.tool_connection import credentials_in
from thinkingbox.episode.backends.external.url_server import SECONDS_BETWEEN_TRIES, UrlServer
from thinkingbox.episode.server_queue import queueing


class DatabaseStore(DiscoveringStore):
    """Each trial starts from what the database holds, with the task's rows added, and leaves it as it was."""

    advice = (
        "Nothing else may use the database during a run, and a run cannot go on after the database is seeded anew. "
        "If it is a time, a random value or a row of the service's log, ignore it in the suite."
    )
    is_shared = True
    pause = 0.2

    def __init__(self, server: UrlServer, databases: Mapping[str, DatabaseAddress], tables: Node | None) -> None:
        """`databases` has the database behind each of the server's URLs."""
        super().__init__(tables)
        self._server, self._databases = server, databases
        self.urls = server.urls
        self.is_told_the_time = server.is_told_the_time
        self.watching = WatchPolicy()
        self._late = {url: LateWrites(address, self.watching) for url, address in databases.items()}
        self._rehearsed: set[str] = set()
        self._places: dict[str, Node] = {}

    def check_rows(self, rows: Sequence[TypedRow]) -> None:
        """Note where each row is written. Only inserting it shows whether it fits, and the error then names that line."""
        self._places |= {canonical_json([row.table, row.cells]): row.node for row in rows}

    @asynccontextmanager
    async def open(self, rows: Rows, protocol: str | None, now: datetime | None = None) -> AsyncIterator[StoreSession]:
        tables, layouts = self._reflected[0], self.layouts
        async with self._server.free_url() as url:
            credentials = credentials_in(self._server.headers, self._server.options.secrets)
            database = self._databases[url].connect()
            trial = TrialDatabase(database, tables, layouts, credentials.values(), self._late[url])
            try:
                with queueing():  # Another machine or user may have the database, or another URL lead to it.
                    while not database.try_lock():
                        await asyncio.sleep(SECONDS_BETWEEN_TRIES)
                await asyncio.to_thread(trial.begin, rows, self._refuse_row, rehearse=url not in self._rehearsed)
                self._rehearsed.add(url)
                async with self._session(url, protocol, now, trial) as session:
                    yield session
            finally:
                trial.end()  # This is not awaited, so that it cannot be cancelled.

    @asynccontextmanager
    async def _session(
        self, url: str, protocol: str | None, now: datetime | None, trial: TrialDatabase
    ) -> AsyncIterator[StoreSession]:
        """Connect. Even a trial that is abandoned waits for late writes, which would otherwise stay in the database."""
        reads = 0
        is_settled = False

        async def read() -> State:
            nonlocal reads
            reads += 1
            return await asyncio.to_thread(trial.read)

        async def close_and_read() -> State:
            nonlocal is_settled
            state = await session.close_and_read()
            is_settled = True
            return state

        async def replace_texts(replace: Callable[[str], str]) -> None:
            await asyncio.to_thread(trial.replace_texts, replace)

        async def wait_for_late_writes() -> None:
            if trial.needs_watch(self.pause):
                await asyncio.sleep(max(seconds_to_watch(), self.pause))
                await asyncio.to_thread(trial.learn_late_writes, self.pause)
            elif reads > 1 and not is_settled:  # The first reading comes before any call.
                await asyncio.sleep(max(store_backend.SECONDS_FOR_A_LATE_WRITE, self.pause))

        try:
            async with self._server.session(url, protocol, now, read, self.pause) as session:
                yield StoreSession(session.connection, session.read_state, close_and_read, replace_texts)
        except BaseException:
            with suppress(InputError, ServerError):
                await wait_for_late_writes()
            raise
        await wait_for_late_writes()

    def has_ever_been_written(self) -> bool:
        """Whether any command has seen a call change the database, which shows that it is the server's."""
        return any(late.notes.get("watches") for late in self._late.values())

    def recover(self, undo: Undo | None) -> dict[str, bool]:
        """Undo what a killed run left. Return each database's name, with whether there was anything to undo."""
        found = {}
        for url, address in self._databases.items():
            with closing(address.connect()) as database:
                if not database.try_lock():
                    raise InputError(f"A trial is using {database.name} now. Let its run end, or stop it.")
                found[database.name] = Backup(database, database.reflect(), self._late[url].undone).recover(undo)
        return found

    def _refuse_row(self, table: str, row: Json, cause: str) -> InputError:
        place = self._places.get(canonical_json([table, row]))
        return place.error(cause) if place else InputError(cause)

    @cached_property
    def _reflected(self) -> tuple[dict[str, Table], list[str]]:
        """All the tables, and the names of those that are the service's own."""
        with closing(next(iter(self._databases.values())).connect()) as database:
            tables = database.reflect()
            names = [name for name in tables if not database.is_internal(name)]
        if not names:
            raise InputError(f"The database {database.name} has no table. Run the service's migrations first.")
        return tables, names

    def _discover_tables(self) -> dict[str, DiscoveredTable]:
        tables, names = self._reflected
        return {name: discovered(tables[name], tables) for name in names}
