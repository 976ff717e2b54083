"""What a release stored must open whole in every later one. Never rewrite these samples: add new ones."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from thinkingbox import Episode
from thinkingbox.records.store import RunStore

SAMPLES = Path(__file__).parents[1] / "samples"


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
def test_what_is_made_of_it_keeps_its_fields(cli, sample, command):
    shutil.copytree(SAMPLES / "run-format-1", "run")
    then = json.loads((SAMPLES / sample).read_text())
    assert as_of(then, cli(*command, "--json").json) == then


@pytest.mark.parametrize("sample", sorted(file.parent.name for file in SAMPLES.glob("*/run.sqlite")))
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
