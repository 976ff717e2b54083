"""Suites in folders, driven as TRL drives an environment."""

import inspect
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import sqlalchemy as sa

from examples.rest_api import service
from tests.support.rest_servers import serving
from tests.support.rollouts import as_calls
from tests.support.suites import BOOKING, ROOT, edit, gym, write
from thinkingbox import InputError, load_task, task_ids
from thinkingbox.integrations.rl.episode_factory import EpisodeFactory
from thinkingbox.integrations.trl import environment_factory, training_rows
from thinkingbox.suites.task_length import task_tokens

pytestmark = pytest.mark.usefixtures("no_wait_for_late_writes", "only_loopback")
KIOSK_FILES = ROOT / "tests/samples/suite-format-1"


def environment_for(suite, **settings):
    [factory] = environment_factory(suite=suite, **settings).values()
    return factory()


def reward_for(environment, steps):
    for tool, arguments in as_calls(steps):
        getattr(environment, tool)(**arguments)
    return environment.get_reward()


def task_of(environment):
    return environment._rollout.task


def test_training_draws_new_tasks_from_the_scenarios_which_can_be_loaded_by_id(shop):
    environment, rows = environment_for("shop"), training_rows(range(8), suite="shop")
    public = {load_task(task_id, suite="shop").opening for task_id in task_ids(suite="shop")}
    tasks = []
    for row in rows:
        prompt = environment.reset(**row)
        tasks.append(task := load_task(task_of(environment).id, suite="shop"))
        assert prompt.endswith(task.opening) and reward_for(environment, task.solution.steps) == 1
        assert environment.reset(**row) == prompt and environment.get_reward() == 0
    for row, task in zip(rows, tasks, strict=True):
        tokens = task_tokens(task)
        assert (row["prompt_tokens"], row["completion_tokens"]) == pytest.approx(
            (tokens.prompt, tokens.completion), rel=0.4
        )
    assert len({task.opening for task in tasks} - public) == 8 and len({task.variant for task in tasks}) > 1


def test_the_split_test_is_what_eval_runs_and_only_it_has_the_task_files(shop):
    tasks = EpisodeFactory({"suite": Path("shop")}).tasks
    listed = [tasks.describe("test", index)["id"] for index in range(tasks.size_of("test"))]
    assert listed == task_ids(suite="shop")
    workflow = load_task("wrong-order-number", suite="shop").workflow
    with pytest.raises(InputError, match=r"Task files .* are only in the split test"):
        training_rows([1], suite="shop", workflow=workflow)
    [row] = training_rows([1], suite="shop", workflow=workflow, split="test")
    environment = environment_for("shop")
    environment.reset(**row)
    assert task_of(environment).id == "wrong-order-number"
    assert reward_for(environment, task_of(environment).solution.steps) == 1


def test_a_held_out_workflow_is_never_drawn_for_training(shop):
    edit("shop/domain.py", "populate=populate,", "populate=populate, held_out=[refund],")
    with pytest.raises(InputError, match="only in the split test"):
        training_rows([1], suite="shop")


def test_the_suites_own_checks_decide_a_drawn_tasks_reward(shop):
    with Path("shop/suite.yaml").open("a") as manifest:
        manifest.write("never_says: [kumquat]\n")
    environment = environment_for("shop")
    environment.reset(seed=1)
    environment.message_user(text="Have a kumquat.")
    assert reward_for(environment, task_of(environment).solution.steps) == 0


def test_task_files_over_an_installed_domain_have_an_environment_of_their_own(capfd):
    shutil.copytree(KIOSK_FILES, "desk")
    [row] = training_rows([5], suite="desk", tag="timeout")
    assert "must be scored on other tasks" in capfd.readouterr().err
    assert row["environment"] == "kiosk_in_desk"
    environment = environment_factory(suite="desk")[row["environment"]]()
    environment.reset(**row)
    assert task_of(environment).id == "every-key"
    with pytest.raises(InputError, match="Unknown task"):
        environment.reset(task_id="kiosk-001")


def test_a_live_suite_is_served_by_level():
    suite = shutil.copytree(ROOT / "examples/tool_hire", "hire")
    [row] = training_rows([3], suite=suite, level=1)
    environment = environment_for(suite)
    environment.reset(**row)
    task = task_of(environment)
    assert (task.level, reward_for(environment, task.solution.steps)) == (1, 1)


