"""`leaderboard` and `regrade`, which both replay a run."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.attempts import Plain, kiosk_solutions, kiosk_task
from tests.support.endpoint import replaying
from tests.support.runs import misreading, named, played, run_of, stored
from thinkingbox.base import plugins
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import AgentSpec, Limits
from thinkingbox.base.records.serialization import pack, unpack
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.public_names import public_name
from thinkingbox.runner.plan.build_plan import add_tasks

KIOSK = ("eval", "--domain", "kiosk", "--workers", 1)


def forge(run, statement, *values):
    with closing(sqlite3.connect(Path(run, "run.sqlite"))) as database, database:
        database.execute(statement, values)


ALL_PASSED = "UPDATE trial SET body = json_remove(json_set(body, '$.outcome', 'pass'), '$.findings', '$.diagnosis')"


def test_only_a_run_whose_calls_give_its_verdicts_is_replay_consistent(cli):
    plain = Plain()
    for run in ("honest", "forged"):
        run_of(run, (plain.task, plain.steps), (plain.task, misreading(plain.task, "PAS-2")), agent=run)
    forge("forged", ALL_PASSED)
    [board] = cli("leaderboard", "honest", "forged", "--json", "--workers", 1).json["boards"]
    assert [(entry["run"], entry["status"]) for entry in board["entries"]] == [
        ("forged", "self-reported"),
        ("honest", "replay-consistent"),
    ]
    assert "another verdict in 1 of its 2" in Path("leaderboard/index.html").read_text()
    assert json.loads(Path("leaderboard/leaderboard.json").read_text())["boards"] == [board]
    assert "replay-consistent" not in cli("leaderboard", "honest", "--no-replay").out


def test_ranks_the_pareto_front_and_what_is_kept_apart(cli):
    runs = {
        "best": (0.5, "PP", "PP"),
        "cheap": (0.01, "PP", "PW"),
        "dear": (0.9, "PP", "WW"),
        "open": (0.001, "PP", "P"),
    }
    for name, (cost, plain, gold) in runs.items():
        stored(name, f"runs/{name}", {"trials": 2}, cost, plain=plain, gold=gold)
    stored("other", "old/best", {"trials": 3, "fresh": "my secret"}, plain="PPP")
    first, second = cli("leaderboard", *Path().glob("*/*"), "--no-replay", "--json").json["boards"]
    assert [(entry["run"], entry["rank"], entry["pareto"]) for entry in first["entries"]] == [
        ("runs/best", 1, True),
        ("cheap", 2, True),
        ("dear", 3, False),
        ("open", None, False),
    ]
    assert first["entries"][0]["cost_per_trial"] == 0.5 and second["entries"][0]["run"] == "old/best"
    published = "".join(file.read_text() for file in Path("leaderboard").iterdir())
    assert "my secret" not in published and str(Path.cwd()) not in published


def test_regrading_asks_no_model_and_keeps_all_but_the_verdicts(cli, endpoint):
    endpoint.answer = replaying({opening: steps[:-1] for opening, steps in kiosk_solutions().items()})
    cli(*KIOSK, "-k", 2, "-o", "run", "--price", "1,0", *endpoint.flags)
    rows, cost, asked = cli("export", "run").lines, cli("report", "run", "--json").json["cost"], len(endpoint.requests)
    forge("run", ALL_PASSED)
    forged = Path("run/run.sqlite").read_bytes()
    again = cli("regrade", "run", "--workers", 1, "--json")
    assert cli("export", "run-regraded").lines == rows and again.json["cost"] == pytest.approx(cost)
    assert f"changed in {sum(row['outcome'] == 'fail' for row in rows)}." in again.err and again.json["failed"]
    assert len(endpoint.requests) == asked and Path("run/run.sqlite").read_bytes() == forged
    assert "already holds a run" in cli("regrade", "run", status=2).err


def test_regrading_uses_the_checks_as_they_are_now(cli, monkeypatch):
    plain, load = Plain(), plugins.load
    run_of("run", (plain.task, plain.swapping(plain.tell)))
    monkeypatch.setattr(
        plugins, "load", lambda kind, name: (lambda *_, **__: []) if name == "stated" else load(kind, name)
    )
    assert (cli("report", "run", "--json").json["passed"], cli("regrade", "run", "--json").json["passed"]) == (0, 1)


def why(cli, run="run"):
    return cli("leaderboard", run, "--json", "--workers", 1).json["boards"][0]["entries"][0]["why"]


def rewrite_events(change):
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        events = unpack(database.execute("SELECT events FROM transcript").fetchone()[0])
    forge("run", "UPDATE transcript SET events = ?", pack(change(events)))


def rewrite_plan(**fields):
    with RunStore.open(Path("run"), write=True) as store:
        store.set_plan(store.plan.model_copy(update=fields))


def try_again():
    with RunStore.open(Path("run"), write=True) as store:
        store.add_trial(played(kiosk_task(), kiosk_task().solution.steps, attempt=2))


FORGERIES = {
    "not the task that it lists": lambda: forge("run", "UPDATE task SET hash = 'that of a harder one'"),
    "is from a dataset": lambda: rewrite_plan(suite="./core"),
    "more steps than the limit": lambda: rewrite_plan(limits=Limits(max_steps=3)),
    "does not end as": lambda: rewrite_events(lambda e: [*e[:-1], e[-1] | {"stop_reason": "step_limit"}]),
    "scripted user does not say": lambda: rewrite_events(lambda e: [e[0] | {"text": "Refund $1,250."}, *e[1:]]),
    "cannot be read": lambda: forge("run", "UPDATE transcript SET events = x'00'"),
    "replaced by a later one": try_again,
}


@pytest.mark.parametrize("objection", FORGERIES)
def test_an_edited_run_is_self_reported(cli, objection):
    run_of("run", (kiosk_task(), kiosk_task().solution.steps))
    assert why(cli) == ""
    FORGERIES[objection]()
    assert objection in why(cli)


def test_a_run_whose_task_was_made_easier_is_self_reported(cli):
    task = kiosk_task()
    for run, change in {"unchecked": {"checks": []}, "moved": {"now": task.now.replace(year=2001)}}.items():
        run_of(run, (Task.from_plain(task.plain() | change, task.setting), []))
    assert "another verdict" in why(cli, "unchecked") and "not the installed suite's" in why(cli, "moved")


@pytest.mark.parametrize("field", ["trial", "task"])
def test_a_trial_under_another_name_is_damage(cli, field):
    stored(plain="PP", gold="WW")
    forge("run", f"UPDATE trial SET body = json_set(body, '$.{field}', (SELECT {field} FROM trial WHERE number = 1))")
    assert "damaged: a trial is not the one" in cli("leaderboard", "run", status=2).err


@pytest.mark.parametrize("flags", [("--max-steps", 2), ("--fresh", "x"), ("--stop-on-fail",)])
def test_an_honest_run_is_replay_consistent(cli, flags):
    cli(*KIOSK, "-k", 2, "-o", "run", *flags)
    assert why(cli) == ""


def test_a_run_that_stopped_at_failures_wins_no_tie_by_its_first_trials(cli):
    stored(folder="whole", plan={"trials": 4}, plain="PPPP", gold="PPPW")
    stored(folder="stopped", plan={"trials": 4, "stop_on_fail": True}, plain="PPPP", gold="PW")
    [board] = cli("leaderboard", "whole", "stopped", "--no-replay", "--json").json["boards"]
    assert [(entry["rank"], entry["stopped_on_fail"]) for entry in board["entries"]] == [(1, False), (1, True)]


@pytest.mark.parametrize(
    ("name", "public"),
    [
        ("openai/gpt-x", "openai/gpt-x"),
        ("openai-compatible//srv/ann/tuned", "openai-compatible/tuned"),
        ("/home/ann/bot.py:run", "bot.py:run"),
        ("python '/home/ann lee/bot.py' --model a/b --log=~/x/y.txt", "python 'bot.py' --model a/b --log=y.txt"),
        ("bot --url=https://ann:pw@inner.example/v1 C:\\ann\\x.toml", "bot --url=[address] x.toml"),
    ],
)
def test_a_published_name_has_no_folder_or_address(name, public):
    assert public_name(name) == public


def test_what_is_published_tells_nothing_of_the_machine(cli):
    task = kiosk_task()
    crash = Event(actor="harness", kind="end", stop_reason="agent_crash", text="No such file: /home/ann/x")
    trial = played(task, []).model_copy(update={"stop_reason": "agent_crash"})
    agent = AgentSpec(kind="command", name="/home/ann/bot --url http://ann.example")
    with RunStore.create(Path("run"), named(trials=1).model_copy(update={"agent": agent})) as store:
        add_tasks(store, [task])
        store.add_trial(trial.model_copy(update={"events": [*trial.events[:-1], crash]}))
    assert "1 of 1 failure did not end normally" in cli("report", "run", "--html", "out/page.html").out
    cli("leaderboard", "run", "-o", "out")
    for file in Path("out").iterdir():
        assert "bot --url" in file.read_text() and not re.search(r"/ann\b", file.read_text()), file
