"""Grades a run's stored calls again, into a new run."""

from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from thinkingbox.base.atomic_write import new_folder
from thinkingbox.base.records.usage import Role, Usage, add_usage
from thinkingbox.base.store.run_store import RunStore, require_free
from thinkingbox.base.terminal.output import counted, note
from thinkingbox.runner.plan.fingerprint import fingerprint
from thinkingbox.runner.replay.replay import replays
from thinkingbox.suites.loading import attach_suite


def regrade(source: Path, folder: Path, workers: int) -> None:
    """The new run is written whole or not at all. What the agent saw and spent stays as it was."""
    require_free(folder)
    changed = diverged = outdated = kept = unrepeatable = trials = 0
    with RunStore.open(source) as old, new_folder(folder) as draft, RunStore.create(draft, old.plan) as new:
        suite = attach_suite(new)
        for replay in replays(old, workers):
            new.add_task(replay.task)
            for trial in replay.trials:
                new.add_trial(trial)
            changed, diverged = changed + len(replay.changed), diverged + len(replay.answered_otherwise)
            outdated, kept, trials = outdated + replay.outdated, kept + len(replay.kept), trials + len(replay.trials)
            unrepeatable += len(replay.unrepeatable)
        for attempt in old.earlier_attempts():  # A gate needs them. What they spent is among the overheads.
            new.add_trial(attempt.model_copy(update={"usage": {}}))
        if overheads := _overheads(old):
            new.set_meters({uuid4().hex: overheads})
        plan = old.plan
        marks = {
            "regraded": version("thinkingbox"),
            "suite_version": suite.version_of(new.entries(), plan.fresh) if not outdated else plan.suite_version,
            "fingerprint": plan.fingerprint | {"tasks": fingerprint(new, suite)["tasks"]},
        }
        new.set_plan(plan.model_copy(update=marks))
    note(f"Regraded {counted(trials, 'trial')} into {folder}. The verdict or its findings changed in {changed:,}.")
    if outdated:
        note(
            f"warning: {counted(outdated, 'task')} would now show an agent something else, so the stored answer was used."
        )
    if kept:
        note(f"warning: {counted(kept, 'trial')} had text taken out as a key, so the stored verdict was kept.")
    if unrepeatable:
        note(
            f"warning: {counted(unrepeatable, 'trial')} changed the store in a way that no replay can repeat, so the "
            "stored verdict was kept."
        )
    if diverged:
        note(f"warning: in {counted(diverged, 'trial')} a tool now answers otherwise, and the agent might have too.")


def _overheads(store: RunStore) -> dict[Role, Usage]:
    """What was spent on anything but the latest attempts."""
    total: dict[Role, Usage] = {}
    for usage in store.spending(latest=False):
        add_usage(total, usage)
    return total
