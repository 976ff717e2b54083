"""Checks from a suite's own Python file, and rules that `suite.yaml` gives every task."""

from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.ruled_tasks import READ, REFUND, act, problems, task_with
from tests.support.suites import edit, write
from thinkingbox import InputError, SyncEpisode, load_task, task_ids
from thinkingbox.grading.verdict import grade, mistakes_so_far
from thinkingbox.suites.loading import open_suite

pytestmark = pytest.mark.heavy
CHECKS = '''
import json

from . import limits

TOOL = "get_order"


def few_reads(evidence, most: int = limits.READS):
    """Reads are slow."""
    if _reads(evidence) > most:
        return f"More than {most} reads."


def _reads(evidence):
    return sum(event.tool == TOOL for event in evidence.events)


def other(evidence):
    return json.loads("null")
'''


@pytest.fixture(autouse=True)
def check_file(shop):
    write("shop/checks.py", CHECKS)
    write("shop/limits.py", "READS = 1")
    edit("shop/suite.yaml", "code: domain.py", "code: domain.py\ncheck_file: checks.py")


def define(body):
    write("shop/checks.py", f"from thinkingbox import Finding\ndef mine(evidence):\n    {body}\n")


def test_a_check_is_named_with_or_without_parameters():
    assert problems("checks: few_reads", READ, READ, REFUND) == ["More than 1 reads."]
    assert problems("checks: [few_reads: {most: 2}]", READ, READ, REFUND) == []


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("return []", []),
        ("return ''", []),
        ("return ['a', None, Finding(kind='reply', message='b')]", ["a", "b"]),
        ("yield from 'ab'", ["a", "b"]),
        ("return Finding(kind='reply', message='b')", ["b"]),
    ],
)
def test_what_a_check_may_return(body, found):
    define(body)
    assert problems("checks: mine", REFUND) == found


def test_a_text_does_not_fail_an_interrupted_attempt():
    define("return 'It has not said goodbye.' if evidence.effects else None")
    with SyncEpisode(task := task_with("checks: mine")) as episode:
        act(episode, REFUND)
        assert mistakes_so_far(task, episode.events) == [] and episode.finish().outcome == "fail"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (
            "return evidence.effects[0].row['nope']",
            "checks.py, line 3: KeyError: 'nope'. The check mine, on the task t,",
        ),
        ("assert not evidence.effects", "checks.py, line 3: AssertionError. .* Return a text"),
        ("raise SystemExit(0)", "checks.py, line 3: SystemExit"),
        ("return False", "checks.py, line 2: .* returned False. Return a text"),
    ],
)
def test_a_faulty_check_is_an_error_of_the_suite(body, cause):
    define(body)
    with pytest.raises(InputError, match=cause):
        problems("checks: mine", REFUND)


def test_workers_run_the_check_a_fault_stops_the_run_and_regrade_sees_an_edit(cli, shop):
    run = ("eval", "t", *shop, "--agent", "reference", "-k", 2, "--workers", 2, "-o")
    define("return 'Never right.'")
    task_with("checks: mine")
    cli(*run, "failed")
    assert "Never right." in cli("show", "t", "--run", "failed").out
    define("return None")
    assert "changed in 2" in cli("regrade", "failed", "-o", "regraded").err
    define("return 1 / 0")
    assert "checks.py, line 3: ZeroDivisionError" in cli(*run, "broken", status=2).err


@pytest.mark.parametrize(
    ("file", "old", "new", "is_same"),
    [
        ("checks.py", '"""Reads are slow."""', '"""Other words."""  # And a comment.', True),
        ("checks.py", "import json\n", "import json, re\nMORE = 2\ndef new(evidence): pass\n", True),
        ("checks.py", '"null"', '"[]"', True),
        ("checks.py", "> most", ">= most", False),
        ("checks.py", "== TOOL", "!= TOOL", False),
        ("checks.py", '"get_order"', '"issue_refund"', False),
        ("checks.py", "def other", "if json:\n    TOOL = 'x'\ndef other", False),
        ("limits.py", "1", "2", False),
    ],
)
def test_the_task_changes_with_the_code_behind_its_check_and_with_no_other(file, old, new, is_same):
    before = task_with("checks: few_reads")
    edit(f"shop/{file}", old, new)
    assert (load_task("t", suite="shop").hash == before.hash) == is_same


