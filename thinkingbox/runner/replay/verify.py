"""Checks that a run is replay-consistent: its tasks are the installed ones, and its calls give its verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.domain.generation.manifest import load_manifest, suite_with_domains
from thinkingbox.runner.replay.replay import CannotReplay, is_redacted, map_tasks, replay_task
from thinkingbox.suites.dataset.suite import DatasetSuite
from thinkingbox.suites.loading import has_suite_code, suite_of


@dataclass(frozen=True)
class _TaskCheck:
    objection: str = ""
    changed: int = 0
    trials: int = 0


def find_inconsistency(store: RunStore, workers: int) -> str:
    """Return why the run is not replay-consistent, in words that are safe to publish, or "" if it is."""
    if has_suite_code(store.plan):
        return "Its suite is not an installed one, and a run never gets to choose what code is run."
    if store.replaced_verdicts():
        return "A graded attempt was replaced by a later one."
    changed = trials = 0
    for found in map_tasks(_check_task, store, workers):
        if found.objection:
            return found.objection
        changed += found.changed
        trials += found.trials
    if changed:
        return f"Replaying gives another verdict in {changed:,} of its {trials:,} trials."
    return "" if trials else "It has no trial to replay."


def _check_task(folder: Path, entry: TaskEntry) -> _TaskCheck:
    try:
        with RunStore.open(folder, thorough=False) as store:
            plan = store.plan
            task = store.task(entry.id)
            trials = list(store.trials(entry.id, events=True))
    except InputError:
        return _TaskCheck(f"What it holds of {entry.id} cannot be read.")
    if entry != TaskEntry.of(task):
        return _TaskCheck(f"Its {entry.id} is not the task that it lists.")
    if isinstance(suite_of(plan), DatasetSuite):
        home = suite_with_domains([task.domain])
        if load_manifest(home).hash_of(task.domain, task.id) != task.hash:
            return _TaskCheck(f"Its {entry.id} is from a dataset, and is not a task of {home}.")
    try:
        replay = replay_task(plan, task, trials)
    except CannotReplay:
        return _TaskCheck(f"Its {entry.id} cannot be replayed with what is installed.")
    if replay.outdated:
        return _TaskCheck(f"Its {entry.id} is not the installed suite's.")
    for trial in trials:
        if trial.outcome == "error":
            continue
        flaw = next(_flaws(plan, task, trial), "")
        if (flaw and is_redacted(trial)) or trial.trial in replay.kept:
            flaw = "had text taken out as a key, so it cannot be replayed"
        elif trial.trial in replay.unrepeatable:
            flaw = "changed the store in a way that no replay can repeat"
        if flaw:
            return _TaskCheck(f"Trial {trial.trial} of {entry.id} {flaw}.")
    return _TaskCheck(changed=len(replay.changed), trials=len(trials))


def _flaws(plan: Plan, task: Task, trial: Trial) -> Iterator[str]:
    """Yield each sign that no episode produced this transcript, among the things that a replay takes on trust."""
    endings = [(place, event.stop_reason) for place, event in enumerate(trial.events, start=1) if event.kind == "end"]
    if endings != [(len(trial.events), trial.stop_reason)]:
        yield "does not end as its verdict says"
    if sum(event.is_step for event in trial.events) > plan.limits.for_task(task).max_steps:
        yield "takes more steps than the limit allows"
    if not plan.user_spec.holds_tools and any(event.actor == "user" and event.tool for event in trial.events):
        yield "has a call by a user who holds no tools"
    if plan.user_spec.is_scripted:
        said = [event.text for event in trial.events if event.actor == "user"]
        standing = task.brief.standing_reply or task.setting.phrases.standing_reply
        script = [turn.text for turn in task.brief.turns()] + [standing] * len(said)
        replies = {reply.say for reply in task.brief.replies}  # These may come at any turn.
        if task.brief.leaves:  # So may this user's answer to an offer.
            replies.add(task.setting.phrases.standing_reply)
        said, script = ([text for text in texts if text not in replies] for texts in (said, script))
        if not said or said != script[: len(said)]:
            yield "has words that the scripted user does not say"
