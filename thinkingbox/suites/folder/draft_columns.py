"""Finds all that a server's suite must ignore for an import's drafts, so that the first command prints one block."""

from collections.abc import Iterable
from pathlib import Path

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.ignore_block import UnstableColumn, columns_in, report_columns
from thinkingbox.suites.folder.task_files.playback.own_wording import wording_columns
from thinkingbox.suites.folder.task_files.reading import read_task
from thinkingbox.suites.folder.toolsets.server import ServerToolset


def report_columns_of_drafts(files: Iterable[Path], toolset: ServerToolset, errors: ErrorCollector) -> None:
    """Build the drafts as `validate` would, and report their unstable columns with the tables that are written late.

    A draft's other errors are left to its reviewer, who has its notes.
    """
    cache = BuildCache(str(toolset.manifest), is_rebuilding=True)
    columns: list[UnstableColumn] = []
    for file in files:
        try:
            columns += wording_columns(read_task(file, toolset, cache, accept_draft=True))
        except InputError as error:
            columns += columns_in(error)
    report_columns([*columns, *toolset.late_tables()], toolset.manifest, errors)
