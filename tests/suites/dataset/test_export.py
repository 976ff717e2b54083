import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.command import THINKINGBOX
from tests.support.datasets import parquet_of, rewrite, setting, verdicts
from thinkingbox import InputError, load_task, task_ids
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.suites.dataset.layout import CANARY

pytestmark = pytest.mark.heavy

SAMPLE = Path(__file__).parents[2] / "samples" / "dataset-format-1"
OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_HUB_DISABLE_TELEMETRY": "1"}


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_rows_of_every_domain_are_the_tasks_and_get_their_verdicts(cli):
    cli("dataset", "export", "out", "-n", 5, "--train", 5, "--workers", 1)
    ids, drawn = task_ids(limit=5), task_ids(suite="train", limit=5)
    assert (task_ids(suite="out"), task_ids(suite="out#train")) == (sorted(ids), sorted(drawn))
    assert [load_task(i, suite="out").hash for i in ids + drawn] == [load_task(i).hash for i in ids + drawn]
    ours = verdicts(cli, "built-in", "-n", 5)
    assert verdicts(cli, "rows", "--suite", "out") == ours
    assert {outcome for outcome, *_ in ours.values()} == {"pass", "fail"}


def test_another_process_with_another_clock_and_cache_writes_the_same_bytes(exported, tmp_path):
    elsewhere = {
        "PYTHONHASHSEED": "7",
        "TZ": "Asia/Kolkata",
        "LC_ALL": "C",
        "THINKINGBOX_CACHE": str(tmp_path / "cache"),
    }
    command = [*THINKINGBOX, "dataset", "export", "again", "--domain", "kiosk", "--train", "4"]
    subprocess.run(command, env=os.environ | elsewhere, check=True, capture_output=True)
    assert contents(Path("again")) == contents(exported)


def test_datasets_opens_every_config_and_what_it_writes_back_runs(cli, folder):
    script = """if True:
        import datasets, json
        configs = {name: datasets.load_dataset("./mine", name) for name in ("default", "policies", "domains")}
        print(json.dumps({name: {split: rows.to_list() for split, rows in c.items()} for name, c in configs.items()}))
        configs["default"]["test"].filter(lambda row: row["held_out"]).to_parquet("mine/data/test-00000-of-00001.parquet")
    """
    env = os.environ | OFFLINE | {"HF_HOME": "home"}
    seen = json.loads(subprocess.run([sys.executable, "-c", script], env=env, check=True, capture_output=True).stdout)
    test, train = seen["default"]["test"], seen["default"]["train"]
    assert [row["canary"] for row in test + train] == [CANARY] * 6 + [None] * 4
    assert CANARY in (folder / "README.md").read_text()
    row, task = test[0], load_task(test[0]["id"])
    assert (row["opening"], row["hash"], row["depth"]) == (task.opening, task.hash, task.solution.depth)
    assert json.loads(row["steps"]) == [step.plain() for step in task.solution.steps]
    assert [policy["id"] for policy in seen["policies"]["test"]] == [row["policy"]]
    assert "get_pass" in [tool["name"] for tool in json.loads(seen["domains"]["test"][0]["tools"])]
    assert task_ids(suite="mine") == task_ids("awkward_refund", domains=["kiosk"])


def pay_more(effects):
    next(effect for effect in effects if effect["table"] == "payout")["after"]["cents"] += 1


def test_an_edited_row_is_what_runs(cli, folder):
    rewrite(parquet_of(folder), setting("opening", "Refund it, s'il vous plaît."))
    result = cli("eval", "--suite", folder, "--agent", "reference", "-k", 1, "-o", "run", "--json")
    assert "Edited since the export, and used as edited: 1 task." in result.err and result.json["passed"] == 6
    assert "s'il vous plaît" in cli("show", task_ids(suite="mine")[0], "--run", "run").out


@pytest.mark.parametrize("has_hash", [True, False])
def test_a_row_whose_steps_no_longer_reach_its_answer_is_refused(cli, folder, has_hash):
    rewrite(parquet_of(folder), setting("expected_effects", pay_more))
    if not has_hash:
        rewrite(parquet_of(folder), setting("hash", None))
    said = cli("eval", "--suite", folder, "--agent", "reference", "-k", 1, status=2).err
    assert "the row kiosk-001" in said and "no longer lead to its expected_effects" in said and "cents" in said


