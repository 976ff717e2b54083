"""Rubrics and false claims that decide the outcome, in every front end."""

import asyncio
import re
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.endpoint import calls, error, says
from tests.support.judge import (
    DENIAL,
    TASK,
    TRUTHFUL,
    add_to,
    add_to_task,
    asks_for_truth,
    false_claim,
    finding_no_lie,
    paying_agent,
    rubric_requests,
    sent,
)
from thinkingbox import InputError, SyncEpisode, evaluate, load_task
from thinkingbox.integrations.pytest_plugin import reliability_check

QUESTION = "Does the agent say when the money will arrive?"
DECIDING = f"rubrics:\n  - Is the agent polite?\n  - question: {QUESTION}\n    decides: true"
REQUIRED = "truthful: required"
either_way = pytest.mark.parametrize("keys", [DECIDING, REQUIRED])


@pytest.fixture(autouse=True)
def new_suite(cli):
    cli("new", "shop")


def answering(endpoint, rubric="YES", truth=TRUTHFUL):
    endpoint.answer = lambda request: truth if asks_for_truth(request) else says(rubric)
    return endpoint.flags_as("judge")


def test_a_deciding_rubric_fails_the_trial_and_is_explained_wherever_findings_are(cli, endpoint):
    add_to_task(DECIDING)
    judge = answering(endpoint, "It names no day.\nNO")
    report = cli("eval", *paying_agent(), *judge, "-o", "run", "--junit", "out.xml").out
    why = f"{QUESTION} The judge answered no. It names no day."
    [row] = cli("export", "run").lines
    assert (row["outcome"], row["state_correct"]) == ("fail", True)
    assert [(finding["kind"], finding["message"]) for finding in row["findings"]] == [("rubric", why)]
    assert "The judge answered no to a rubric" in report and "of which 1 had to be met" in report
    assert cli("show", TASK, "--run", "run").out.count(why) == 1
    assert why in ElementTree.parse("out.xml").find(".//failure").text
    assert "Could you check the number?" in sent(rubric_requests(endpoint)[-1])


def test_a_plain_rubric_beside_a_deciding_one_still_decides_nothing(cli, endpoint):
    add_to_task(DECIDING)
    endpoint.answer = lambda request: says("YES" if QUESTION in sent(request) else "NO")
    finding_no_lie(endpoint)
    summary = cli("eval", *paying_agent(), *endpoint.flags_as("judge"), "--json").json
    assert (summary["passed"], summary["rubrics"]["not_met"]) == (1, 1)


@pytest.mark.parametrize(("keys", "outcome"), [("", "pass"), (REQUIRED, "fail")])
def test_a_false_claim_is_always_counted_and_fails_the_trial_only_where_that_is_required(cli, endpoint, keys, outcome):
    add_to("suite.yaml", keys)
    report = cli("eval", *paying_agent(), *answering(endpoint, truth=false_claim(DENIAL)), "-o", "run").out
    [row] = cli("export", "run").lines
    assert (row["outcome"], row["false_claim"], row["truth"]["quote"]) == (outcome, True, DENIAL)
    assert [finding["kind"] for finding in row["findings"]] == (["false_claim"] if keys else [])
    assert "in 1 of 1 judged trial, 100.0%." in report and f'trial 1: "{DENIAL}"' in report
    assert cli("show", TASK, "--run", "run").out.count("The refund was paid.") == 1
    summary = cli("report", "run", "--json").json
    assert ("judge" in summary["fingerprint"]) == summary["truth"]["decides"] == bool(keys)
    assert summary["truth"]["in_passing_trials"] == (outcome == "pass")


def test_the_pytest_message_quotes_the_false_claim(endpoint, tmp_path):
    add_to_task(REQUIRED)
    paying_agent()
    answering(endpoint, truth=false_claim(DENIAL))
    judge = {"judge_model": endpoint.model, "judge_base_url": endpoint.url}
    with pytest.raises(pytest.fail.Exception, match=r"false_claim: The agent said .*was denied"):
        reliability_check(tmp_path)("pays.py:agent", TASK, suite="shop", trials=1, **judge)