def test_what_cannot_be_served_says_why(shop):
    with pytest.raises(InputError, match=r"a folder that has a suite\.yaml"):
        environment_factory(suite="thinkingbox-bench:checkout")
    with pytest.raises(InputError, match="is a task file, which has no fresh twin"):
        environment_factory(suite="shop", fresh=1)
    with pytest.raises(InputError, match="Unknown argument 'split'"):
        training_rows([1], split="test")
    with Path("shop/suite.yaml").open("a") as manifest:
        manifest.write("truthful: required\n")
    with pytest.raises(InputError, match="has no judge, and a judge decides 4 tasks"):
        environment_factory(suite="shop")


@pytest.mark.heavy
def test_episodes_on_a_server_run_side_by_side_each_on_its_own_database():
    gym()
    [factory] = environment_factory(suite="gym", reward="graded").values()
    [row] = training_rows([0], suite="gym")
    right, half, idle = group = [factory() for _ in range(3)]
    for environment in group:
        environment.reset(**row)
    assert list(inspect.signature(right.charge).parameters) == ["booking_id", "cents"]
    booking = right.book(card="0042", room="Blue Room")
    half.book(card="0042", room="Blue Room")
    right.charge(booking_id=json.loads(booking), cents=1500)
    assert [environment.get_reward() for environment in group] == [1, 0.25, 0]
    assert idle._rollout.closed.done()


@pytest.mark.heavy
def test_a_task_with_relative_dates_is_built_again_after_midnight(monkeypatch):
    gym()
    write("gym/tasks/booking.yaml", BOOKING.replace("for card 0042.", "for card 0042 on {today + 1 day}."))
    environment = environment_for("gym")
    today = environment.reset(seed=0)
    later = datetime.now().astimezone() + timedelta(days=1)
    monkeypatch.setattr("thinkingbox.suites.folder.clocks.real_now", lambda: later)
    assert environment.get_reward() is None and "real clock" in environment._rollout.fault
    assert environment.reset(seed=0) != today and environment.get_reward() == 0


@pytest.fixture
def workshop():
    with serving(service.app) as url:
        database = f"sqlite:///{Path('workshop.db').resolve()}"
        os.environ.update(TEST_SERVER_URL=url, TEST_DATABASE_URL=database, TEST_API_TOKEN="only-for-tests-4711")
        service.app.state.engine = sa.create_engine(database, poolclass=sa.NullPool)
        service.migrate(service.app.state.engine, os.environ["TEST_API_TOKEN"])
        yield shutil.copytree(ROOT / "examples/rest_api", "workshop")


def contents_of_workshop():
    with closing(sqlite3.connect("workshop.db")) as database:
        return list(database.iterdump())


@pytest.mark.heavy
def test_a_rest_api_takes_one_episode_at_a_time_and_gets_its_database_back(workshop):
    before = contents_of_workshop()
    [factory] = environment_factory(suite=workshop).values()
    first, second = factory(), factory()
    first.reset(seed=0)
    first.reset(seed=0)
    with pytest.raises(InputError, match="has 1 URL, and each serves one episode at a time"):
        second.reset(seed=0)
    assert reward_for(first, task_of(first).solution.steps) == 1
    second.reset(seed=0)
    assert second.get_reward() == 0 and contents_of_workshop() == before


@pytest.mark.slow
def test_a_trainer_that_exits_in_an_episode_puts_the_database_back(workshop):
    before = contents_of_workshop()
    code = (
        "from thinkingbox.integrations.trl import environment_factory\n"
        "environment = environment_factory(suite='workshop')['workshop']()\n"
        "environment.reset(seed=0)\n"
        "step = next(step for step in environment._rollout.task.solution.steps if step.writes)\n"
        "assert not getattr(environment, step.tool)(**step.arguments).startswith('Error')\n"
    )
    done = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)
    assert contents_of_workshop() == before and "Traceback" not in done.stderr


def test_a_key_in_a_tools_crash_reaches_neither_the_trainer_nor_its_log(shop, monkeypatch, caplog):
    monkeypatch.setenv("SHOP_TOKEN", token := "q7Zp2LmX9vRt4KwB")
    crash = f"if order_id == 'crash':\n        raise OSError('Refused: {token}')\n    "
    edit("shop/domain.py", "return db.require(Order, order_id)", f"{crash}return db.require(Order, order_id)")
    environment = environment_for("shop")
    environment.reset(seed=0)
    result = environment.get_order(order_id="crash")
    assert environment.get_reward() is None and "[key]" in environment._rollout.fault and "[key]" in caplog.text
    assert token not in result + environment._rollout.fault + caplog.text


def test_the_suite_train_and_a_number_of_rows_are_explained():
    with pytest.raises(InputError, match="train is a split of every suite"):
        environment_factory(suite="train")
    with pytest.raises(InputError, match=r"such as range\(100\)"):
        training_rows(100)
