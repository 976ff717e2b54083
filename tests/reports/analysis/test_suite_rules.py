"""An edit to a deciding rubric or to a check's code in `suite.yaml` is listed, and leaves the tasks paired.

An edit that may let a mistake pass is named for the gate.
"""

from pathlib import Path

import pytest

from tests.support.suites import edit, write
from thinkingbox import load_task
from thinkingbox.base.records.effects import Tolerance
from thinkingbox.reports.analysis.pairing.suite_versions import SuiteVersions
from thinkingbox.runner.plan.build_plan import default_plan

RUBRIC = "rubrics: [{question: 'Was it polite?', decides: true}]\n"


def across(file, old, new):
    """Return the parts of a task that an edit changes, and what else is said to have changed."""
    before = load_task("wrong-order-number", suite="shop")
    edit(file, old, new)
    after = load_task("wrong-order-number", suite="shop")
    versions = SuiteVersions(default_plan(), default_plan(), [(before, after)])
    return versions.compare(before, after).parts, list(versions.changes())


def append(file, text):
    write(file, Path(file).read_text() + text)


def test_a_rubric_of_the_suite(shop):
    append("shop/suite.yaml", RUBRIC)
    assert across("shop/suite.yaml", "polite", "kind") == (
        [],
        [
            'Only A was held to this rule of suite.yaml: rubric "Was it polite?"',
            'Only B was held to this rule of suite.yaml: rubric "Was it kind?"',
        ],
    )


def test_a_tasks_own_rubric_still_changes_the_task(shop):
    append("shop/tasks/wrong-order-number.yaml", RUBRIC)
    assert across("shop/tasks/wrong-order-number.yaml", "polite", "kind") == (["deciding rubrics"], [])


def test_the_code_of_a_check_of_the_suite(shop):
    append("shop/suite.yaml", "check_file: checks.py\nchecks: [is_short]\n")
    write("shop/checks.py", "def is_short(evidence):\n    return len(evidence.events) < 50\n")
    assert across("shop/checks.py", "50", "500") == ([], ["The code of a check in suite.yaml changed: is_short"])


def graded_less(before, after):
    pairs = list(zip(before, after, strict=True))
    return SuiteVersions(default_plan(), default_plan(), pairs).graded_less(pairs)


def loaded(*ids):
    return [load_task(task_id, suite="shop") for task_id in ids]


def test_a_rule_that_only_the_first_task_keeps_is_lost_to_the_others(shop):
    rule, ids = "never_says: [voucher]\n", ("wrong-order-number", "other")
    write("shop/tasks/other.yaml", Path("shop/tasks/wrong-order-number.yaml").read_text())
    append("shop/suite.yaml", rule)
    before = loaded(*ids)
    edit("shop/suite.yaml", rule, "")
    append("shop/tasks/wrong-order-number.yaml", rule)
    [lost] = graded_less(before, loaded(*ids))
    assert lost.startswith("the rule never_says") and "voucher" in lost
    append("shop/tasks/other.yaml", rule)
    assert graded_less(before, loaded(*ids)) == []


def test_a_task_cannot_quietly_stop_a_rubric_of_the_suite_from_deciding(shop):
    append("shop/suite.yaml", RUBRIC)
    before = loaded("wrong-order-number")
    append("shop/tasks/wrong-order-number.yaml", RUBRIC.replace("true", "false"))
    assert graded_less(before, loaded("wrong-order-number")) == ['the rule rubric "Was it polite?"']


def within(amount):
    return {"tolerances": {"amount_cents": Tolerance(within=amount)}}


@pytest.mark.parametrize(
    ("strict", "loose", "name"),
    [
        ({"compare": {}}, {"compare": {"amount_cents": "free"}}, "the column refund.amount_cents"),
        ({}, within(5), "the column refund.amount_cents"),
        (within(1), within(5), "the column refund.amount_cents"),
        ({}, {"paperwork": True}, "the table refund"),
    ],
)
def test_a_looser_comparison_grades_less_and_a_stricter_one_does_not(shop, strict, loose, name):
    [task] = loaded("wrong-order-number")

    def graded(fields):
        shapes = task.setting.shapes | {"refund": task.setting.shapes["refund"].model_copy(update=fields)}
        return [task.replaced(setting=task.setting.model_copy(update={"shapes": shapes}))]

    assert graded_less(graded(strict), graded(loose)) == [name]
    assert graded_less(graded(loose), graded(strict)) == []
