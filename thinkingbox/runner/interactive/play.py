"""The attempts of `thinkingbox play`. Each is kept in a run's store, so that it lasts from one command to the next."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import AgentSpec, Limits, Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.secret_detection import REDACTED, known_keys_in, redact_keys
from thinkingbox.base.store.redaction import keys_in
from thinkingbox.base.store.run_files import holds_run
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import print_note
from thinkingbox.episode.episode import Episode
from thinkingbox.grading.build_trial import build_trial
from thinkingbox.runner.interactive.play_store import PlayerStore, Transcript
from thinkingbox.runner.plan.build_plan import NO_HINTS, add_tasks, default_plan, with_growth
from thinkingbox.runner.plan.provenance import (
    is_trusted_file,
    quote_for_shell,
    trust_file,
    trust_plan,
    trust_suite,
)
from thinkingbox.runner.run_folder import ignore_new_runs_folder
from thinkingbox.suites.loading import open_suite, plan_fields

_RECORD_TO = "record-to"
"""The file in the run's folder that holds the path to which the open attempt will be recorded."""
_NO_VERDICT = "no-verdict"
"""The file in the run's folder that says that the player is not to see the open attempt's verdict."""
_SECONDS_TO_WAIT_FOR_LOCK = 60
"""A player may send several commands at once, which then take turns."""


def start_attempt(
    folder: Path, task: Task, plan: Plan, player: str | None, record: Path | None, no_verdict: bool
) -> None:
    """Open an attempt at the task, or keep the one that is already open. `plan` is from `player_plan`."""
    if record:
        _require_recordable(record, task, plan.fresh)
    with open_player_run(folder, task, plan, player, may_continue=True) as store:
        _store_task(store, task)
        is_new = not store.unfinished()
        if is_new:
            (folder / _RECORD_TO).unlink(missing_ok=True)
            (folder / _NO_VERDICT).unlink(missing_ok=True)
        if no_verdict:  # This comes first, so that a blind attempt is never open without it.
            (folder / _NO_VERDICT).touch()
        if is_new:
            store.set_unfinished(task.id, [])
        if record:
            _save_recording_request(folder, record)


def trust_attempts_suite(folder: Path, suite: str) -> None:
    """Trust the suite of an attempt that was begun elsewhere, so that its code may run here."""
    with open_unfinished(folder) as store:
        trust_suite(folder, store.plan, suite)


def hide_verdict(folder: Path) -> None:
    """Keep the verdict of the open attempt from its player."""
    with open_unfinished(folder):
        (folder / _NO_VERDICT).touch()


def request_recording(folder: Path, file: Path) -> None:
    """Ask for the open attempt to be written to `file`, as a task file, when it finishes."""
    with open_unfinished(folder) as store:
        _require_recordable(file, store.unfinished_task(), store.plan.fresh)
        _save_recording_request(folder, file)


def _save_recording_request(folder: Path, file: Path) -> None:
    trust_file(folder, file.absolute())
    write_file(folder / _RECORD_TO, bytes(file.absolute()), replace=True)


def _require_recordable(file: Path, task: Task, fresh: str | None) -> None:
    from thinkingbox.suites.folder.task_files.recording import require_recordable

    if task.level is not None:
        raise InputError("A task file cannot hold hazards or outcomes, so a live task cannot be recorded.")
    if fresh is not None or task.id.startswith(f"{task.domain}-train-"):
        raise InputError(
            "A task file has the public policy parameters, so a private twin or a training task cannot be recorded."
        )
    require_recordable(file, task)


def _store_task(store: RunStore, task: Task) -> None:
    add_tasks(store, [] if any(entry.id == task.id for entry in store.entries()) else [task])


def player_plan(task: Task, named_suite: str, player: str | None, fresh: str | None, hints: bool) -> Plan:
    """Return the plan of a player's run, or raise `InputError` if the task cannot be played in this way."""
    if hints and not task.hints:
        raise InputError(NO_HINTS)
    suite = open_suite(named_suite).owner_of([task.id])
    limits = Limits() if task.level is None else with_growth(Limits())
    agent = AgentSpec(kind="player", name=player or "player")
    changes = {"agent": agent, "by_default": False, "fresh": fresh, "trials": 1, "limits": limits, "hints": hints}
    plan = default_plan().model_copy(update=changes | plan_fields(suite))
    suite.check_plan(plan, remote=False)
    return plan


