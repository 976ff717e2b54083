"""Starts a run's store: its plan, its tasks, and a fingerprint of all that shapes a score."""

from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version

from thinkingbox import plugins
from thinkingbox.agents.loop import NUDGE
from thinkingbox.episode import END_CONVERSATION, MOST_IDLE_MESSAGES, MOST_USER_TURNS
from thinkingbox.records.data import digest
from thinkingbox.records.run import AgentSpec, Limits, Plan
from thinkingbox.records.store import RunStore, TaskEntry
from thinkingbox.records.task import Task
from thinkingbox.suite.catalog import CORE, TRAIN
from thinkingbox.suite.manifest import manifest_of
from thinkingbox.users.scripted import STANDING_REPLY


def new_plan(agent: AgentSpec, *, suite: str, trials: int, seed: int, limits: Limits, fresh: str | None = None) -> Plan:
    created = datetime.now(UTC).replace(microsecond=0)
    return Plan(
        suite=suite,
        fresh=fresh,
        trials=trials,
        seed=seed,
        agent=agent,
        limits=limits,
        created=created,
        version=version("thinkingbox"),
    )


def add_tasks(store: RunStore, tasks: Iterable[Task]) -> None:
    for task in tasks:
        store.add_task(task)
    plan, entries = store.plan, store.entries()
    settings = [store.setting(name) for name in sorted({entry.setting for entry in entries})]
    sandboxes = [plugins.load("sandbox", name) for name in sorted({entry.domain for entry in entries})]
    settings_that_matter = {name: value for name, value in plan.agent.settings.items() if name != "base_url"}
    parts = {
        "tasks": sorted(entry.hash for entry in entries),
        "policy": [rule.plain() for setting in settings for rule in setting.policy],
        "tools": [END_CONVERSATION.plain(), *(sandbox.tools_hash for sandbox in sandboxes)],
        "prompts": [NUDGE, *(setting.role for setting in settings)],
        "user": ["scripted", STANDING_REPLY, MOST_IDLE_MESSAGES, MOST_USER_TURNS],
        "limits": plan.limits.model_dump(),
        "agent": [plan.agent.name, settings_that_matter, *[plan.seed, plan.version] * (plan.agent.kind == "baseline")],
    }
    fingerprint = {name: digest(part) for name, part in parts.items()}
    store.set_plan(plan.model_copy(update={"fingerprint": fingerprint, "suite_version": _version(plan, entries)}))


def _version(plan: Plan, entries: list[TaskEntry]) -> str | None:
    """Twins and training tasks have hashes of their own, and take the version of the tasks that they are drawn from."""
    manifest = manifest_of(CORE if plan.suite == TRAIN else plan.suite)
    if plan.suite == TRAIN or plan.fresh is not None:
        listed = all(entry.domain in manifest.domains for entry in entries)
    else:
        listed = all(manifest.hash_of(entry.domain, entry.id) == entry.hash for entry in entries)
    return manifest.version if listed else None
