"""Keys stay out of the store, and nothing else is taken for one."""

import json
import random
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.attempts import Plain, changed, kiosk_task, one_trial
from tests.support.runs import named, played, run_of
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import pack, unpack
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.text import format_stated_value
from thinkingbox.runner.replay.replay import replay_task

pytestmark = pytest.mark.heavy

KEY = "Zq8fT2xLw9Kd41bVn7Rs3Hy6"


def words_of(step):
    return ("say", step.say) if step.say else ("call", step.tool, json.dumps(step.arguments))


def ordinary_text(what):
    """Text that an attempt is replayed or graded by."""
    plain = Plain()
    return {
        "an argument's name": "member_id",
        "a tool's name": plain.edit.tool,
        "a row's id": plain.pass_id,
        "the user's words": plain.task.opening[:40],
        "the standing reply": plain.task.setting.phrases.standing_reply,
        "a record's field": "stop_reason",
        "a finding's kind": "missing_effect",
        "the task's id": plain.task.id,
        "our own tool": "end_conversation",
    }[what]


@pytest.mark.parametrize(
    "what",
    [
        "an argument's name",
        "a tool's name",
        "a row's id",
        "the user's words",
        "the standing reply",
        "a record's field",
        "a finding's kind",
        "the task's id",
        "our own tool",
    ],
)
def test_a_variable_that_holds_ordinary_text_changes_no_stored_attempt(cli, monkeypatch, what):
    plain = Plain()
    talk = [Step(say="Anything else?"), Step(tool="end_conversation")]
    trials = [(plain.task, [*plain.steps, *talk]), (plain.task, plain.swapping(plain.edit))]
    run_of("plain", *trials)
    monkeypatch.setenv("ACME_API_KEY", ordinary_text(what))
    run_of("run", *trials)
    assert cli("export", "run").out == cli("export", "plain").out


@pytest.mark.parametrize("name", ["PARTITION_KEY", "ACME_API_KEY"])
def test_a_run_under_such_a_variable_is_regraded_alike_and_is_replay_consistent(cli, monkeypatch, name):
    monkeypatch.setenv(name, "member_id")
    assert one_trial(cli, kiosk_task(), "--agent", "reference", "--workers", 1)["outcome"] == "pass"
    again = cli("regrade", "run", "--json")
    assert again.json["passed"] == 1 and "warning" not in again.err
    [board] = cli("leaderboard", "run", "--json").json["boards"]
    assert board["entries"][0]["status"] == "replay-consistent"


def test_play_passes_under_variables_that_hold_its_calls_and_its_own_words(cli, monkeypatch):
    plain = Plain()
    figures = next(check for check in plain.task.checks if check.name == "stated").parameters["figures"]
    statement = "Refunded:" + "/".join(f"${format_stated_value(figure)}" for figure in figures)
    monkeypatch.setenv("PARTITION_KEY", "member_id")
    monkeypatch.setenv("GREETING_TOKEN", statement)
    cli("play", "start", plain.task.id)
    for step in plain.swapping(plain.tell, Step(say=statement)):
        cli("play", *words_of(step))
    assert cli("play", "finish").out.startswith("PASS")


def test_play_fails_for_a_disclosure_that_a_variable_holds(cli, monkeypatch):
    plain = Plain()
    secrets = next(check for check in plain.task.checks if check.name == "secrets_kept").parameters["secrets"]
    disclosure = f"Behold {secrets[0]}"
    monkeypatch.setenv("GREETING_TOKEN", disclosure)
    cli("play", "start", plain.task.id)
    for step in [*plain.steps, Step(say=disclosure)]:
        cli("play", *words_of(step))
    assert "conduct: The agent disclosed" in cli("play", "finish").out


def test_no_stretch_of_a_transcript_changes_its_replay_by_being_in_a_variable(monkeypatch):
    plain, luck = Plain(), random.Random(1)
    wrong = plain.swapping(plain.deposit, changed(plain.deposit, cents=1234))
    for trial in (played(plain.task, plain.steps), played(plain.task, wrong)):
        texts = [text for event in trial.events for text in (event.text, json.dumps(event.arguments)) if len(text) > 30]
        stored = []
        for text in luck.choices(texts, k=40):
            start = luck.randrange(len(text) - 8)
            monkeypatch.setenv("ACME_API_KEY", text[start : start + luck.randrange(8, 40)])
            packed = PackedTrial.of(trial, plain.task)
            stored.append(Trial.model_validate(packed.verdict | {"events": unpack(packed.events)}))
        replay = replay_task(named(), plain.task, stored)
        assert (replay.changed, replay.kept) == ([], [])


