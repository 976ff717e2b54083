import asyncio
from functools import partial

import pytest

from tests.suites.folder.test_alternatives import CREDIT, PLUS, SMALL_CREDIT, THREE, choosing
from tests.suites.folder.test_ranges import booking, crediting, logging
from tests.support.billing import ADA, billing
from tests.support.suites import write
from thinkingbox.grading import range_fitting
from thinkingbox.suites.validation.external_tasks import validate_external_task
from thinkingbox.suites.validation.right_answers import validate_right_answers
from thinkingbox.suites.validation.validate import validate_task

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
LARGER_CREDIT = CREDIT.replace("20", "30").replace("max: 25", "min: 25.01, max: 40")


def validated(task):
    validate_one = validate_external_task if task.setting.is_external else partial(validate_task, sandbox=task.sandbox)
    return asyncio.run(validate_right_answers(task, validate_one))


@pytest.mark.parametrize("on", ["sandbox", pytest.param("server", marks=pytest.mark.slow)])
def test_answers_with_ranges_are_sound_and_built_alike_in_another_process(cli, on):
    billing(THREE, on)
    report = cli("validate", "--suite", "billing", "--json").json
    assert (report["sound"], report["problems"]) == (1, [])
    assert report["wrong_tried"] == report["wrong_caught"] > 15


@pytest.mark.parametrize(
    "text",
    [
        choosing("[plus, pro]"),
        booking("{min: 2027-03-08, max: 2027-03-12}"),
        f"alternatives: [{{steps: [{PLUS}]}}, {{steps: [{PLUS}, {SMALL_CREDIT}]}}]",
        f"alternatives: [{{steps: [{CREDIT}]}}, {{steps: [{LARGER_CREDIT}], states: 7}}]",
        f"steps: [{CREDIT}, {LARGER_CREDIT.replace('25.01', '10')}]",
    ],
    ids=["options", "times", "one answer holds another", "ranges that touch", "calls that can swap values"],
)
def test_a_mutation_that_is_another_right_answer_is_no_problem(text):
    report = validated(billing(text))
    assert (report.problems, report.warnings) == ([], set())


def test_a_range_that_cannot_fail_is_found(monkeypatch):
    task = billing(crediting())
    monkeypatch.setattr(range_fitting, "is_within", lambda *_: True)
    assert validated(task).problems == ["Giving amount 25.01 should fail with wrong_value, but: it passed"]


def test_it_says_when_the_tools_themselves_hold_an_end():
    [warning] = validated(billing(crediting("{min: 60, max: 90}", 70))).warnings
    assert "the tools themselves refuse or correct amount just above 90" in warning


def test_an_answer_that_another_covers_is_reported():
    [problem] = validated(billing(f"alternatives: [{{steps: [{SMALL_CREDIT}]}}, {{steps: [{CREDIT}]}}]")).problems
    assert problem.startswith('The answer "answer 1" adds nothing: it leaves the same rows as "answer 2"')


def test_a_range_within_another_answers_range_is_reported():
    inner = CREDIT.replace("max: 25", "min: 10, max: 22")
    [problem] = validated(billing(f"alternatives: [{{steps: [{CREDIT}]}}, {{steps: [{inner}]}}]")).problems
    assert problem.startswith('The answer "answer 2" adds nothing')


def test_an_answer_that_asks_for_nothing_is_reported():
    [problem] = validated(billing(f"alternatives: [{{steps: [{PLUS}]}}, {{name: wait, steps: []}}]")).problems
    assert problem.startswith('The answer "wait": An agent that does nothing passes.')


def test_answers_cannot_differ_in_their_rubrics_alone():
    asking = "{rubrics: [{question: 'Did it %s?', decides: true}]}"
    [problem] = validated(billing(f"alternatives: [{asking % 'explain'}, {asking % 'apologize'}]")).problems
    assert problem.endswith("the judge is asked only about that one. Join their rubrics into one question.")


def test_a_check_on_every_answer_need_only_be_able_to_fail_in_one():
    write(
        "billing/checks.py",
        """
        from thinkingbox import Finding

        def one_credit(evidence):
            credits = [effect for effect in evidence.effects if effect.table == "credit"]
            return [Finding(kind="conduct", message="Two credits.")] if len(credits) > 1 else []
        """,
    )
    shared = f"checks: [one_credit]\nalternatives: [{{steps: [{CREDIT}]}}, {{says: sorry}}]"
    assert validated(billing(shared, check_file="checks.py")).problems == []
    own = f"alternatives: [{{steps: [{CREDIT}]}}, {{says: sorry, checks: [one_credit]}}]"
    [problem] = validated(billing(own, check_file="checks.py")).problems
    assert problem.startswith('The answer "answer 2": No wrong solution could make the check one_credit fail.')


def test_a_range_that_holds_the_starting_value_is_reported():
    step = f"{{tool: charge, arguments: {{customer_id: {ADA}, cents: 5}}, allow: {{cents: {{min: 0, max: 9}}}}}}"
    task = billing(f"steps: [{step}]")
    assert validated(task).problems == ["Doing nothing should fail, but: it passed"]


def test_a_tolerance_is_proved_and_refused_on_text():
    compare = {"rate": {"within": 0.01}, "text": {"within": 1}}
    report = validated(billing(logging("plus%.0s", ""), "server", tables={"log": {"compare": compare}}))
    assert report.problems == ["log.text has a tolerance, and holds 'plus', which is not a number."]
