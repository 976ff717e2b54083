"""Replays a run's stored tool calls, and grades what they do now. No model is called."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.processes import parallel_map
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.effects import ADDED_KEY_COLUMN, Effect
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import Limits, Plan
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial, Verdict
from thinkingbox.base.secret_detection import REDACTED
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.base.terminal.progress import with_progress
from thinkingbox.episode.backends.interface import SettlingBackend, open_direct
from thinkingbox.episode.conversation import ENDED
from thinkingbox.episode.episode import Episode
from thinkingbox.grading.build_trial import build_trial
from thinkingbox.models.wire.reasoning_markup import split_reasoning
from thinkingbox.runner.replay.tool_results import results_differ
from thinkingbox.suites.loading import suite_of

T = TypeVar("T")
_TRIALS_WORTH_WORKERS = 200


@dataclass(frozen=True)
class Replay:
    """The result of replaying one task's trials."""

    task: Task
    """The task as the suite has it now, or the stored task if `outdated`."""
    outdated: bool
    """Whether the suite no longer has the task as the agent saw it, so that the stored task was used."""
    trials: list[Trial]
    changed: list[int]
    """The trials whose outcome or findings are not as stored."""
    diverged: list[int]
    """The trials in which a tool now gives a different result."""
    kept: list[int]
    """The trials that would have changed, and stay as stored because redaction altered their transcripts."""
    unrepeatable: list[int]
    """The trials that stay as stored, because they changed an external server's store in a way that a replay does not."""
    expired: bool = False
    """Whether every trial stays as stored, because the task was right only on the day of the run."""


class CannotReplay(InputError):
    pass


def replay_run(store: RunStore, workers: int) -> Iterator[Replay]:
    return map_tasks(_replay_stored_task, store, workers)


def map_tasks(work: Callable[[Path, TaskEntry], T], store: RunStore, workers: int) -> Iterator[T]:
    """Call `work` with the run's folder and each of its tasks, in worker processes if the run is large."""
    entries = store.entries()
    workers = workers if len(entries) * store.plan.trials >= _TRIALS_WORTH_WORKERS else 1
    return with_progress("Replaying tasks", parallel_map(partial(work, store.folder), entries, workers), len(entries))


def _replay_stored_task(folder: Path, entry: TaskEntry) -> Replay:
    with RunStore.open(folder, thorough=False) as store:
        plan = store.plan
        task = store.task(entry.id)
        trials = list(store.trials(entry.id, events=True))
    return replay_task(plan, task, trials)


def replay_task(plan: Plan, stored: Task, trials: list[Trial]) -> Replay:
    suite = suite_of(plan)
    stored = suite.attach(stored)
    if suite.has_expired(stored):
        return Replay(stored, False, trials, changed=[], diverged=[], kept=[], unrepeatable=[], expired=True)
    try:
        current = suite.reload(stored, plan.fresh)
    except InputError:
        current = None
    fits = (
        current is not None and _visible_parts(current) == _visible_parts(stored) and _have_same_start(current, stored)
    )
    task = current if current and fits else stored
    try:
        again = asyncio.run(_replay_trials(task, trials, plan))
    except InputError as error:
        raise CannotReplay(f"{stored.id} cannot be replayed with what is installed. {error}") from None
    pairs = [(old, new or _without_ignored_tables(task, old)) for old, new in zip(trials, again, strict=True)]
    kept = [old.trial for old, new in pairs if _verdicts_differ(old, new) and is_redacted(old)]
    pairs = [(old, old if old.trial in kept else new) for old, new in pairs]
    real_clock_since = plan.created if task.setting.is_external else None
    return Replay(
        task=task,
        outdated=not fits,
        trials=[new for _, new in pairs],
        changed=[old.trial for old, new in pairs if _verdicts_differ(old, new)],
        diverged=[old.trial for old, new in pairs if results_differ(old, new, real_clock_since)],
        kept=kept,
        unrepeatable=[old.trial for old, new in zip(trials, again, strict=True) if new is None],
    )


def _without_ignored_tables(task: Task, trial: Trial) -> Trial:
    """Return a stored trial without its effects on tables that the suite now ignores."""
    events = [
        event.model_copy(update={"effects": [each for each in event.effects if each.table in task.setting.shapes]})
        for event in trial.events
    ]
    return trial.model_copy(update={"events": events})


def _visible_parts(task: Task) -> list[object]:
    """Return all that an agent can see of a task. How a server's tables are compared is left out, so it may be corrected."""
    setting = task.setting
    sandbox = [setting.role, setting.tools, setting.terms, task.given] if setting.is_external else [setting, task.rows]
    return [*sandbox, task.now, task.brief, task.faults, task.races]


