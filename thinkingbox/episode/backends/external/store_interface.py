"""The interface of the data store behind an external server."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from thinkingbox.base.parsing.starting_rows import Columns, TypedRow
from thinkingbox.base.records.serialization import Rows
from thinkingbox.episode.backends.external.snapshots import State, TableLayout
from thinkingbox.episode.backends.external.tool_connection import ToolConnection


@dataclass(frozen=True)
class StoreSession:
    """One trial's connection to a server, with access to its store."""

    connection: ToolConnection
    read_state: Callable[[], Awaitable[State]]
    close_and_read: Callable[[], Awaitable[State]]
    """Closes the connection, so that the server flushes its writes, and then reads the store."""
    replace_texts: Callable[[Callable[[str], str]], Awaitable[None]] | None = None
    """Changes the text of each cell in the rows that this trial has written, in a store that allows it."""


class Store(Protocol):
    """The data behind an external server, which can be reset for a trial and read back."""

    advice: str
    """What to tell the author when a trial does not start in the expected state."""
    is_shared: bool
    """Whether trials must take turns with the store."""
    is_told_the_time: bool
    """Whether the server or `reset` is given a task's time. Otherwise the server goes by the real clock."""
    pause: float
    """The seconds after a call during which the server may still be working without any sign of it."""

    @property
    def layouts(self) -> Mapping[str, TableLayout]: ...

    @property
    def columns(self) -> Mapping[str, Columns]: ...

    def check_rows(self, rows: Sequence[TypedRow]) -> None:
        """Check that the store would accept these starting rows. An error names the row's file and line."""

    def open(
        self, rows: Rows, protocol: str | None, now: datetime | None = None
    ) -> AbstractAsyncContextManager[StoreSession]:
        """Connect to the server, with a store that starts with these rows and that no other trial uses meanwhile.

        `protocol` is the version of MCP that the task needs, if any, and `now` is the task's time.
        """
