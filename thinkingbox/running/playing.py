"""An attempt that lives in a run's store, so that it can go on from one shell command to the next."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from thinkingbox.episode import Episode
from thinkingbox.errors import InputError
from thinkingbox.observing import observed
from thinkingbox.records.run import AgentSpec, Limits
from thinkingbox.records.store import RunStore, holds_run
from thinkingbox.records.task import Task
from thinkingbox.records.trial import Trial
from thinkingbox.running.planning import add_tasks, default_plan
from thinkingbox.serving.backend import direct

_PATIENCE = 60
"""Seconds. A player may send several commands at once, and they take turns."""


def start_attempt(folder: Path, task: Task, player: str | None, fresh: str | None) -> None:
    """If an attempt at this task is open, it goes on."""
    with run_for(folder, task, player, fresh) as store:
        _hold(store, task)
        if not store.unfinished():
            store.set_unfinished(task.id, [])


def _hold(store: RunStore, task: Task) -> None:
    add_tasks(store, [] if any(entry.id == task.id for entry in store.entries()) else [task])


@contextmanager
def run_for(folder: Path, task: Task, player: str | None, fresh: str | None) -> Iterator[RunStore]:
    """A player's run that can take an attempt at this task."""
    if not holds_run(folder):
        agent = AgentSpec(kind="player", name=player or "player")
        changes = {"agent": agent, "by_default": False, "fresh": fresh, "trials": 1, "limits": Limits()}
        plan = default_plan().model_copy(update=changes)
        with RunStore.create(folder, plan):
            pass
    with RunStore.open(folder) as store:
        agent = store.plan.agent
    if agent.kind != "player" or player not in (None, agent.name):
        raise InputError(f"{folder} already holds a run of {agent.label}. Name another folder with -o.")
    with RunStore.open(folder, write=True, patience=_PATIENCE) as store:
        if fresh != store.plan.fresh:
            raise InputError(f"{folder} holds tasks with another --fresh seed, or none. Name another folder with -o.")
        if (unfinished := store.unfinished()) and unfinished[0] != task.id:
            raise InputError(
                f"An attempt at {unfinished[0]} is open in {folder}. End it with `thinkingbox play finish`."
            )
        stored = {entry.id: entry.hash for entry in store.entries()}
        if stored.get(task.id, task.hash) != task.hash:
            raise InputError(f"{folder} holds another version of {task.id}. Name another folder with -o.")
        yield store


class Attempt:
    def __init__(self, store: RunStore, episode: Episode) -> None:
        self._store, self.episode = store, episode

    def save(self) -> None:
        self._store.set_unfinished(self.episode.task.id, self.episode.events)

    async def finish(self) -> Trial:
        return _add_next(self._store, await trial_of(self.episode))


async def trial_of(episode: Episode) -> Trial:
    verdict = await episode.finish()
    return observed(episode.task, episode.events, verdict, trial=1)


def keep_attempt(folder: Path, task: Task, trial: Trial) -> Trial:
    """Store an attempt that was made elsewhere, in a run from `run_for`."""
    with RunStore.open(folder, write=True, patience=_PATIENCE) as store:
        _hold(store, task)
        return _add_next(store, trial)


def _add_next(store: RunStore, trial: Trial) -> Trial:
    trial = trial.model_copy(update={"trial": sum(1 for _ in store.trials(trial.task)) + 1})
    store.add_trial(trial)
    return trial


@asynccontextmanager
async def open_attempt(folder: Path) -> AsyncIterator[Attempt]:
    """Rebuild the episode by replaying what has been done so far."""
    none_open = InputError(f"No attempt is open in {folder}. Begin one with `thinkingbox play start TASK`.")
    if not holds_run(folder):
        raise none_open
    with RunStore.open(folder, write=True, patience=_PATIENCE) as store:
        if not (unfinished := store.unfinished()):
            raise none_open
        # Each command starts a process, and importing the MCP SDK would double its time.
        async with Episode(store.task(unfinished[0]), limits=store.plan.limits, backend=direct) as episode:
            await episode.replay(unfinished[1])
            yield Attempt(store, episode)
