"""What a task file needs of its suite."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from typing import Protocol

from thinkingbox.records.events import ToolSpec
from thinkingbox.records.run import Plan
from thinkingbox.records.task import Setting, Task
from thinkingbox.serving.backend import Backend
from thinkingbox.suite.domain import Slot
from thinkingbox.typed.rows import Columns, TypedRow


class Ground(Protocol):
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