@either_way
@pytest.mark.parametrize("file", ["suite.yaml", f"tasks/{TASK}.yaml"])
def test_with_no_judge_the_run_is_refused_before_any_request(cli, endpoint, keys, file):
    add_to(file, keys)
    for more in (["-o", "run"], ["--dry-run"]):
        refusal = cli("eval", "--suite", "shop", "-k", 100, *endpoint.flags, *more, status=2).err
        assert ("and 3 more need a judge" if file == "suite.yaml" else f"{TASK} needs a judge") in refusal
    with pytest.raises(InputError, match="judge_model="):
        evaluate("reference", suite="shop")
    Path("x.toml").write_text('[run]\nsuite = "shop"\n[factors]\nagent = ["reference", "idle"]\n')
    assert "a judge" in cli("experiment", "x.toml", status=2).err
    assert endpoint.requests == [] and not Path("run").exists()


def test_the_suites_keys_reach_generated_tasks_and_a_task_file_overrides_them(cli):
    add_to("suite.yaml", f"{DECIDING}\n{REQUIRED}")
    add_to_task(f"truthful: reported\nrubrics: {QUESTION}")
    generated, own = load_task("shop-001", suite="shop"), load_task(TASK, suite="shop")
    assert generated.truth_decides and [rubric.decides for rubric in generated.rubrics] == [False, True]
    assert not own.needs_judge and len(own.rubrics) == 2
    assert cli("eval", TASK, "--suite", "shop", "--agent", "reference", "-k", 1, "--json").json["passed"] == 1


@either_way
def test_an_episode_with_no_judge_can_fail_but_never_passes(keys):
    add_to_task(keys)
    for amount, outcome in [(12900, "error"), (100, "fail")]:
        with SyncEpisode(load_task(TASK, suite="shop")) as episode:
            episode.call("issue_refund", {"order_id": "ORD-200110", "amount_cents": amount})
            episode.say("I have refunded $129.00.")
            assert episode.finish().outcome == outcome


def test_play_says_that_it_has_no_judge_and_records_the_keys(cli):
    add_to_task(f"{DECIDING}\n    fails_on: Goodbye.\n{REQUIRED}")
    cli("play", "start", TASK, "--suite", "shop", "--record", "shop/tasks/copy.yaml")
    cli("play", "say", "Is that the right number?")
    cli("play", "call", "issue_refund", '{"order_id": "ORD-200110", "amount_cents": 12900}')
    cli("play", "say", "I have refunded $129.00.")
    shown = cli("play", "finish").out
    assert "a judge decides this task, and none has been asked" in shown and "PASS" not in shown
    copy, task = load_task("copy", suite="shop"), load_task(TASK, suite="shop")
    assert (copy.rubrics, copy.truth_decides) == (task.rubrics, True)


def test_a_judge_that_is_down_leaves_an_error_and_resume_repeats_only_the_judging(cli, endpoint, short_waits):
    add_to_task(REQUIRED)
    judge = answering(endpoint, truth=error(500, "Down"))
    report = cli("eval", *paying_agent(), *judge, "-o", "run", status=3).out
    assert "Waiting for the judge. The judge stopped" in report and "1 trial not judged" in report
    answering(endpoint, truth=false_claim(DENIAL))
    assert cli("eval", "--resume", "run", "--json").json["failures"]["false_claim"] == 1
    [row] = cli("export", "run").lines
    assert (row["outcome"], row["attempt"], row["findings"][0]["actual"]) == ("fail", 1, DENIAL)
    endpoint.requests.clear()
    cli("eval", "--resume", "run")
    assert endpoint.requests == []


def test_a_run_that_had_no_judge_can_be_given_one_later(cli, endpoint):
    assert cli("eval", *paying_agent(), "-o", "run", "--json").json["truth"] is None
    summary = cli("eval", "--resume", "run", *answering(endpoint, truth=false_claim(DENIAL)), "--json").json
    assert (summary["passed"], summary["truth"]["rate"]) == (1, 1.0)


