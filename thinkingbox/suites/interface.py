"""`Suite`, the one interface behind every source of tasks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import ClassVar

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.processes import parallel_map
from thinkingbox.base.records.conventions import Conventions
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.base.token_estimates import TokenLength
from thinkingbox.domain.generation.build_task import Draw
from thinkingbox.domain.generation.task_ids import derived_id
from thinkingbox.domain.generation.training_ids import TRAINING_ID
from thinkingbox.episode.host import TaskHost
from thinkingbox.suites.selection import ListedTask, select_ids
from thinkingbox.suites.task_length import task_tokens
from thinkingbox.suites.task_summary import TaskSummary

TASKS_WORTH_WORKERS = 24
"""With fewer tasks to build, starting processes costs more than it saves."""


class Suite(TaskHost, ABC):
    """A source of tasks, and the host that runs them.

    A new kind of suite sets `scheme`, writes `list_tasks` and `build_task`, and is registered under that scheme in the entry
    point group `thinkingbox.suite_kinds`. `--suite SCHEME:PLACE` then opens it. It overrides the methods of `TaskHost` to bring
    its own server, ending rules or grader. Every other method has a default.
    """

    scheme: ClassVar[str] = ""
    runs_own_code: ClassVar[bool] = True
    """Whether opening the suite runs code that the user names. Nothing that only reads a run may open such a suite."""
    judge_decides_outcomes: ClassVar[bool] = False
    """Whether a rubric can fail a trial, which makes the judge a part of a run's fingerprint."""
    version: str | None = None

    def __init__(self, place: str) -> None:
        self.place = place
        """What follows the scheme. It means the same from any working folder."""
        self.name = self.scheme

    @classmethod
    def open(cls, place: str) -> "Suite":
        """Open the suite at a place that the user has typed. The path of a file or folder is made absolute."""
        path = Path(place).expanduser()
        return cls(str(path.resolve()) if path.exists() else place)

    def __reduce__(self) -> tuple[Callable[[str], "Suite"], tuple[str]]:
        """Pickle only the place. Another process opens the suite for itself."""
        return self.open, (self.place,)

    @property
    def reference(self) -> str:
        """The value of `--suite` that opens this suite again. A run stores this, and no code."""
        return f"{self.scheme}:{self.place}" if self.scheme else self.place

    @abstractmethod
    def list_tasks(self) -> Sequence[ListedTask]:
        """Return each task's id, domain, workflow and level, without building it."""

    @abstractmethod
    def build_task(self, task_id: str, fresh: str | int | None) -> Task:
        """Build one task. `fresh` is the seed of a private twin, and is None unless `check_fresh` allows it."""

    def select(
        self, patterns: Sequence[str], domains: Sequence[str], levels: Sequence[int], limit: int | None, seed: int
    ) -> list[str]:
        """Return the ids of the tasks that the command line's selection names."""
        tasks = list(self.list_tasks())
        positions = {task_id: position for position, task_id in self.positions([task.id for task in tasks]).items()}
        return select_ids(tasks, patterns, domains, levels, limit, self.name, positions)

    def load_task(self, task_id: str, fresh: str | int | None = None) -> Task:
        """Return a task that is ready to run, under the id that was asked for."""
        self.check_fresh([task_id], fresh)
        return self.attach(self.build_task(task_id, fresh))

    def load_tasks(self, ids: Sequence[str], fresh: str | None = None, workers: int = 1) -> Iterator[Task]:
        if workers == 1 or len(ids) < TASKS_WORTH_WORKERS:
            return (self.load_task(task_id, fresh) for task_id in ids)
        return map(self.attach, parallel_map(partial(_load_in_worker, type(self), self.place, fresh), ids, workers))

    def summaries(self, ids: Sequence[str], fresh: str | None = None, workers: int = 1) -> Iterator[TaskSummary]:
        """Return what a listing shows of each task."""
        return map(self.summary_of, self.load_tasks(ids, fresh, workers))

    def summary_of(self, task: Task) -> TaskSummary:
        return TaskSummary.of(task, task_tokens(task))

    def listed_tokens(self, task_id: str) -> TokenLength | None:
        """Return about how long a task is, if the suite can tell without building it."""
        return None

    def attach(self, task: Task) -> Task:
        """Return the task with this suite as its host. A task of an installed sandbox needs none."""
        return task.model_copy(update={"host": self}) if self.runs_own_code else task

    def reload(self, stored: Task, fresh: str | None) -> Task:
        """Return the present version of a task that a run holds, under the id that it has in the run.

        That id may be a position which has since shifted, so a scenario's task is found by its variant.
        """
        task_id = stored.id
        if stored.solution.outcome and not TRAINING_ID.fullmatch(stored.id):  # Only a procedure gives an outcome.
            task_id = derived_id(stored.domain, f"{stored.workflow}/{stored.variant}")
        task = self.load_task(self.stable_id(task_id), fresh)
        return task if task.id == stored.id else task.replaced(id=stored.id)

    def draw(self, task_id: str, fresh: str | int | None = None) -> Draw | None:
        """Return what a task is generated from, or None if no scenario generates it."""
        return None

    def with_suite_settings(self, generated: Task) -> Task:
        """Return a scenario's task with the checks and rubrics that the suite gives every task."""
        return generated

    def has_live_tasks(self, ids: Sequence[str]) -> bool:
        """Tell whether any of these tasks is live, without building them."""
        live = {task.id for task in self.list_tasks() if task.level is not None}
        return not live.isdisjoint(ids)

    def stable_id(self, task_id: str) -> str:
        """Return the id that never moves, for a task that may have been named by its position, such as `shop-001`."""
        draw = self.draw(task_id)
        return draw.slot.id if draw and not TRAINING_ID.fullmatch(task_id) else task_id

    def positions(self, ids: Sequence[str]) -> dict[str, str]:
        """Return the id at each position, for those of the tasks that a position also names."""
        draws = filter(None, map(self.draw, ids))
        return {draw.slot.position: draw.id for draw in draws if draw.slot.position and draw.id == draw.slot.id}

    def owner_of(self, ids: Sequence[str]) -> "Suite":
        """Return the suite under which a run of these tasks is recorded."""
        return self

    def version_of(self, entries: Sequence[TaskEntry], fresh: str | None) -> str | None:
        """Return the suite's version, or None if these stored tasks do not all belong to one."""
        return self.version

    def first_changed(self, entries: Sequence[TaskEntry], plan: Plan) -> str | None:
        """Return the id of a stored task that the suite would now build differently, if there is one."""
        tasks = self.load_tasks([entry.id for entry in entries], plan.fresh)
        return next((entry.id for entry, task in zip(entries, tasks, strict=True) if task.hash != entry.hash), None)

    def source_digest(self, ids: Sequence[str]) -> str | None:
        """Return a digest of all that these tasks are built from, or None if that cannot be told without building them.

        With a digest, a large run begins its trials while other processes build its tasks. Only a suite that runs no
        code of its own may give one.
        """
        return None

    def count_to_generate(self, ids: Sequence[str], fresh: str | None) -> int:
        """Count the tasks that a scenario must generate, which is far slower than reading a finished task."""
        return 0

    def has_expired(self, task: Task) -> bool:
        """Tell whether a task was right only on an earlier day, so that no trial of it can be run or replayed now."""
        return False

    def check_fresh(self, ids: Sequence[str], fresh: str | int | None) -> None:
        """Refuse a `--fresh` seed if any of these tasks has no private twin."""
        if fresh is not None:
            raise InputError(f"The tasks of {self.name} have no fresh twins.")

    def check_plan(self, plan: Plan, *, remote: bool) -> None:
        """Refuse a plan that the suite cannot run. `remote` says that the workers are on other machines."""
        return

    def check_files(self, ids: Sequence[str], workers: int, *, rebuild: bool = False) -> None:
        """Raise the errors of all those of these tasks that someone has typed. `rebuild` replaces what is cached."""
        return

    def build_uncached(self, task_id: str) -> Task:
        """Build a task with no help from a cache, and leave nothing in one."""
        return self.load_task(task_id)

    def tasks_needing_judge(self, ids: Sequence[str]) -> list[str]:
        """Return those of the tasks whose outcome a judge decides, as far as that shows without building them."""
        return []

    def check_validation(self) -> None:
        """Refuse `validate`, if our proofs do not apply to the suite."""
        return

    def conventions(self) -> Conventions:
        """Return the prompts and model settings of an external benchmark's own harness."""
        return Conventions()

    def departures(self, plan: Plan) -> list[str]:
        """List the ways in which a run differs from what an external benchmark's own harness would do."""
        return []

    def answer_paths(self) -> list[Path]:
        """Return the files and folders that give the answers away. They are hidden from an agent that is a command."""
        path = Path(self.place)
        return [path] if path.is_absolute() else []

    def unknown_task(self, task_id: str) -> InputError:
        known = [task.id for task in self.list_tasks()]
        return InputError(unknown_name_message("task", task_id, known, "`thinkingbox tasks` lists them."))


def with_link_targets(folder: Path) -> list[Path]:
    """Return a folder and the links in it, since what they point to must be hidden too."""
    return [folder, *(link for link in folder.rglob("*") if link.is_symlink())]


@lru_cache(maxsize=1)
def _open_in_worker(kind: type[Suite], place: str) -> Suite:
    return kind.open(place)


def _load_in_worker(kind: type[Suite], place: str, fresh: str | None, task_id: str) -> Task:
    """Return the task without its host, which the parent process has open already."""
    return _open_in_worker(kind, place).load_task(task_id, fresh).model_copy(update={"host": None})
