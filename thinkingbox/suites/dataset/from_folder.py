"""Exports a suite in a folder as a dataset. A dataset cannot run code, so the suite must be data alone."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.task import NO_STEPS, Task
from thinkingbox.base.terminal.progress import with_progress
from thinkingbox.suites.dataset import layout
from thinkingbox.suites.dataset.writing import write_dataset
from thinkingbox.suites.folder.suite import FolderSuite
from thinkingbox.suites.folder.toolsets.sandbox import SandboxToolset

_ONLY_DATA = "cannot be a dataset, which holds only data"


def export_folder_suite(folder: Path, suite: FolderSuite, ids: Sequence[str], workers: int) -> int:
    """Write these tasks as the split `test`, and return how many there were."""
    tasks = _without_code(with_progress("Writing test", suite.load_tasks(ids, None, workers), len(ids)))
    return write_dataset(folder, {layout.TEST: tasks}, "", own_name=suite.folder.name)[layout.TEST]


def require_installed_tools(suite: FolderSuite) -> None:
    toolset = suite.toolset
    if not isinstance(toolset, SandboxToolset):
        raise InputError(
            f"{suite.folder} {_ONLY_DATA}: its tools and its database are those of its `server`. Share the folder itself."
        )
    if toolset.address:
        raise InputError(
            f"{suite.folder} {_ONLY_DATA}: its tools are its own Python `code`. Share the folder itself, or install "
            f"the domain as a package and write `domain: {suite.name}` in place of `code`."
        )


def _without_code(tasks: Iterable[Task]) -> Iterator[Task]:
    for task in tasks:
        if not task.solution.steps:
            raise InputError(f"{task.id} {NO_STEPS}")
        if own := [check.name for answer in task.right_answers() for check in answer.checks if check.code]:
            raise InputError(
                f"The suite {_ONLY_DATA}: {task.id} has the check {own[0]}, which is Python code in its `check_file`. "
                "Write it with `calls`, `never_calls`, `says` or `never_says`, or install it as a package."
            )
        yield task
