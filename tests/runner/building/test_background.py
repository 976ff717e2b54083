"""Trials that run while the run's other tasks are still being built."""

import asyncio
import itertools
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path
from unittest import mock

import psutil
import pytest

import kiosk
from tests.support.command import THINKINGBOX, eventually, family_of, gone
from tests.support.datasets import parquet_of, rewrite
from tests.support.endpoint import says
from tests.support.pages import Viewer
from tests.support.runs import finished, results
from thinkingbox import evaluate, task_ids
from thinkingbox.base.errors import AuthoringError, InputError
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.episode.clocks import shielded_from_lag
from thinkingbox.runner.building import background, builder, sources, start
from thinkingbox.runner.building.builder import Order
from thinkingbox.runner.execute.hidden_from_agent import AnswerFiles
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.suites import task_cache
from thinkingbox.suites.installed import catalog
from thinkingbox.suites.loading import open_suite

pytestmark = pytest.mark.heavy

TRAIN = ("eval", "--suite", "train", "--domain", "kiosk", "-n", 4, "-k", 2, "--workers", 1)
"""Training tasks are never cached, so every run has to generate them."""
FOUR_TASKS = {"suite": "train", "domains": ["kiosk"], "limit": 4, "trials": 2, "concurrency": 1}


@pytest.fixture
def late(monkeypatch):
    """Four tasks count as many, and three as few. Gives a function that makes runs build all their tasks first."""
    monkeypatch.setattr(start, "TASKS_WORTH_WORKERS", 4)
    monkeypatch.setattr(start, "_QUICK_TO_READ", 4)

    def build_first():
        monkeypatch.setattr(start, "TASKS_WORTH_WORKERS", 1000)
        monkeypatch.setattr(start, "_QUICK_TO_READ", 1000)

    return build_first


@pytest.fixture
def stopped(cli, endpoint, late, monkeypatch):
    """A run that has had every trial of its first task, and has built no other. Gives the flags of its model."""
    flags = (*TRAIN, "-c", 1, *endpoint.flags)
    endpoint.answer = lambda request: says("Cut", "length")
    monkeypatch.setattr(background, "_HEAD_START", 600)

    trials = itertools.count(1)

    def interrupt_after_two_trials(_):
        if next(trials) == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(background.BackgroundBuild, "hurry", interrupt_after_two_trials)
    cli(*flags, "-o", "run", status=130)
    return flags


def described(run):
    """Return all that a run knows of its tasks."""
    with RunStore.open(Path(run)) as store:
        plan = store.plan
        return store.planned_entries(), list(plan.fingerprint.items()), plan.suite_version, plan.positions


def on_each_build(monkeypatch, change):
    build = catalog.build_from_draw
    monkeypatch.setattr(catalog, "build_from_draw", lambda draw: change(build(draw)))


def builders():
    children = psutil.Process().children(recursive=True)
    return [child for child in children if not gone(child.pid) and builder.__name__ in child.cmdline()]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_function_has_a_trial_before_the_tasks_are_built_and_the_run_ends_as_any_other(cli, late, workers):
    built = []

    def agent(session):
        with RunStore.open(Path("late"), thorough=False) as store:
            built.append(len(store.entries()))

    assert evaluate(agent, output="late", workers=workers, **FOUR_TASKS).complete
    assert built[0] == 1 and built[-1] == 4 and not builders()
    late()
    evaluate(agent, output="first", **FOUR_TASKS)
    assert described("late") == described("first") and results(cli, "late") == results(cli, "first")


def test_a_stopped_run_is_incomplete_over_all_its_tasks_and_resumes_to_a_whole_one(cli, stopped, late):
    summary = cli("report", "run", "--json", "--fail-under", 0, status=1).json
    assert [summary[name] for name in ("tasks", "failed", "missing", "complete")] == [4, 2, 6, False]
    assert summary["domains"]["kiosk"]["pass_at_1"] is None and summary["bounds"]["pass_at_1"] == [0, 0.75]
    with RunStore.open(Path("run")) as store:
        first, *_, last = store.plan.tasks
    assert "has not built" in cli("show", last, "--run", "run", status=2).err
    cli("regrade", "run", "-o", "regraded")
    assert cli("report", "regraded", "--json").json["missing"] == 6

    late()
    cli(*stopped, "-o", "whole")
    cli(*stopped, first, "-o", "one")
    for other in ("whole", "one"):
        assert cli("compare", other, "run", "--json").json["obstacles"] == ["B is incomplete."]
    [board] = cli("leaderboard", "run", "--json").json["boards"]
    assert board["tasks"] == 4 and board["entries"][0]["rank"] is None

    assert cli("eval", "--resume", "run", "--json").json["complete"]
    assert described("run") == described("whole")


