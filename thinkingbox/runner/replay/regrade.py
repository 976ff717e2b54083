"""Grades a run's stored calls again, into a new run."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from thinkingbox.base.atomic_write import new_folder
from thinkingbox.base.records.usage import Role, Usage, add_usage
from thinkingbox.base.store.run_files import require_no_run
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import format_count, print_note
from thinkingbox.runner.plan.fingerprint import fingerprint, is_partial
from thinkingbox.runner.replay.replay import replay_run
from thinkingbox.suites.loading import attach_suite

_WARNINGS = {
    "outdated": "{} would now show an agent something else, so the stored expected state was used.",
    "kept": "{} had text taken out as a key, so the stored verdict was kept.",
    "unrepeatable": "{} changed the store in a way that no replay can repeat, so the stored verdict was kept.",
    "expired": "{} had dates of the day of the run, on a server with the real clock, so the stored verdict was kept.",
    "diverged": "in {} a tool now gives a different result, so the agent might have acted differently.",
}


def regrade(source: Path, folder: Path, workers: int) -> None:
    """Write a regraded copy of `source` to `folder`, whole or not at all. What the agent said and spent stays as it was."""
    require_no_run(folder)
    counts: Counter[str] = Counter()
    with RunStore.open(source) as old, new_folder(folder) as draft, RunStore.create(draft, old.plan) as new:
        suite = attach_suite(new)
        new.add_unbuilt(old.planned_entries())
        for replay in replay_run(old, workers):
            new.add_task(replay.task)
            for trial in replay.trials:
                new.add_trial(trial)
            counts.update(
                tasks=1,
                outdated=int(replay.outdated),
                trials=len(replay.trials),
                changed=len(replay.changed),
                diverged=len(replay.diverged),
                expired=len(replay.trials) if replay.expired else 0,
                kept=len(replay.kept),
                unrepeatable=len(replay.unrepeatable),
            )
        for attempt in old.earlier_attempts():  # A gate needs them. Their spending is counted in the overheads.
            new.add_trial(attempt.model_copy(update={"usage": {}}))
        if overheads := _overheads(old):
            new.set_meters({uuid4().hex: overheads})
        plan = old.plan
        marks = {
            "regraded": version("thinkingbox"),
            "suite_version": plan.suite_version if counts["outdated"] else suite.version_of(new.entries(), plan.fresh),
            "fingerprint": _regraded_fingerprint(plan.fingerprint, fingerprint(new, suite)),
        }
        new.set_plan(plan.model_copy(update=marks))
    trials = format_count(counts["trials"], "trial")
    print_note(f"Regraded {trials} into {folder}. The verdict or its findings changed in {counts['changed']:,}.")
    for name, warning in _WARNINGS.items():
        if counts[name]:
            whole = format_count(counts["tasks"], "task") if name == "outdated" else trials
            print_note(f"warning: {warning.format(f'{counts[name]:,} of {whole}')}")


def _regraded_fingerprint(stored: dict[str, str], now: dict[str, str]) -> dict[str, str]:
    """Return the stored fingerprint with the tasks as they are now. The judge is a part of it only if they need one."""
    if is_partial(stored):
        return stored
    parts = stored | {"tasks": now["tasks"]}
    if "judge" in now:
        parts.setdefault("judge", now["judge"])
    else:
        parts.pop("judge", None)
    return parts


def _overheads(store: RunStore) -> dict[Role, Usage]:
    """Return what was spent on anything but the latest attempts."""
    total: dict[Role, Usage] = {}
    for usage in store.spending(latest=False):
        add_usage(total, usage)
    return total
