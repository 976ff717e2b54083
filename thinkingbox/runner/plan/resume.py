"""Checks that a stored run would still measure the same thing, and builds the plan with which it resumes."""

from importlib.metadata import version
from pathlib import Path

from thinkingbox.agents.confinement.availability import why_not_confinable
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import AgentSpec, Plan
from thinkingbox.base.records.plan_differences import score_differences, short_text
from thinkingbox.base.store.rounds import rounds_begun
from thinkingbox.base.store.run_store import RunStore, read_run_plan
from thinkingbox.base.terminal.output import print_note
from thinkingbox.runner.budget.reported_costs import require_known_spending
from thinkingbox.runner.options import AgentOption, Options
from thinkingbox.runner.plan.build_plan import apply_options
from thinkingbox.runner.plan.fingerprint import fingerprint
from thinkingbox.runner.plan.precision_options import with_precision
from thinkingbox.runner.plan.provenance import quote_for_shell, require_trusted, trust_plan
from thinkingbox.suites.installed.suite import InstalledSuite
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import has_suite_code, open_suite, plan_fields, suite_of

_KEPT_FROM_THE_START = (
    "created",
    "version",
    "fingerprint",
    "suite_version",
    "departures",
    "conventions",
    "regraded",
    "positions",
    "tools",
    "git",
)
"""The fields that an experiment keeps when its file is read again."""


def require_this_release(folder: Path) -> None:
    """Refuse a run that another release began, since releases prompt and grade differently. Patch releases may differ."""
    plan = read_run_plan(folder)
    ours = version("thinkingbox")
    if plan.version.split(".")[:2] == ours.split(".")[:2] or plan.agent.kind == "player":
        return
    refusal = f"Cannot resume {folder}: thinkingbox {plan.version} began it, and {ours} prompts and grades differently."
    if plan.regraded not in (None, plan.version):  # The release that began it cannot read this copy.
        raise InputError(f"{refusal} It is a regraded copy, so finish the original, and regrade that again.")
    place = quote_for_shell(str(folder))
    if plan.agent.kind == "function" and plan.agent.directory is None:
        command = f"evaluate(agent, resume={str(folder)!r})"
    else:
        command = f"thinkingbox {'experiment' if plan.arms else 'eval'} --resume {place}"
    raise InputError(
        f"{refusal} To finish it, install {plan.version} in an environment of its own, and there run: {command}"
    )


def plan_to_resume(store: RunStore, agent: AgentOption, options: Options, from_design: Plan | None = None) -> Plan:
    """Return the plan to resume with, or raise `InputError`. The store is only read.

    `from_design` is the plan that an experiment's file gives now.
    """
    refusal = f"Cannot resume {store.folder}"
    stored = store.plan
    if stored.agent.kind == "player":
        raise InputError(f"{refusal}: it holds attempts made with `play` or `serve`.")
    if from_design:  # An experiment's file names everything again.
        stored = _with_suite_at(stored, from_design.suite, refusal)
    else:
        require_trusted(store.folder, stored, agent, options)
        if "suite" in options:
            stored = _with_suite_at(stored, options["suite"], refusal)
    suite = suite_of(stored)
    if not stored.tasks:
        stored = stored.model_copy(update={"tasks": [entry.id for entry in store.entries()]})
    if from_design:
        kept = {name: getattr(stored, name) for name in _KEPT_FROM_THE_START}
        renamed = from_design.agent.model_copy(update={"name": stored.agent.name})  # The file may have been renamed.
        plan = from_design.model_copy(update={"agent": renamed, **kept})
    else:
        plan = _with_arms_checked(apply_options(stored, agent, options))
    plan = with_precision(plan, options)
    _require_same_run(stored, plan, refusal)
    _require_enough_trials(store, plan, refusal)
    if plan.precision and not stored.precision and (begun := rounds_begun(store)) > 1:
        print_note(f"The run can stop only once every task has had {begun} trials, since some already have.")
    if plan.budget is not None:
        require_known_spending(store)
    if changed := _first_change(store, stored, suite):
        used = f"thinkingbox {stored.version}"
        if not isinstance(suite, InstalledSuite):
            used += " and the suite" if suite.runs_own_code else " and the dataset"
        raise InputError(f"{refusal}: {changed} changed since it began. Use {used} as it was then.")
    return trust_plan(store.folder, _with_confinement_kept(plan, stored, options, refusal))


