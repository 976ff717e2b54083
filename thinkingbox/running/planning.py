"""Starts a run's store: its plan, its tasks, and a fingerprint of all that shapes a score."""

from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version

from thinkingbox import plugins
from thinkingbox.agents.loop import NUDGE
from thinkingbox.episode import END_CONVERSATION, MOST_IDLE_MESSAGES, MOST_USER_TURNS
from thinkingbox.records.data import digest
from thinkingbox.records.run import AgentSpec, Limits, Plan
from thinkingbox.records.store import RunStore
from thinkingbox.records.task import Task
from thinkingbox.users.scripted import STANDING_REPLY


def new_plan(agent: AgentSpec, *, suite: str, trials: int, seed: int, limits: Limits) -> Plan:
    created = datetime.now(UTC).replace(microsecond=0)
    return Plan(
        suite=suite,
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
    parts = {
        "tasks": sorted(entry.hash for entry in entries),
        "policy": [rule.plain() for setting in settings for rule in setting.policy],
        "tools": [END_CONVERSATION.plain(), *(tool.spec.plain() for box in sandboxes for tool in box.tools.values())],
        "prompts": [NUDGE, *(setting.role for setting in settings)],
        "user": ["scripted", STANDING_REPLY, MOST_IDLE_MESSAGES, MOST_USER_TURNS],
        "limits": plan.limits.model_dump(),
        "agent": [plan.agent.plain(), plan.seed, plan.version],
    }
    store.set_plan(plan.model_copy(update={"fingerprint": {name: digest(part) for name, part in parts.items()}}))
