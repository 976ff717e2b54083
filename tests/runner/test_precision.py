"""`eval --precision` and `--against`, from the options to every reader of the run."""

import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.attempts import kiosk_task
from tests.support.endpoint import Http
from tests.support.pages import Viewer, words
from tests.support.runs import finished, results, stored
from thinkingbox import InputError, evaluate
from thinkingbox.base.records.plan import Precision
from thinkingbox.base.store.run_store import read_run_plan

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk", "--workers", 1)
SAMPLE = Path(__file__).parents[1] / "samples/run-with-precision"


def two_tasks(**fields):
    return {"precision": Precision(points=25, **fields), "tasks": [kiosk_task("plain").id, kiosk_task("late").id]}


@pytest.fixture
def stopped():
    """A run of two tasks that stopped after 3 of 20 trials."""
    stored(plan=two_tasks(stopped_after=3), cost=1, plain="PPP", late="PWP")


def test_a_run_stops_at_the_first_round_that_is_precise_enough(cli):
    done = cli(*KIOSK, "--agent", "reference", "--precision", 25, "-o", "run")
    assert "After round 2, pass@1 on these tasks is 100.0% ±30.2 points." in done.err
    assert "pass@1 on these 6 tasks is 100.0% ±21.9 points, with 95% confidence." in done.out
    assert "It stopped after 3 of 20 trials, on reaching ±25 points." in done.out
    assert len(finished("run")) == 18


def test_a_run_that_uses_up_its_trials_says_what_it_reached_and_keeps_every_metric(cli):
    done = cli(*KIOSK, "--agent", "reference", "--precision", 3, "-k", 2)
    assert "so it cannot reach ±3 points" in done.err
    assert "±30.2 points" in done.out and "did NOT reach ±3 points" in done.out and "6/6 = 100.0%" in done.out


def test_a_run_resumes_to_a_finer_precision_and_then_to_an_ordinary_run(cli):
    idle = (*KIOSK, "--agent", "idle")
    cli(*idle, "-k", 5, "--precision", 25, "-o", "run")
    assert cli("eval", "--resume", "run", "--json").json["trials"] == 3
    assert "it has 3, and that can only be raised" in cli("eval", "--resume", "run", "-k", 3, status=2).err
    finer = evaluate(resume="run", precision=20)
    assert (finer.trials, finer.all_k, finer.precision.reached) == (4, None, True)
    full = cli("eval", "--resume", "run", "-k", 5, "--json").json
    ordinary = cli(*idle, "-k", 5, "-o", "whole", "--json").json
    assert "precision" not in full and results(cli, "run") == results(cli, "whole")
    assert [full[key] for key in ("all_k", "curve")] == [ordinary[key] for key in ("all_k", "curve")]
    assert "precision" not in read_run_plan(Path("run")).model_dump_json()


def test_a_stopped_run_reports_nothing_that_stopping_biases(cli, stopped):
    summary = cli("report", "run", "--json").json
    assert (summary["complete"], summary["trials"], summary["missing"]) == (True, 3, 0)
    assert (summary["pass_at_1"], summary["cost_per_success"]) == (pytest.approx(5 / 6), 1.2)
    for scores in (summary, summary["domains"]["kiosk"]):
        assert scores["all_k"] is None and scores["pass_at_k"] is None
    assert summary["survival"] is None and summary["cost_per_all_k"] is None
    assert not summary["curve"] and not any(summary["consistency"].values())


def test_every_form_of_report_has_the_margin_and_no_pass_k(cli, stopped):
    text = cli("report", "run", "--html", "page.html", "--junit", "tasks.xml").out
    viewer = Viewer(Path())
    pages = [words(Path("page.html").read_text()), words(viewer.get("/runs/run"))]
    for shown in (text, cli("report", "run", "--markdown").out, cli("report", "run", "--by", "k").out, *pages):
        assert "on these 2 tasks is 83.3% ±" in shown and "resume it with --trials 20" in shown.replace("\\", "")
        assert "^3" not in shown and "^20" not in shown
    listed = words(viewer.get("/"))
    assert "2 × 3" in listed and "incomplete" not in listed  # noqa: RUF001
    assert ElementTree.parse("tasks.xml").getroot().attrib.items() >= {"failures": "1", "skipped": "0"}.items()
    assert len(cli("export", "run").lines) == 6


@pytest.mark.parametrize(("late", "rounds", "missing"), [("P", 2, 1), ("PP", 3, 2), ("PE", 2, 0)])
def test_a_run_that_has_not_stopped_is_incomplete(cli, late, rounds, missing):
    stored(plan=two_tasks(), plain="PP", late=late)
    summary = cli("report", "run", "--json").json
    assert (summary["complete"], summary["trials"], summary["missing"]) == (False, rounds, missing)
    assert summary["precision"]["margin"] is None and list(summary["bounds"]) == ["pass_at_1"]
    assert f"in round {rounds} of at most 20" in cli("report", "run").out