def test_a_stored_run_with_unbuilt_tasks_opens(cli):
    shutil.copytree(Path(__file__).parents[2] / "samples/unbuilt-run-format-2", "run")
    summary = cli("report", "run", "--json").json
    assert [summary[name] for name in ("tasks", "passed", "missing", "complete")] == [6, 1, 5, False]


def test_the_viewer_shows_a_run_with_unbuilt_tasks(stopped):
    viewer = Viewer(Path())
    assert "incomplete" in viewer.get("/")
    assert "6 not run" in viewer.get("/runs/run?rule=kiosk/PAS-1")


@pytest.mark.parametrize(
    ("place", "value", "part"),
    [
        ("thinkingbox.suites.task_cache.version", lambda _: "another", "source of the tasks"),
        ("thinkingbox.base.languages.Phrases.standing_reply", "Yes.", "user"),
        ("thinkingbox.Sandbox.tools_hash", property(lambda _: "another"), "tools"),
    ],
)
def test_a_run_with_unbuilt_tasks_is_not_resumed_after_a_change(cli, stopped, monkeypatch, place, value, part):
    monkeypatch.setattr(place, value)
    assert f"the {part} changed since it began" in cli("eval", "--resume", "run", status=2).err


def test_one_worker_builds_with_what_was_changed_in_this_process(late, monkeypatch):
    on_each_build(monkeypatch, lambda task: task.replaced(tags=["patched"]))
    assert evaluate("reference", output="run", **FOUR_TASKS).complete
    assert [entry.tags for entry in described("run")[0]] == [["patched"]] * 4


def test_building_in_this_process_takes_nothing_from_a_trials_time(monkeypatch):
    monkeypatch.setattr(sources, "time", mock.Mock(monotonic=itertools.count(step=60).__next__))
    clock = mock.Mock()

    async def build():
        with shielded_from_lag(clock):
            order = Order("core", ["kiosk-001", "kiosk-002"], None, has_judge=False)
            return [result.entry.id async for result in sources.built_here(order, rest=mock.AsyncMock())]

    assert asyncio.run(build()) == ["kiosk-001", "kiosk-002"]
    assert clock.excuse.call_args_list == [mock.call(60)] * 2


def test_tasks_that_cannot_be_built_are_all_named_and_the_run_goes_on_once_they_are_fixed(cli, late):
    ids = task_ids(suite="train", domains=["kiosk"], limit=4)

    def spoil(task):
        if task.id == ids[1]:
            raise AuthoringError(f"{task.id} has no answer.")
        return 1 / 0 if task.id == ids[3] else task

    with pytest.MonkeyPatch.context() as patch:
        on_each_build(patch, spoil)
        said = cli(*TRAIN, "-c", 1, "-o", "run", status=3).err
    assert f"{ids[1]} has no answer" in said and f"{ids[3]} cannot be built" in said and "--resume run" in said
    assert (kept := finished("run"))
    with mock.patch.object(task_cache, "version", return_value="fixed"):
        assert cli("eval", "--resume", "run", "--workers", 1, "--json").json["complete"]
    late()
    cli(*TRAIN, "-o", "whole")
    assert finished("run").items() >= kept.items() and described("run") == described("whole")


RETAIL = {"domains": ["retail"], "limit": 4, "trials": 1, "concurrency": 1}


def test_a_run_against_another_has_a_trial_before_its_tasks_are_built_and_is_paired_as_any_other(late):
    built = []

    def agent(session):
        with RunStore.open(Path("late"), thorough=False) as store:
            built.append(len(store.entries()))

    evaluate("reference", output="other", **RETAIL)
    with mock.patch.object(start, "_QUICK_TO_READ", 2):
        against = evaluate(agent, against="other", output="late", **RETAIL).precision.against
    assert built[0] == 1 and against.tasks == 4
    late()
    assert evaluate(agent, against="other", output="first", **RETAIL).precision.against == against
    assert described("late") == described("first")


