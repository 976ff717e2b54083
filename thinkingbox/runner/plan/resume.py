"""Goes on with a stored run, if it would still measure the same thing."""

from importlib.metadata import version
from pathlib import Path

from thinkingbox.agents.confinement.launcher import why_not_confinable
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import AgentSpec, Plan
from thinkingbox.base.records.plan_differences import score_differences, short_text
from thinkingbox.base.store.run_store import RunStore, plan_in
from thinkingbox.runner.budget.ledger import require_known_spending
from thinkingbox.runner.options import AgentOption, Options
from thinkingbox.runner.plan.build_plan import revised
from thinkingbox.runner.plan.fingerprint import fingerprint
from thinkingbox.runner.plan.provenance import claim, require_named, shell_word
from thinkingbox.suites.installed.suite import InstalledSuite
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import has_suite_code, open_suite, plan_fields, suite_of


def require_this_release(folder: Path) -> None:
    """Refuse a run that another release began, since releases prompt and grade differently. A patch release does not."""
    plan, ours = plan_in(folder), version("thinkingbox")
    if plan.version.split(".")[:2] == ours.split(".")[:2] or plan.agent.kind == "player":
        return
    refusal = f"Cannot resume {folder}: thinkingbox {plan.version} began it, and {ours} prompts and grades differently."
    if plan.regraded not in (None, plan.version):  # The release that began it cannot read this copy.
        raise InputError(f"{refusal} It is a regraded copy, so finish the original, and regrade that again.")
    place = shell_word(str(folder))
    if plan.agent.kind == "function" and plan.agent.directory is None:
        command = f"evaluate(agent, resume={str(folder)!r})"
    else:
        command = f"thinkingbox {'experiment' if plan.arms else 'eval'} --resume {place}"
    raise InputError(
        f"{refusal} To finish it, install {plan.version} in an environment of its own, and there run: {command}"
    )


def resumed(store: RunStore, agent: AgentOption, options: Options, redrawn: Plan | None = None) -> Plan:
    """The plan to go on with. The run is not written. `redrawn` is the plan that an experiment's file gives now."""
    refusal = f"Cannot resume {store.folder}"
    stored = store.plan
    if stored.agent.kind == "player":
        raise InputError(f"{refusal}: it holds attempts made with `play` or `serve`.")
    if redrawn:  # An experiment's file names everything again.
        stored = _with_suite_at(stored, redrawn.suite, refusal)
    else:
        require_named(store.folder, stored, agent, options)
        if "suite" in options:
            stored = _with_suite_at(stored, options["suite"], refusal)
    suite = suite_of(stored)
    if not stored.tasks:
        stored = stored.model_copy(update={"tasks": [entry.id for entry in store.entries()]})
    if redrawn:
        kept = (
            "created",
            "version",
            "fingerprint",
            "suite_version",
            "departures",
            "conventions",
            "regraded",
            "positions",
        )
        whole = redrawn.agent.model_copy(update={"name": stored.agent.name})  # The file may have been renamed.
        plan = redrawn.model_copy(update={"agent": whole, **{name: getattr(stored, name) for name in kept}})
    else:
        plan = _with_arms_checked(revised(stored, agent, options))
    if list(plan.factors.items()) != list(stored.factors.items()):
        raise InputError(
            f"{refusal}: its factors were {short_text(stored.factors)}, and are now {short_text(plan.factors)}."
        )
    if plan.arms and plan.stop_on_fail:
        raise InputError(f"{refusal} with --stop-on-fail: an experiment needs every trial.")
    if plan.trials < stored.trials:
        raise InputError(f"{refusal} with {plan.trials} trials: it has {stored.trials}, and that can only be raised.")
    for then, now in [(stored, plan), *zip(stored.by_arm, plan.by_arm, strict=True)]:
        _require_same_score(then, now, refusal)
    if plan.budget is not None:
        require_known_spending(store)
    if changed := _changed_since(store, stored, suite):
        used = f"thinkingbox {stored.version}"
        if not isinstance(suite, InstalledSuite):
            used += " and the suite" if suite.runs_own_code else " and the dataset"
        raise InputError(f"{refusal}: {changed} changed since it began. Use {used} as it was then.")
    return claim(store.folder, _with_confinement_kept(plan, stored, options, refusal))


def _require_same_score(then: Plan, now: Plan, refusal: str) -> None:
    for difference in score_differences(then, now):
        if difference.field == "judge":  # A run without a judge may be given one, which then judges the stored trials.
            continue
        if difference.field == "fresh":  # The seed is a secret, so it is not shown.
            raise InputError(f"{refusal}: it has another --fresh seed, or none.")
        raise InputError(f"{refusal}: {difference.label} was {difference.a}, and is now {difference.b}.")


def _with_suite_at(stored: Plan, named: str | Path, refusal: str) -> Plan:
    """A suite that brings its own code is opened only where it is named. It may have moved, if its tasks are the same."""
    if not has_suite_code(stored):
        return stored
    place = plan_fields(open_suite(named))
    if place["suite_name"] is None or place["suite_name"] != stored.suite_name:
        raise InputError(
            f"{refusal}: the suite was {short_text(stored.suite)}, and is now {short_text(place['suite'])}."
        )
    return stored.model_copy(update=place)


def _with_confinement_kept(plan: Plan, stored: Plan, options: Options, refusal: str) -> Plan:
    """A run is confined only if every start of it was. That cannot be won back, so it is given up only on request."""
    wanted = options.get("confine", True)
    if wanted and any(arm.agent.confined for arm in stored.by_arm):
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
    """Each arm needs its key and its price again, and its code may have been edited."""
    arms = [arm.model_copy(update={"agent": revised(plan.under(arm.levels), None, {}).agent}) for arm in plan.arms]
    return plan.model_copy(update={"arms": arms})


def _changed_since(store: RunStore, plan: Plan, suite: Suite) -> str | None:
    if task_id := suite.first_changed(store.entries(), plan):
        return f"the task {task_id}"
    now = fingerprint(store, suite)
    return next((f"the {part}" for part, then in plan.fingerprint.items() if now.get(part) != then), None)
