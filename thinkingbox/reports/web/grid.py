"""The task-by-trial grid, and the filters on it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from math import ceil
from typing import Self

from thinkingbox.base.store.run_store import TaskEntry
from thinkingbox.reports.analysis.breakdowns import GROUPS_OF_TASK
from thinkingbox.reports.analysis.results import Result, Results
from thinkingbox.reports.analysis.summary import Summary

_MOST_ROWS, _FEWEST_ROWS, _CELLS = 50, 10, 2000
_OF_TASKS = ("domain", "workflow", "tag", "length")


@dataclass(frozen=True)
class Filters:
    """One that is empty lets everything through."""

    q: str = ""
    """Words in a task's id or workflow."""
    domain: str = ""
    workflow: str = ""
    tag: str = ""
    length: str = ""
    passed: str = ""
    """`always`, `sometimes` or `never`."""
    rule: str = ""
    """`DOMAIN/RULE`, as implicated in a failure."""
    signature: str = ""
    finding: str = ""
    persona: str = ""
    level: str = ""
    """`FACTOR=LEVEL`, in an experiment."""

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Self:
        return cls(**{field.name: query.get(field.name, "").strip() for field in fields(cls)})

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    @property
    def picks_trials(self) -> bool:
        return bool(self.rule or self.signature or self.finding or self.persona or self.level)

    def takes_task(self, task: TaskEntry) -> bool:
        text = f"{task.id} {task.workflow}".casefold()
        return all(word in text for word in self.q.casefold().split()) and all(
            wanted in parts_of(task)
            for name, parts_of in GROUPS_OF_TASK.items()
            if name in _OF_TASKS and (wanted := getattr(self, name))
        )

    def takes_trial(self, result: Result) -> bool:
        return (
            self.signature in ("", result.signature)
            and self.finding in ("", *result.kinds)
            and self.persona in ("", result.persona)
            and self.level in ("", *map("=".join, result.levels.items()))
            and (not self.rule or any(self.rule == f"{result.task.domain}/{rule}" for rule in result.implicated))
        )


@dataclass(frozen=True)
class Row:
    task: TaskEntry
    passed: int
    cells: list[Result | None]
    """None for a trial that has not run."""


@dataclass(frozen=True)
class Grid:
    rows: list[Row]
    """Those on this page."""
    tasks: int
    trials: int
    """Over all pages, those that the filters take."""
    page: int
    pages: int


def grid_of(results: Results, summary: Summary, filters: Filters, page: int) -> Grid:
    """The most failures first. While a run goes on, its own order keeps the rows still."""
    steady = set(summary.consistency.get(filters.passed, ())) if filters.passed else results.tasks
    taken = {
        task.id: sum(map(filters.takes_trial, trials)) if filters.picks_trials else len(trials)
        for task in results.tasks.values()
        if task.id in steady and filters.takes_task(task)
        for trials in [results.trials[task.id]]
    }
    ids = [task_id for task_id, count in taken.items() if count or not filters.picks_trials]
    if not summary.missing:
        ids.sort(key=lambda task_id: (-taken[task_id] * filters.picks_trials, -results.tallies[task_id].failed))
    size = max(_FEWEST_ROWS, min(_MOST_ROWS, _CELLS // summary.trials))
    pages = max(1, ceil(len(ids) / size))
    page = min(max(page, 1), pages)
    rows = [_row(results, task_id) for task_id in ids[(page - 1) * size : page * size]]
    return Grid(rows, len(ids), sum(taken.values()), page, pages)


def _row(results: Results, task_id: str) -> Row:
    by_number = {result.trial: result for result in results.trials[task_id]}
    cells = [by_number.get(number) for number in range(1, results.plan.trials + 1)]
    return Row(results.tasks[task_id], results.tallies[task_id].passed, cells)


def choices_of(results: Results, summary: Summary) -> dict[str, list[str]]:
    """For each filter, the values that take something."""
    choices = {
        name: sorted({part for task in results.tasks.values() for part in parts_of(task)})
        for name, parts_of in GROUPS_OF_TASK.items()
        if name in _OF_TASKS
    }
    choices["length"].sort(key=lambda name: (name != "1-9", name))
    return choices | {
        "passed": [name for name, tasks in summary.consistency.items() if tasks],
        "rule": sorted({f"{r.task.domain}/{rule}" for r in results.graded for rule in r.implicated}),
        "signature": [name for name, count in summary.signatures.items() if count],
        "finding": [name for name, count in summary.failures.items() if count],
        "persona": sorted(part.name for part in summary.breakdowns["persona"]),
        "level": [f"{factor.name}={level.name}" for factor in summary.factors for level in factor.levels],
    }
