"""`compare` and the gates."""

import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.attempts import Plain, kiosk_task
from tests.support.command import THINKINGBOX
from tests.support.endpoint import replaying
from tests.support.runs import misreading, run_of, stored
from thinkingbox.base.records.plan import Limits

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk", "--workers", 1)
GOOD = {"plain": "P" * 20, "gold": "P" * 18 + "RR", "two_requests": "P" * 10 + "R" * 10}


def troubles(file):
    cases = ElementTree.parse(file).iter("testcase")
    return {case.get("name"): [trouble.tag for trouble in case] for case in cases}


def test_a_regression_is_laid_to_its_task_and_its_rule_and_trips_the_gate(cli):
    stored(folder="a", **GOOD)
    stored(folder="b", **GOOD | {"plain": "P" * 2 + "W" * 18, "gold": "P" * 19 + "R"})
    found = cli("compare", "a", "b", "--json", "--fail-on-regression", "--junit", "out.xml", status=1).json
    assert (found["verdict"], found["pass_at_1"]["difference"]) == ("worse", pytest.approx(-17 / 60))
    changes = [(change["name"], change["beyond_noise"]) for change in found["task_changes"]]
    assert changes == [(kiosk_task().id, True), (kiosk_task("gold").id, False)]
    assert found["rule_changes"][0]["name"] == "kiosk/PAS-2" and found["rule_changes"][0]["beyond_noise"]
    assert troubles("out.xml")["no regression"] == troubles("out.xml")["kiosk/PAS-2"] == ["failure"]
    text = cli("compare", "b", "a", "--fail-on-regression").out
    assert "B is better than A" in text and "The handling fee" in text and "smallest drop" in text


def test_a_small_difference_is_within_noise(cli):
    stored(folder="a", **GOOD)
    stored(folder="b", **GOOD | {"gold": "P" * 17 + "RRR"})
    assert "pass@1 is within noise" in cli("compare", "a", "b", "--fail-on-regression").out


@pytest.mark.parametrize(
    ("other", "why"),
    [
        ({"late": "P" * 20}, "no task in common"),
        (GOOD | {"plain": "P" * 19 + "E"}, "B is incomplete"),
        (GOOD | {"plan": {"limits": Limits(max_steps=9)}}, "--max-steps is 200 in A, and 9 in B"),
        (GOOD | {"agent": "another", "plan": {"fresh": "x"}}, "Both the agent and the --fresh seed differ"),
    ],
)
def test_runs_that_are_not_comparable_say_why_and_pass_no_gate(cli, other, why):
    stored(folder="a", **GOOD)
    stored(folder="b", **other)
    text = cli("compare", "a", "b").out
    assert "NOT COMPARABLE" in text and why in text
    assert why in cli("compare", "a", "b", "--fail-on-regression", status=2).err


def test_an_agent_that_knows_the_public_answers_has_a_contamination_gap(cli, endpoint):
    known = {
        task["opening"]: task["solution"]["steps"] for task in cli("tasks", "-n", 6, "--jsonl", "--solutions").lines
    }

    class Memory(dict):
        def __missing__(self, opening):
            return []

    endpoint.answer = replaying(Memory(known))
    for run, flags in {"public": (), "twins": ("--fresh", "my secret")}.items():
        cli("eval", "-n", 6, "-k", 1, "--workers", 1, "-o", run, *flags, *endpoint.flags)
    assert [
        cli("compare", *runs, "--json").json["contamination_gap"] for runs in (["public", "twins"], ["twins", "public"])
    ] == [1, 1]
    text = cli("compare", "public", "twins").out
    assert "probably seen the public tasks" in text and "my secret" not in text


@pytest.mark.parametrize(
    ("bar", "status"),
    [
        ("0.8", 0),
        ("80.1%", 1),
        ("pass@1=50%", 0),
        ("all-k=33%", 0),
        ("all-20=0.34", 1),
        ("pass^k=33%", 0),
        ("pass^20=0.34", 1),
    ],
)
def test_a_threshold_on_either_metric(cli, bar, status):
    stored(**GOOD)
    text = cli("report", "run", "--fail-under", bar, "--junit", "out.xml", status=status).out
    assert ("Gate FAILED" if status else "Gate passed") in text and "drop" in text
    assert list(troubles("out.xml").values()) == [["failure"] * status, [], ["failure"], ["failure"]]


