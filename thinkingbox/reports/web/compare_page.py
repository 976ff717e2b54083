"""What the pages show of a comparison between two runs. Its figures and verdicts all come from `compare_runs`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from thinkingbox.reports.analysis.comparison import Comparison, RateChange
from thinkingbox.reports.analysis.pairing.tasks import UnpairedTask
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.web.grid import GridRow, grid_row

Movement = Literal["worse", "better", "same"]
_MOVEMENTS: tuple[Movement, ...] = ("worse", "better", "same")


@dataclass(frozen=True)
class ComparedTask:
    """One task's trials in each run that has it."""

    id: str
    a: GridRow | None
    b: GridRow | None
    change: RateChange | None

    @property
    def has_trials_in_both(self) -> bool:
        return all(row and any(row.cells) for row in (self.a, self.b))


@dataclass(frozen=True)
class ComparisonView:
    comparison: Comparison
    a: RunResults
    """A's results, in which a task that was renamed since has B's id."""
    b: RunResults

    @classmethod
    def of(cls, comparison: Comparison, a: RunResults, b: RunResults) -> Self:
        return cls(comparison, a.renamed(comparison.renamed_tasks), b)

    def id_in_a(self, task_id: str) -> str:
        """Return the id under which A's store has a task."""
        return next((old for old, new in self.comparison.renamed_tasks.items() if new == task_id), task_id)

    @cached_property
    def _changes(self) -> dict[str, RateChange]:
        """The tasks whose pass rate moved. Between runs that are not comparable, a difference says nothing."""
        return {} if self.comparison.obstacles else {change.name: change for change in self.comparison.task_changes}

    @cached_property
    def unpaired(self) -> dict[str, UnpairedTask]:
        return {task.name: task for task in self.comparison.unpaired_tasks}

    @cached_property
    def moved(self) -> dict[Movement, list[str]]:
        """The ids of the paired tasks by the way in which they moved, the largest moves first."""
        changes = self._changes
        paired = [task for task in self.a.tasks if task in self.b.tasks and task not in self.unpaired]
        return {
            "worse": [task for task in changes if changes[task].difference < 0],
            "better": [task for task in reversed(changes) if changes[task].difference > 0],
            "same": [task for task in paired if task not in changes],
        }

    def task_ids(self, movement: str = "") -> list[str]:
        return [task for name in _MOVEMENTS if movement in ("", name) for task in self.moved[name]]

    def task(self, task_id: str) -> ComparedTask:
        in_a, in_b = (grid_row(run, task_id) if task_id in run.tasks else None for run in (self.a, self.b))
        return ComparedTask(task_id, in_a, in_b, self._changes.get(task_id))


def telling_trials(a: GridRow, b: GridRow, in_a: int | None, in_b: int | None) -> tuple[int, int]:
    """Choose the trials that are not given, so that a pass stands beside a failure if there is one.

    If neither is given, the failure comes from the run in which the task did worse.
    """
    if in_a is not None:
        pass_in_a = _passed(a, in_a)
    elif in_b is not None:
        pass_in_a = not _passed(b, in_b)
    else:
        pass_in_a = a.passed / len(a.cells) >= b.passed / len(b.cells)
    if in_a is None:
        in_a = _first_trial(a, pass_in_a)
    if in_b is None:
        in_b = _first_trial(b, not pass_in_a)
    return in_a, in_b


def _passed(row: GridRow, number: int) -> bool:
    return any(result.passed for result in row.cells if result and result.trial == number)


def _first_trial(row: GridRow, passing: bool) -> int:
    outcomes = ("pass", "fail", "error") if passing else ("fail", "pass", "error")
    ran = [result for result in row.cells if result]
    return next((result.trial for outcome in outcomes for result in ran if result.outcome == outcome), 1)