def _have_same_start(a: Task, b: Task) -> bool:
    """Return whether two versions of an external server's task start alike, in the tables and columns that both read."""

    def cells(rows: dict[str, Json], columns: set[str]) -> list[str]:
        return sorted(canonical_json({name: row.get(name) for name in columns}) for row in rows.values())

    if not a.setting.is_external:
        return True
    for table in a.start.keys() & b.start.keys():
        ours, theirs = ({name for row in task.start[table].values() for name in row} for task in (a, b))
        shared = (ours & theirs) - {ADDED_KEY_COLUMN}
        if cells(a.start[table], shared) != cells(b.start[table], shared):
            return False
    return True


def is_redacted(trial: Trial) -> bool:
    return REDACTED in canonical_json([event.plain() for event in trial.events])


def _verdicts_differ(old: Trial, new: Trial) -> bool:
    return (old.outcome, old.findings) != (new.outcome, new.findings)


async def _replay_trials(task: Task, trials: list[Trial], plan: Plan) -> list[Trial | None]:
    """Return each trial as it is graded now, or None if it cannot be repeated. Identical transcripts are replayed once."""
    known: dict[str, tuple[list[Event], Verdict] | None] = {}
    again: list[Trial | None] = []
    for trial in trials:
        if trial.outcome == "error" and not trial.awaits_judge:  # It may have been cut off in the middle of a call.
            again.append(trial)
            continue
        key = canonical_json([trial.stop_reason, *(event.plain() for event in trial.events)])
        if key not in known:
            known[key] = await _replay_trial(task, trial, plan.control)
        graded = known[key]
        if graded is None:
            again.append(None)
            continue
        events, verdict = graded
        facts = {name: value for name, value in vars(trial).items() if name not in Verdict.model_fields}
        again.append(build_trial(task, events, _with_answers_of(trial, verdict) if plan.judge else verdict, **facts))
    return again


def _with_answers_of(old: Trial, verdict: Verdict) -> Verdict:
    """Give a new verdict the judge's stored answers. The task as it is now says which of them decide the outcome."""
    answers = {(each.rule, each.question): {"met": each.met, "reason": each.reason} for each in old.rubrics}
    rubrics = [new.model_copy(update=answers.get((new.rule, new.question))) for new in verdict.rubrics]
    truth = old.truth.model_copy(update={"decides": verdict.truth is not None}) if old.truth else verdict.truth
    return verdict.judged(rubrics, truth)


async def _replay_trial(task: Task, trial: Trial, control: Control) -> tuple[list[Event], Verdict] | None:
    stored = trial.events
    if task.setting.is_external and any(_crashed_its_server(event) and event.effects for event in stored):
        return None
    async with Episode(task, limits=Limits(max_steps=len(stored)), backend=open_direct, control=control) as episode:
        same_ids = episode.keep_ids_of(stored)
        events = await _replay_events(episode, stored)
        if same_ids:
            events[-1] = events[-1].model_copy(update={"effects": await _settle(same_ids)})
            if same_ids.missed_a_write():
                return None
        return events, await episode.grade(events, trial.stop_reason)


async def _settle(backend: SettlingBackend) -> list[Effect]:
    try:
        return await backend.settle()
    except ServerError as fault:
        raise InputError(str(fault)) from None


async def _replay_events(episode: Episode, stored: list[Event]) -> list[Event]:
    """Make each stored call again, keeping no stored effect. Messages stay as stored, since a model may have played the user."""
    events = []
    for event in stored:
        if event.actor == "agent" and event.spoken:
            events += _without_markup(event)
            continue
        ends_chat = event.actor != "user" and episode.ending_rules.is_ending_tool(event.tool or "")
        if event.tool is None or _crashed_its_server(event) or ends_chat:
            events.append(event.model_copy(update={"effects": []}))
            continue
        call = episode.call_as_user if event.actor == "user" else episode.call
        await call(event.tool, event.arguments)
        if episode.ended:
            raise InputError(f"A call of {event.tool} crashed: {episode.events[-1].text.strip().splitlines()[-1]}")
        # A front end may refuse a call of its own tool, which the sandbox does not know.
        refused = event.error and episode.events[-1].slip == "invented_tool"
        marks = {"parallel": event.parallel, "after_nudge": event.after_nudge}
        events.append(
            event.model_copy(update={"effects": []}) if refused else episode.events[-1].model_copy(update=marks)
        )
    return events


def _crashed_its_server(event: Event) -> bool:
    return event.tool is not None and event.error and event.text == ENDED


def _without_markup(message: Event) -> list[Event]:
    """Split a message into reasoning and speech, since an earlier release stored reasoning markup as part of the speech."""
    reasoning, speech = split_reasoning(message.text)
    spoken = message.model_copy(update={"text": speech, "effects": []})
    return [Event(actor="agent", kind="reasoning", text=reasoning), spoken] if reasoning else [spoken]
