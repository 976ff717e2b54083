"""Pairs the tasks of two runs.

A built-in suite's tasks pair by their ids, and `comparability` requires them to be identical. In a folder suite, the
policy, the role and the tools' wording are under test, so a task pairs if its brief, rows and answer are unchanged.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.comparability import pairs_by_content
from thinkingbox.reports.analysis.pairing.other_changes import clock_changes, list_by_kind, setting_changes
from thinkingbox.reports.analysis.pairing.row_keys import RowIndex, StartingKeys, index_rows
from thinkingbox.reports.analysis.pairing.schemas import Columns, SchemaChanges, shared_columns
from thinkingbox.reports.analysis.pairing.task_versions import VersionDifference, compare_versions
from thinkingbox.reports.analysis.pairing.tools import find_renamed_tools, tool_changes, tools_of
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.scores import Count


class UnpairedTask(Record):
    """A task of a folder suite that the comparison leaves out."""

    name: str
    status: Literal["changed", "removed", "added"]
    changes: list[str] = []
    """The parts of a changed task that differ, such as `brief` or `expected state`."""
    drift: str = ""
    """How the expected state differs, if it does although the task's rows and steps do not. A backend bug does this."""
    a: Count | None = None
    """The task's passes and trials in A, if A has the task."""
    b: Count | None = None


@dataclass(frozen=True)
class Pairing:
    paired: list[str]
    unpaired: list[UnpairedTask] = field(default_factory=list)
    suite_changes: list[str] = field(default_factory=list)


def pair_tasks(a: RunResults, b: RunResults) -> Pairing:
    shared = [task_id for task_id in a.tasks if task_id in b.tasks]
    if not pairs_by_content(a.plan, b.plan):
        return Pairing(shared)
    # If only a sandbox's tools were edited, no hash changes, and one task is read for the sake of its setting.
    edited = [task_id for task_id in shared if a.tasks[task_id].hash != b.tasks[task_id].hash] or shared[:1]
    versions = list(zip(_read_tasks(a, edited), _read_tasks(b, edited), strict=True))
    differences, suite_changes = _compare_all(a, b, versions) if versions else ({}, [])
    changed = {task_id: found for task_id, found in differences.items() if found.parts}

    def left_out(name: str, **fields: Any) -> UnpairedTask:
        in_a, in_b = (run.tallies[name].passes if name in run.tallies else None for run in (a, b))
        return UnpairedTask(name=name, a=in_a, b=in_b, **fields)

    drifted_first = sorted(changed.items(), key=lambda item: not item[1].drift)
    unpaired = [left_out(name, status="changed", changes=it.parts, drift=it.drift) for name, it in drifted_first]
    unpaired += [left_out(name, status="removed") for name in _missing_from(b, a)]
    unpaired += [left_out(name, status="added") for name in _missing_from(a, b)]
    return Pairing([task_id for task_id in shared if task_id not in changed], unpaired, suite_changes)


def _missing_from(run: RunResults, other: RunResults) -> list[str]:
    """Return the other run's tasks that were not in this run's suite. A task that was only not selected is not one."""
    known = {*run.tasks, *run.plan.tasks, *run.plan.unselected}
    return [task_id for task_id in other.tasks if task_id not in known]


def _read_tasks(run: RunResults, ids: list[str]) -> list[Task]:
    with RunStore.open(run.folder, thorough=False) as store:
        return list(map(store.task, ids))


def _compare_all(
    a: RunResults, b: RunResults, versions: list[tuple[Task, Task]]
) -> tuple[dict[str, VersionDifference], list[str]]:
    """Return how each task's versions differ, and a sentence on each change to the suite as a whole."""
    settings = {task.setting.hash: task.setting for pair in versions for task in pair}

    @cache
    def shared(setting: str) -> tuple[RowIndex, Columns]:
        return index_rows(settings[setting].rows, settings[setting].shapes), shared_columns(settings[setting])

    tools_a, tools_b = tools_of(a.plan, versions[0][0].setting), tools_of(b.plan, versions[0][1].setting)
    renamed = find_renamed_tools(tools_a, tools_b, versions)
    differences = {}
    schemas = []
    for old, new in versions:
        (rows_a, columns_a), (rows_b, columns_b) = shared(old.setting.hash), shared(new.setting.hash)
        schemas.append(SchemaChanges(old, new, columns_a, columns_b))
        differences[old.id] = compare_versions(old, new, StartingKeys(old, new, rows_a, rows_b), schemas[-1], renamed)
    sentences = list(setting_changes(*versions[0], schemas[0]))
    if tools_a and tools_b:
        sentences += list_by_kind(tool_changes(tools_a, tools_b, renamed))
    elif a.plan.fingerprint.get("tools") != b.plan.fingerprint.get("tools"):
        sentences.append("The tools changed. A run made by an earlier release does not record which.")
    sentences += list_by_kind(change for schema in schemas for change in schema.listed())
    return differences, [*sentences, *clock_changes(versions)]
