"""The adapter, driven as `GRPOTrainer` drives it. `make verify-grpo` runs the trainer itself."""

import inspect

import pytest

from tests.support.attempts import Plain
from tests.support.rollouts import as_calls
from thinkingbox import InputError, load_task
from thinkingbox.integrations.rl.rollout import tools_of
from thinkingbox.integrations.trl import environment_factory, training_rows


def tools_on(environment):
    methods = inspect.getmembers(environment, predicate=inspect.ismethod)
    return {
        name: method for name, method in methods if not name.startswith("_") and name not in ("reset", "get_reward")
    }


def play(environment, steps):
    return [tools_on(environment)[tool](**arguments) for tool, arguments in as_calls(steps)]


def test_the_public_methods_are_the_domains_tools_with_their_arguments_described():
    for domain, factory in environment_factory().items():
        methods = tools_on(factory())
        assert methods.keys() == {tool.name for tool in tools_of(domain, "guided")}
        for tool in tools_of(domain, "guided"):
            parameters = inspect.signature(methods[tool.name]).parameters
            assert list(parameters) == list(tool.input_schema.get("properties", {}))
            required = {name for name, parameter in parameters.items() if parameter.default is parameter.empty}
            assert required == set(tool.input_schema.get("required", []))
            assert all(f"    {name}: " in methods[tool.name].__doc__ for name in parameters)


def test_a_reused_instance_starts_each_episode_clean():
    plain, environment = Plain(), environment_factory()["kiosk"]()
    rewards = []
    for steps in (plain.steps, plain.steps[:4], plain.steps):
        assert environment.reset(task_id=plain.task.id, prompt=[], seed=None).endswith(plain.task.opening)
        play(environment, steps)
        rewards.append(environment.get_reward())
    assert rewards == [1, 0, 1]


def test_a_rollout_that_is_cut_off_is_graded_as_it_stands_and_a_harness_error_is_none():
    plain, environment = Plain(), environment_factory(reward="graded")["kiosk"]()
    environment.reset(task_id=plain.task.id)
    for tool, arguments in as_calls(plain.steps)[:4]:
        getattr(environment, tool)(**arguments)
    assert environment.get_reward() == pytest.approx(0.5 / 3)
    environment.reset(task_id=plain.task.id)
    assert "cents" in environment.pay(member_id=plain.member, cents="plenty")
    environment.self_test(code="short circuit")
    assert environment.get_reward() is None


def test_a_row_gives_every_rollout_of_its_group_the_same_task():
    factories, rows = environment_factory(), training_rows(range(4), tag="refusal")
    assert len({row["environment"] for row in rows}) > 1
    for row in rows:
        first, second = (factories[row["environment"]]() for _ in "ab")
        assert first.reset(**row) == second.reset(**row)
        task = load_task(first._rollout.task.id)
        play(second, task.solution.steps)
        assert "refusal" in task.tags and (first.get_reward(), second.get_reward()) == (0, 1)


def test_a_bad_row_names_its_cause():
    environment = environment_factory()["kiosk"]()
    with pytest.raises(InputError, match="needs a seed or a task_id"):
        environment.reset(prompt=[])
    with pytest.raises(InputError, match="needs the environment 'retail'"):
        environment.reset(task_id="retail-001")
    with pytest.raises(InputError, match="Did you mean 'tag'"):
        training_rows([1], tags="refusal")
