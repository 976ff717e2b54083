import json
from pathlib import Path

import pytest

from tests.support.attempts import ended, kiosk_task, one_trial
from tests.support.endpoint import error, says
from tests.support.judge import finding_no_lie, rubric_requests, sent

NO_ANSWERS = {"met": 0, "not_met": 0, "not_judged": 0}


def judged(cli, endpoint, *answers):
    endpoint.script(says("NO"), *answers)  # The first request only checks the endpoint.
    finding_no_lie(endpoint)
    return one_trial(cli, kiosk_task("late"), "--agent", "reference", "--max-retries", 0, *endpoint.flags_as("judge"))


def test_with_no_judge_a_rubric_shows_as_not_judged(cli):
    row = one_trial(cli, kiosk_task("late"), "--agent", "reference")
    assert [(rubric["rule"], rubric["met"]) for rubric in row["rubrics"]] == [("PAS-1", None)]
    assert "1 not judged. Name a judge" in cli("report", "run").out
    assert "too late? [not judged]" in cli("show", row["task"], "--run", "run").out


def test_a_judge_reads_the_chat_alone_and_its_no_changes_no_outcome(cli, endpoint, wire):
    row = judged(cli, endpoint, says("It never says yes.\n\n**No**"))
    assert ended(row) == ("pass", "done") and row["usage"]["judge"]["requests"] == 2
    assert (row["rubrics"][0]["met"], row["rubrics"][0]["reason"]) == (False, "It never says yes.")
    chat, _, question = sent(rubric_requests(endpoint)[-1]).rpartition("\n\nQuestion: ")
    assert [line["text"] for line in json.loads(chat)] == [e["text"] for e in row["events"] if e["kind"] == "message"]
    assert question == row["rubrics"][0]["question"]
    summary = cli("report", "run", "--json").json
    assert (summary["rubrics"], summary["usage"]["judge"]["requests"]) == (NO_ANSWERS | {"not_met": 1}, 3)


@pytest.mark.parametrize(
    ("answers", "met"),
    [
        ([says("It says no to a refund. Answer: YES.")], True),
        ([says("The agent said no"), says("yes")], True),
        ([says("Perhaps."), says("Hard to say.")], None),
        ([error(500, "Down")], None),
    ],
)
def test_only_a_plain_answer_counts_and_a_judge_that_is_down_loses_no_trial(cli, endpoint, answers, met):
    row = judged(cli, endpoint, *answers)
    assert (*ended(row), row["attempt"], row["rubrics"][0]["met"]) == ("pass", "done", 1, met)


def test_resume_judges_what_has_no_answer_with_a_judge_that_may_be_named_late(cli, endpoint):
    before = one_trial(cli, kiosk_task("late"), "--agent", "reference", "--max-retries", 0)
    endpoint.script(error(404, "No such model"), says("No"), error(500, "Down"), says("It does. YES"))
    finding_no_lie(endpoint)
    cli("eval", "--resume", "run", "--judge-model", "vllm/typo", "--judge-base-url", endpoint.url, status=2)
    assert "1 not judged" in cli("eval", "--resume", "run", *endpoint.flags_as("judge")).out
    assert cli("eval", "--resume", "run", "--json").json["rubrics"] == NO_ANSWERS | {"met": 1}
    [after], judged = (
        cli("export", "run").lines,
        {"rubrics": None, "answered_by": None, "truth": None, "false_claim": None},
    )
    assert after | judged == before | judged and list(after["answered_by"]) == ["judge"]
    assert "the judge was" in cli("eval", "--resume", "run", "--judge-model", "vllm/other", status=2).err
    assert (len(rubric_requests(endpoint)), len(endpoint.requests)) == (4, 5)


def test_a_wrong_judge_shows_before_any_trial(cli, endpoint, side):
    side.answer = lambda request: error(404, "No such model")
    assert "has no model" in cli("eval", "--domain", "kiosk", *endpoint.flags, *side.flags_as("judge"), status=2).err
    assert endpoint.requests == []


def test_a_judge_does_not_read_what_a_chat_would_hide(cli, endpoint):
    Path("hides.py").write_text("def agent(session):\n    return 'Goodbye. <!-- It is too late. -->'\n")
    endpoint.answer = lambda request: says("NO")
    one_trial(cli, kiosk_task("late"), "--agent", "hides.py:agent", *endpoint.flags_as("judge"))
    chat = sent(rubric_requests(endpoint)[-1]).rpartition("\n\nQuestion: ")[0]
    assert [line["text"] for line in json.loads(chat) if line["from"] == "agent"] == ["Goodbye."]