def test_eval_ends_with_its_gate_and_refuses_one_on_the_default_baseline_before_it_runs(cli):
    assert "default baseline" in cli(*KIOSK, "--fail-under", 0.5, status=2).err
    assert "such as 0.8 or 80%" in cli(*KIOSK, "--agent", "idle", "--fail-under", 80, status=2).err
    assert list(Path().iterdir()) == []
    cli(*KIOSK, "-k", 1, "--agent", "idle", "--fail-under", 0.5, status=1)
    assert cli(*KIOSK, "-k", 1, "--agent", "reference", "--fail-under", 1, "--json").json["gates"][0]["passed"]
    cli(*KIOSK, "-k", 1, "-o", "default")
    assert "default baseline" in cli("compare", "default", "default", "--fail-on-regression", status=2).err
    assert "default baseline" in cli("report", "default", "--fail-under", 0, status=2).err


def test_an_incomplete_run_clears_no_threshold(cli):
    stored(plain="P" * 19)
    assert "incomplete" in cli("report", "run", "--fail-under", 0, status=1).out


def test_a_report_replaces_an_earlier_one_and_no_other_file(cli):
    stored(**GOOD)
    for _ in range(2):
        cli("report", "run", "--html", "out/page.html", "--junit", "out/tests.xml")
    Path("notes.html").write_text("<!doctype html>Mine")
    for flag, file in [("--html", "notes.html"), ("--junit", "run/run.sqlite"), ("--html", "out")]:
        assert file in cli("report", "run", flag, file, status=2).err
    assert Path("notes.html").read_text() == "<!doctype html>Mine"


def test_text_stays_text_in_markdown_and_in_junit(cli):
    stored(agent="<img src=x> @owner [a](b) |\x1b", **GOOD)
    text = cli("report", "run", "--markdown", "--junit", "out.xml").out
    assert text.startswith(r"\<img src=x\> ` @owner ` \[a\](b) \|\\x1b on core") and "| :-- | --: |" in text
    assert len(troubles("out.xml")) == 3


def test_a_threshold_on_another_number_of_trials_is_refused_before_the_run(cli):
    assert "has 2 trials" in cli(*KIOSK, "-k", 2, "--agent", "idle", "--fail-under", "all-20=0", status=2).err
    assert list(Path().iterdir()) == []


def test_a_gate_on_some_of_the_tasks_says_so(cli):
    stored(folder="a", **GOOD)
    stored(folder="b", plain="P" * 20)
    assert "B holds only 1 of A's 3 tasks" in cli("compare", "a", "b", "--fail-on-regression", "--json").err
    assert "the same run" in cli("compare", "a", "./a").err


def test_an_agent_that_does_nothing_has_not_got_better_at_a_rule(cli):
    plain = Plain()
    run_of("a", *[(plain.task, steps) for steps in (plain.steps, misreading(plain.task, "PAS-2"))] * 10)
    run_of("b", *[(plain.task, [])] * 20)
    found = cli("compare", "a", "b", "--json").json
    assert (found["verdict"], found["rule_changes"]) == ("worse", [])


def test_the_files_are_written_though_nobody_reads_the_output(cli):
    stored(**GOOD)
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run([*THINKINGBOX, "report", "run", "--html", "a.html", "--junit", "a.xml"], stdout=writing, check=False)
    os.close(writing)
    assert Path("a.html").exists() and Path("a.xml").exists()


@pytest.mark.parametrize("after", ["W", "P"])
def test_a_regression_gate_that_could_detect_nothing_does_not_pass(cli, after):
    tasks = ("plain", "gold", "late")
    stored(folder="a", plan={"trials": 1}, **dict.fromkeys(tasks, "P"))
    stored(folder="b", plan={"trials": 1}, **dict.fromkeys(tasks, after))
    assert "so it cannot pass. Run more" in cli("compare", "a", "b", "--fail-on-regression", status=1).out


def test_a_clear_gain_passes_though_there_was_nothing_to_lose(cli):
    stored(folder="a", plain="W" * 20)
    stored(folder="b", plain="P" * 20)
    cli("compare", "a", "b", "--fail-on-regression")


def test_a_threshold_always_detects_a_fall_to_nothing(cli):
    stored(plan={"trials": 1}, plain="P")
    assert cli("report", "run", "--fail-under", "50%", "--json").json["gates"][0]["smallest_drop"] == 1
