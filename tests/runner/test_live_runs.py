"""Live tasks through `eval`, `play` and `serve`: limits, hints, levels, baselines, isolation and estimates."""

import asyncio
import json
import os
import sys
from pathlib import Path
from random import Random

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.support.command import THINKINGBOX
from tests.support.local_server import LocalServer
from tests.support.runs import results
from tests.support.tool_hire import EXAMPLE, example, play, task_with
from thinkingbox import Episode, InputError, evaluate, load_task, task_ids
from thinkingbox.agents.baselines import careless
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.usage import Usage
from thinkingbox.base.store.run_store import read_run_plan
from thinkingbox.runner.budget.arithmetic import Budget
from thinkingbox.runner.execute.hidden_from_agent import AnswerFiles
from thinkingbox.runner.execute.provisional_results import AttemptWatch
from thinkingbox.runner.plan.build_plan import apply_options, default_plan
from thinkingbox.suites.loading import open_suite

HIRE = ("--suite", EXAMPLE)
EVAL = ("eval", *HIRE, "--workers", 1)
READ = ("search_records", {"table": "machine"})


@pytest.fixture
def task():
    return example().task(level=2)


def plan_of(task, **options):
    return apply_options(default_plan(), "idle", {"suite": EXAMPLE, "tasks": [task.id], **options})


def reading(task, times):
    """Return an agent that reads many times before it follows the reference solution."""

    def agent(session):
        for _ in range(times):
            session.call(*READ)
        for step in task.solution.steps:
            if step.tool:
                session.call(step.tool, step.arguments)
        return "Done."

    return agent


class TestLimits:
    def test_they_follow_the_size_of_a_live_task(self, task):
        calls = task.solution.length
        assert plan_of(task).limits.for_task(task) == Limits(max_steps=200 + 10 * calls, timeout=1800 + 180 * calls)
        assert Episode(task).limits == Limits(max_steps=200 + 10 * calls)

    def test_a_given_limit_stays_fixed_even_if_it_is_the_default(self, task):
        steps = plan_of(task, max_steps=200).limits.for_task(task)
        assert steps.max_steps == 200 and steps.timeout > 1800
        seconds = plan_of(task, timeout=1800).limits.for_task(task)
        assert seconds.max_steps > 200 and seconds.timeout == 1800
        assert plan_of(task, timeout=0).limits.for_task(task).timeout is None

    def test_those_of_other_tasks_do_not_grow(self, task):
        plan = apply_options(default_plan(), "idle", {"domains": ["kiosk"]})
        assert plan.limits.plain() == {"timeout": 1800}
        assert plan_of(task).limits.for_task(load_task(plan.tasks[0])) == plan.limits

    @pytest.mark.parametrize(("given", "passed"), [({}, 1), ({"max_steps": 200}, 0)])
    def test_a_thorough_agent_fails_only_at_a_given_limit(self, task, given, passed):
        assert evaluate(reading(task, 205), suite=EXAMPLE, tasks=task.id, trials=1, **given).passed == passed

    def test_a_player_may_take_over_200_steps(self, cli, task):
        cli("play", "start", task.id, *HIRE)
        assert read_run_plan(Path("runs/play")).limits.for_task(task).max_steps == 200 + 10 * task.solution.length

    def test_a_resumed_run_keeps_them(self, cli, task):
        cli(*EVAL, task.id, "-k", 1, "--max-steps", 200, "-o", "fixed")
        cli("eval", task.id, "--resume", "fixed", "-k", 2)
        assert read_run_plan(Path("fixed")).limits.for_task(task).max_steps == 200

    def test_a_budget_keeps_room_for_the_grown_limit(self, task):
        def fits_a_second_trial(longest_solution):
            budget = Budget(plan_of(task).model_copy(update={"budget": 10}), longest_solution)
            budget.charge("agent", Usage(requests=1, cost=0.01))
            budget.has_seen_a_trial = True
            return budget.fits_trial([0.01])

        assert fits_a_second_trial(10) and not fits_a_second_trial(100)


