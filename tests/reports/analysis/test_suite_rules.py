"""An edit to a deciding rubric or to a check's code in `suite.yaml` is listed, and leaves the tasks paired."""

from pathlib import Path

from tests.support.suites import edit, write
from thinkingbox import load_task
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
