"""Training on live tasks: the draws, the level filter, the limits and the graded reward."""

import pytest

from tests.support.rollouts import as_calls, drawn, rolled_out
from tests.support.tool_hire import play, step, task_with
from thinkingbox import InputError, load_task, task_ids
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.integrations.rl.rewards import reward_for
from thinkingbox.integrations.trl import environment_factory, training_rows

pytestmark = pytest.mark.usefixtures("hired")


def kinds_in(**selection):
    solutions = [load_task(task_id).solution for task_id in task_ids(domains="hired", levels=2, **selection)]
    return {planted.kind for solution in solutions for planted in solution.hazards + solution.twins}


def test_training_never_draws_a_held_out_kind():
    assert kinds_in(limit=4) - kinds_in(suite="train", limit=4) == {"partly_refunded"}


def test_the_suite_train_draws_live_tasks_only_when_a_level_is_asked_for():
    def domains_of(ids):
        return {task_id.partition("-train-")[0] for task_id in ids}

    assert domains_of(task_ids(suite="train", levels=1, limit=20)) == load_manifest("live").domains.keys()
    assert domains_of(task_ids(suite="train", limit=20)) == load_manifest("core").domains.keys()


@pytest.mark.parametrize("split", ["train", "test"])
def test_a_reset_draws_only_the_level_asked_for(split):
    assert {drawn(domain="hired", level=2, seed=seed, split=split).level for seed in range(4)} == {2}


@pytest.mark.parametrize(
    ("choice", "message"), [({"domain": "hired"}, "They have 1, 2"), ({"domain": "kiosk"}, "no levels")]
)
def test_a_reset_refuses_a_missing_level(choice, message):
    with pytest.raises(InputError, match=message):
        drawn(level=3, **choice)


def test_trl_plays_a_row_of_one_level():
    [row] = training_rows([5], domain="hired", level=[2])
    task = drawn(domain="hired", level=2, seed=5)
    environment = environment_factory()[row["environment"]]()
    assert environment.reset(**row).endswith(task.opening)
    for tool, arguments in as_calls(task.solution.steps):
        getattr(environment, tool)(**arguments)
    assert environment.get_reward() == 1


@pytest.mark.parametrize(("settings", "reward"), [({}, 1), ({"max_steps": 200}, 0)])
def test_the_step_limit_follows_the_task_unless_it_is_given(settings, reward):
    task = drawn(domain="hired", level=2, seed=0)
    reads = [step("search_records", table="machine")] * 205
    assert rolled_out(task, [*reads, *task.solution.steps], **settings).reward == reward


def points(task, steps):
    """Return the graded reward in points, of which a task of level 2 has six: two requests and four hazards."""
    played = play(task, steps)
    return round(reward_for("graded", task, played.events, played.verdict) * 2 * 6, 6)


def test_idling_and_only_reading_earn_nothing():
    task, _ = task_with("refunds_itself", level=2)
    assert points(task, []) == points(task, [each for each in task.solution.steps if not each.writes]) == 0


def test_each_missed_hazard_loses_a_point():
    task, first = task_with("refunds_itself", level=2)
    second = next(hazard for hazard in task.solution.hazards if hazard.request != first.request)
    assert points(task, task.solution.steps_mistaking([first])) == 5
    assert points(task, task.solution.steps_mistaking([first, second])) == 4


def test_falling_for_a_twin_costs():
    task, twin = task_with("partly_refunded", level=2, real=False)
    assert points(task, task.solution.steps_mistaking([twin])) < 5


def test_stopping_early_earns_nothing_for_a_hazard_that_was_not_met():
    task, hazard = task_with("partly_refunded", level=2)
    same_request = [each for each in task.solution.hazards if each.request == hazard.request]
    assert any(each.kind in ("refunds_itself", "colleague_refunds") for each in same_request)
    steps = task.solution.steps
    assert points(task, steps[: hazard.start] + steps[hazard.stop :]) == 6 - len(same_request)


def test_a_needless_change_costs_a_point():
    task, hazard = task_with("refunds_itself", level=2)
    stranger = task.setting.rows["hire"][0]["id"]
    needless = step("refund_deposit", hire_id=stranger, amount=1)
    assert points(task, [*task.solution.steps_mistaking([hazard]), needless]) == 4
