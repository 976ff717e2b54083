"""Simulated agents on tasks that are grouped as those of `core` are."""

from contextlib import nullcontext
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy.special import expit

from thinkingbox import task_ids
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.suites.installed.catalog import draw_of


@cache
def entries(limit=None):
    slots = [draw_of(task_id).slot for task_id in task_ids(limit=limit)]
    return [TaskEntry(s.id, s.domain_name, s.workflow, [], False, [], 20, s.id, "") for s in slots]


def by_workflow(tasks, random, spread):
    """Return a normal draw for each task, shared by the tasks of a workflow."""
    draws = {cluster: random.normal(0, spread) for cluster in sorted({task.cluster for task in tasks})}
    return np.array([draws[task.cluster] for task in tasks])


def chances(tasks, random, skill=1.0):
    """Return each task's chance of passing. Workflows differ, and so do their tasks."""
    return expit(skill + by_workflow(tasks, random, 1.5) + random.normal(0, 1.5, len(tasks)))


def results_of(plan, tasks, trials):
    store = SimpleNamespace(folder=Path("run"), plan=plan, snapshot=nullcontext, usage=dict)
    store.entries, store.trials, store.setting = lambda: tasks, lambda: trials, lambda _: SimpleNamespace(policy=[])
    store.planned_entries = store.entries
    return RunResults(store)
