"""What a folder suite needs from its tools, to turn task files into tasks and to run them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol

from thinkingbox.base.parsing.starting_rows import Columns, TypedRow
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.clocks import SuiteClock
from thinkingbox.suites.folder.suite_rules import SuiteRules
from thinkingbox.suites.folder.task_files.rubrics import Judging


class Toolset(Protocol):
    name: str
    clock: SuiteClock
    """The clock of the suite's own rows, and of a task that gives no `now`."""
    uses_real_clock: bool
    """Whether the tools cannot be told a task's time."""
    slots: Mapping[str, Slot]
    """The tasks that the suite's own scenarios generate."""
    judging: Judging
    """What the suite asks the judge about every task."""

    @property
    def capacity(self) -> int | None:
        """How many episodes can be open at once, or None if each has its own copy of the data."""

    @property
    def rules(self) -> SuiteRules: ...

    @property
    def setting(self) -> Setting: ...

    @property
    def columns(self) -> Mapping[str, Columns]: ...

    @property
    def tools(self) -> Mapping[str, ToolSpec]: ...

    def check_rows(self, rows: Sequence[TypedRow]) -> None:
        """Refuse starting rows that the tables would not take, as far as that shows without starting a server."""

    def build_file(self, file: Path, build: Callable[[], Task], cache: BuildCache) -> Task:
        """Call `build`, which reads a task file and plays its steps, with any precautions that these tools need."""

    def stage(self, draft: Task, rows: Sequence[TypedRow]) -> AbstractAsyncContextManager[tuple[Task, Backend]]:
        """Give a draft task these starting rows, and open a backend in that starting state."""