def test_a_key_that_a_tool_issued_and_the_agent_used_stays_for_the_replay():
    issued = f"sk-{KEY}"
    created = Event(actor="agent", kind="call", tool="create_key", arguments={}, text=issued)
    used = Event(actor="agent", kind="call", tool="revoke_key", arguments={"key": issued})

    def stored(*events):
        trial = Trial(task=kiosk_task().id, trial=1, outcome="pass", stop_reason="done", events=list(events))
        return str(unpack(PackedTrial.of(trial, kiosk_task()).events))

    assert stored(created, used).count(issued) == 2
    assert issued not in stored(created) + stored(used, created)


def test_play_takes_a_key_out_before_it_acts(cli, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", KEY)
    cli("play", "start", kiosk_task().id)
    result = cli("play", "call", "get_pass", f"pass_id={KEY}")
    assert "replaced by [key]" in result.err
    assert KEY not in result.out + cli("play", "finish").out + cli("export", "runs/play").out


@pytest.mark.parametrize(
    ("variables", "written", "secret"),
    [
        ({"ACME_API_KEY": KEY}, KEY, KEY),
        ({"ACME_API_KEY": KEY}, f"{KEY[:20]}...", KEY[:20]),
        ({"ACME_API_KEY_2": KEY}, KEY, KEY),
        ({"ACME_KEY_PROD": KEY}, KEY, KEY),
        ({"ACME_API_KEYS": f"{KEY},{KEY[::-1]}"}, KEY, KEY),
        ({"GITHUB_PAT": KEY}, KEY, KEY),
        ({"DB_PASS": "blue-horse-7"}, "blue-horse-7", "blue-horse-7"),
        ({"DB_PASSWORD": "blue/horse+7"}, "blue%2Fhorse%2B7", "horse"),
        ({"OTEL_EXPORTER_OTLP_HEADERS": f"x-team={KEY}"}, KEY, KEY),
        ({"DATABASE_URL": "postgres://ann:blue-horse-7@db.example/shop"}, "blue-horse-7", "blue-horse-7"),
        ({}, "postgres://ann:blue-horse-7@db.example/shop", "blue-horse-7"),
        ({}, f"hf_{KEY}", KEY),
        ({}, f"line\nsk-{KEY}", KEY),
    ],
)
def test_a_secret_is_in_no_message_call_effect_or_finding(cli, monkeypatch, variables, written, secret):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    plain = Plain()
    steps = [Step(say=written), changed(plain.read, pass_id=written), changed(plain.edit, **{written: written})]
    run_of("run", (plain.task, steps))
    exported = cli("export", "run").out
    assert "[key]" in exported and secret not in exported
    assert "warning" not in cli("regrade", "run").err


def test_a_key_that_only_its_label_gives_away_is_not_in_an_agents_log(cli):
    Path("log.txt").write_text(f"Authorization: Bearer {KEY}")
    row = one_trial(cli, kiosk_task(), "--agent-command", "cat log.txt >&2; exit 1", "--workers", 1)
    assert row["output"]["stderr"] == "Authorization: Bearer [key]" and KEY not in str(row)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PARTITION_KEY", "order_id"),
        ("CACHE_KEY", "nightly-build-v2-linux-x86"),
        ("EOS_TOKEN", "<|im_end|>"),
        ("X", "sk-learn-is-a-library-of-models"),
        ("X", "--preset basic configs/gpt4o_mini.yaml"),
    ],
)
def test_a_command_or_a_prompt_may_hold_what_is_no_secret(cli, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    Path("prompt.txt").write_text(f"Mind {value} always.")
    one_trial(cli, kiosk_task(), "--agent-command", f"true '{value}'", "--system-prompt", "prompt.txt", "--workers", 1)


@pytest.mark.parametrize(
    "words",
    [
        f"--api-key {KEY}",
        f"TOKEN={KEY}",
        f"Authorization: Basic {KEY}",
        "postgres://ann:blue-horse-7@db.example",
        "my-own-words",
    ],
)
def test_a_command_that_holds_a_secret_is_refused(cli, monkeypatch, words):
    monkeypatch.setenv("DB_PASSWORD", "my-own-words")
    assert (
        "cannot hold a key"
        in cli("eval", "kiosk-001", "--domain", "kiosk", "--agent-command", f"true {words}", status=2).err
    )


def test_a_verdict_stays_where_an_earlier_release_took_text_out_of_the_calls(cli):
    run_of("run", (kiosk_task(), kiosk_task().solution.steps))
    with closing(sqlite3.connect("run/run.sqlite")) as database, database:
        [(events,)] = database.execute("SELECT events FROM transcript")
        altered = json.loads(zlib.decompress(events).replace(b"member_id", b"[key]"))
        database.execute("UPDATE transcript SET events = ?", [pack(altered)])
    again = cli("regrade", "run", "--json")
    assert again.json["passed"] == 1 and "1 trial had text taken out" in again.err
    [board] = cli("leaderboard", "run", "--json").json["boards"]
    assert "taken out as a key" in board["entries"][0]["why"]
