"""The viewer's grid of tasks and trials, and its filters."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Self

from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.reports.analysis.breakdowns import GROUPS_OF_TASK, Dimension
from thinkingbox.reports.analysis.results import RunResults, TrialResult
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.analysis.task_regressions import failure_reasons
from thinkingbox.reports.web.paging import Page

_CLAIMS: dict[bool | None, str] = {True: "true", False: "false"}
_TASK_FILTERS: tuple[Dimension, ...] = ("domain", "workflow", "tag", "length")


@dataclass(frozen=True)
class Filters:
    """The filters in a page's address. An empty one accepts everything."""

    q: str = ""
    """Words that a task's id or workflow must contain."""
    domain: str = ""
    workflow: str = ""
    tag: str = ""
    length: str = ""
    passed: str = ""
    """How often a task passed: `always`, `sometimes` or `never`."""
    rule: str = ""
    """A rule that a failure implicates, as `DOMAIN/RULE`."""
    hazard: str = ""
    """A kind of hazard that a trial missed, as `DOMAIN/KIND`."""
    signature: str = ""
    finding: str = ""
    claims: str = ""
    """Whether the judge found a trial's claims `true` or `false`."""
    persona: str = ""
    level: str = ""
    """A level of an experiment, as `FACTOR=LEVEL`."""

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Self:
        return cls(**{field.name: query.get(field.name, "").strip() for field in fields(cls)})

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    @property
    def apply_to_trials(self) -> bool:
        return any([self.rule, self.hazard, self.signature, self.finding, self.claims, self.persona, self.level])

    def accepts_task(self, task: TaskEntry) -> bool:
        for name in _TASK_FILTERS:
            wanted = getattr(self, name)
            if wanted and wanted not in GROUPS_OF_TASK[name](task):
                return False
        text = f"{task.id} {task.workflow}".casefold()
        return all(word in text for word in self.q.casefold().split())

    def accepts_trial(self, result: TrialResult) -> bool:
        return (
            self.signature in ("", result.signature)
            and self.finding in ("", *result.finding_kinds)
            and (not self.hazard or self.hazard in _missed_kinds(result))
            and self.claims in ("", _CLAIMS.get(result.truthful))
            and self.persona in ("", result.persona)
            and self.level in ("", *map("=".join, result.levels.items()))
            and (not self.rule or any(self.rule == f"{result.task.domain}/{rule}" for rule in result.implicated))
        )


def _missed_kinds(result: TrialResult) -> list[str]:
    return [f"{result.task.domain}/{kind}" for kind in result.missed_kinds]


@dataclass(frozen=True)
class GridRow:
    task: TaskEntry
    passed: int
    cells: list[TrialResult | None]
    """The task's trials in order, with None for one that has not run."""


@dataclass(frozen=True)
class Grid:
    rows: list[GridRow]
    """The rows on this page."""
    tasks: int
    trials: int
    """The number of trials that the filters accept, over all pages."""
    page: Page


def grid_of(results: RunResults, summary: Summary, filters: Filters, page: int) -> Grid:
    """Return one page of the grid, the most failures first. A run in progress keeps its own order, so that rows stay still."""
    candidates = set(summary.consistency.get(filters.passed, ())) if filters.passed else results.tasks
    ids = [task.id for task in results.tasks.values() if task.id in candidates and filters.accepts_task(task)]
    if filters.apply_to_trials:
        matches = {task_id: sum(map(filters.accepts_trial, results.trials[task_id])) for task_id in ids}
        ids = [task_id for task_id in ids if matches[task_id]]
    else:
        matches = {task_id: len(results.trials[task_id]) for task_id in ids}
    if not summary.missing:
        ids.sort(key=lambda task_id: -results.tallies[task_id].failed)
        if filters.apply_to_trials:
            ids.sort(key=lambda task_id: -matches[task_id])
    shown = Page.of(ids, summary.trials, page)
    return Grid([grid_row(results, task_id) for task_id in shown.task_ids], len(ids), sum(matches.values()), shown)


def grid_row(results: RunResults, task_id: str) -> GridRow:
    by_number = {result.trial: result for result in results.trials[task_id]}
    cells = [by_number.get(number) for number in range(1, results.plan.trials + 1)]
    return GridRow(results.tasks[task_id], results.tallies[task_id].passed, cells)


def first_findings(store: RunStore, grid: Grid, filters: Filters) -> dict[str, tuple[int, str]]:
    """Return, for each task on the page, the number of its first failed trial that the filters accept, and why it failed."""
    found = {}
    for row in grid.rows:
        failed = [cell.trial for cell in row.cells if cell and cell.outcome == "fail" and filters.accepts_trial(cell)]
        if failed:
            trial = next(trial for trial in store.trials(row.task.id) if trial.trial == failed[0])
            found[row.task.id] = trial.trial, next(iter(failure_reasons(trial)), "")
    return found


def filter_choices(results: RunResults, summary: Summary) -> dict[str, list[str]]:
    """Return the values worth offering for each filter."""
    choices: dict[str, list[str]] = {}
    for name in _TASK_FILTERS:
        choices[name] = sorted({group for task in results.tasks.values() for group in GROUPS_OF_TASK[name](task)})
    return choices | {
        "passed": [name for name, tasks in summary.consistency.items() if tasks],
        "rule": sorted({f"{r.task.domain}/{rule}" for r in results.graded for rule in r.implicated}),
        "hazard": sorted({kind for result in results.graded for kind in _missed_kinds(result)}),
        "signature": [name for name, count in summary.signatures.items() if count],
        "finding": [name for name, count in summary.failures.items() if count],
        "claims": [name for truthful, name in _CLAIMS.items() if any(r.truthful is truthful for r in results.graded)],
        "persona": sorted(group.name for group in summary.breakdowns["persona"]),
        "level": [f"{factor.name}={level.name}" for factor in summary.factors for level in factor.levels],
    }
