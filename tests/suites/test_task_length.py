"""A task's length in tokens, as it is measured and as the manifests list it."""

import pytest

from tests.support.attempts import kiosk_task
from thinkingbox import load_task, task_ids, task_tokens
from thinkingbox.suites.loading import open_suite


def stale(suite, ids):
    """If this finds any, run `python -m thinkingbox_tasks.manifest`."""
    return [task_id for task_id in ids if open_suite(suite).listed_tokens(task_id) != task_tokens(load_task(task_id))]


@pytest.mark.heavy
def test_the_manifests_list_the_lengths_that_are_measured():
    assert stale("core", ["retail-001"]) == stale("dual", ["railway-001", "telecom-001"]) == []


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["core", "dual", "live"])
def test_every_listed_length_is_the_measured_one(suite):
    assert stale(suite, task_ids(suite=suite)) == []


def test_the_completion_has_the_searches_of_the_policy():
    task = kiosk_task()
    unsearched = task.replaced(solution=task.solution.model_copy(update={"deciding_rules": {}}))
    assert task_tokens(task).prompt == task_tokens(unsearched).prompt
    assert task_tokens(task).completion > task_tokens(unsearched).completion


def test_a_task_with_no_solution_or_no_sandbox_has_no_length():
    task = kiosk_task()
    assert task_tokens(task.replaced(solution=task.solution.model_copy(update={"steps": []}))) is None
    assert task_tokens(task.replaced(setting=task.setting.model_copy(update={"sandbox": "absent"}))) is None