class TestHints:
    def test_they_are_grouped_by_request_and_do_not_tell_a_twin_from_a_hazard(self, task):
        solution = task.solution
        swapped = solution.model_copy(update={"hazards": solution.twins, "twins": solution.hazards})
        assert solution.twins and task.replaced(solution=swapped).hints == task.hints
        _, *groups = task.hints.split("\nRequest ")
        assert [group[:2] for group in groups] == ["1:", "2:"]
        for planted in (*solution.hazards, *solution.twins):
            assert planted.hint in groups[int(planted.id[-1]) - 1]

    @pytest.mark.parametrize("hints", [True, False])
    def test_an_agent_is_told_them_only_when_asked(self, task, hints):
        told = []
        summary = evaluate(
            lambda session: told.append(session.instructions), suite=EXAMPLE, tasks=task.id, trials=1, hints=hints
        )
        assert (task.hints in told[0]) == summary.hints == hints

    def test_a_control_is_never_mixed_with_a_result(self, cli, task):
        cli(*EVAL, task.id, "-k", 1, "-o", "plain")
        cli(*EVAL, task.id, "-k", 1, "-o", "control", "--hints")
        assert "--hints was False, and is now True" in cli("eval", "--resume", "plain", "--hints", status=2).err
        cli("eval", "--resume", "control", "-k", 2)
        assert read_run_plan(Path("control")).hints
        assert "Only B has --hints" in cli("compare", "plain", "control").out
        ranked = cli("leaderboard", "plain", "control", "--json")
        assert [entry["run"] for board in ranked.json["boards"] for entry in board["entries"]] == ["plain"]
        assert "control was run with --hints" in ranked.err

    def test_a_player_keeps_them_for_the_whole_run(self, cli, task):
        assert task.hints in cli("play", "start", task.id, *HIRE, "--hints").out
        assert task.hints in cli("play", "status").out
        assert "when an attempt begins" in cli("play", "status", "--hints", status=2).err
        cli("play", "finish")
        assert "made with --hints" in cli("play", "start", task.id, *HIRE, status=2).err

    def test_an_mcp_client_is_told_them(self, task):
        arguments = [*THINKINGBOX[1:], "serve", task.id, "--suite", str(EXAMPLE), "--hints"]

        async def instructions():
            server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
            async with stdio_client(server, errlog=sys.__stderr__) as streams, ClientSession(*streams) as client:
                return (await client.initialize()).instructions

        assert task.hints in asyncio.run(instructions())

    def test_an_experiment_file_takes_them_and_levels(self, cli):
        run = f"[run]\nsuite = {json.dumps(str(EXAMPLE))}\nlevels = [2]\nlimit = 1\ntrials = 2\nhints = true\n"
        Path("try.toml").write_text(f'{run}[factors]\nagent = ["idle", "reference"]\n')
        cli("experiment", "try.toml", "-o", "run", "--workers", 1)
        assert {(row["level"], row["hints"]) for row in cli("export", "run").lines} == {(2, True)}
        assert read_run_plan(Path("run")).limits.extra_steps

    @pytest.mark.parametrize("command", [("eval",), ("play", "start"), ("serve",)])
    def test_tasks_without_hazards_refuse_them(self, cli, command):
        assert "only live tasks" in cli(*command, task_ids(domains="kiosk")[0], "--hints", status=2).err


class TestLevels:
    def test_they_select_before_the_limit(self, cli):
        rows = cli("tasks", *HIRE, "--level", 2, "-n", 3, "--jsonl", "--solutions").lines
        assert [(row["level"], len(row["solution"]["hazards"])) for row in rows] == [(2, 4)] * 3
        assert task_ids(suite=EXAMPLE, levels=2, limit=3) == [row["id"] for row in rows]
        assert task_ids(suite=EXAMPLE, levels=[1, 2]) == task_ids(suite=EXAMPLE)

    @pytest.mark.parametrize("command", ["eval", "tasks", "validate"])
    def test_a_missing_level_is_refused(self, cli, command):
        assert "has level 3. They have 1, 2." in cli(command, *HIRE, "--level", 1, "--level", 3, status=2).err
        assert "have no levels" in cli(command, "--domain", "kiosk", "--level", 1, status=2).err

    def test_text_is_not_a_level(self):
        with pytest.raises(InputError, match="whole numbers"):
            task_ids(suite=EXAMPLE, levels="2")


