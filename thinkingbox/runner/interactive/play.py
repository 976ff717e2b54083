"""An attempt that lives in a run's store, so that it can go on from one shell command to the next."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import AgentSpec, Limits, Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.secret_detection import REDACTED, known_keys_in, redacted
from thinkingbox.base.store.redaction import keys_in
from thinkingbox.base.store.run_store import RunStore, holds_run
from thinkingbox.base.terminal.output import note
from thinkingbox.episode.backends.interface import direct
from thinkingbox.episode.episode import Episode
from thinkingbox.grading.signals import observed
from thinkingbox.runner.plan.build_plan import add_tasks, default_plan
from thinkingbox.runner.plan.provenance import (
    claim,
    claim_file,
    claim_suite,
    is_claimed_file,
    require_own_suite,
    shell_word,
)
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import attach_suite, open_suite, plan_fields

_RECORD_TO = "record-to"
"""A file in the run's folder, which holds the path that the open attempt will be written to."""
_PATIENCE = 60
"""Seconds. A player may send several commands at once, and they take turns."""


def start_attempt(
    folder: Path, task: Task, suite: str, player: str | None, fresh: str | None, record: Path | None
) -> None:
    """If an attempt at this task is open, it goes on."""
    if record:
        _require_recordable(record, task, fresh)
    with run_for(folder, task, suite, player, fresh, goes_on=True) as store:
        _hold(store, task)
        if not store.unfinished():
            (folder / _RECORD_TO).unlink(missing_ok=True)
            store.set_unfinished(task.id, [])
        if record:
            _ask_to_record(folder, record)


def name_suite_again(folder: Path, suite: str) -> None:
    """Let an attempt that was begun elsewhere go on, and run its suite's code."""
    with _with_attempt(folder) as (store, _, _):
        claim_suite(folder, store.plan, suite)


def record_later(folder: Path, file: Path) -> None:
    with _with_attempt(folder) as (store, task, _):
        _require_recordable(file, task, store.plan.fresh)
        _ask_to_record(folder, file)


def _ask_to_record(folder: Path, file: Path) -> None:
    claim_file(folder, file.absolute())
    write_file(folder / _RECORD_TO, bytes(file.absolute()), replace=True)


def _require_recordable(file: Path, task: Task, fresh: str | None) -> None:
    from thinkingbox.suites.folder.task_files.recording import require_recordable

    if fresh is not None or task.id.startswith(f"{task.domain}-train-"):
        raise InputError("A task file has the public policy figures, so a twin or a training task cannot be recorded.")
    require_recordable(file, task)


def _hold(store: RunStore, task: Task) -> None:
    add_tasks(store, [] if any(entry.id == task.id for entry in store.entries()) else [task])


def player_plan(suite: Suite, player: str | None, fresh: str | None) -> Plan:
    """Refuses a suite that a player cannot take on."""
    agent = AgentSpec(kind="player", name=player or "player")
    changes = {
        "agent": agent,
        "by_default": False,
        "fresh": fresh,
        "trials": 1,
        "limits": Limits(),
        **plan_fields(suite),
    }
    plan = default_plan().model_copy(update=changes)
    suite.check_plan(plan, remote=False)
    return plan


@contextmanager
def run_for(
    folder: Path, task: Task, suite: str, player: str | None, fresh: str | None, *, goes_on: bool = False
) -> Iterator[RunStore]:
    """A player's run that can take an attempt at this task. With `goes_on`, that may be the attempt that is open."""
    plan = player_plan(open_suite(suite).owner_of([task.id]), player, fresh)
    if not holds_run(folder):
        if (folder / _RECORD_TO).exists():
            raise InputError(
                f"{folder} holds a file named {_RECORD_TO}, which a run needs. Name another folder with -o."
            )
        with RunStore.create(folder, plan):
            pass
    with RunStore.open(folder, thorough=False) as store:
        agent = store.plan.agent
    if agent.kind != "player" or player not in (None, agent.name):
        raise InputError(f"{folder} already holds a run of {agent.label}. Name another folder with -o.")
    with RunStore.open(folder, write=True, patience=_PATIENCE) as store:
        if plan.suite != store.plan.suite:
            if store.unfinished() or not all(store.drop_untried(entry.id) for entry in store.entries()):
                raise InputError(f"{folder} holds tasks of {store.plan.suite}. Name another folder with -o.")
            store.set_plan(plan)
        claim(folder, plan)
        if fresh != store.plan.fresh:
            raise InputError(f"{folder} holds tasks with another --fresh seed, or none. Name another folder with -o.")
        if (unfinished := store.unfinished()) and unfinished[0] != task.id:
            raise InputError(
                f"An attempt at {unfinished[0]} is open in {folder}. End it with `thinkingbox play finish`."
            )
        stored = {entry.id: entry.hash for entry in store.entries()}
        if stored.get(task.id, task.hash) != task.hash:
            has_begun = unfinished is not None and any(event.actor == "agent" for event in unfinished[1])
            if has_begun and goes_on:
                note(
                    f"warning: {task.id} has changed. The open attempt goes on with the task as it was, until `play finish`."
                )
            elif has_begun or not store.drop_untried(task.id):
                raise InputError(f"{folder} holds another version of {task.id}. Name another folder with -o.")
        yield store


