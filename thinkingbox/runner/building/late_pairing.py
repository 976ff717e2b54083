"""Lets a run with `--against` begin its trials before its tasks are built, and paired with the other run's.

The manifest and the first task show whether the runs will be comparable. That is only a forecast, since a domain may
have been edited. The tasks are still paired by their real hashes, before the first round can end.
"""

from dataclasses import replace
from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import OtherRun, Plan
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.domain.generation.manifest import load_manifest, suite_with_domains
from thinkingbox.reports.analysis.comparability import setup_obstacles
from thinkingbox.reports.analysis.results import RunResults, read_results
from thinkingbox.runner.plan.fingerprint import partial_fingerprint
from thinkingbox.runner.plan.other_run import pair_with_other_run
from thinkingbox.suites.interface import Suite


def will_be_comparable(store: RunStore, suite: Suite, against: OtherRun) -> bool:
    """Tell whether the runs are comparable if the unbuilt tasks have their listed hashes. One task must be built."""
    try:
        other = read_results(Path(against.run))
    except InputError:
        return False
    if not {task.domain for task in other.tasks.values()}.issuperset(store.domains()):
        return False  # Another domain may need another user, and one task does not show that.
    ours = RunResults(store)
    ours.plan = ours.plan.model_copy(update={"fingerprint": partial_fingerprint(store, suite, None)})
    listed = load_manifest(suite_with_domains(store.domains(), suite.name)).hashes
    ours.tasks = {name: replace(task, hash=task.hash or listed.get(name, "")) for name, task in ours.tasks.items()}
    shared = [name for name in other.tasks if name in ours.tasks]
    return not any(setup_obstacles(other, ours, shared))


def paired_plan(store: RunStore) -> Plan:
    """Return the plan with its tasks paired with those of `--against`, if they are not yet. All must be built."""
    plan = store.plan
    precision = plan.precision
    if precision is None or precision.against is None or precision.against.passes:
        return plan
    against = pair_with_other_run(store, precision.against)
    return plan.model_copy(update={"precision": precision.model_copy(update={"against": against})})
