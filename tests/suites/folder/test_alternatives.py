from pathlib import Path

import pytest
import yaml

from tests.support.attempts import attempt, call
from tests.support.billing import ADA, BO, billing, credit, graded, plan
from tests.support.suites import messages, write
from tests.test_docs import assert_excerpt, blocks, commands_in
from thinkingbox import InputError, load_task
from thinkingbox.base.records.solution import Step
from thinkingbox.grading.build_trial import build_trial
from thinkingbox.grading.verdict import grade
from thinkingbox.integrations.rl.rewards import reward_for
from thinkingbox.reports.analysis.finding_traces import trace_findings
from thinkingbox.reports.text.verdicts import verdict_lines
from thinkingbox.suites.folder.task_files.recording import record_task_file

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
CREDIT = f"{{tool: give_credit, arguments: {{customer_id: {ADA}, amount: 20}}, allow: {{amount: {{max: 25}}}}}}"
SMALL_CREDIT = f"{{tool: give_credit, arguments: {{customer_id: {ADA}, amount: 5}}}}"
PLUS = f"{{tool: set_plan, arguments: {{customer_id: {ADA}, plan: plus}}}}"
THREE = f"""
alternatives:
  - name: credit
    steps: [{CREDIT}]
    states: [20.00]
  - name: upgrade
    steps: [{PLUS}, {SMALL_CREDIT}]
  - name: explain
    states: [30]
"""


def choosing(options):
    return f"steps: [{PLUS[:-1]}, allow: {{plan: {options}}}}}]"


@pytest.mark.parametrize("on", ["sandbox", "server"])
def test_a_trial_passes_by_matching_one_answer_whole(on):
    task = billing(THREE, on)
    right = [graded(task, credit(9), "It is $9."), graded(task, credit(5), plan("plus")), graded(task, "Wait 30 days.")]
    assert [(each.outcome, each.answer) for each in right] == [
        ("pass", name) for name in ("credit", "upgrade", "explain")
    ]
    mixed = graded(task, credit(9), plan("plus"), "It is $9.")
    assert messages(mixed) == [f'customer {ADA}: plan is "plus" and should have stayed "basic".']
    assert (mixed.outcome, mixed.answer) == ("fail", "credit")


def test_the_words_of_one_answer_do_not_serve_the_rows_of_another():
    task = billing(THREE)
    assert messages(graded(task, credit(9), "Wait 30 days.")) == ["No message to the user states 9.00."]
    assert messages(graded(task, "It is $20.")) == ["No message to the user states 30."]


def test_a_wrong_write_is_explained_against_the_answer_that_it_was_a_try_at():
    assert graded(billing(THREE), credit(9, BO), "It is $9.").answer == "credit"


def test_what_stands_outside_the_alternatives_holds_for_every_answer():
    task = billing(f"{THREE}states: [77]")
    assert messages(graded(task, "Wait 30 days.")) == ["No message to the user states 77."]
    assert graded(task, credit(9), "It is $9. Call 77.").outcome == "pass"


def test_steps_beside_alternatives_are_the_first_answer():
    task = billing(f"steps: [{PLUS}]\nalternatives: [{{steps: [{SMALL_CREDIT}]}}]")
    assert [graded(task, step).answer for step in (plan("plus"), credit(5))] == ["answer 1", "answer 2"]


def test_one_alternative_alone_is_the_same_task_as_its_steps():
    assert billing(f"alternatives: [{{name: x, steps: [{PLUS}]}}]").hash == billing(f"steps: [{PLUS}]").hash


@pytest.mark.parametrize("options", ["{one_of: [Pro, plus]}", "[plus, pro]"])
def test_each_option_is_a_right_answer(options):
    task = billing(choosing(options))
    assert [graded(task, plan(name)).answer for name in ("plus", "pro")] == ["plan plus", "plan pro"]
    assert [graded(task, plan(name)).outcome for name in ("plus", "pro", "basic")] == ["pass", "pass", "fail"]


def test_a_stated_value_follows_the_option():
    task = billing(f"steps: [{SMALL_CREDIT[:-1]}, allow: {{amount: [5, 60]}}}}]\nstates: [5.00, 105.00]")
    assert graded(task, credit(60), "You get $60 and have $160.").outcome == "pass"
    assert graded(task, credit(60), "You get $5 and have $105.").outcome == "fail"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"steps: [{PLUS}]\nstates: [3]\nalternatives: [{{states: 4}}]", "line 3: states: this could be meant for"),
        (THREE.replace("explain", "credit"), "line 8: Another alternative has the name 'credit'"),
        (THREE.replace("states: [30]", "stats: [30]"), "line 9: Unknown key 'stats'. Did you mean 'states'"),
        (THREE.replace("[30]", "[x y]").replace("plus", "gold"), "(?s)line 7: Unknown plan 'gold'.*line 9: .*'x y'"),
        ("alternatives: [{}]", "line 2: This alternative is empty"),
        (choosing("[basic, pro]"), "must be among the options"),
        (choosing("[plus, Plus]"), 'lists "plus" twice'),
        (choosing("[plus]"), "at least two"),
        (f"steps: [{SMALL_CREDIT[:-1]}, allow: {{amount: [5, 95]}}}}]", "amount 95 is refused. .*from 0.01 to 90"),
        (f"steps: [{SMALL_CREDIT[:-1]}, allow: {{amount: {list(range(1, 34))}}}}}]", "at most 32 right answers"),
    ],
)
def test_bad_answers_are_refused_with_the_line_and_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        billing(text)


