"""A dataset as a suite: `FOLDER` or `hf://OWNER/NAME`, with an optional `#SPLIT`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.extras import require_extra
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.base.terminal.output import format_count, print_note
from thinkingbox.domain.generation.manifest import load_manifest, suite_with_domains
from thinkingbox.suites.dataset import layout
from thinkingbox.suites.installed.suite import installed_names
from thinkingbox.suites.interface import Suite, with_link_targets
from thinkingbox.suites.selection import ListedTask, select_ids

if TYPE_CHECKING:
    from thinkingbox.suites.dataset.reading import Dataset


class DatasetSuite(Suite):
    """Tasks that are rows of data, and run on installed sandboxes.

    The files are read only when a task is needed, so a run can be graded again after its dataset has gone.
    """

    runs_own_code = False

    def __init__(self, place: str) -> None:
        super().__init__(place)
        self.name = place
        self._split = ""
        if "#" in place and not Path(place).is_dir():
            self.name, _, self._split = place.rpartition("#")
        self._is_on_hub = self.name.startswith("hf://")

    @property
    def reference(self) -> str:
        """The absolute folder, or the Hub's commit, so that it means the same after a branch has moved."""
        folder = self._dataset.folder
        source = f"{self.name.partition('@')[0]}@{folder.name}" if self._is_on_hub else str(folder.resolve())
        return f"{source}#{self._split}" if self._split else source

    def list_tasks(self) -> Sequence[ListedTask]:
        """With no split named it is `test`, even if that is empty: a score on `train` must never pass for one on it."""
        return self._dataset.rows_of(self._split or layout.TEST)

    def select(
        self, patterns: Sequence[str], domains: Sequence[str], levels: Sequence[int], limit: int | None, seed: int
    ) -> list[str]:
        place = f"the split {self._split or layout.TEST} of {self.name}"
        return select_ids(list(self.list_tasks()), patterns, domains, levels, limit, place, positions={})

    def build_task(self, task_id: str, fresh: str | int | None) -> Task:
        return self._dataset.task(task_id)

    def load_tasks(
        self, ids: Sequence[str], fresh: str | None = None, workers: int = 1, *, checked: bool = True
    ) -> Iterator[Task]:
        """Read the rows in this process. Unless `checked`, an edited row may contradict its own expected state."""
        for task_id in ids:
            yield self._dataset.task(task_id, checked=checked)
        edited = self._dataset.edited.intersection(ids)
        if edited:
            print_note(f"Edited since the export, and used as edited: {format_count(len(edited), 'task')}.")

    def reload(self, stored: Task, fresh: str | None) -> Task:
        """A row is its task, and the run holds it."""
        return stored

    def version_of(self, entries: Sequence[TaskEntry], fresh: str | None) -> str | None:
        """Rows that are unchanged tasks of an installed suite have its version, which may be an earlier one."""
        manifest = load_manifest(suite_with_domains(entry.domain for entry in entries))
        return manifest.version_holding({entry.id: entry.hash for entry in entries})

    def check_fresh(self, ids: Sequence[str], fresh: str | int | None) -> None:
        if fresh is not None:
            raise InputError("A dataset's rows run as they are, and have no fresh twins. Export one with --fresh.")

    def tasks_needing_judge(self, ids: Sequence[str]) -> list[str]:
        if self._dataset.format == 1:  # It was exported with no such task, so its rows need not be read for this.
            return []
        return [task_id for task_id in ids if self._dataset.task(task_id, checked=False).needs_judge]

    def answer_paths(self) -> list[Path]:
        return with_link_targets(self._dataset.folder / layout.TASKS)

    @cached_property
    def _dataset(self) -> "Dataset":
        if self._is_on_hub:
            require_extra("dataset", "A dataset", "pyarrow", "huggingface_hub")
            from thinkingbox.suites.dataset.hub import Repo, pull

            folder = pull(Repo.named(self.name))
        else:
            folder = _dataset_folder(self.name)
            require_extra("dataset", "A dataset", "pyarrow")
        from thinkingbox.suites.dataset.reading import Dataset

        return Dataset(folder, self.name)


def _dataset_folder(place: str) -> Path:
    """Check that the folder is a dataset. Whatever names no other kind of suite ends up here, so errors list them all."""
    folder = Path(place).expanduser()
    if not place or not folder.is_dir():
        forms = [*installed_names(), "the folder of a suite or a dataset", "hf://OWNER/NAME"]
        forms += [f"{scheme}:PATH" for scheme in plugins.installed("suite kind")]
        hint = f"Name {', '.join(forms[:-1])} or {forms[-1]}."
        if folder.is_file() or "/" in place:
            raise InputError(f"{place} is not a folder. {hint}")
        if place == "mini" or place.endswith("-mini"):  # The nearest spelling would be the subset of another suite.
            raise InputError(f"Unknown suite {place!r}. {hint}")
        raise InputError(unknown_name_message("suite", place, installed_names(), hint))
    if not (folder / layout.MANIFEST).exists():
        raise InputError(f"{place} is not a suite or a dataset: it has no suite.yaml and no {layout.MANIFEST}.")
    return folder