@pytest.mark.parametrize(("plain", "late"), [("PPW", "PW"), ("PPW", "PWE"), ("PP", "PW")])
def test_an_incomplete_run_gives_the_finding_of_its_whole_rounds_alone(cli, plain, late):
    stored(plan=two_tasks(), plain=plain, late=late)
    stored(folder="stopped", plan=two_tasks(stopped_after=2), plain="PP", late="PW")
    margin = cli("report", "stopped", "--json").json["precision"]["margin"]
    so_far = cli("report", "run", "--json").json["precision"]["so_far"]
    assert so_far == {"rounds": 2, "pass_at_1": 0.75, "margin": margin, "against": None}
    assert "After 2 whole rounds, pass@1 on these tasks was 75.0% ±" in cli("report", "run").out


def test_a_run_within_its_first_round_has_no_finding(cli):
    stored(plan=two_tasks(), plain="P", late="E")
    assert "so_far" not in cli("report", "run", "--json").json["precision"]
    assert "no margin of error until every task has had a trial" in cli("report", "run").out


@pytest.mark.parametrize(("trials", "is_flagged"), [(3, False), (10, True)])
def test_pass_k_is_flagged_if_more_agreement_would_have_stopped_the_run(cli, trials, is_flagged):
    outcomes = ("PW" * 5)[:trials]
    stored(plan=two_tasks(stopped_after=trials) | {"trials": trials}, plain=outcomes, late=outcomes)
    assert (f"pass^{trials} may be too low" in cli("report", "run").out) == is_flagged


def test_a_stopped_run_is_gated_on_pass_at_1_alone(cli, stopped):
    cli("report", "run", "--fail-under", "80%")
    cli("report", "run", "--fail-under", "90%", status=1)
    assert "needs every trial" in cli("report", "run", "--fail-under", "pass^k=1%", status=2).err
    assert "needs every trial" in cli("compare", "run", "run", "--fail-on-task-regression", status=2).err
    comparison = cli("compare", "run", "run", "--json").json
    assert (comparison["verdict"], comparison["all_k"], comparison["b"]["max_trials"]) == ("within_noise", None, 20)


def test_a_stopped_run_has_no_rank_beside_full_runs(cli, stopped):
    stored(folder="full", plain="W" * 20, late="W" * 20)
    [board] = cli("leaderboard", "run", "full", "--json").json["boards"]
    assert [(entry["rank"], entry.get("stopped_after")) for entry in board["entries"]] == [(1, None), (None, 3)]
    assert "(stopped after 3 trials)" in cli("leaderboard", "run", "full", "-o", "board").out


def test_against_names_the_winner_as_compare_does_and_needs_the_other_run_no_more(cli):
    cli(*KIOSK, "--agent", "idle", "-k", 4, "-o", "a")
    done = cli(*KIOSK, "--agent", "reference", "--against", "a", "-k", 4, "-o", "b")
    assert "which no trial of this run can lower" in done.err and "BETTER than a, a run of idle" in done.out
    against = cli("report", "b", "--json").json["precision"]["against"]
    comparison = cli("compare", "a", "b", "--json").json
    assert (comparison["verdict"], comparison["pass_at_1"]["noise"]) == (against["verdict"], against["margin"])
    assert "being resumed" in cli("eval", "--resume", "b", "--against", "b", status=2).err
    shutil.rmtree("a")
    assert cli("eval", "--resume", "b", "--json").json["precision"]["against"] == against
    cli("regrade", "b", "-o", "copy", "--workers", 1)
    assert cli("report", "copy", "--json").json["precision"]["against"] == against


def test_against_a_short_run_gives_up_and_reaches_a_verdict_with_the_trials_that_it_advised(cli):
    cli(*KIOSK, "--agent", "idle", "-k", 1, "-o", "a")
    done = cli(*KIOSK, "--agent", "idle", "--against", "a", "--precision", 25, "-o", "b")
    assert "UNDECIDED against a" in done.out and "stopped after 1 of 20 trials. More would hardly help" in done.out
    needed = cli("report", "b", "--json").json["precision"]["against"]["trials_needed"]
    assert 1 < needed < 10 and f"Resume that run with --trials {needed}, and then this one" in done.out
    assert f"thinkingbox eval --resume {Path('a').resolve()} --trials {needed}\n" in done.err
    cli("eval", "--resume", "a", "-k", needed, "--workers", 1)
    again = evaluate(resume="b", against="a").precision.against
    assert (again.trials, again.verdict, again.trials_needed) == (needed, "within", None)


