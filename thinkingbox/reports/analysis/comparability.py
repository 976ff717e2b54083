"""Whether a difference between two runs can be laid to their agents."""

from collections.abc import Iterator

from thinkingbox.base.records.plan import ModelSpec, Plan
from thinkingbox.reports.analysis.results import Results


def _agents_differ(a: Plan, b: Plan) -> str | None:
    """In what, if they are not one agent."""

    def parts(plan: Plan) -> dict[str, object]:
        agent = plan.agent
        name = agent.full_name.removeprefix("./") if agent.kind == "function" else agent.full_name
        return {
            "name": (agent.kind, name),
            "settings": agent.scored_settings,
            "code": agent.version,
            "--say-stdout": agent.say_stdout,
            "system prompt": plan.system_prompt,
        }

    return next((part for part, ours in parts(a).items() if ours != parts(b)[part]), None)


def user_of(plan: Plan) -> str:
    return (f"{plan.user.name} ({plan.persona})" if plan.user else "scripted") + ", with --solo" * plan.solo


def measures_guiding(a: Plan, b: Plan) -> bool:
    """One agent ran both, and in just one it held the user's tools."""
    return _only_solo_parts_the_users(a, b) and not _agents_differ(a, b) and a.fresh == b.fresh


def _only_solo_parts_the_users(a: Plan, b: Plan) -> bool:
    """If a model was the user in the solo run, it was in both."""
    solo, other = (a, b) if a.solo else (b, a)
    return a.solo != b.solo and (solo.user is None or user_of(solo) == user_of(other.model_copy(update={"solo": True})))


def obstacles(a: Results, b: Results, shared: list[str]) -> Iterator[str]:
    """Each is a sentence or two."""
    agents_differ = _agents_differ(a.plan, b.plan)
    in_what = f"The agents differ in their {agents_differ}."
    for name, run in {"A": a, "B": b}.items():
        if run.plan.arms:
            yield f"{name} is an experiment, which holds several agents."
        if shared and not run.scores(shared).complete:
            yield f"{name} is incomplete."
    if not shared and (a.tasks.keys() & b.plan.positions.keys() or b.tasks.keys() & a.plan.positions.keys()):
        yield "One was made by an earlier release, whose tasks had other ids and another system prompt. Run it again."
    elif not shared:
        yield "They have no task in common."
    elif a.plan.fresh == b.plan.fresh:
        if changed := [task for task in shared if a.tasks[task].hash != b.tasks[task].hash]:
            more = f" and {len(changed) - 1:,} more" * (len(changed) > 1)
            yield f"They hold different versions of {changed[0]}{more}."
    elif agents_differ:
        yield f"Both the agent and the --fresh seed differ. {in_what}"
    elif a.plan.suite_version is None or a.plan.suite_version != b.plan.suite_version:
        yield "Their tasks are not drawn from one version of the suite."
    if a.plan.departures != b.plan.departures:
        yield "They depart from the benchmark's own harness in different ways."
    if _only_solo_parts_the_users(a.plan, b.plan):
        if agents_differ:
            yield f"A run with --solo compares with one without only for one agent. {in_what}"
        elif a.plan.fresh != b.plan.fresh:
            yield "Both --solo and the --fresh seed differ."
    elif user_of(a.plan) != user_of(b.plan):
        yield f"The user is {user_of(a.plan)} in A, and {user_of(b.plan)} in B."
    elif unlike := _unlike("user", a.plan.user, b.plan.user):
        yield unlike
    elif _differs(a, b, "user"):
        yield "The user's instructions or settings differ."
    if _differs(a, b, "judge"):
        yield _unlike("judge", a.plan.judge, b.plan.judge) or "The judges differ."
    programs = {a.plan.agent.kind, b.plan.agent.kind} <= {"command", "image"}
    if programs and a.plan.agent.say_stdout != b.plan.agent.say_stdout:
        yield f"Only {'A' if a.plan.agent.say_stdout else 'B'} has --say-stdout, which decides what counts as said."
    for limit, ours in vars(a.plan.limits).items():
        if ours != (theirs := getattr(b.plan.limits, limit)):
            yield f"--{limit.replace('_', '-')} is {ours or 'none'} in A, and {theirs or 'none'} in B."
    # One digest covers all of a run's domains.
    if {task.domain for task in a.tasks.values()} == {task.domain for task in b.tasks.values()} and _differs(
        a, b, "tools"
    ):
        yield "The tools' descriptions differ."


def _unlike(role: str, a: ModelSpec | None, b: ModelSpec | None) -> str | None:
    if a is None or b is None:
        return None
    if a.name != b.name:
        return f"The {role} is {a.name} in A, and {b.name} in B."
    unlike = a.setting_unlike(b)
    return unlike and f"The {role}'s setting {unlike[0]} is {unlike[1]} in A, and {unlike[2]} in B."


def _differs(a: Results, b: Results, part: str) -> bool:
    ours, theirs = a.plan.fingerprint.get(part), b.plan.fingerprint.get(part)
    return bool(ours and theirs and ours != theirs)
