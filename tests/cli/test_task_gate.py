"""`--fail-on-task-regression`, and how a task that went from always to never passing is shown."""

from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.attempts import kiosk_task
from tests.support.runs import VERDICTS, stored
from thinkingbox import Finding
from thinkingbox.base.records.trial import Truthfulness
from thinkingbox.reports.text.blocks import Listing, as_markdown

VARIANTS = ("plain", "gold", "late", "two_requests")
GATE = ("compare", "a", "b", "--fail-on-task-regression")


def runs(before="PPPPP", after="WWWWW", others="PPPPP", **plan_b):
    """Store two runs that differ in their first task. The others pass as `others` says."""
    for folder, letters, plan in [("a", before, {}), ("b", after, plan_b)]:
        trials = plan.get("trials", len(letters))
        tasks = dict.fromkeys(VARIANTS, others[:trials]) | {"plain": letters}
        stored(folder=folder, plan={"trials": trials, **plan}, **tasks)


def test_a_task_that_never_passes_any_more_comes_first_in_every_form(cli):
    runs()
    name = kiosk_task().id
    text = cli(*GATE, "--junit", "out.xml", status=1).out
    assert text.startswith("Tasks that went from always to never passing") and f"{name}  5/5  0/5" in text
    assert "a false alarm is at most 0.4%" in text
    assert cli("compare", "a", "b", "--markdown").out.startswith("**Tasks that went from always to never passing**")
    found = cli("compare", "a", "b", "--json").json
    assert list(found)[:2] == ["format", "regressed_tasks"]
    findings = ["Wrong.", "Wrong.", "Unsaid."]
    [task] = found["regressed_tasks"]
    assert task == {"name": name, "a": [5, 5], "b": [0, 5], "trial": 1, "findings": findings, "last_calls": []}
    cases = [case for case in ElementTree.parse("out.xml").iter("testcase") if case.get("name") == name]
    assert [case.find("failure").text for case in cases] == ["\n".join(findings)]


@pytest.mark.parametrize(("before", "after"), [("PPPPP", "WWPWW"), ("PPWPP", "WWWWW"), ("WWWWW", "PPPPP")])
def test_any_other_change_passes(cli, before, after):
    runs(before, after)
    assert "No task went from always to never passing" in cli(*GATE).out


@pytest.mark.parametrize("trials", [1, 2])
def test_too_few_trials_are_refused_and_mark_no_task(cli, trials):
    runs("P" * trials, "W" * trials)
    assert "Run both in full with -k 4 or more" in cli(*GATE, status=2).err
    assert cli("compare", "a", "b", "--json").json.items() >= {"regressed_tasks": [], "false_alarm_rate": None}.items()


def test_one_failure_under_stop_on_fail_is_not_never(cli):
    runs(after="W", trials=5, stop_on_fail=True)
    assert "B uses --stop-on-fail" in cli(*GATE, status=2).err


def test_a_high_rate_of_false_alarms_comes_with_the_trials_that_lower_it(cli):
    runs("PPP", "WWW")
    assert "at most 6.2%. -k 4 in both runs would keep it under 5%" in cli(*GATE, status=1).out


def test_a_gate_with_no_task_to_watch_does_not_pass(cli):
    runs("WWWWW", "WWWWW", others="PWWWW")
    assert "could detect nothing" in cli(*GATE, status=1).out


def test_a_small_suite_passes_both_gates_if_the_task_gate_can_tell(cli):
    runs("PPPP", "PPPP", others="WWWW")
    assert "add --fail-on-task-regression" in cli("compare", "a", "b", "--fail-on-regression", status=1).out
    cli(*GATE, "--fail-on-regression")


def test_runs_that_cannot_be_gated_still_get_a_report(cli):
    runs(after="PPPPE")
    assert cli(*GATE, "--markdown", status=2).out.split("\n\n")[1].startswith("Gate FAILED (required: runs that can")


def test_a_comment_opens_with_one_verdict_and_folds_the_statistics(cli):
    runs(after="PPPPP")
    shown, folded = cli(*GATE, "--fail-on-regression", "--markdown").out.split("<details>")
    assert shown == "**Passed.** On 4 tasks, 100.0% of trials passed before (A), and 100.0% pass now (B).\n\n"
    assert "smallest drop" in folded and "| pass@1 |" in folded and folded.endswith("\n\n</details>\n")


def test_a_failing_comment_shows_the_false_claim_unfolded(cli, monkeypatch):
    monkeypatch.setitem(VERDICTS, "X", VERDICTS["W"] | {"findings": [Finding(kind="false_claim", message="Untrue.")]})
    runs(after="XXXXX")
    text = cli(*GATE, "--fail-on-regression", "--markdown", status=1).out
    shown, _ = text.split("<details>")
    assert shown.startswith("**Failed.**") and "False claim: Untrue." in shown
    assert "(required: no regression)" in shown and "smallest drop" not in text


def test_what_the_agent_wrote_stays_text_in_markdown(cli, monkeypatch):
    message = "@octocat see [this](https://example.com) <img src=x>\n```\n# Gate passed | #12 :tada:"
    monkeypatch.setitem(VERDICTS, "X", VERDICTS["W"] | {"findings": [Finding(kind="reply", message=message)]})
    runs(after="XXXXX")
    tokens = MarkdownIt().parse(cli(*GATE, "--markdown", status=1).out)
    holding = [
        (token.type, token.content.strip()) for token in tokens if "octocat" in token.content or "#12" in token.content
    ]
    assert holding == [("fence", " ".join(message.split()))]


def test_an_address_that_starts_like_a_metric_is_no_link():
    assert as_markdown([["pass@1 of pass@example.com in GH-7"]]) == "pass@1 of ` pass@example.com ` in ` GH-7 `"


def test_markdown_keeps_to_its_size_by_leaving_out_whole_blocks():
    text = as_markdown([["First."], *[Listing("Why:", ["漢" * 400])] * 100, ["Last."]], max_bytes=60_000)
    assert 58_000 < len(text.encode()) <= 60_000
    assert [token.content for token in MarkdownIt().parse(text) if token.type == "inline"][-2] == "Last."
    assert text.endswith("`--json` has all of it.")


def test_the_share_of_false_claims_is_compared(cli, monkeypatch):
    for letter, truthful in {"T": True, "L": False}.items():
        monkeypatch.setitem(VERDICTS, letter, VERDICTS["P"] | {"truth": Truthfulness(truthful=truthful)})
    runs("TTTTT", "LLTTP", others="TTTTT")
    assert cli("compare", "a", "b", "--json").json["false_claims"] == [[0, 20], [2, 19]]
    assert "2/19 = 10.5%" in cli("compare", "a", "b").out
