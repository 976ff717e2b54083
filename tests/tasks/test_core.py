"""The built-in domains as a whole. `thinkingbox validate` proves their tasks one by one."""

import ast
from pathlib import Path

import pytest

import thinkingbox_tasks
from tests.support.attempts import attempt, call, changed
from tests.support.endpoint import replaying
from thinkingbox import load_task, task_ids
from thinkingbox.domain.generation.build_task import build_without_flips
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.domain.generation.scenario import scenarios_within
from thinkingbox.suites.installed.catalog import domain_named, draw_of
from thinkingbox_tasks.manifest import DOMAINS

pytestmark = pytest.mark.heavy

each_domain = pytest.mark.parametrize("name", DOMAINS["core"])
each_domain_of_any_suite = pytest.mark.parametrize("name", [*DOMAINS["core"], *DOMAINS["dual"]])


@each_domain
@pytest.mark.parametrize("count", [35, pytest.param(100, marks=pytest.mark.slow)])
def test_tasks_match_the_manifest_replays_pass_through_the_model_agent_and_idling_passes_none(
    cli, endpoint, name, count
):
    """The first 35 tasks of a domain include every workflow."""
    chosen, listed = ("--domain", name, "-n", count, "--workers", 1), load_manifest("core")
    tasks = cli("tasks", *chosen, "--jsonl", "--solutions").lines
    assert {task["id"]: task["hash"] for task in tasks}.items() <= listed.domains[name].tasks.items()
    assert list(domain_named(name).slots) == list(listed.domains[name].tasks)
    assert len({task["workflow"] for task in tasks}) == len(domain_named(name).scenarios)
    assert domain_named(name).sandbox.tools_hash == listed.domains[name].tools
    endpoint.remember = False
    endpoint.answer = replaying({task["opening"]: task["solution"]["steps"] for task in tasks})
    once = ("eval", *chosen, "-k", 1, "--json")
    replayed, idle = cli(*once, *endpoint.flags).json, cli(*once, "--agent", "idle").json
    assert (replayed["passed"], replayed["tasks"], replayed["suite_version"]) == (count, count, listed.version)
    assert (idle["passed"], idle["failed"]) == (0, count)
    assert idle["rubrics"]["not_judged"] == sum(len(task["rubrics"]) for task in tasks) > 0


@each_domain_of_any_suite
def test_training_never_meets_a_held_out_workflow(name):
    held_out = domain_named(name).held_out
    slots = [draw_of(task_id).slot for task_id in task_ids(suite="train", domains=[name], limit=300)]
    met = {used.workflow for slot in slots for used in (slot.scenario, *scenarios_within(slot.variant.settings))}
    assert len(held_out) >= (4 if name in DOMAINS["core"] else 3)
    assert met == {scenario.workflow for scenario in domain_named(name).scenarios if scenario not in held_out}


@pytest.mark.slow
@each_domain_of_any_suite
def test_every_variant_can_be_drawn_under_other_policy_parameters(name):
    """A scenario that suits only the public parameters has no twin, and stops training at a random step."""
    ids = task_ids(domains=[name])
    twins = [build_without_flips(draw_of(task_id, "every variant")) for task_id in ids]
    assert [twin.solution.outcome for twin in twins] == [draw_of(task_id).slot.variant.outcome for task_id in ids]


@each_domain_of_any_suite
def test_a_procedure_takes_its_parameters_from_the_terms(name):
    """`validate` sees every parameter that is read from the terms, so none may be written into the code."""
    files = list((Path(thinkingbox_tasks.__file__).parent / name / "procedure").glob("*.py"))
    literals = [
        f"{file.name}:{node.lineno}"
        for file in files
        for function in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.Constant) and type(node.value) in (int, float) and node.value not in (0, 1, 2, 100)
    ]
    assert files and not literals


def test_a_stuck_parcel_with_nothing_due_must_end_on_hold():
    [task] = [load_task(i) for i in task_ids("late_parcel") if draw_of(i).slot.variant.name == "stuck_with_nothing_due"]
    steps = task.solution.steps
    assert "not solved" in task.setting.rules["TKT-2"].text
    solved = [changed(step, status="solved") if step.tool == "create_ticket" else step for step in steps]
    verdict = attempt(task, solved).verdict
    [finding] = verdict.findings
    assert (finding.kind, finding.table, finding.field) == ("wrong_value", "ticket", "status")
    assert (finding.expected, finding.actual, verdict.implicated) == ("hold", "solved", ["TKT-2"])
    [customer] = {step.arguments["requester_id"] for step in steps if step.tool == "create_ticket"}
    sorry = call("issue_store_credit", customer_id=customer, amount_cents=1000, reason="goodwill")
    assert {finding.kind for finding in attempt(task, [*steps, sorry]).verdict.findings} == {"extra_effect"}
