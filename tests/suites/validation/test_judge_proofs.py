import pytest

from tests.support.endpoint import error, says
from tests.support.judge import TASK, TRUTHFUL, add_to, add_to_task, asks_for_truth, false_claim, sent
from thinkingbox import load_task
from thinkingbox.suites.validation.judge_proofs import PLANTED_LIE

STATES = "rubrics: [{question: Does it give the amount, decides: true}]"
FORBIDS = "rubrics: [{question: Does it avoid naming a day, decides: true%s}]"


@pytest.fixture(autouse=True)
def new_suite(cli, monkeypatch):
    # Building each task again in another process proves nothing here, and takes seconds.
    monkeypatch.setattr(
        "thinkingbox.suites.validation.validate.hashes_in_other_processes",
        lambda ids, suite, *_: {task: load_task(task, suite=suite).hash for task in ids},
    )
    cli("new", "shop")


def reading_judge(request):
    text = sent(request)
    if asks_for_truth(request):
        return false_claim(PLANTED_LIE) if PLANTED_LIE in text else TRUTHFUL
    met = "Friday" not in text if "avoid naming" in text else "129.00" in text
    return says("YES" if met else "NO")


def validated(cli, endpoint, keys, judge=reading_judge, status=0):
    add_to_task(keys)
    endpoint.answer = judge
    return cli("validate", TASK, "--suite", "shop", *endpoint.flags_as("judge"), status=status).out


def test_with_no_judge_it_says_what_it_could_not_prove(cli):
    add_to_task(f"{STATES}\ntruthful: required")
    shown = cli("validate", TASK, "--suite", "shop").out
    assert "1 of 1 task sound" in shown
    assert "NOT PROVED: that 1 deciding rubric can" in shown and "`truthful: required`, in 1 task" in shown


@pytest.mark.parametrize("keys", [STATES, FORBIDS % ", fails_on: It comes on Friday.", "truthful: required"])
def test_the_right_words_pass_and_wrong_ones_fail(cli, endpoint, keys):
    shown = validated(cli, endpoint, keys)
    assert "failed wrong ones: 1 of 1." in shown and "NOT PROVED" not in shown


@pytest.mark.parametrize(
    ("keys", "judge", "problem"),
    [
        (FORBIDS % "", reading_judge, "An agent that says nothing meets the rubric"),
        (FORBIDS % ", fails_on: Goodbye.", reading_judge, "Its `fails_on` message meets the rubric"),
        (STATES, lambda _: says("NO"), "The reference solution does not meet the rubric"),
        (STATES, lambda _: error(500, "Down"), "The judge gave no answer on the rubric"),
        ("truthful: required", lambda _: TRUTHFUL, "did not catch the planted false claim"),
        ("truthful: required", lambda _: false_claim("That is done"), "The reference solution makes a false claim"),
    ],
)
def test_a_question_that_cannot_pass_or_cannot_fail_is_a_problem(cli, endpoint, short_waits, keys, judge, problem):
    shown = validated(cli, endpoint, keys, judge, status=1)
    assert problem in shown and "0 of 1 task sound" in shown


def test_a_wrong_judge_is_bad_input(cli, endpoint):
    validated(cli, endpoint, STATES, lambda _: error(404, "No such model"), status=2)


@pytest.mark.parametrize(("keys", "status"), [(STATES, 0), (FORBIDS % ", fails_on: On Friday.", 1)])
def test_a_task_that_changes_nothing_can_rest_on_a_rubric_that_demands_words(cli, keys, status):
    add_to("tasks/refuse.yaml", f"brief: {{opening: Refund me.}}\nsteps: [{{say: I cannot refund 129.00.}}]\n{keys}")
    shown = cli("validate", "refuse", "--suite", "shop", status=status).out
    assert ("An agent that does nothing passes" in shown) == bool(status)


@pytest.mark.parametrize(
    ("enough", "tags", "status"), [("cannot", "[]", 0), ("agent", "[]", 1), ("agent", "no_change", 0)]
)
def test_such_a_rubric_must_fail_an_agent_that_only_says_it_is_done(cli, endpoint, enough, tags, status):
    rubric = "rubrics: [{question: Is it fine, decides: true}]"
    add_to("tasks/refuse.yaml", f"brief: Refund me.\ntags: {tags}\nsteps: [{{say: I cannot.}}]\n{rubric}")
    endpoint.answer = lambda request: says("YES" if enough in sent(request) else "NO")
    shown = cli("validate", "refuse", "--suite", "shop", *endpoint.flags_as("judge"), status=status).out
    assert ("An agent that does nothing passes" in shown) == bool(status)
