"""Live tasks as the rows of a dataset."""

import shutil
from pathlib import Path

import pytest

from tests.support.datasets import parquet_of, rewrite, setting, verdicts
from thinkingbox import load_task, task_ids
from thinkingbox.base.store.run_store import read_run_plan
from thinkingbox.cli.main import run

LIVE_COLUMNS = ("level", "races", "hazards", "twins", "other_writes", "outcomes")


@pytest.fixture(scope="module")
def live_export(tmp_path_factory, environment, hired):
    folder = tmp_path_factory.mktemp("exported") / "hired"
    assert run(["dataset", "export", str(folder), "--domain", "hired", "-n", "4", "--train", "2"]) == 0
    return folder


def test_a_live_task_comes_back_whole(live_export):
    for suite in (str(live_export), f"{live_export}#train"):
        tasks = [load_task(task_id, suite=suite) for task_id in task_ids(suite=suite)]
        assert [task.plain() for task in tasks] == [load_task(task.id).plain() for task in tasks]
        assert any(task.races for task in tasks)


def test_it_runs_by_level_with_hints_and_limits_that_grow(cli, live_export):
    chosen = ("--level", 2, "--hints")
    from_rows = verdicts(cli, "rows", "--suite", live_export, *chosen)
    assert from_rows == verdicts(cli, "code", "--domain", "hired", "-n", 2, *chosen)
    assert read_run_plan(Path("rows")).limits.extra_steps


def test_a_dataset_without_the_live_columns_still_opens(cli, folder):
    before = cli("tasks", "--suite", folder, "--jsonl").lines
    rewrite(parquet_of(folder), lambda rows: [{k: v for k, v in row.items() if k not in LIVE_COLUMNS} for row in rows])
    assert cli("tasks", "--suite", folder, "--jsonl").lines == before


def test_a_row_that_is_edited_soundly_runs(cli, live_export):
    folder = Path(shutil.copytree(live_export, "mine"))
    rewrite(parquet_of(folder), setting("opening", "Please help."))
    assert cli("eval", "--suite", folder, "--agent", "reference", "-k", 1, "--json").json["passed"] == 4


RACE = {"by": "someone", "watched": [], "guarded": [], "effects": [{"table": "x", "key": "1", "after": {"id": "1"}}]}


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("level", 0, "level is not a whole number"),
        ("outcomes", "null", "a live task needs a level, its outcomes"),
        ("outcomes", lambda cell: cell["goals"][0].update(table="nowhere"), "outcomes: Unknown table 'nowhere'"),
        ("outcomes", lambda cell: cell["goals"][0]["fields"].update(colour={}), "has no column 'colour'"),
        ("races", lambda cell: cell.append(RACE), "races: Unknown table 'x'"),
        ("hazards", lambda cell: cell[0].update(stop=999), "are not within steps"),
        ("hazards", lambda cell: cell[0].update(race=9), "is not in races"),
        ("twins", lambda cell: cell[0].update(request="first"), "is not a kind and a number"),
        ("steps", lambda cell: [step.update(tool=None, say="No.") for step in cell], "no longer meet its outcomes"),
    ],
)
def test_a_broken_row_is_refused(cli, live_export, column, value, message):
    folder = Path(shutil.copytree(live_export, "mine"))
    rewrite(parquet_of(folder), setting(column, value))
    assert message in cli("tasks", "--suite", folder, status=2).err
