"""What a task file needs of its suite."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from typing import Protocol

from thinkingbox.base.parsing.rows import Columns, TypedRow
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.episode.backends.interface import Backend


class TaskHost(Protocol):
    name: str
    now: datetime
    """Of a task that names no other."""
    slots: Mapping[str, Slot]
    """The tasks that the suite's own scenarios make."""

    @property
    def setting(self) -> Setting: ...

    @property
    def columns(self) -> Mapping[str, Columns]: ...

    @property
    def tools(self) -> Mapping[str, ToolSpec]: ...

    def mount(self, name: str) -> None:
        """Let this process's episodes find the tools by this name."""

    def require_fit(self, plan: Plan, *, remote: bool) -> None: ...

    def stage(self, draft: Task, rows: Sequence[TypedRow]) -> AbstractAsyncContextManager[tuple[Task, Backend]]:
        """The task with these as its own starting rows, and its world at that start."""