class Attempt:
    def __init__(self, store: RunStore, episode: Episode) -> None:
        self._store, self.episode = store, episode

    def storable(self, text: str) -> str:
        """A player's words, less any key. It is taken out before they act, so that every replay is of what was done."""
        events = [event.plain() for event in self.episode.events]
        keys = keys_in(text, self.episode.task, [*events, {"kind": "call", "arguments": text}])
        if keys:
            note(f"warning: an attempt is stored, so a key in what you sent was replaced by {REDACTED}.")
        return str(redacted(text, keys))

    def printable(self, text: str) -> str:
        """What the world answered, less the keys of the environment, which a server may echo."""
        keys = keys_in(text, self.episode.task, [event.plain() for event in self.episode.events])
        return str(redacted(text, set(keys) & set(known_keys_in(text))))

    def save(self) -> None:
        self._store.set_unfinished(self.episode.task.id, self.episode.events)

    def record(self) -> Path | None:
        """Write the task file, if one was asked for. If that fails, the attempt stays open."""
        request = self._store.folder / _RECORD_TO
        if not request.exists():
            return None
        from thinkingbox.suites.folder.task_files.recording import record

        self.save()
        file = Path(os.fsdecode(request.read_bytes()))
        if not is_claimed_file(self._store.folder, file):
            raise InputError(
                f"The attempt is to be recorded in {file}, and there is no record that you asked for that here. "
                f"To record it there, or in another file, add: --record {shell_word(str(file))}"
            )
        record(file, self.episode.task, self.episode.events)
        request.unlink()
        return file

    def discard(self) -> None:
        """A draft has no answer, so an attempt at it is no trial."""
        self._store.drop_untried(self.episode.task.id)

    async def finish(self) -> Trial:
        return _add_next(self._store, await trial_of(self.episode), was_unfinished=True)


async def trial_of(episode: Episode) -> Trial:
    verdict = await episode.finish()
    return observed(episode.task, episode.events, verdict, trial=1)


def keep_attempt(folder: Path, task: Task, trial: Trial) -> Trial:
    """Store an attempt that was made elsewhere, in a run from `run_for`."""
    with RunStore.open(folder, write=True, patience=_PATIENCE) as store:
        _hold(store, task)
        return _add_next(store, trial, was_unfinished=False)


def _add_next(store: RunStore, trial: Trial, *, was_unfinished: bool) -> Trial:
    trial = trial.model_copy(update={"trial": sum(1 for _ in store.trials(trial.task)) + 1})
    store.add_trial(trial, was_unfinished=was_unfinished)
    return trial


@contextmanager
def _with_attempt(folder: Path) -> Iterator[tuple[RunStore, Task, list[Event]]]:
    none_open = InputError(f"No attempt is open in {folder}. Begin one with `thinkingbox play start TASK`.")
    if not holds_run(folder):
        raise none_open
    with RunStore.open(folder, write=True, patience=_PATIENCE) as store:
        if not (unfinished := store.unfinished()):
            raise none_open
        yield store, store.task(unfinished[0]), unfinished[1]


@asynccontextmanager
async def open_attempt(folder: Path) -> AsyncIterator[Attempt]:
    """Rebuild the episode by replaying what has been done so far."""
    with _with_attempt(folder) as (store, task, events):
        require_own_suite(folder, store.plan)
        runnable = attach_suite(store).attach(task)
        # Each command starts a process, and importing the MCP SDK would double its time.
        async with Episode(runnable, limits=store.plan.limits, backend=direct) as episode:
            await episode.replay(events)
            yield Attempt(store, episode)
