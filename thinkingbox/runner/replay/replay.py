"""Makes a run's stored calls again, and grades what they do now. No model is asked."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from thinkingbox.base.errors import InputError, ServerFault
from thinkingbox.base.processes import spread
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.effects import OWN_KEY, Effect
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import Limits, Plan
from thinkingbox.base.records.serialization import Json, canonical
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial, Verdict
from thinkingbox.base.secret_detection import REDACTED
from thinkingbox.base.store.run_store import RunStore, TaskEntry
from thinkingbox.base.terminal.progress import metered
from thinkingbox.episode.backends.interface import Settling, direct
from thinkingbox.episode.conversation import ENDED
from thinkingbox.episode.episode import Episode
from thinkingbox.grading.signals import observed
from thinkingbox.models.wire.reasoning_markup import split_reasoning
from thinkingbox.suites.loading import suite_of

T = TypeVar("T")
_TRIALS_WORTH_WORKERS = 200


@dataclass(frozen=True)
class Replay:
    """Of one task's trials."""

    task: Task
    """The installed one, unless that would have shown the agent something else."""
    outdated: bool
    """The suite no longer has the task as the agent met it, so the stored answer was used."""
    trials: list[Trial]
    changed: list[int]
    """The trials whose outcome or findings are not as stored."""
    answered_otherwise: list[int]
    """The trials in which a tool now gives another answer."""
    kept: list[int]
    """The trials that would have changed, and stay as stored because redaction altered their transcripts."""
    unrepeatable: list[int]
    """The trials that stay as stored because they changed an outside store in a way that their calls do not."""


class CannotReplay(InputError):
    pass


def replays(store: RunStore, workers: int) -> Iterator[Replay]:
    return over_tasks(_replay, store, workers)


def over_tasks(work: Callable[[Path, TaskEntry], T], store: RunStore, workers: int) -> Iterator[T]:
    entries = store.entries()
    workers = workers if len(entries) * store.plan.trials >= _TRIALS_WORTH_WORKERS else 1
    return metered("Replaying tasks", spread(partial(work, store.folder), entries, workers), len(entries))


def _replay(folder: Path, entry: TaskEntry) -> Replay:
    with RunStore.open(folder, thorough=False) as store:
        plan, task, trials = store.plan, store.task(entry.id), list(store.trials(entry.id, events=True))
    return replay_of(plan, task, trials)


def replay_of(plan: Plan, stored: Task, trials: list[Trial]) -> Replay:
    suite = suite_of(plan)
    stored = suite.attach(stored)
    try:
        current = suite.reload(stored, plan.fresh)
    except InputError:
        current = None
    fits = current is not None and _seen(current) == _seen(stored) and _start_alike(current, stored)
    task = current if current and fits else stored
    try:
        again = asyncio.run(_all_again(task, trials, plan))
    except InputError as error:
        raise CannotReplay(f"{stored.id} cannot be replayed with what is installed. {error}") from None
    pairs = [(old, new or _in_tables_of(task, old)) for old, new in zip(trials, again, strict=True)]
    kept = [old.trial for old, new in pairs if _differ(old, new) and is_redacted(old)]
    pairs = [(old, old if old.trial in kept else new) for old, new in pairs]
    return Replay(
        task=task,
        outdated=not fits,
        trials=[new for _, new in pairs],
        changed=[old.trial for old, new in pairs if _differ(old, new)],
        answered_otherwise=[old.trial for old, new in pairs if _answers(old) != _answers(new)],
        kept=kept,
        unrepeatable=[old.trial for old, new in zip(trials, again, strict=True) if new is None],
    )


def _in_tables_of(task: Task, trial: Trial) -> Trial:
    """The stored trial, less its changes to any table that the suite has since been told to ignore."""
    events = [
        event.model_copy(update={"effects": [each for each in event.effects if each.table in task.setting.shapes]})
        for event in trial.events
    ]
    return trial.model_copy(update={"events": events})


def _seen(task: Task) -> list[object]:
    """All that an agent can see of it. How a server's tables are read and compared is not that, and may be mended."""
    setting = task.setting
    world = [setting.role, setting.tools, setting.terms, task.given] if setting.is_external else [setting, task.rows]
    return [*world, task.now, task.brief, task.faults]