@contextmanager
def open_player_run(
    folder: Path, task: Task, plan: Plan, player: str | None, *, may_continue: bool = False
) -> Iterator[RunStore]:
    """Open or create a player's run that can take an attempt at this task.

    With `may_continue`, an open attempt is kept even if the task has changed since it began.
    """
    if not holds_run(folder):
        for name in (_RECORD_TO, _NO_VERDICT):
            if (folder / name).exists():
                raise InputError(f"{folder} holds a file named {name}, which a run needs. Name another folder with -o.")
        ignore_new_runs_folder(folder)
        with RunStore.create(folder, plan):
            pass
    with RunStore.open(folder, thorough=False) as store:
        agent = store.plan.agent
    if agent.kind != "player" or player not in (None, agent.name):
        raise InputError(f"{folder} already holds a run of {agent.label}. Name another folder with -o.")
    with RunStore.open(folder, write=True, patience=_SECONDS_TO_WAIT_FOR_LOCK) as store:
        if plan.suite != store.plan.suite:
            if store.unfinished() or not all(store.drop_untried(entry.id) for entry in store.entries()):
                raise InputError(f"{folder} holds tasks of {store.plan.suite}. Name another folder with -o.")
            store.set_plan(plan)
        trust_plan(folder, plan)
        if plan.fresh != store.plan.fresh:
            raise InputError(f"{folder} holds tasks with another --fresh seed, or none. Name another folder with -o.")
        if plan.hints != store.plan.hints:
            made = "with" if store.plan.hints else "without"
            raise InputError(f"{folder} holds attempts made {made} --hints. Name another folder with -o.")
        if task.level is not None and plan.limits != store.plan.limits:  # It is the run's first live task.
            store.set_plan(store.plan.model_copy(update={"limits": plan.limits}))
        unfinished = store.unfinished()
        if unfinished and unfinished[0] != task.id:
            raise InputError(
                f"An attempt at {unfinished[0]} is open in {folder}. End it with `thinkingbox play finish`."
            )
        stored = {entry.id: entry.hash for entry in store.entries()}
        if stored.get(task.id, task.hash) != task.hash:
            has_begun = unfinished is not None and any(event.actor == "agent" for event in unfinished[1])
            if has_begun and may_continue:
                print_note(
                    f"warning: {task.id} has changed. The open attempt goes on with the task as it was, until `play finish`."
                )
            elif has_begun or not store.drop_untried(task.id):
                raise InputError(f"{folder} holds another version of {task.id}. Name another folder with -o.")
        yield store


class OpenAttempt:
    """The open attempt of a player's run, with its episode rebuilt."""

    def __init__(self, store: PlayerStore, episode: Episode) -> None:
        self.store = store
        """The run's store, which is opened anew for each action."""
        self.episode = episode
        self._transcript = Transcript(episode.task, episode.events)
        self._saved = self._state_in(store)

    def is_current(self, store: PlayerStore) -> bool:
        """Return whether the episode can go on, and is just what a replay of the store would give."""
        return not self.episode.ended and self._state_in(store) == self._saved

    def _state_in(self, store: PlayerStore) -> object:
        # A suite is opened as a new object once its files have changed.
        return store.unfinished_state(), store.host, self.episode.steps

    @property
    def hides_verdict(self) -> bool:
        return (self.store.folder / _NO_VERDICT).exists()

    def storable(self, text: str) -> str:
        """Return the player's text with any key redacted. This comes before acting, so that a replay repeats what was done."""
        keys = keys_in(text, self.episode.task, [*self._transcript.plain(), {"kind": "call", "arguments": text}])
        if keys:
            print_note(f"warning: an attempt is stored, so a key in what you sent was replaced by {REDACTED}.")
        return str(redact_keys(text, keys))

    def printable(self, text: str) -> str:
        """Return a tool's result with the environment's keys redacted, since a server may echo them."""
        keys = keys_in(text, self.episode.task, self._transcript.plain())
        return str(redact_keys(text, set(keys) & set(known_keys_in(text))))

    def save(self) -> None:
        self._transcript.save(self.store)
        self._saved = self._state_in(self.store)

    def record(self) -> Path | None:
        """Write the task file, if one was asked for. If that fails, the attempt stays open."""
        request = self.store.folder / _RECORD_TO
        if not request.exists():
            return None
        from thinkingbox.suites.folder.task_files.recording import record_task_file

        self.save()
        file = Path(os.fsdecode(request.read_bytes()))
        if not is_trusted_file(self.store.folder, file):
            raise InputError(
                f"The attempt is to be recorded in {file}, and there is no record that you asked for that here. "
                f"To record it there, or in another file, add: --record {quote_for_shell(str(file))}"
            )
        record_task_file(file, self.episode.task, self.episode.events)
        request.unlink()
        return file

    def discard(self) -> None:
        """Drop an attempt at a draft task, which has no reference solution and so cannot be graded."""
        self.store.drop_untried(self.episode.task.id)

    async def finish(self) -> Trial:
        return _store_next_trial(self.store, await finish_trial(self.episode), was_unfinished=True)


async def finish_trial(episode: Episode) -> Trial:
    verdict = await episode.finish()
    return build_trial(episode.task, episode.events, verdict, trial=1)


def store_trial(folder: Path, task: Task, trial: Trial) -> Trial:
    """Store a trial that was played outside the store, as `serve` does, in a run that `open_player_run` has prepared."""
    with RunStore.open(folder, write=True, patience=_SECONDS_TO_WAIT_FOR_LOCK) as store:
        _store_task(store, task)
        return _store_next_trial(store, trial, was_unfinished=False)


def _store_next_trial(store: RunStore, trial: Trial, *, was_unfinished: bool) -> Trial:
    trial = trial.model_copy(update={"trial": sum(1 for _ in store.trials(trial.task)) + 1})
    store.add_trial(trial, was_unfinished=was_unfinished)
    return trial


@contextmanager
def open_unfinished(folder: Path) -> Iterator[PlayerStore]:
    """Open a run for writing, or raise `InputError` if it has no open attempt."""
    none_open = InputError(f"No attempt is open in {folder}. Begin one with `thinkingbox play start TASK`.")
    if not holds_run(folder):
        raise none_open
    with PlayerStore.open(folder, write=True, patience=_SECONDS_TO_WAIT_FOR_LOCK) as store:
        if not store.unfinished_state():
            raise none_open
        yield store
