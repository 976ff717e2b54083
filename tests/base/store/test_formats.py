"""What a release stored must open whole in every later one. Never rewrite these samples: add new ones."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from thinkingbox import Episode
from thinkingbox.base.store.run_store import RunStore

SAMPLES = Path(__file__).parents[2] / "samples"


def as_of(then, now):
    """`now`, less the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_of(then[name], value) for name, value in now.items() if name in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_of, then, now))
    return now


def test_a_run_of_format_1_gives_the_figures_and_rows_that_it_gave_then(cli):
    shutil.copytree(SAMPLES / "run-format-1", "run")
    summary = json.loads((SAMPLES / "summary-format-1.json").read_text())
    assert as_of(summary, cli("report", "run", "--json").json) == summary
    row = json.loads((SAMPLES / "export-format-1.jsonl").read_text())
    [again] = [
        line for line in cli("export", "run").lines if (line["task"], line["trial"]) == (row["task"], row["trial"])
    ]
    assert as_of(row, again) == row
    assert "FAIL" in cli("show", row["task"], "--run", "run", "--trial", row["trial"]).out


@pytest.mark.parametrize(
    ("sample", "command"),
    [("comparison-format-1.json", ["compare", "run", "run"]), ("leaderboard-format-1.json", ["leaderboard", "run"])],
)
def test_json_reports_on_a_run_of_format_1_keep_their_fields(cli, sample, command):
    shutil.copytree(SAMPLES / "run-format-1", "run")
    then = json.loads((SAMPLES / sample).read_text())
    for board in then.get("boards", []):  # The prompt has changed since, so the run's tasks are no longer installed.
        board["entries"][0] |= {"status": "self-reported", "why": "Its kiosk-001 is not the installed suite's."}
    assert as_of(then, cli(*command, "--json").json) == then


def test_a_run_of_format_2_gives_the_figures_and_rows_that_it_gave_then(cli):
    """It holds reasoning, a change outside any call, a lost attempt and a provisional one."""
    shutil.copytree(SAMPLES / "run-format-2", "run")
    then = json.loads((SAMPLES / "run-format-2.json").read_text())
    now = {"summary": cli("report", "run", "--json").json, "rows": cli("export", "run").lines}
    assert format_of("run") == 2 and as_of(then, now) == then
    with RunStore.open(Path("run")) as store:
        assert [packed.verdict["trial"] for packed in store.provisional()] == [3]


def format_of(run):
    with closing(sqlite3.connect(Path(run, "run.sqlite"))) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize(
    ("command", "status"),
    [("report run --html page.html", 0), ("export run", 0), ("regrade run", 0), ("eval --resume run -k 20", 2)],
)
def test_reading_a_run_of_format_1_or_refusing_to_resume_it_leaves_it_untouched(cli, command, status):
    shutil.copytree(SAMPLES / "run-format-1", "run")
    cli(*command.split(), status=status)
    assert [file.read_bytes() for file in Path("run").iterdir()] == [(SAMPLES / "run-format-1/run.sqlite").read_bytes()]


def test_a_regraded_copy_is_not_sent_back_to_a_release_that_cannot_read_it(cli):
    cli("regrade", shutil.copytree(SAMPLES / "run-format-1", "old"), "-o", "copy", "--workers", 1)
    assert "finish the original" in cli("eval", "--resume", "copy", status=2).err


def test_an_open_attempt_of_format_1_goes_on_and_its_store_is_raised_by_the_first_write(cli):
    """All of the reference's steps were taken in it but the last, which tells the user."""
    shutil.copytree(SAMPLES / "open-attempt-format-1", "runs/play")
    with RunStore.open(Path("runs/play")) as store:
        task = store.task(store.unfinished()[0])
    assert "The open attempt goes on" in cli("play", "start", task.id).err
    assert "Agent: " in cli("play", "status").out
    cli("play", "say", task.solution.steps[-1].say)
    assert format_of("runs/play") == 2
    assert cli("play", "finish").out.startswith("PASS")


def test_looking_at_an_open_attempt_of_format_1_leaves_it_to_its_release(cli):
    shutil.copytree(SAMPLES / "open-attempt-format-1", "runs/play")
    cli("play", "status")
    assert format_of("runs/play") == 1


@pytest.mark.parametrize("sample", ["played-core", "run-format-1"])
def test_stored_tasks_keep_their_hashes_and_stored_transcripts_their_verdicts(sample):
    """`played-core` is a model's blind attempts, in its own words."""

    async def replayed(task, trial):
        async with Episode(task) as episode:
            await episode.replay(trial.events)
            return await episode.finish()

    with RunStore.open(SAMPLES / sample) as store:
        assert all(store.task(entry.id).hash == entry.hash for entry in store.entries())
        trials = list(store.trials(events=True))
        verdicts = [asyncio.run(replayed(store.task(trial.task), trial)) for trial in trials]
    assert [(v.outcome, v.findings) for v in verdicts] == [(trial.outcome, trial.findings) for trial in trials] != []


def test_a_run_in_which_a_user_model_acted_opens_and_is_regraded_alike(cli):
    """Claude models played both sides of three `railway` tasks."""
    shutil.copytree(SAMPLES / "dual-format-1" / "run", "run")
    cli("regrade", "run", "-o", "again")
    for run in ("run", "again"):
        summary = cli("report", run, "--json").json
        assert (summary["suite"], summary["passed"], summary["behaviour"]["user_steps"]["mean"]) == ("dual", 3, 4)
    assert "user  calls verify_face" in cli("show", "railway-020", "--run", "run").out
