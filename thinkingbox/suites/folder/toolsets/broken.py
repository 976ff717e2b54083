"""Stands in for tools that an error has made unusable, so that a task file's own errors can still be found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NoReturn

from thinkingbox.base.error_lists import ErrorList
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.starting_rows import Columns, TypedRow
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.clocks import read_suite_clock
from thinkingbox.suites.folder.suite_rules import SuiteRules
from thinkingbox.suites.folder.task_files.rubrics import Judging
from thinkingbox.suites.folder.toolsets.interface import Toolset


class BrokenToolset:
    """Raises `cause` for whatever is not known. A list of errors holds it once, and holds nothing that follows from it.

    `described_by` gives the tools and tables, if those are known and only the starting state is not.
    """

    name = ""
    uses_real_clock = False
    capacity = None

    def __init__(self, cause: InputError, described_by: Toolset | None = None, rules: SuiteRules | None = None) -> None:
        # One error stands for a long list, which the caller has already.
        self._cause = cause.errors[0] if isinstance(cause, ErrorList) else cause
        self._described_by, self._rules = described_by, rules
        self.slots: Mapping[str, Slot] = {}
        self.judging = Judging()
        # This clock takes every date that the suite's own might.
        self.clock = replace(read_suite_clock(None), is_stated=True, has_time=True)

    @property
    def rules(self) -> SuiteRules:
        if self._rules is None:
            self._fail()
        return self._rules

    @property
    def setting(self) -> Setting:
        return self._description().setting

    @property
    def columns(self) -> Mapping[str, Columns]:
        return self._description().columns

    @property
    def tools(self) -> Mapping[str, ToolSpec]:
        return self._description().tools

    def check_rows(self, rows: Sequence[TypedRow]) -> NoReturn:
        self._fail()

    def stage(self, draft: Task, rows: Sequence[TypedRow]) -> NoReturn:
        self._fail()

    async def read_setup(self, node: Node, rows: Sequence[TypedRow], typing: ValueReader, now: datetime) -> NoReturn:
        self._fail()

    def build_file(self, file: Path, build: Callable[[], Task], cache: BuildCache) -> Task:
        return build()

    def _description(self) -> Toolset:
        if self._described_by is None:
            self._fail()
        return self._described_by

    def _fail(self) -> NoReturn:
        raise self._cause.with_traceback(None)
