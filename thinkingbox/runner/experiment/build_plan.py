"""From an experiment's design to a plan, which then runs as any other."""

from contextlib import chdir
from typing import cast

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import AgentSpec, Arm, Plan
from thinkingbox.runner.experiment.experiment_file import Design
from thinkingbox.runner.options import NAMING_AN_AGENT, Options
from thinkingbox.runner.plan.build_plan import default_plan, revised

_SELECTION = ("tasks", "domains", "limit", "suite")


def plan_of(design: Design, overrides: Options) -> Plan:
    """Names of files are taken from the design's own folder."""
    plan, arms = None, []
    with chdir(design.file.parent):
        for levels, agent, options in design.combinations():
            named = ", ".join(f"{factor} {level}" for factor, level in levels.items())
            if agent is None and not options.keys() & NAMING_AN_AGENT:
                raise InputError(f"{design.file}: with {named} there is no model, agent, agent_command or agent_image.")
            given, blank = {**options, **overrides}, default_plan()
            # What `[run]` says of programs or of models is for the levels that have one.
            if "agent_command" not in given:
                given.pop("confine", None)
                if "agent_image" not in given:
                    given.pop("say_stdout", None)
            if "model" not in given:
                given.pop("as_served", None)
            if plan:  # The tasks are chosen once.
                given = {name: value for name, value in given.items() if name not in _SELECTION}
                blank = blank.model_copy(
                    update={name: getattr(plan, name) for name in ("tasks", "suite", "suite_name", "conventions")}
                )
            try:
                alone = revised(blank, agent, cast(Options, given))
            except InputError as error:
                raise InputError(f"{design.file}, with {named}: {error}") from None
            plan = plan or alone
            arms.append(Arm(levels=levels, agent=alone.agent, system_prompt=alone.system_prompt))
    assert plan
    if plan.trials < (most := max(map(len, design.factors.values()))):
        raise InputError(f"{design.file}: each task must meet every level, so it needs {most} trials or more.")
    whole = AgentSpec(kind="experiment", name=design.file.stem)
    return plan.model_copy(update={"agent": whole, "system_prompt": "", "arms": arms})