def test_a_run_against_another_is_refused_at_once_for_its_tools_and_later_for_an_edited_task(cli, monkeypatch):
    monkeypatch.setattr(start, "_QUICK_TO_READ", 2)
    agent = mock.Mock()
    evaluate("reference", output="other", **RETAIL)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="descriptions differ"):
        patch.setattr("thinkingbox.Sandbox.tools_hash", property(lambda _: "another"))
        evaluate(lambda session: agent(), against="other", output="run", **RETAIL)
    assert not agent.called and not Path("run").exists()

    edited = task_ids(domains=["retail"], limit=4)[2]
    load = catalog.load_task
    monkeypatch.setattr(
        catalog, "load_task", lambda name, fresh: load(name).replaced(tags=["edited"]) if name == edited else load(name)
    )
    flags = ("--domain", "retail", "-n", 4, "-k", 1, "-c", 1, "--workers", 1)
    refusal = f"different versions of {edited}"
    assert refusal in cli("eval", *flags, "--against", "other", "-o", "run", status=3).err
    assert cli("report", "run", "--json").json["precision"]["against"] is None
    assert refusal in cli("eval", "--resume", "run", status=2).err


def test_a_bad_row_of_a_large_dataset_is_refused_before_any_trial(cli, late):
    cli("dataset", "export", "rows", "--domain", "kiosk", "--train", 0)
    rewrite(parquet_of(Path("rows")), lambda rows: rows[4].update(policy="lost"))
    said = cli("eval", "--suite", "rows", "-k", 1, "--workers", 1, "-o", "run", status=2).err
    assert "kiosk-005" in said and not Path("run").exists()


def test_a_folder_suite_builds_every_task_before_any_trial(cli, shop, late):
    for number in range(4):
        Path(f"shop/tasks/z-{number}.yaml").write_text("nonsense: 1\n")
    said = cli("eval", *shop, "-k", 1, "--workers", 1, "-o", "run", status=2).err
    assert "z-0.yaml" in said and "z-3.yaml" in said and not Path("run").exists()


def test_a_cache_folder_that_has_yet_to_be_filled_is_hidden_from_a_command(monkeypatch):
    """The cache is the working folder here, so it cannot be hidden whole."""
    monkeypatch.setenv("THINKINGBOX_CACHE", str(Path.cwd()))
    domain = replace(kiosk.domain)
    monkeypatch.setattr("thinkingbox.runner.execute.hidden_from_agent.domain_named", lambda _: domain)
    hidden = AnswerFiles(default_plan(), open_suite("core"), ["kiosk"]).places()
    folder = task_cache.domain_cache_folder(domain)
    assert folder.parent == Path.cwd() and folder.is_dir() and folder in hidden


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [
        ("--domain", "kiosk", "--fresh", "late-twins", "-k", 20, "--workers", 2),
        ("--suite", "train", "--domain", "kiosk", "-n", 5, "-k", 2, "--scheduler", "local", "--workers", 2),
        ("--suite", "train", "--domain", "kiosk", "-n", 5, "-k", 3, "--stop-on-fail", "--workers", 1),
        ("--suite", "train", "--domain", "kiosk", "-n", 5, "--precision", 25, "--workers", 2),
        ("--suite", "train", "--level", 1, "--domain", "clinic", "-n", 4, "-k", 1, "--workers", 1),
    ],
    ids=["fresh", "dask", "stop on fail", "rounds", "live"],
)
def test_every_kind_of_run_ends_as_if_its_tasks_had_been_built_first(cli, late, flags):
    with mock.patch.object(background, "mark_unbuilt", wraps=background.mark_unbuilt) as started:
        cli("eval", *flags, "-o", "late")
    assert started.called
    late()
    cli("eval", *flags, "-o", "first")
    assert described("late") == described("first") and results(cli, "late") == results(cli, "first")


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_no_process_and_goes_on(cli, how):
    """The kiosk's tasks are too quick to build: all may be done before a worker has started."""
    flags = ["eval", "--suite", "train", "--domain", "retail", "-n", "60", "-k", "1", "--workers", "2", "-o", "run"]
    with subprocess.Popen([*THINKINGBOX, *flags], stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: len(finished("run")) > 3, 240)
            family = family_of(process.pid)
            assert builders()
        finally:
            process.send_signal(how)
        assert "Traceback" not in process.stderr.read()
    eventually(lambda: all(map(gone, family)))
    with RunStore.open(Path("run")) as store:
        assert len(store.entries()) < len(store.planned_entries()) == 60
    kept = finished("run")
    assert cli("eval", "--resume", "run", "--json").json["complete"] and finished("run").items() >= kept.items()


@pytest.mark.slow
def test_a_builder_that_dies_stops_the_run_and_loses_no_trial(cli, late):
    trials = itertools.count(1)

    def agent(session):
        if next(trials) == 2:
            eventually(builders)[0].kill()

    summary = evaluate(agent, output="run", workers=2, **FOUR_TASKS)
    assert (summary.complete, summary.tasks, summary.failed) == (False, 4, 2)
    assert evaluate(agent, resume="run").complete
