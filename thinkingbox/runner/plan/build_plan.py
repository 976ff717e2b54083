"""Builds a plan from options, and completes it with what only its built tasks can tell."""

import math
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from thinkingbox.agents.baselines import DEFAULT_BASELINE
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import EXTRA_SECONDS, EXTRA_STEPS, AgentSpec, Limits, Plan
from thinkingbox.base.records.serialization import sanitize_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.secret_detection import holds_key
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.models.pricing.prices import is_priced
from thinkingbox.runner.options import AGENT_OPTIONS, AgentOption, Options
from thinkingbox.runner.plan.fingerprint import SOURCE, is_partial, partial_fingerprint, whole_fingerprint
from thinkingbox.runner.plan.participants import apply_participant_options
from thinkingbox.runner.plan.suite_outline import sandbox_tool_digests, unselected_tasks
from thinkingbox.suites.installed.catalog import CORE, TRAIN
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import attach_suite, open_suite, plan_fields, select_tasks, suite_of

_COPIED_OPTIONS = ("seed", "trials", "hints", "solo", "stop_on_fail", "concurrency", "isolation", "max_retries")
MAX_SYSTEM_PROMPT_LENGTH = 100_000
"""The limit in bytes. A command gets the prompt in an environment variable, which Linux limits to 128 KiB."""
MAX_NAME_LENGTH = 200
NO_HINTS = "--hints tells where to look for hazards, and only live tasks have those. Try it with --suite live."


def default_plan() -> Plan:
    return Plan(
        suite=CORE,
        trials=20,
        seed=0,
        agent=AgentSpec(kind="baseline", name=DEFAULT_BASELINE),
        by_default=True,
        limits=Limits(timeout=1800),
        created=datetime.now(UTC).replace(microsecond=0),
        version=version("thinkingbox"),
    )


def apply_options(plan: Plan, agent: AgentOption, options: Options) -> Plan:
    """Return the plan with the given options applied. Whatever they do not name stays as it was."""
    given: Mapping[str, Any] = options
    changes = {name: given[name] for name in _COPIED_OPTIONS if name in given}
    suite = open_suite(options["suite"]) if "suite" in options else suite_of(plan)
    if "suite" in options:
        changes |= plan_fields(suite)
        if not plan.tasks:  # A run that has begun keeps the conventions that it began with.
            plan = plan.model_copy(update={"conventions": suite.conventions()})
    if "fresh" in options:
        changes["fresh"] = str(options["fresh"])
    if "budget" in options:
        changes["budget"] = options["budget"] if options["budget"] < math.inf else None
    if "system_prompt" in options:
        changes["system_prompt"] = _read_system_prompt(options["system_prompt"])
    if "name" in options:
        changes["name"] = _read_name(options["name"])
    limits = {name: _limit(given[name]) for name in Limits.model_fields if name in given}
    changes["limits"] = plan.limits.model_copy(update=limits)
    is_new = not plan.tasks
    plan = apply_participant_options(plan, agent, options).model_copy(update=changes)
    selects = bool(given.keys() & {"tasks", "domains", "levels", "limit"})
    if is_new or selects:
        patterns, domains, levels = options.get("tasks", ()), options.get("domains", ()), options.get("levels", ())
        ids = select_tasks(suite, patterns, domains, levels, options.get("limit"), plan.seed)
        suite.check_fresh(ids, plan.fresh)
        unselected = unselected_tasks(ids, suite) if selects and plan.has_folder_suite else []
        plan = plan.model_copy(update={"tasks": ids, "unselected": unselected})
    if is_new and suite.has_live_tasks(plan.tasks):
        plan = plan.model_copy(update={"limits": with_growth(plan.limits, given)})
    elif is_new and plan.hints:
        raise InputError(NO_HINTS)
    owner = suite.owner_of(plan.tasks)
    if owner is not suite:
        plan = plan.model_copy(update=plan_fields(owner))
    _require_prices(plan)
    if agent is not None or given.keys() & AGENT_OPTIONS:
        plan = plan.model_copy(update={"by_default": False})
    return plan


def with_growth(limits: Limits, given: Collection[str] = ()) -> Limits:
    """Return limits that follow the size of a live task, except for those that the user has `given`."""
    growth = {
        "extra_steps": None if "max_steps" in given else EXTRA_STEPS,
        "extra_seconds": None if "timeout" in given or limits.timeout is None else EXTRA_SECONDS,
    }
    return limits.model_copy(update=growth)


