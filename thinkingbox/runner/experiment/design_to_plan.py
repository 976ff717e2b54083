"""Builds a plan from an experiment's design. That plan then runs like any other."""

from contextlib import chdir
from typing import cast

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import AgentSpec, Arm, Plan
from thinkingbox.base.records.serialization import Json
from thinkingbox.runner.experiment.experiment_file import Design
from thinkingbox.runner.options import AGENT_OPTIONS, Options
from thinkingbox.runner.plan.build_plan import apply_options, default_plan

_SELECTING_OPTIONS = ("tasks", "domains", "levels", "limit", "suite")
_SELECTED_FIELDS = ("tasks", "unselected", "suite", "suite_name", "conventions")


def plan_from_design(design: Design, overrides: Options) -> Plan:
    """Return a plan with an arm for each combination of levels. Paths are relative to the design's file."""
    first: Plan | None = None
    arms = []
    with chdir(design.file.parent):
        for levels, agent, options in design.combinations():
            named = ", ".join(f"{factor} {level}" for factor, level in levels.items())
            if agent is None and not options.keys() & AGENT_OPTIONS:
                raise InputError(f"{design.file}: with {named} there is no model, agent, agent_command or agent_image.")
            try:
                alone = _plan_of_arm(agent, {**options, **overrides}, first)
            except InputError as error:
                raise InputError(f"{design.file}, with {named}: {error}") from None
            if first is None:
                first = alone
            arms.append(Arm(levels=levels, agent=alone.agent, system_prompt=alone.system_prompt))
    assert first
    most_levels = max(map(len, design.factors.values()))
    if first.trials < most_levels:
        raise InputError(f"{design.file}: each task must meet every level, so it needs {most_levels} trials or more.")
    whole = AgentSpec(kind="experiment", name=design.file.stem)
    return first.model_copy(update={"agent": whole, "system_prompt": "", "arms": arms})


def _plan_of_arm(agent: str | None, given: Json, first: Plan | None) -> Plan:
    """Return the plan of one arm alone. The tasks are selected once, for the `first` arm."""
    # An option under `[run]` that only some kinds of agent take applies only to the arms that have such an agent.
    if "agent_command" not in given:
        given.pop("confine", None)
        if "agent_image" not in given:
            given.pop("say_stdout", None)
    if "model" not in given:
        given.pop("as_served", None)
    plan = default_plan()
    if first:
        given = {name: value for name, value in given.items() if name not in _SELECTING_OPTIONS}
        plan = plan.model_copy(update={name: getattr(first, name) for name in _SELECTED_FIELDS})
    return apply_options(plan, agent, cast(Options, given))
