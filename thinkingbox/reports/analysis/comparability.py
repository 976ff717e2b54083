"""Decides whether two runs are comparable: whether a difference between them can be put down to their agents."""

from collections.abc import Iterator
from dataclasses import replace

from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.plan_differences import Difference, score_differences
from thinkingbox.reports.analysis.results import RunResults

_AGENT_FIELD_WORDS = {
    "kind": "name",
    "model": "name",
    "version": "code",
    "say_stdout": "--say-stdout",
    "system_prompt": "system prompt",
}


def suite_key(plan: Plan) -> tuple[str, str | None]:
    """Return what the runs of one suite have in common. A folder's path differs between checkouts, so it is left out."""
    return ("folder", plan.suite_name) if plan.has_folder_suite else (plan.suite, plan.suite_version)


def pairs_by_content(a: Plan, b: Plan) -> bool:
    """Return whether the runs are of a folder suite, whose wording is under test. Private twins pair by their ids."""
    return a.has_folder_suite and b.has_folder_suite and a.fresh == b.fresh


def find_obstacles(a: RunResults, b: RunResults, shared: list[str]) -> Iterator[str]:
    """Yield each reason why the runs are not comparable on the tasks that they share."""
    by_content = pairs_by_content(a.plan, b.plan)
    for name, run in {"A": a, "B": b}.items():
        if run.plan.arms:
            yield f"{name} is an experiment, which holds several agents."
        lacks_tasks = run.has_unbuilt_tasks or (by_content and len(run.tasks) < len(run.plan.tasks))
        if lacks_tasks or (shared and not run.scores(shared).complete):
            yield f"{name} is incomplete."
    if a.has_unbuilt_tasks or b.has_unbuilt_tasks:  # Such a run does not know all its hashes yet.
        yield from plan_obstacles(a.plan, b.plan)
    else:
        yield from setup_obstacles(a, b, shared)


def setup_obstacles(a: RunResults, b: RunResults, shared: list[str]) -> Iterator[str]:
    """Yield the reasons that are known before any trial has run."""
    by_content = pairs_by_content(a.plan, b.plan)
    if not by_content:
        yield from _task_obstacles(a, b, shared)
    yield from plan_obstacles(a.plan, b.plan)
    # One digest covers the tools of all a run's domains, so it can be compared only if the domains are the same.
    same_domains = {task.domain for task in a.tasks.values()} == {task.domain for task in b.tasks.values()}
    if same_domains and not by_content and _fingerprints_differ(a.plan, b.plan, "tools"):
        yield "The tools' descriptions differ."


def plan_obstacles(a: Plan, b: Plan) -> Iterator[str]:
    """Yield the reasons that lie in the runs' options."""
    if a.hints != b.hints:
        yield f"Only {'A' if a.hints else 'B'} has --hints, which tells the agent where to look."
    if a.departures != b.departures:
        yield "They depart from the benchmark's own harness in different ways."
    yield from _user_obstacles(a, b)
    if _fingerprints_differ(a, b, "judge"):
        yield _model_difference(a, b, "judge") or "The judges differ."
    both_are_programs = {a.agent.kind, b.agent.kind} <= {"command", "image"}
    if both_are_programs and a.agent.say_stdout != b.agent.say_stdout:
        yield f"Only {'A' if a.agent.say_stdout else 'B'} has --say-stdout, which decides what counts as said."
    yield from map(describe_difference, _differences(a, b, "limits"))


def measures_guiding(a: Plan, b: Plan) -> bool:
    """Return whether the runs differ only in `--solo`, so that their difference is the cost of guiding the user."""
    return _users_differ_only_in_solo(a, b) and not _agent_difference(a, b) and a.fresh == b.fresh


def _task_obstacles(a: RunResults, b: RunResults, shared: list[str]) -> Iterator[str]:
    if not shared and (a.tasks.keys() & b.plan.positions.keys() or b.tasks.keys() & a.plan.positions.keys()):
        yield "One was made by an earlier release, whose tasks had other ids and another system prompt. Run it again."
    elif not shared:
        yield "They have no task in common."
    elif a.plan.fresh == b.plan.fresh:
        if changed := [task for task in shared if a.tasks[task].hash != b.tasks[task].hash]:
            more = f" and {len(changed) - 1:,} more" if len(changed) > 1 else ""
            yield f"They hold different versions of {changed[0]}{more}."
    elif agents := _agent_difference(a.plan, b.plan):
        yield f"Both the agent and the --fresh seed differ. {agents}"
    elif a.plan.suite_version is None or a.plan.suite_version != b.plan.suite_version:
        yield "Their tasks are not drawn from one version of the suite."


def _user_obstacles(a: Plan, b: Plan) -> Iterator[str]:
    if _users_differ_only_in_solo(a, b):
        if agents := _agent_difference(a, b):
            yield f"A run with --solo compares with one without only for one agent. {agents}"
        elif a.fresh != b.fresh:
            yield "Both --solo and the --fresh seed differ."
    elif a.user_spec.label != b.user_spec.label:
        yield f"The user is {a.user_spec.label} in A, and {b.user_spec.label} in B."
    elif models := _model_difference(a, b, "user"):
        yield models
    elif _fingerprints_differ(a, b, "user"):
        yield "The user's instructions or settings differ."


def _users_differ_only_in_solo(a: Plan, b: Plan) -> bool:
    """Return whether just one run is solo, and its user is either scripted or the same model as the other's."""
    if a.solo == b.solo:
        return False
    solo, other = (a.user_spec, b.user_spec) if a.solo else (b.user_spec, a.user_spec)
    return solo.is_scripted or solo.label == replace(other, solo=True).label


def _agent_difference(a: Plan, b: Plan) -> str | None:
    """Return a sentence on the first way in which the agents differ, or None if they are the same agent."""
    fields = [difference.field for difference in _differences(a, b, "agent")]
    if a.agent.kind == "function" and a.agent.name.removeprefix("./") == b.agent.name.removeprefix("./"):
        fields = [field for field in fields if field != "name"]
    return f"The agents differ in their {_AGENT_FIELD_WORDS.get(fields[0], fields[0])}." if fields else None


def _model_difference(a: Plan, b: Plan, role: str) -> str | None:
    """Return a sentence on how the model in a role differs in name or settings, or None if it does not."""
    return next(
        (describe_difference(found) for found in _differences(a, b, role) if found.field in ("name", "settings")), None
    )


def _differences(a: Plan, b: Plan, part: str) -> list[Difference]:
    return [difference for difference in score_differences(a, b) if difference.part == part]


def describe_difference(difference: Difference) -> str:
    return f"{difference.label[0].upper()}{difference.label[1:]} is {difference.a} in A, and {difference.b} in B."


def _fingerprints_differ(a: Plan, b: Plan, part: str) -> bool:
    in_a, in_b = a.fingerprint.get(part), b.fingerprint.get(part)
    return bool(in_a and in_b and in_a != in_b)
