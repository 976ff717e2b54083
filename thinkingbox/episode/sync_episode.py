"""An episode for code that does not await."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Self

from anyio.from_thread import start_blocking_portal

from thinkingbox.base.records.events import Event, ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.episode.episode import Episode


class SyncEpisode:
    """An `Episode` without `await`, used as `with SyncEpisode(task) as episode`. It also works inside a running loop."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._episode = Episode(task)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            stack.enter_context(self._portal.wrap_async_context_manager(self._episode))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def events(self) -> list[Event]:
        return self._episode.events

    @property
    def ended(self) -> bool:
        return self._episode.ended

    def tools(self) -> list[ToolSpec]:
        return self._portal.call(self._episode.tools)

    def call(self, tool: str, arguments: Json | str | None = None) -> ToolResult:
        return self._portal.call(self._episode.call, tool, arguments)

    def say(self, text: str) -> str | None:
        return self._portal.call(self._episode.say, text)

    def finish(self) -> Verdict:
        return self._portal.call(self._episode.finish)

    def replay(self, events: Iterable[Event]) -> None:
        self._portal.call(self._episode.replay, events)