def test_a_row_whose_start_no_longer_fits_its_answer_is_refused(folder):
    def reprice(rows):
        for row in rows["pass"]:
            row["cents"] += 100

    rewrite(parquet_of(folder), setting("own_rows", reprice))
    with pytest.raises(InputError, match="no longer lead to its expected_effects"):
        load_task("kiosk-001", suite=folder)


def test_a_row_that_requires_an_amount_which_its_steps_do_not_state_is_refused(folder):
    def require_more(checks):
        [figures] = [check["parameters"]["figures"] for check in checks if check["name"] == "stated"]
        next(figure for figure in figures if "cents" in figure)["cents"] += 1

    rewrite(parquet_of(folder), setting("checks", require_more))
    with pytest.raises(InputError, match="no longer say what its checks require"):
        load_task("kiosk-001", suite=folder)


def test_an_edited_row_may_hold_actions_of_the_users(cli):
    cli("dataset", "export", "dual", "--domain", "router", "-n", 1, "--train", 0)
    rewrite(parquet_of(Path("dual")), setting("opening", "Help."))
    task = load_task(task_ids(suite="dual/")[0], suite="dual/")
    assert task.opening == "Help." and any(map(task.setting.is_users, task.solution.steps))


def test_validate_lists_a_row_that_eval_refuses(cli, folder):
    rewrite(parquet_of(folder), setting("expected_effects", pay_more))
    assert "5 of 6 tasks sound" in cli("validate", "--suite", folder, status=1).out


def test_an_edited_policy_is_what_the_agent_finds(cli, folder):
    def reword(rows):
        rows[0]["rules"][-1]["text"] = "Hum a tune."

    rewrite(parquet_of(folder, "policies"), reword)
    assert load_task(task_ids(suite="mine")[0], suite="mine").setting.policy[-1].text == "Hum a tune."


def test_a_run_resumes_only_on_the_same_rows_and_is_read_without_them(cli, folder):
    cli("eval", "--suite", folder, "--agent", "reference", "-k", 1, "-o", "run")
    cli("eval", "--resume", "run", "-k", 2)
    rewrite(parquet_of(folder), setting("opening", "Hello."))
    assert "the task kiosk-001 changed since it began" in cli("eval", "--resume", "run", "-k", 3, status=2).err
    folder.rename("gone")
    assert "Please refund" in cli("show", "kiosk-001", "--run", "run").out
    assert cli("report", "run", "--json").json["passed"] == 12


def test_an_export_never_replaces_a_folder(cli, folder):
    before = contents(folder)
    assert "mine is not an empty folder" in cli("dataset", "export", folder, "--domain", "kiosk", status=2).err
    assert contents(folder) == before


def test_format_1_opens_whole(cli):
    result = cli("eval", "--suite", SAMPLE, "--agent", "reference", "-k", 1, "--json")
    assert result.json["passed"] == 6 and "Edited" not in result.err
    assert "2 of 2 tasks sound" in cli("validate", "--suite", f"{SAMPLE}#train").out


def test_a_dataset_of_an_earlier_version_runs_under_that_version(cli):
    """The sample is one task of `dual` 1.0, whose system prompt was another."""
    run = ("eval", "-k", 1, "--agent", "reference", "--json", "--suite")
    old = cli(*run, SAMPLE.with_name("dataset-dual-1.0"))
    assert (old.json["passed"], old.json["suite_version"]) == (1, "1.0") and "Edited" not in old.err
    cli("dataset", "export", "new", "--domain", "railway", "-n", 1, "--train", 0)
    assert cli(*run, "new").json["suite_version"] == load_manifest("dual").version != "1.0"


@pytest.mark.slow
def test_the_whole_export_holds_the_whole_suite(cli):
    cli("dataset", "export", "out", "--train", 20)
    rows = cli("tasks", "--suite", "out", "--jsonl").lines
    assert {row["id"]: row["hash"] for row in rows} == {row["id"]: row["hash"] for row in cli("tasks", "--jsonl").lines}
    assert len(rows) == 500