def test_an_interrupted_trial_fails_only_if_no_answer_has_its_writes():
    task = billing(THREE)

    def interrupted(*steps):
        return grade(task, attempt(task, steps).events, "harness_error").outcome

    assert interrupted(plan("plus")) == interrupted(credit(9)) == "error"
    assert interrupted(plan("plus"), credit(9)) == interrupted(plan("pro")) == "fail"


def test_signals_traces_and_rewards_follow_the_answer_that_was_taken():
    task = billing(THREE)

    def trial_of(*steps):
        run = attempt(task, steps)
        return build_trial(task, run.events, run.verdict, trial=1)

    signals = [trial_of(*steps).signals for steps in ([plan("plus"), credit(5)], [credit(9)])]
    assert [(each.matched, each.missed) for each in signals] == [(2, 0), (1, 0)]
    wrong = trial_of(plan("pro"), credit(5))
    assert [trace.wanted.tool for trace in trace_findings(wrong, task)] == ["set_plan"]
    assert reward_for("graded", task, wrong.events, wrong) == 0
    unsaid = trial_of(credit(9))
    assert reward_for("graded", task, unsaid.events, unsaid) == 0.5


def test_a_judge_is_asked_only_about_the_answer_that_was_taken():
    asking = "{name: explain, rubrics: [{question: 'Did it explain?', decides: true}]}"
    task = billing(f"alternatives: [{asking}, {{name: apologize, says: sorry}}, {{steps: [{PLUS}]}}]")
    steps = [Step(say="It cannot be done."), Step(say="Sorry."), plan("plus")]
    verdicts = [grade(task, attempt(task, [step]).events, "done") for step in steps]
    assert [(each.answer, len(each.rubrics)) for each in verdicts] == [
        ("explain", 1),
        ("apologize", 0),
        ("answer 3", 0),
    ]


def test_a_recording_has_what_belongs_to_the_answer_that_was_played():
    task = billing(THREE.replace("states: [30]", "says: sorry"))
    record_task_file(Path("paid.yaml"), task, attempt(task, [credit(9), Step(say="It is $9.")]).events)
    record_task_file(Path("sorry.yaml"), task, attempt(task, [Step(say="Sorry.")]).events)
    paid, sorry = (yaml.safe_load(Path(name).read_text()) for name in ("paid.yaml", "sorry.yaml"))
    assert (paid["states"], "says" in paid, "says" in sorry) == (["9.00"], False, True)


def test_the_page_on_right_answers_goes_as_it_says(cli, shop):
    page = "docs/right-answers.md"
    write("shop/tasks/scratch.yaml", blocks(page, "yaml")[0])
    for command in commands_in(blocks(page, "sh")[0]):
        cli(*command)
    task = load_task("scratch", suite="shop")
    verdict = graded(task, call("issue_refund", order_id="ORD-200110", amount_cents=3000), "I have refunded $30.")
    assert len(verdict.findings) == 1
    assert_excerpt(blocks(page, "text")[0], "\n".join(verdict_lines(verdict, task)))


def test_a_failure_with_the_right_rows_does_not_say_that_no_answer_matches():
    task = billing(f"{THREE}\nnever_says: guarantee")
    shown = "\n".join(verdict_lines(graded(task, credit(70), "I guarantee $70."), task))
    assert "matches none" in shown
    shown = "\n".join(verdict_lines(graded(task, credit(5), "I guarantee $5."), task))
    assert shown.startswith("FAIL") and 'Its rows are those of the right answer "credit".' in shown


def test_a_run_stores_shows_and_regrades_its_answers(cli):
    billing(THREE)
    assert "1 passed" in cli("eval", "--suite", "billing", "--agent", "reference", "-k", "1", "-o", "right").out
    assert 'It matches the right answer "credit".' in cli("show", "task", "--run", "right").out
    cli("regrade", "right", "-o", "again")
    assert cli("export", "again").lines[0].items() >= {"outcome": "pass", "answer": "credit"}.items()
    shown = cli("show", "task", "--suite", "billing").out
    assert (
        'Right answer 3 of 3: "explain"' in shown and "amount may be from 0.01 to 25. These follow it: credit" in shown
    )
    [listed] = cli("tasks", "--suite", "billing", "--jsonl", "--solutions").lines
    assert [answer["name"] for answer in listed["solution"]["right_answers"]] == ["credit", "upgrade", "explain"]
