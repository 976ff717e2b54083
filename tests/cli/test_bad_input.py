import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

pytestmark = pytest.mark.heavy

MODEL = "-m openai-compatible/m --base-url"
NOWHERE = f"{MODEL} http://127.0.0.1:1"


def one_line(cli, *arguments):
    result = cli(*arguments, status=2)
    assert result.out == "" and result.err.count("\n") == 1
    return result.err


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("eval retail-17", "Did you mean 'retail-017'?"),
        ("eval late_parcl", "Did you mean 'late_parcel'?"),
        ("eval retail", "--domain retail"),
        ("eval zzz*", "`thinkingbox tasks` lists them"),
        ("eval --domain retial", "Did you mean 'retail'?"),
        ("eval --suite cor", "Did you mean 'core'?"),
        ("eval --suite train", "-n"),
        ("eval --suite train -n 1 --fresh 1", "no fresh twins"),
        ("eval --agent carless", "Did you mean 'careless'?"),
        ("eval -m some-model", "openai-compatible/some-model"),
        ("eval -m openai-compatibel/m", "Did you mean 'openai-compatible'?"),
        ("eval -m openai-compatible/", "provider/name"),
        ("eval -m idle", "--agent idle"),
        ("eval -m openai-compatible/m", "needs --base-url"),
        (f"eval {MODEL} localhost:8000", "must look like"),
        (f"eval {MODEL} http://127.0.0.1:port", "must look like"),
        (f"eval {MODEL} http://me:secret@127.0.0.1", "cannot hold a password"),
        ("eval -m a/b --agent idle", "not both"),
        ("eval --agent idle --agent-command true", "not both"),
        ("eval -m gpt-5", "Did you mean openai/gpt-5?"),
        ("eval -m anthropic/m", "set ANTHROPIC_API_KEY"),
        ("eval -m azure/m", "AZURE_OPENAI_ENDPOINT"),
        ("eval --base-url http://127.0.0.1:1", "needs a model"),
        ("eval --temperature 1", "needs a model"),
        (f"eval {NOWHERE} --temperature nan", "temperature"),
        (f"eval {NOWHERE} -M top_p", "KEY=VALUE"),
        (f"eval {NOWHERE} -M stop=[a", "looks like JSON"),
        (f"eval {NOWHERE} -M messages=[]", "cannot be set"),
        (f"eval {NOWHERE} -M api_key=abc", "cannot hold a key"),
        (f"eval {NOWHERE} -M a=1 -M a.b=2", "not an object"),
        (f"eval {NOWHERE} --price 3", "INPUT,OUTPUT"),
        (f"eval {NOWHERE} --price usr=1,2", "Did you mean 'user'?"),
        (f"eval {NOWHERE} --price judge=1,2", "there is none"),
        ("eval --budget -1", "--budget"),
        ("eval --budget nan", "budget"),
        ("eval --persona novice", "needs --user-model"),
        ("eval --persona novise", "Did you mean 'novice'?"),
        ("eval --judge-base-url http://127.0.0.1:1", "needs --judge-model"),
        ("eval --system-prompt nowhere.txt", "Cannot read nowhere.txt"),
        ("eval --resume nowhere", "holds run.sqlite"),
        ("serve retail-17", "Did you mean 'retail-017'?"),
        ("eval --trials 0", "--trials"),
        ("eval --trials many", "--trials"),
        ("eval -n 0", "--limit"),
        ("eval --trails 2", "--trials"),
        ("evl", "eval"),
        ("show retail-1000", "Unknown task"),
        ("show retail-001 --trial 2", "needs --run"),
        ("domains retial", "Did you mean 'retail'?"),
        ("report nowhere", "holds run.sqlite"),
        ("export nowhere --format xml", "csv, jsonl, parquet"),
        ("export nowhere -o trials.xlsx", "csv, jsonl, parquet"),
        ("play sya hello", "Did you mean 'say'?"),
        ("play say hello", "No attempt is open"),
        ("play start", "Name one task"),
    ],
)
def test_one_clear_line_and_nothing_written(cli, command, words):
    assert words in one_line(cli, *command.split())
    assert list(Path().iterdir()) == []


def test_a_key_with_a_line_break_is_refused_without_being_shown(cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made\nup")
    assert "sk-made" not in one_line(cli, "eval", *MODEL.split(), "http://127.0.0.1:1")


@pytest.fixture
def store(cli):
    cli("eval", "--domain", "kiosk", "-k", "3", "-o", "run")
    return Path("run/run.sqlite")


def test_nothing_is_overwritten(cli, store):
    before = store.read_bytes()
    assert "already holds a run" in one_line(cli, "eval", "--domain", "kiosk", "-o", "run")
    assert "already holds a run" in one_line(cli, "play", "start", "kiosk-001", "-o", "run")
    assert "is a file" in one_line(cli, "eval", "--domain", "kiosk", "-o", store)
    assert "File exists" in one_line(cli, "export", "run", "--format", "jsonl", "-o", store)
    assert store.read_bytes() == before


def test_a_near_miss_of_a_run_or_a_trial_says_what_there_is(cli, store):
    assert "Did you mean 'run'?" in one_line(cli, "report", "runn")
    assert "it has 3 trials" in one_line(cli, "show", "kiosk-001", "--run", "run", "--trial", "4")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 99,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + bytes(8192) + data[12288:],
        "DROP TABLE trial",
        "DELETE FROM plan",
        "DELETE FROM task WHERE id = 'kiosk-001'",
        "UPDATE trial SET body = '{\"outcome\": 7}'",
    ],
)
@pytest.mark.parametrize("verb", ["report", "export"])
def test_a_damaged_store_is_named_and_left_alone(cli, store, damage, verb):
    if callable(damage):
        store.write_bytes(damage(store.read_bytes()))
    else:
        with closing(sqlite3.connect(store)) as database, database:
            database.execute(damage)
    before = store.read_bytes()
    assert "run.sqlite is damaged" in one_line(cli, verb, "run")
    assert store.read_bytes() == before


def test_a_run_from_a_later_release_asks_for_an_upgrade(cli, store):
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "Upgrade thinkingbox" in one_line(cli, "report", "run")
