"""Pairs the tasks of two runs.

A built-in suite's tasks pair by their ids, and `comparability` requires them to be identical. In a folder suite, the
policy, the role and the tools' wording are under test, so a task pairs if its brief, rows and answer are unchanged.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

from thinkingbox.base.parsing.dates import ISO_DATE
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.comparability import pairs_by_content
from thinkingbox.reports.analysis.name_lists import list_by_kind
from thinkingbox.reports.analysis.pairing.suite_versions import SuiteVersions
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.scores import Count


class UnpairedTask(Record):
    """A task of a folder suite that the comparison leaves out."""

    name: str
    status: Literal["changed", "removed", "added"]
    changes: list[str] = []
    """The parts of a changed task that differ, such as `brief` or `expected state`."""
    drift: str = ""
    """How the expected state differs, if it does although the task itself was not edited. A backend bug does this."""
    a: Count | None = None
    """The task's passes and trials in A, if A has the task."""
    b: Count | None = None


@dataclass(frozen=True)
class Pairing:
    paired: list[str]
    """The ids that the paired tasks have in B."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The id in B of each paired task that has another in A."""
    unpaired: list[UnpairedTask] = field(default_factory=list)
    suite_changes: list[str] = field(default_factory=list)
    graded_less: list[str] = field(default_factory=list)


def pair_tasks(a: RunResults, b: RunResults) -> Pairing:
    shared = [task_id for task_id in a.tasks if task_id in b.tasks]
    if not pairs_by_content(a.plan, b.plan):
        return Pairing(shared)
    # If only a sandbox's tools were edited, no hash changes, and one task is read for the sake of its setting.
    edited = [task_id for task_id in shared if a.tasks[task_id].hash != b.tasks[task_id].hash] or shared[:1]
    removed, added = _missing_from(b, a), _missing_from(a, b)
    versions = list(zip(_read_tasks(a, edited), _read_tasks(b, edited), strict=True))
    candidates = _alike(_read_tasks(a, removed), _read_tasks(b, added)) if removed and added else []
    if not versions and not candidates:
        return Pairing([], unpaired=_missing_tasks(a, b, removed, added))
    suites = SuiteVersions(a.plan, b.plan, versions or candidates)
    differences = {old.id: suites.compare(old, new) for old, new in versions}
    changed = [task_id for task_id in edited if differences[task_id].parts]
    paired_versions = [(old, new) for old, new in versions if old.id not in changed]
    renamed: dict[str, str] = {}
    for old, new in candidates:
        if old.id not in renamed and new.id not in renamed.values() and not suites.compare(old, new).parts:
            renamed[old.id] = new.id
            paired_versions.append((old, new))
    unpaired = [
        _left_out(task_id, a, b, status="changed", changes=differences[task_id].parts, drift=differences[task_id].drift)
        for task_id in sorted(changed, key=lambda task_id: not differences[task_id].drift)
    ]
    removed = [task_id for task_id in removed if task_id not in renamed]
    added = [task_id for task_id in added if task_id not in renamed.values()]
    return Pairing(
        paired=[*(task_id for task_id in shared if task_id not in changed), *renamed.values()],
        renamed=renamed,
        unpaired=[*unpaired, *_missing_tasks(a, b, removed, added)],
        suite_changes=[
            *suites.changes(),
            *list_by_kind(("Tasks renamed", " to ".join(ids)) for ids in renamed.items()),
        ],
        graded_less=suites.graded_less(paired_versions),
    )


def _missing_from(run: RunResults, other: RunResults) -> list[str]:
    """Return the other run's tasks that were not in this run's suite. A task that was only not selected is not one."""
    known = {*run.tasks, *run.plan.tasks, *run.plan.unselected}
    return [task_id for task_id in other.tasks if task_id not in known]


def _read_tasks(run: RunResults, ids: list[str]) -> list[Task]:
    with RunStore.open(run.folder, thorough=False) as store:
        return list(map(store.task, ids))


def _alike(removed: list[Task], added: list[Task]) -> list[tuple[Task, Task]]:
    """Return the tasks that may only have been renamed, since their openings are the same but for dates."""
    by_opening = defaultdict(list)
    for task in added:
        by_opening[ISO_DATE.sub("", task.opening)].append(task)
    return [(old, new) for old in removed for new in by_opening[ISO_DATE.sub("", old.opening)]]


def _missing_tasks(a: RunResults, b: RunResults, removed: list[str], added: list[str]) -> list[UnpairedTask]:
    return [
        *(_left_out(task_id, a, b, status="removed") for task_id in removed),
        *(_left_out(task_id, a, b, status="added") for task_id in added),
    ]


def _left_out(task_id: str, a: RunResults, b: RunResults, **fields: Any) -> UnpairedTask:
    in_a, in_b = (run.tallies[task_id].passes if task_id in run.tallies else None for run in (a, b))
    return UnpairedTask(name=task_id, a=in_a, b=in_b, **fields)
