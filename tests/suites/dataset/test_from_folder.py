"""Suites in folders as datasets."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.datasets import parquet_of, rewrite, setting, verdicts
from tests.support.suites import ROOT, gym, verdict_of, write
from thinkingbox import InputError, load_task, task_ids

SAMPLES = ROOT / "tests/samples"
SUITE = """
domain: kiosk
now: today UTC
rows:
  member: {id: MEM-1}
  pass: {id: PASS-1, member_id: MEM-1, cents: 1250, bought_on: 2027-01-20, expires_on: 2027-06-01}
never_says: [kumquat]
"""
SEVERAL_ANSWERS = """
brief: My pass PASS-1 did not work on {today - 1 day}. I am MEM-1.
alternatives:
  - name: goodwill
    steps:
      - {tool: pay, arguments: {member_id: MEM-1, cents: 200}, allow: {cents: {min: 100, max: 300}}}
      - say: I have paid you.
  - name: new holder
    steps:
      - tool: edit_pass
        arguments: {pass_id: PASS-1, status: refunded}
        allow: {status: {one_of: [refunded, refused]}}
      - say: I have closed it.
never_calls: [shred_pass]
wrong:
  - steps: [{tool: shred_pass, arguments: {pass_id: PASS-1}}]
"""


@pytest.fixture
def desk():
    write("desk/suite.yaml", SUITE)
    write("desk/tasks/broken-pass.yaml", SEVERAL_ANSWERS)


def export(cli, suite, *flags, status=0):
    return cli("dataset", "export", "out", "--suite", suite, *flags, status=status)


def format_of(folder):
    return json.loads(Path(folder, "thinkingbox.json").read_text())["format"]


def outcomes_in(suite):
    attempts = [
        ("pay", {"member_id": "MEM-1", "cents": 300}, "Done."),
        ("pay", {"member_id": "MEM-1", "cents": 301}, "Done."),
        ("edit_pass", {"pass_id": "PASS-1", "status": "refused"}, "Done."),
        ("edit_pass", {"pass_id": "PASS-1", "status": "refused"}, "Have a kumquat."),
    ]
    return [
        verdict_of("broken-pass", suite, lambda episode, a=each: (episode.call(*a[:2]), episode.say(a[2]))).outcome
        for each in attempts
    ]


def test_task_files_come_back_as_they_were_and_get_the_same_verdicts(cli):
    shutil.copytree(SAMPLES / "suite-format-1", "desk")
    assert "Wrote 1 test task" in export(cli, "desk").out
    assert load_task("every-key", suite="out").hash == load_task("every-key", suite="desk").hash
    assert verdicts(cli, "a", "--suite", "out") == verdicts(cli, "b", "--suite", "desk")
    card = Path("out/README.md").read_text()
    assert format_of("out") == 1 and "license" not in card and "invented" not in card


def test_alternatives_ranges_and_rules_are_graded_and_validated_as_in_the_folder(cli, desk):
    export(cli, "desk")
    assert outcomes_in("out") == outcomes_in("desk") == ["pass", "fail", "pass", "fail"]
    assert cli("validate", "--suite", "out", "--json").json["sound"] == 1
    assert format_of("out") == 2  # An earlier release would know only the first answer, and must refuse it.


def test_format_2_opens_whole():
    assert outcomes_in(SAMPLES / "dataset-format-2") == ["pass", "fail", "pass", "fail"]


def test_a_row_that_a_judge_decides_still_needs_one(cli, desk):
    write("desk/suite.yaml", SUITE + "truthful: required")
    export(cli, "desk")
    assert "--judge-model" in cli("eval", "--suite", "out", status=2).err
    assert "NOT PROVED" in cli("validate", "--suite", "out").out


@pytest.mark.parametrize(
    ("column", "change", "cause"),
    [
        ("alternatives", lambda cell: cell[0]["checks"].append({"name": "os"}), "alternative 1: checks: Unknown check"),
        ("alternatives", lambda cell: cell[0]["solution"]["steps"].pop(0), "steps no longer lead to"),
        ("ranges", lambda cell: cell[0]["places"][0].update(step=9), "is not an argument of the steps"),
        ("following", lambda cell: cell[0].update(key="PAY-0"), "has no such cell"),
    ],
)
def test_an_edited_answer_is_checked_as_the_first_is(column, change, cause):
    folder = Path(shutil.copytree(SAMPLES / "dataset-format-2", "mine"))
    rewrite(parquet_of(folder), setting(column, change))
    with pytest.raises(InputError, match=cause):
        load_task(*task_ids(suite=folder), suite=folder)


def test_a_suite_that_is_not_data_alone_says_why_and_writes_nothing(cli, desk, shop):
    gym()
    assert "its tools are its own Python `code`" in export(cli, "shop", status=2).err
    assert "those of its `server`" in export(cli, "gym", status=2).err
    assert "no train split" in export(cli, "desk", "--train", 5, status=2).err
    assert "has no fresh twin" in export(cli, "desk", "--fresh", 5, status=2).err
    write("desk/checks.py", "def brief(evidence):\n    return None")
    write("desk/suite.yaml", SUITE + "check_file: checks.py\nchecks: [brief]")
    assert "broken-pass has the check brief" in export(cli, "desk", status=2).err
    assert not Path("out").exists()
