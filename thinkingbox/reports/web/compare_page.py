"""What the pages show of a comparison between two runs. Its figures and verdicts all come from `compare_runs`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from thinkingbox.base.records.trial import Outcome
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
    b: RunResults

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


def telling_trials(a: GridRow, b: GridRow) -> tuple[int, int]:
    """Return the numbers of a trial of A and one of B that show how a task moved: a pass beside a failure, if possible."""
    got_better = b.passed / len(b.cells) > a.passed / len(a.cells)
    if got_better:
        return _first_trial(a, ("fail", "pass")), _first_trial(b, ("pass", "fail"))
    return _first_trial(a, ("pass", "fail")), _first_trial(b, ("fail", "pass"))


def _first_trial(row: GridRow, preferred: Sequence[Outcome]) -> int:
    ran = [result for result in row.cells if result]
    return next((result.trial for outcome in (*preferred, "error") for result in ran if result.outcome == outcome), 1)