def _limit(value: float) -> float | None:
    """Return a trial's limit as it is stored. Both 0 and infinity mean no limit."""
    return value if 0 < value < math.inf else None


def _read_system_prompt(text: str) -> str:
    if len(text.encode(errors="replace")) > MAX_SYSTEM_PROMPT_LENGTH:
        raise InputError(f"The system prompt is longer than the limit of {MAX_SYSTEM_PROMPT_LENGTH:,} bytes.")
    if holds_key(text):
        raise InputError("The system prompt is stored with the run, so it cannot hold a key.")
    return text.strip()


def _read_name(text: str) -> str | None:
    """Return a run's name on one line. An empty one, as from an unset variable in CI, is no name."""
    name = " ".join(sanitize_json(text).split())
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"--name is longer than the limit of {MAX_NAME_LENGTH} characters.")
    if holds_key(name):
        raise InputError("--name is stored with the run, so it cannot hold a key.")
    return name or None


def _require_prices(plan: Plan) -> None:
    """Refuse a limit in dollars where the cost is unknown, since it would only look like protection."""
    capped = plan.limits.max_trial_cost is not None
    flag = "--budget" if plan.budget is not None else "--max-trial-cost"
    if (capped or plan.budget is not None) and plan.agent.is_custom and not plan.agent.can_report:
        raise InputError(f"{flag} cannot see what an image spends. Set a limit with its provider.")
    for role, spec in plan.models.items():
        if (plan.budget is not None or (capped and role == "agent")) and not is_priced(spec):
            example = "1.25,10" if role == "agent" else f"{role}=1.25,10"
            raise InputError(
                f"{flag} needs a price for {spec.name}: add --price {example} (dollars for a million tokens in and out)."
            )


def add_tasks(store: RunStore, tasks: Iterable[Task]) -> None:
    """Store the tasks, and complete the plan to match."""
    held = set() if is_partial(store.plan.fingerprint) else {entry.id for entry in store.entries()}
    for task in tasks:
        store.add_task(task)
    store.set_plan(completed_plan(store, attach_suite(store), held))


def completed_plan(store: RunStore, suite: Suite, held: Collection[str] = ()) -> Plan:
    """Return the plan with the fingerprint, suite version, positions and departures of the stored tasks.

    `held` are the tasks that the store had when its plan was last completed.
    """
    plan = store.plan
    entries = store.entries()
    label = suite.version_of(entries, plan.fresh)
    is_unlisted = plan.suite == TRAIN or plan.fresh is not None  # No manifest lists training tasks or private twins.
    if is_unlisted and held and plan.fingerprint and label != plan.suite_version:
        # No hash tells which version a twin was drawn from. Of the tasks stored earlier, only the run's label is known.
        label = plan.suite_version if len(entries) == len(held) else None
    unplaced = [entry.id for entry in entries if entry.id not in held or not plan.fingerprint]
    known: dict[str, object] = {
        "fingerprint": whole_fingerprint(store, suite),
        "suite_version": label,
        "positions": suite.positions(unplaced) | plan.positions,
        "departures": suite.departures(plan),
    }
    if plan.has_folder_suite:
        known["tools"] = sandbox_tool_digests(map(store.setting, {entry.setting for entry in entries}), suite)
    return plan.model_copy(update=known)


def mark_unbuilt(store: RunStore, suite: Suite, source: str) -> None:
    """Give the plan what its trials and a resume need of it while tasks are unbuilt. The first task must be stored."""
    plan = store.plan
    known = {
        "fingerprint": partial_fingerprint(store, suite, source),
        "suite_version": suite.version_of(store.entries(), plan.fresh),
        "positions": suite.positions(plan.tasks) | plan.positions,
    }
    store.set_plan(plan.model_copy(update=known))


def allow_source_to_change(store: RunStore) -> None:
    """Let the run be resumed after a fix to its tasks. The only unbuilt tasks must be those that failed to build."""
    plan = store.plan
    parts = {name: value for name, value in plan.fingerprint.items() if name != SOURCE}
    store.set_plan(plan.model_copy(update={"fingerprint": parts}))
