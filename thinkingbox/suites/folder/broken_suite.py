"""Finds what is wrong in the task files of a suite that has an error of its own, so that one command reports both."""

from collections.abc import Iterable
from pathlib import Path

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.suite_rules import SuiteRules
from thinkingbox.suites.folder.task_files.reading import read_task
from thinkingbox.suites.folder.toolsets.broken import BrokenToolset
from thinkingbox.suites.folder.toolsets.interface import Toolset
from thinkingbox.suites.folder.toolsets.sandbox import SandboxToolset


def raise_with_task_errors(
    of_suite: ErrorCollector, files: Iterable[Path], toolset: Toolset | None, rules: SuiteRules | None
) -> None:
    """Raise a suite's errors, if it has any, together with those of these files. No server is started, and no step played.

    `toolset` and `rules` are None if they could not be read.
    """
    try:
        of_suite.raise_any()
    except InputError as cause:
        errors = ErrorCollector()
        errors.add(cause)
        described_by = None
        if isinstance(toolset, SandboxToolset):
            described_by = toolset.without_shared_rows()
            with errors:
                _ = toolset.setting
        stand_in = BrokenToolset(cause, described_by, rules)
        for file in files:
            with errors:
                read_task(file, stand_in, BuildCache())
        errors.raise_any()