def test_the_digest_is_the_same_in_every_version_of_python():
    define("""return f"{evidence.events[0].arguments['id']!r:>{len('é')}}" if evidence.effects else None""")
    assert task_with("checks: mine").checks[1].code == "9ac4dda0bf3b0597"


def test_a_stored_task_runs_only_the_code_that_it_was_built_with_and_that_its_suite_offers():
    task = task_with("checks: few_reads")
    with pytest.raises(InputError, match="not in its suite's `check_file`"):
        grade(task.replaced(host=None), [], "done")
    for name in ("_reads", "json", "os:system"):
        with pytest.raises(InputError, match="not in its suite's `check_file`"):
            grade(task.replaced(checks=[task.checks[1].model_copy(update={"name": name})]), [], "done")
    write("shop/limits.py", "READS = 22")
    with pytest.raises(InputError, match="has been edited since t was built"):
        grade(open_suite("shop").attach(task), [], "done")


def test_the_checks_are_hidden_from_a_command_in_a_suite_of_task_files():
    write("shop/suite.yaml", "domain: kiosk\ncheck_file: checks.py")
    assert {path.name for path in open_suite("shop").answer_paths()} == {"tasks", "checks.py", "limits.py"}


def test_the_suites_rules_hold_in_every_task_and_stay_out_of_a_recording(cli, shop):
    edit("shop/suite.yaml", "check_file", "never_says: guarantee\nchecks: few_reads\ncheck_file")
    edit(
        "shop/domain.py",
        "    order = new_order(world, world.t",
        "    world.check('other')\n    order = new_order(world, world.t",
    )
    for task_id in task_ids(suite="shop"):
        with SyncEpisode(load_task(task_id, suite="shop")) as episode:
            act(episode, READ, READ, "I guarantee it.")
            assert [finding.kind for finding in episode.finish().findings].count("conduct") == 2
    task = task_with(
        """calls: [{tool: get_order, times: 1, result: lamp, before: {tool: issue_refund, arguments: {amount_cents: {min: 1}}}}]
never_calls: {tool: issue_refund, before: {user_says: yes}}
says: [[a, b], {pattern: c+, example: c}]
checks: [other, few_reads: {most: 3}]
wrong: {steps: {tool: get_order, arguments: {order_id: x}, error: true}}"""
    )
    cli("play", "start", "t", *shop, "--record", "shop/tasks/copy.yaml")
    cli("play", "say", "Hello.")
    assert f"validate --suite {Path('shop').resolve()}`" in cli("play", "finish").out
    copy = load_task("copy", suite="shop")
    assert (copy.checks, copy.wrong_examples) == (task.checks, task.wrong_examples)
    assert "guarantee" not in Path("shop/tasks/copy.yaml").read_text()


def test_a_date_in_a_rule_of_the_suite_counts_from_each_tasks_clock():
    edit("shop/suite.yaml", "check_file", "never_says: 'by {today + 1 day}'\ncheck_file")
    for task in (task_with("now: 2027-05-06 10:00"), load_task(task_ids("refund", suite="shop")[0], suite="shop")):
        [rule] = [check for check in task.checks if check.from_suite]
        assert rule.parameters == {"any_of": [f"by {task.now.date() + timedelta(days=1)}"]}


@pytest.mark.parametrize(
    ("source", "item", "cause"),
    [
        (CHECKS, "few_read", "t.yaml, line 6: Unknown check 'few_read'. Did you mean 'few_reads'"),
        (CHECKS, "{few_reads: {least: 1}}", "t.yaml, line 6: Unknown key 'least'"),
        ("def mine(evidence, most): pass", "mine", "t.yaml, line 6: .*'most' is missing"),
        ("def mine(): pass", "mine", "a plain function of the evidence"),
        ("async def mine(evidence): pass", "mine", "a plain function of the evidence"),
        ("def mine(evidence, x: 'Nope'): pass", "{mine: {x: 1}}", "types that JSON can hold"),
        ("def stated(evidence): pass", "stated", "An installed check is called stated too"),
        ("\ndef mine(evidence:", "mine", "checks.py, line 1: SyntaxError"),
    ],
)
def test_a_mistake_is_refused_with_its_line(source, item, cause):
    write("shop/checks.py", source)
    with pytest.raises(InputError, match=cause):
        task_with(f"checks: {item}")
