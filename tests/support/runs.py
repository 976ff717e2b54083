"""Runs with known results."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.attempts import attempt, kiosk_task
from thinkingbox import Finding, InputError
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import AgentSpec
from thinkingbox.base.records.serialization import unpack
from thinkingbox.base.records.trial import Diagnosis, Trial
from thinkingbox.base.records.usage import Usage
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.grading.build_trial import build_trial
from thinkingbox.runner.plan.build_plan import add_tasks, default_plan

WRONG = Finding(kind="wrong_value", message="Wrong.")
UNSAID = Finding(kind="reply", message="Unsaid.", rule="GEN-1")
VERDICTS = {
    "P": {"outcome": "pass", "stop_reason": "done"},
    "E": {"outcome": "error", "stop_reason": "provider_error"},
    "R": {"outcome": "fail", "stop_reason": "done", "findings": [UNSAID]},
    "W": {
        "outcome": "fail",
        "stop_reason": "done",
        "findings": [WRONG, WRONG, UNSAID],
        "diagnosis": Diagnosis(match="exact", rules=["PAS-2"]),
    },
}
ODD_TEXT = "[bold]é漢\u2028\x1b[2J"


def stored(agent="some-model", folder="run", plan=None, cost=None, **letters):
    """A run of 20 trials a task, with one letter for each trial's verdict."""
    plan = named(agent, **plan or {})
    usage = {} if cost is None else {"agent": Usage(requests=1, cost=cost)}
    with RunStore.create(Path(folder), plan) as store:
        add_tasks(store, map(kiosk_task, letters))
        for variant, verdicts in letters.items():
            for number, letter in enumerate(verdicts, start=1):
                events = [Event(actor="agent", kind="message", text=ODD_TEXT)]
                store.add_trial(
                    Trial(task=kiosk_task(variant).id, trial=number, events=events, usage=usage, **VERDICTS[letter])
                )


def results(cli, run):
    """Return the parts of each trial that must not depend on how it was run."""
    kept = ("task", "trial", "outcome", "stop_reason", "findings", "diagnosis", "events")
    return [{name: row[name] for name in kept} for row in cli("export", run).lines]


def finished(run):
    try:
        with RunStore.open(Path(run)) as store:
            return {(t.task, t.trial): (t.attempt, t.seconds) for t in store.trials() if t.outcome != "error"}
    except InputError:
        return {}


def attempts(run):
    """The task, trial, outcome and last words of every stored attempt, replaced ones too."""
    with closing(sqlite3.connect(Path(run, "run.sqlite"))) as database:
        rows = database.execute("SELECT task, trial, body, events FROM trial JOIN transcript USING (number)").fetchall()
    return [
        (task, trial, json.loads(body)["outcome"], unpack(events)[-1]["text"]) for task, trial, body, events in rows
    ]


def errors(run):
    return [words for *_, outcome, words in attempts(run) if outcome == "error"]


def is_graded_once(run, trials):
    graded = [(task, trial) for task, trial, outcome, _ in attempts(run) if outcome != "error"]
    return len(graded) == len(set(graded)) == trials


def named(agent="some-model", **fields):
    return default_plan().model_copy(
        update={"agent": AgentSpec(kind="model", name=agent), "by_default": False, **fields}
    )


def played(task, steps, trial=1, **facts):
    run = attempt(task, steps)
    return build_trial(task, run.events, run.verdict, trial=trial, **facts)


def run_of(folder, *trials, tasks=None, **fields):
    """Store a run of these trials, each a task and its steps. Trials are numbered within their tasks."""
    tasks = {task.id: task for task in tasks or [task for task, _ in trials]}
    ids = [task.id for task, _ in trials]
    with RunStore.create(Path(folder), named(**{"trials": max(map(ids.count, ids), default=1), **fields})) as store:
        add_tasks(store, tasks.values())
        for place, (task, steps) in enumerate(trials):
            store.add_trial(played(task, steps, ids[: place + 1].count(task.id)))


def misreading(task, rule):
    """Return the steps of an agent that gets only this rule wrong."""
    return next((flip for flip in task.solution.flips if flip.rules == [rule]), task.solution).steps