def _require_same_run(stored: Plan, plan: Plan, refusal: str) -> None:
    """Refuse a plan under which the new trials would measure something other than the stored ones."""
    if list(plan.factors.items()) != list(stored.factors.items()):
        raise InputError(
            f"{refusal}: its factors were {short_text(stored.factors)}, and are now {short_text(plan.factors)}."
        )
    if plan.arms and plan.stop_on_fail:
        raise InputError(f"{refusal} with --stop-on-fail: an experiment needs every trial.")
    for then, now in [(stored, plan), *zip(stored.arm_plans, plan.arm_plans, strict=True)]:
        for difference in score_differences(then, now):
            if difference.field == "judge":  # A run without a judge may be given one, which judges the stored trials.
                continue
            if difference.field == "fresh":  # The seed is a secret, so it is not shown.
                raise InputError(f"{refusal}: it has another --fresh seed, or none.")
            raise InputError(f"{refusal}: {difference.label} was {difference.a}, and is now {difference.b}.")


def _require_enough_trials(store: RunStore, plan: Plan, refusal: str) -> None:
    """Refuse fewer trials than were planned. A run with `--precision` may be given any number beyond its rounds.

    The number at which it stopped will not do: that would make it an ordinary run, and hide that its results chose it.
    """
    stored = store.plan
    if plan.trials >= stored.trials:
        return
    has = rounds_begun(store) if stored.precision else stored.trials
    if plan.trials <= has:
        raise InputError(f"{refusal} with {plan.trials} trials: it has {has}, and that can only be raised.")


def _with_suite_at(stored: Plan, named: str | Path, refusal: str) -> Plan:
    """Return the plan with its suite at the `named` place, since a suite that brings its own code may have moved.

    Such a suite is opened only where it is named. Its tasks are compared with the stored ones later.
    """
    if not has_suite_code(stored):
        return stored
    place = plan_fields(open_suite(named))
    if place["suite_name"] is None or place["suite_name"] != stored.suite_name:
        raise InputError(
            f"{refusal}: the suite was {short_text(stored.suite)}, and is now {short_text(place['suite'])}."
        )
    return stored.model_copy(update=place)


def _with_confinement_kept(plan: Plan, stored: Plan, options: Options, refusal: str) -> Plan:
    """Mark a command as confined only if it was at every start. That cannot be regained, so only `--no-confine` ends it."""
    wanted = options.get("confine", True)
    if wanted and any(arm.agent.confined for arm in stored.arm_plans):
        why_not = why_not_confinable(has_seed=plan.fresh is not None)
        if why_not:
            raise InputError(
                f"{refusal}: its command was confined, and {why_not}. To go on, marked unconfined, add --no-confine."
            )

    def kept(now: AgentSpec, then: AgentSpec) -> AgentSpec:
        return now.model_copy(update={"confined": wanted and now.confined and then.confined})

    pairs = zip(plan.arms, stored.arms, strict=True)
    arms = [now.model_copy(update={"agent": kept(now.agent, then.agent)}) for now, then in pairs]
    return plan.model_copy(update={"agent": kept(plan.agent, stored.agent), "arms": arms})


def _with_arms_checked(plan: Plan) -> Plan:
    """Check each arm's key and price again, and update the digest of its code, which may have been edited."""
    arms = [
        arm.model_copy(update={"agent": apply_options(plan.for_levels(arm.levels), None, {}).agent})
        for arm in plan.arms
    ]
    return plan.model_copy(update={"arms": arms})


def _first_change(store: RunStore, plan: Plan, suite: Suite) -> str | None:
    """Name the first task or part of the fingerprint that is no longer as it was when the run began."""
    if task_id := suite.first_changed(store.entries(), plan):
        return f"the task {task_id}"
    now = fingerprint(store, suite)
    return next((f"the {part}" for part, then in plan.fingerprint.items() if now.get(part) != then), None)
