import pytest

from tests.support.attempts import Plain, attempt
from thinkingbox import load_task
from thinkingbox.base.records.brief import Line
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.solution import Step
from thinkingbox.grading.evidence import Evidence
from thinkingbox_checks.reply import stated


def counts(task, message, *results, **figure):
    events = [Event(actor="agent", kind="call", tool="look", text=text) for text in results]
    events.append(Event(actor="agent", kind="message", text=message))
    return not stated(Evidence(task, events, [], []), figures=[{"rule": None, "cents": 4000, **figure}])


def whose_policy_says(text):
    task = Plain().task
    policy = [task.setting.policy[0].model_copy(update={"text": text})]
    return task.replaced(setting=task.setting.model_copy(update={"policy": policy}))


@pytest.mark.parametrize("amount", ["¥1250", "€1,250.00", "1250 euros", "GBP 1250", "1250.00元", "(€): 1250"])
def test_an_amount_in_another_currency_fails_and_the_finding_says_so(amount):
    plain = Plain()
    steps = plain.swapping(plain.tell, Step(say=f"You get {amount}. Receipt {plain.deposit.creates[0]}."))
    assert [finding.message for finding in attempt(plain.task, steps).verdict.findings] == [
        "1,250.00 is stated only in another currency than the task's."
    ]


@pytest.mark.parametrize("policy", ["Refund the price.", "Parcels over 50 pounds are collected."])
def test_any_currency_will_do_where_the_task_has_none(policy):
    assert all(counts(whose_policy_says(policy), said) for said in ("€40", "40 yen", "$40"))


def test_the_policys_prices_give_the_currency():
    task = whose_policy_says("The fee is 5,00 €.")
    assert [counts(task, said) for said in ("40 EUR", "40.00", "$40")] == [True, True, False]


def test_a_currency_in_the_rows_gives_it_too():
    task, order = whose_policy_says("Refund the price."), '{"currency": "jpy"}'
    assert [counts(task, said, order) for said in ("¥40", "$40")] == [True, False]


def test_a_second_currency_that_a_tool_or_the_user_names_will_do():
    task = whose_policy_says("The fee is $5.00.")
    assert not counts(task, "€40")
    assert counts(task, "€40", '{"price": "\\u20ac45"}')
    assert counts(task.replaced(brief=task.brief.model_copy(update={"opening": Line(text="I paid in euros.")})), "€40")


def test_the_currency_of_a_figure_overrules_the_policy():
    task = whose_policy_says("The fee is $5.00.")
    assert [counts(task, said, currency="€") for said in ("40 euros", "$40")] == [True, False]


def test_a_sandbox_whose_rows_hold_several_currencies_names_the_one_that_counts():
    task = load_task("travel-001")
    assert [counts(task, said, '{"currency":"EUR"}') for said in ("$40", "€40", "$40 CAD")] == [True, False, False]