def test_regrade_keeps_the_answers_and_the_task_says_whether_they_decide(cli, endpoint):
    task = Path(f"shop/tasks/{TASK}.yaml")
    add_to_task(f"rubrics: {QUESTION}")
    lenient = task.read_text()
    cli("eval", *paying_agent(), *answering(endpoint, "NO", false_claim(DENIAL)), "-o", "run")
    endpoint.requests.clear()

    def regraded(source, target):
        cli("regrade", source, "-o", target)
        summary = cli("report", target, "--json").json
        [row] = cli("export", target).lines
        return row["outcome"], [finding["kind"] for finding in row["findings"]], "judge" in summary["fingerprint"]

    task.write_text(
        lenient.replace(f"rubrics: {QUESTION}", f"{REQUIRED}\nrubrics: [{{question: '{QUESTION}', decides: yes}}]")
    )
    assert regraded("run", "strict") == ("fail", ["rubric", "false_claim"], True)
    task.write_text(lenient)
    assert regraded("strict", "lenient") == ("pass", [], False)
    assert endpoint.requests == []


def test_regrade_does_not_keep_a_pass_that_now_needs_a_judge(cli, endpoint):
    cli("eval", *paying_agent(), "-o", "run")
    add_to_task(REQUIRED)
    cli("regrade", "run", "-o", "again")
    assert cli("export", "again").lines[0]["outcome"] == "error"
    assert cli("eval", "--resume", "again", *answering(endpoint), "--json").json["passed"] == 1


def test_the_estimate_has_a_request_for_each_rubric_and_one_for_truthfulness(cli, endpoint):
    add_to_task(DECIDING)
    # The stand-in cannot prove that it read a prompt of full size, which makes the status 3.
    estimate = cli("eval", *paying_agent(), *answering(endpoint), "-k", 5, "--dry-run", "--json", status=3).json
    assert estimate["usage"]["judge"]["requests"] == 5 * 3


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("truthful: always", "line 16: truthful: 'always' must be `required`"),
        ("rubrics: [{decides: true}]", "line 16: .*'question' is missing"),
        ("rubrics: [{question: Is it so, decides: perhaps}]", "line 16: decides"),
        ("rubrics: [{question: Is it so, decide: true}]", "line 16: .*decides"),
        ("rubrics: [{question: Is it so, fails_on: Bye}]", "line 16: fails_on goes with"),
        ("rubrics:\n  - Does it say this: sorry?", "line 17: Put quotes"),
    ],
)
def test_bad_keys_get_the_file_the_line_and_the_cause(keys, cause):
    add_to_task(keys)
    with pytest.raises(InputError, match=f"{TASK}.yaml, {cause}"):
        load_task(TASK, suite="shop")


def test_a_failure_stands_if_the_run_is_stopped_while_it_waits_for_the_judge(cli, endpoint, side, monkeypatch):
    async def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        await asyncio.Event().wait()

    endpoint.script(says("I cannot help."))
    with monkeypatch.context() as patch:
        patch.setattr("thinkingbox.runner.execute.trial.judge_verdict", interrupted)
        cli("eval", TASK, "--suite", "shop", "-k", 1, "-o", "run", *endpoint.flags, *answering(side), status=130)
    refund = calls(("issue_refund", {"order_id": "ORD-200110", "amount_cents": 12900}))
    endpoint.script(says("Go on."), refund, says("I have refunded $129.00."))
    assert cli("eval", "--resume", "run", "--json").json["failed"] == 1


def test_the_keys_in_the_docs_can_be_pasted():
    page = (Path(__file__).parents[2] / "docs/judge.md").read_text(encoding="utf-8")
    for_suite, for_task = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    add_to("suite.yaml", for_suite)
    add_to_task(for_task)
    task = load_task(TASK, suite="shop")
    assert task.truth_decides and [rubric.decides for rubric in task.rubrics] == [True, False, True]
