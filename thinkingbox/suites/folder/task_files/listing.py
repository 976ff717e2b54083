"""Finds a suite's task files, and reads what a selection needs to know of them."""

from collections.abc import Callable, Mapping
from pathlib import Path

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.yaml_files import SUFFIXES
from thinkingbox.suites.folder.manifest import NAME_PATTERN
from thinkingbox.suites.folder.task_files.reading import read_task_fields, workflow_of


def find_task_files(folder: Path, is_scenario: Callable[[str], bool], errors: ErrorCollector) -> dict[str, Path]:
    """Return each task file by its name, which is its task's id. An editor's leftovers are skipped."""
    found: dict[str, Path] = {}
    for file in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "_", "~", "#")) for part in file.parts[len(folder.parts) :])
        if hidden or file.suffix.lower() not in SUFFIXES:
            continue
        if not NAME_PATTERN.fullmatch(file.stem):
            cause = "its name is its id, so use only letters, digits, dots, dashes and underscores."
            errors.add(InputError(f"{file}: {cause}"))
        elif is_scenario(file.stem) or file.stem in found:
            errors.add(InputError(f"{file} has the id {file.stem}, and so has {found.get(file.stem, 'a scenario')}."))
        else:
            found[file.stem] = file
    return found


def read_workflows(files: Mapping[str, Path], errors: ErrorCollector) -> dict[str, str]:
    """Return the workflow of each task file that has valid YAML and known keys."""
    workflows = {}
    for task_id, file in files.items():
        with errors:
            workflows[task_id] = workflow_of(file, read_task_fields(file))
    return workflows