def _start_alike(a: Task, b: Task) -> bool:
    """In the tables and columns that both of them read."""

    def cells(rows: dict[str, Json], columns: set[str]) -> list[str]:
        return sorted(canonical({name: row.get(name) for name in columns}) for row in rows.values())

    for table in a.start.keys() & b.start.keys() if a.setting.is_external else ():
        ours, theirs = ({name for row in task.start[table].values() for name in row} for task in (a, b))
        if cells(a.start[table], shared := ours & theirs - {OWN_KEY}) != cells(b.start[table], shared):
            return False
    return True


def is_redacted(trial: Trial) -> bool:
    return REDACTED in canonical([event.plain() for event in trial.events])


def _differ(old: Trial, new: Trial) -> bool:
    return (old.outcome, old.findings) != (new.outcome, new.findings)


def _answers(trial: Trial) -> list[str]:
    """Whitespace is left out, since an earlier release had more of it in its JSON."""
    return ["".join(event.text.split()) for event in trial.events if event.tool]


async def _all_again(task: Task, trials: list[Trial], plan: Plan) -> list[Trial | None]:
    """Each trial as it is graded now, or None if it cannot be repeated."""
    known: dict[str, tuple[list[Event], Verdict] | None] = {}
    again: list[Trial | None] = []
    for trial in trials:
        if trial.outcome == "error":  # It has no verdict, and may have been cut off in the middle of a call.
            again.append(trial)
            continue
        if (key := canonical([trial.stop_reason, *(event.plain() for event in trial.events)])) not in known:
            known[key] = await _graded_again(task, trial, plan.control)
        graded = known[key]
        if graded is None:
            again.append(None)
            continue
        events, verdict = graded
        judged = {(old.rule, old.question): old for old in trial.rubrics}
        rubrics = [judged.get((new.rule, new.question), new) for new in verdict.rubrics]
        facts = {name: value for name, value in vars(trial).items() if name not in Verdict.model_fields}
        again.append(observed(task, events, verdict.judged(rubrics) if plan.judge else verdict, **facts))
    return again


async def _graded_again(task: Task, trial: Trial, control: Control) -> tuple[list[Event], Verdict] | None:
    stored = trial.events
    if task.setting.is_external and any(_crashed_its_server(event) and event.effects for event in stored):
        return None
    async with Episode(task, limits=Limits(max_steps=len(stored)), backend=direct, control=control) as episode:
        same_ids = episode.keep_ids_of(stored)
        events = await _events_again(episode, stored)
        if same_ids:
            events[-1] = events[-1].model_copy(update={"effects": await _settled(same_ids)})
            if same_ids.missed_a_write():
                return None
        return events, await episode.grade(events, trial.stop_reason)


async def _settled(backend: Settling) -> list[Effect]:
    try:
        return await backend.settle()
    except ServerFault as fault:
        raise InputError(str(fault)) from None


async def _events_again(episode: Episode, stored: list[Event]) -> list[Event]:
    """What was said stays as it was, since a model may have played the user. No stored effect is kept."""
    events = []
    for event in stored:
        if event.actor == "agent" and event.spoken:
            events += _without_markup(event)
            continue
        ends_chat = event.actor != "user" and episode.ending_rules.is_ending_tool(event.tool or "")
        if event.tool is None or _crashed_its_server(event) or ends_chat:
            events.append(event.model_copy(update={"effects": []}))
            continue
        await (episode.call_as_user if event.actor == "user" else episode.call)(event.tool, event.arguments)
        if episode.ended:
            raise InputError(f"A call of {event.tool} crashed: {episode.events[-1].text.strip().splitlines()[-1]}")
        # A door may refuse a call of its own tool, which the sandbox does not know.
        refused = event.error and episode.events[-1].slip == "invented_tool"
        events.append(event.model_copy(update={"effects": []}) if refused else episode.events[-1])
    return events


def _crashed_its_server(event: Event) -> bool:
    return event.tool is not None and event.error and event.text == ENDED


def _without_markup(message: Event) -> list[Event]:
    """An earlier release stored a model's reasoning markup as a part of what it said."""
    reasoning, speech = split_reasoning(message.text)
    spoken = message.model_copy(update={"text": speech, "effects": []})
    return [Event(actor="agent", kind="reasoning", text=reasoning), spoken] if reasoning else [spoken]
