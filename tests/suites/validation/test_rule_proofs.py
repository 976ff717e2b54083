"""`validate` shows that each rule can fail, and says so when one cannot."""

import asyncio
from functools import partial

import pytest

from tests.support.ruled_tasks import FIRST_RULE_LINE, task_with, validated
from tests.support.suites import BOOKING, edit, gym, write
from tests.test_docs import blocks
from thinkingbox import InputError
from thinkingbox.suites.validation.right_answers import validate_right_answers
from thinkingbox.suites.validation.validate import validate_task

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("shop")]
NO_DECLINING = """
def no_declining(evidence):
    if any(event.tool == "decline_refund" for event in evidence.events):
        return "It declined."

def refunded(evidence):
    return None if evidence.effects else "Nothing was refunded."
"""
WHOLE_PRICE = """
def whole_price(evidence):
    amounts = [event.arguments["amount_cents"] for event in evidence.events if event.tool == "issue_refund"]
    return None if amounts == [12900] else "It is not the whole price."
"""
DECLINING = "wrong: [{steps: [{tool: decline_refund, arguments: {order_id: ORD-200110}}]}]"


@pytest.fixture(autouse=True)
def check_file(shop):
    write("shop/checks.py", NO_DECLINING)
    edit("shop/suite.yaml", "code: domain.py", "code: domain.py\ncheck_file: checks.py")


def test_each_way_of_breaking_each_rule_is_tried_and_the_reference_says_what_it_must(cli):
    task_with(
        f"""calls:
  - {{tool: get_order, result: {{status: delivered}}, times: 1, before: issue_refund}}
  - {{tool: issue_refund, arguments: {{note: ''}}, after: {{agent_says: a fee}}}}
never_calls:
  - {{tool: [decline_refund, search_policy]}}
  - {{tool: issue_refund, before: {{user_says: yes}}}}
  - {{tool: get_order, after: {{tool: issue_refund, arguments: {{amount_cents: {{min: 1}}}}}}}}
says: [[sorry, regret], {{pattern: '\\d days', example: 5 days}}]
never_says: [[done, please], {{pattern: 'PIN \\d+', example: PIN 1}}]
checks: [no_declining, refunded]
{DECLINING}"""
    )
    report = validated(cli, "t")
    assert report["rules_tried"] == report["rules_caught"] == 5 + 4 + 2 + 3 + 2


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("never_calls: get_order", "The reference does not pass: The agent called get_order"),
        ("says: {pattern: 'x*', example: x}", "Not saying x* should break `says`, but it does not"),
        ("calls: {tool: issue_refund, after: {user_says: refund}}", "before the user said 'refund' should break"),
        ("never_calls: {tool: issue_refund, after: {user_says: stpo}}", "the user never says that"),
        ("checks: no_declining", "No wrong solution could make the check no_declining fail."),
        ("wrong: {steps: {tool: issue_refund, arguments: {order_id: ORD-200110, amount_cents: 12900}}}", "it passed"),
        ("wrong: {steps: {tool: decline_refund, arguments: {order_id: typo}}}", "decline_refund is refused"),
    ],
)
def test_a_rule_that_cannot_pass_or_cannot_fail_is_a_problem(rule, problem):
    task = task_with(rule)
    [found] = asyncio.run(validate_right_answers(task, partial(validate_task, sandbox=task.sandbox))).problems
    assert problem in found


def test_a_planted_call_does_not_crash_a_check_that_reads_its_arguments():
    write("shop/checks.py", WHOLE_PRICE)
    task = task_with("checks: whole_price\ncalls: {tool: issue_refund, times: 1}")
    report = asyncio.run(validate_right_answers(task, partial(validate_task, sandbox=task.sandbox)))
    assert not report.problems and report.counts["rules_caught"] == 3


def test_allow_is_refused_in_a_wrong_example():
    step = "{tool: issue_refund, arguments: {order_id: ORD-200110, amount_cents: 5}, allow: {amount_cents: {max: 9}}}"
    with pytest.raises(InputError, match=f"t.yaml, line {FIRST_RULE_LINE}: allow: this is for a right answer"):
        task_with(f"wrong: {{steps: {step}}}")


@pytest.mark.slow
def test_a_rule_of_the_suite_must_fail_in_some_task(cli, shop):
    write("shop/suite.yaml", "domain: kiosk\ncheck_file: checks.py\nchecks: rude")
    write("shop/checks.py", "def rude(evidence):\n    return [e.text for e in evidence.events if e.text == 'Go away.']")
    write("shop/tasks/wrong-order-number.yaml", "brief: Hi.\nsteps: {say: Hello.}\nsays: hello")
    write("shop/tasks/t.yaml", "brief: Bye.\nsteps: {say: Bye.}\nsays: bye")
    [found] = validated(cli, status=1)["problems"]
    assert found["subject"] == "kiosk" and "the check rude fail" in found["problem"]
    assert "Only some of the suite's tasks" in cli("validate", "t", *shop).err
    edit("shop/tasks/t.yaml", "says:", "wrong: {steps: {say: Go away.}}\nsays:")
    assert validated(cli)["sound"] == 2


@pytest.mark.slow
def test_the_suites_rules_are_proved_on_the_tasks_of_its_scenarios(cli):
    edit("shop/suite.yaml", "check_file", "never_calls: {tool: issue_refund, before: get_order}\ncheck_file")
    assert validated(cli)["rules_caught"] == 4


@pytest.mark.slow
@pytest.mark.usefixtures("no_wait_for_late_writes")
def test_rules_are_proved_on_a_server(cli):
    gym()
    write(
        "gym/tasks/booking.yaml", BOOKING + "calls: {tool: charge, arguments: {booking_id: THE-BOOKING}, after: book}"
    )
    assert cli("validate", "--suite", "gym", "--json").json["rules_caught"] == 2


def test_the_examples_in_the_docs_are_sound(cli):
    task, phrases, own_check, _ = blocks("docs/checks.md", "yaml")
    write("shop/checks.py", blocks("docs/checks.md", "python")[0])
    write("shop/tasks/t.yaml", task.partition("\nsays:")[0] + f"\n{phrases}{own_check}")
    assert validated(cli, "t")["rules_caught"] == 12