def test_careless_fails_only_on_the_hazards_and_twins_that_it_mistakes(task):
    scripts = (careless(task, Random(seed)) for seed in range(40))
    mistaken = [steps for steps in scripts if steps != task.solution.steps]
    findings = [finding for steps in mistaken for finding in play(task, steps).verdict.findings]
    assert 0 < len(mistaken) < 20 and findings
    assert {finding.owner for finding in findings} <= {each.id for each in task.solution.hazards + task.solution.twins}


@pytest.mark.parametrize(("agent", "passed"), [("reference", 2), ("idle", 0)])
def test_a_baseline_runs_private_twins(cli, agent, passed):
    assert cli(*EVAL, "-n", 2, "-k", 1, "--fresh", 7, "--agent", agent, "--json").json["passed"] == passed


def test_a_race_is_run_alike_in_memory_in_a_process_and_in_a_replay(cli):
    task, race = task_with("colleague_refunds")

    def agent(session):
        for step in task.solution.steps_mistaking([race])[:-1]:
            if session.call(step.tool, step.arguments).error:  # The race holds a write back once.
                session.call(step.tool, step.arguments)
        return "Done."

    for isolation in ("memory", "process"):
        evaluate(agent, suite=EXAMPLE, tasks=task.id, trials=1, isolation=isolation, output=isolation)
    cli("regrade", "process", "-o", "again")
    assert results(cli, "memory") == results(cli, "process") == results(cli, "again")
    assert race.id in {finding["owner"] for finding in results(cli, "process")[0]["findings"]}


def test_a_live_task_cannot_be_recorded(cli, task):
    cli("play", "start", task.id, *HIRE)
    assert "live task cannot be recorded" in cli("play", "finish", "--record", "mine.yaml", status=2).err
    assert not Path("mine.yaml").exists()


def test_an_estimate_counts_the_handbook_and_each_read_three_times(cli, endpoint, task):
    endpoint.answer = LocalServer()
    usage = cli(*EVAL, task.id, "-k", 1, "--dry-run", "--json", *endpoint.flags).json["usage"]["agent"]
    reads = task.solution.length - task.solution.depth
    assert usage["requests"] == len(task.solution.steps) + 2 * reads + 1
    assert usage["input_tokens"] > usage["requests"] * len(task.instructions) / 3.5


def test_a_live_domains_code_is_hidden_from_a_command_and_the_engine_is_not(hired):
    hidden = {place.name for place in AnswerFiles(default_plan(), open_suite("core")).places()}
    assert "hired.py" in hidden and "domain.py" not in hidden


class TestAttemptWatch:
    @staticmethod
    def records(task, events):
        recorded = []
        watch = AttemptWatch(task, recorded.append)
        for count, event in enumerate(events, start=1):
            if event.tool:
                watch.after_call(events[:count])
        return recorded

    def test_thorough_reading_is_no_sign_of_circling(self, task):
        read = Event(actor="agent", kind="call", tool=READ[0], arguments=READ[1])
        assert not self.records(task, [read] * 6 * len(task.solution.steps))
        assert len(self.records(task, [read] * 7 * len(task.solution.steps))) == 1

    def test_only_a_mistake_that_cannot_be_undone_is_recorded(self):
        for kind, is_recorded in {"refunds_itself": True, "next_hire": False}.items():
            task, hazard = task_with(kind)
            assert bool(self.records(task, play(task, task.solution.steps_mistaking([hazard])).events)) == is_recorded