def test_against_advises_no_resume_that_would_not_help(cli):
    stored(folder="a", plan={"trials": 20}, plain="P" * 20, late="P" * 20)
    warning = cli(*KIOSK, "--agent", "reference", "--against", "a", "--dry-run", "--precision", 1).err
    assert "both runs need more tasks" in warning and "--resume" not in warning


def test_against_offers_a_coarser_precision_that_draws_no_warning(cli):
    cli(*KIOSK, "--agent", "idle", "-k", 8, "-o", "a")
    dry_run = (*KIOSK, "--agent", "idle", "--against", "a", "--dry-run")
    [coarser] = re.findall(r"will do, use --precision (\d+)", cli(*dry_run).err)
    assert "warning" not in cli(*dry_run, "--precision", coarser).err


def test_against_does_not_run_the_whole_default_suite_for_a_few_tasks(cli):
    stored(folder="a", plan={"trials": 1}, plain="P")
    assert "With no tasks chosen" in cli("eval", "--agent", "idle", "--against", "a", "-o", "b", status=2).err
    assert not Path("b").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--max-steps", 9), "--max-steps is 200 in A, and 9 in B"),
        (("--fresh", "a-secret-of-some-length"), "They differ in --fresh"),
        (("kiosk-002",), "no task in common"),
        (("kiosk-002", "--dry-run"), "no task in common"),
        (("--against", "unfinished"), "A is incomplete"),
        (("--against", "nowhere"), "--against: "),
    ],
)
def test_a_run_that_cannot_be_compared_is_refused_before_any_request(cli, endpoint, flags, cause):
    stored(folder="a", plan={"trials": 1}, plain="P")
    stored(folder="unfinished", plain="P")
    assert cause in cli(*KIOSK, *endpoint.flags, "--against", "a", "-o", "b", *flags, status=2).err
    assert not endpoint.requests and not Path("b").exists()


def test_the_model_is_still_checked_before_the_trials_of_a_large_run(cli, endpoint):
    cli(*KIOSK, "--agent", "reference", "-k", 1, "-o", "a")
    endpoint.answer = lambda request: Http(401)
    cli(*KIOSK, *endpoint.flags, "--against", "a", "-k", 40, "-o", "b", status=2)
    assert len(endpoint.requests) == 1 and not finished("b")


def test_a_folder_suite_is_compared_on_the_tasks_that_pair(cli, shop):
    first = cli("eval", *shop, "--agent", "idle", "-k", 1, "-o", "a", "--json").json
    task = Path("shop/tasks/wrong-order-number.yaml").rename("shop/tasks/renamed.yaml")
    Path("shop/tasks/added.yaml").write_text(task.read_text().replace("I'd like", "I want"))
    done = cli("eval", *shop, "--agent", "reference", "-k", 1, "--against", "a", "-o", "b")
    assert f"Only {first['tasks']} of this run's {first['tasks'] + 1} tasks can be paired" in done.err
    paired = read_run_plan(Path("b")).precision.against.passes
    assert "renamed" in paired and "added" not in paired


def test_assert_reliable_takes_no_precision(assert_reliable):
    with pytest.raises(ValueError, match="needs every trial"):
        assert_reliable("reference", domains="kiosk", precision=10)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--precision", 0), "in percentage points, from 0.25 to 25"),
        (("--precision", 0.03), "For ±3%, write --precision 3."),
        (("--precision", "nan"), "nan is not in that range"),
        (("--precision", 95), "95 is not in that range"),
        (("--precision", 3, "--stop-on-fail"), "cannot go with --stop-on-fail"),
        (("--precision", 3, "--agent", "idle", "--fail-under", "pass^k=50%"), "needs every trial"),
    ],
)
def test_bad_options_are_refused_before_a_run_is_made(cli, flags, cause):
    assert cause in cli(*KIOSK, "-o", "run", *flags, status=2).err
    assert not Path("run").exists()


def test_an_experiment_takes_no_precision(cli):
    Path("e.toml").write_text(
        '[run]\ndomains = "kiosk"\nlimit = 1\ntrials = 2\n[factors]\nagent = ["idle", "reference"]'
    )
    cli("experiment", "e.toml", "-o", "run")
    with pytest.raises(InputError, match="an experiment needs every trial"):
        evaluate(resume="run", precision=10)
    assert "A is an experiment" in cli(*KIOSK, "--against", "run", status=2).err


def test_a_stored_run_with_a_precision_gives_the_finding_that_it_gave_then(cli):
    shutil.copytree(SAMPLE, "run")
    then = json.loads(SAMPLE.with_suffix(".json").read_text())
    now = cli("report", "run", "--json").json["precision"]
    assert now.pop("against") == pytest.approx(then.pop("against")) and now == pytest.approx(then)
