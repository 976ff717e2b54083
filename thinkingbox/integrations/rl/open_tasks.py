"""Opens the suite that a training environment serves."""

from functools import cache
from pathlib import Path

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.terminal.output import print_note
from thinkingbox.domain.generation.manifest import require_installed_suite, suite_names
from thinkingbox.integrations.rl.folder_tasks import FolderTasks
from thinkingbox.integrations.rl.task_source import InstalledTasks, TaskSource
from thinkingbox.suites.folder.suite import FolderSuite
from thinkingbox.suites.installed.catalog import TRAIN
from thinkingbox.suites.installed.suite import is_installed
from thinkingbox.suites.loading import is_suite_folder, open_suite


def open_tasks(reference: str | Path, train_seed: int = 0, fresh: str | None = None) -> TaskSource:
    """Open an installed suite or a suite's folder. Only the person who starts the environment may name it."""
    if reference == TRAIN:
        raise InputError(
            "In a training environment, train is a split of every suite, and is the default. "
            "Name no suite to train on the domains of core, or name dual or live for theirs."
        )
    if isinstance(reference, str) and is_installed(reference):
        return InstalledTasks(require_installed_suite(reference), train_seed, fresh)
    suite = open_suite(reference) if is_suite_folder(reference) else None
    if not isinstance(suite, FolderSuite):
        installed = suite_names()
        hint = f"A training environment serves {', '.join(installed)}, or a folder that has a suite.yaml."
        raise InputError(unknown_name_message("suite", str(reference), installed, hint))
    tasks = FolderTasks(suite, train_seed, fresh)
    if not tasks.has_scenarios:
        _note_shared_splits(suite.folder)
    return tasks


@cache
def _note_shared_splits(folder: Path) -> None:
    print_note(
        f"Both splits of {folder} are its task files. A model that trains on them must be scored on other tasks."
    )
