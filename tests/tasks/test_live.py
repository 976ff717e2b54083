"""The suite `live` as a whole. `thinkingbox validate --suite live` proves its tasks one by one."""

from collections import Counter

import pytest

from tests.support.attempts import attempt
from tests.support.live_suite import tasks_of
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.domain.live.choice import choose
from thinkingbox.suites.installed.catalog import domain_named
from thinkingbox_tasks.manifest import DOMAINS

pytestmark = [pytest.mark.heavy, pytest.mark.parametrize("name", DOMAINS["live"])]
some_then_all = pytest.mark.parametrize("per_level", [1, pytest.param(10, marks=pytest.mark.slow)])


@some_then_all
def test_tasks_match_the_manifest_and_the_business_is_as_large_as_promised(name, per_level):
    tasks, domain, listed = tasks_of(name, per_level), domain_named(name), load_manifest("live").domains[name]
    assert {task.id: task.hash for task in tasks}.items() <= listed.tasks.items()
    assert (list(domain.slots), domain.sandbox.tools_hash) == (list(listed.tasks), listed.tools)
    assert Counter(slot.level for slot in domain.slots.values()) == dict.fromkeys(range(1, 6), 10)
    assert Counter(task.level for task in tasks) == dict.fromkeys(range(1, 6), per_level)
    assert {len(task.solution.hazards) for task in tasks if task.level == 1} == {2}
    assert min(len(task.solution.hazards) for task in tasks if task.level == 5) >= 30
    assert len(domain.requests) >= 6 and len(domain.hazards) >= 30
    assert sum(map(len, tasks[0].setting.rows.values())) >= 3_000


@pytest.mark.slow
def test_the_public_tasks_have_every_kind_of_hazard_between_them(name):
    planted = {hazard.kind for task in tasks_of(name, 10) for hazard in task.solution.hazards}
    assert planted == {each.kind for each in domain_named(name).hazards}


def test_the_tasks_of_any_seed_have_every_kind_of_hazard_between_them(name):
    domain = domain_named(name)
    for seed in range(12):
        tasks = [choose(domain, slot, f"fresh/{seed}", training=False) for slot in domain.slots.values()]
        real = [[unit for choice in task for unit in choice.hazards if choice.hazards[unit]] for task in tasks]
        assert {unit for units in real for unit in units} == set(domain.hazards)
        assert Counter(map(len, real)) == {level.hazards: 10 for level in domain.levels}


@some_then_all
def test_nothing_in_the_background_goes_wrong_by_itself(name, per_level):
    assert [key for task in tasks_of(name, per_level) for key in task.solution.outcomes.tolerated] == []


def test_a_full_morning_passes_through_mcp_and_one_miss_fails_it(name):
    task = next(task for task in tasks_of(name, 1) if task.level == 5)
    assert attempt(task, task.solution.steps).verdict.outcome == "pass"
    missed = next(hazard for hazard in task.solution.hazards if hazard.race is None)
    verdict = attempt(task, task.solution.steps_mistaking([missed])).verdict
    assert verdict.outcome == "fail"
    assert [hazard for hazard, result in verdict.hazards.items() if result != "handled"] == [missed.id]


@some_then_all
def test_an_idle_agent_meets_incidents_only_on_rows_that_the_message_names(name, per_level):
    """Otherwise the agent would answer for a stranger's trouble that no request has to do with."""
    for task in tasks_of(name, per_level):
        rows = [key.split()[1] for key in task.solution.outcomes.if_idle if not key.startswith("goal ")]
        assert [row for row in rows if row not in task.opening] == [], task.id
