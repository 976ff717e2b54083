"""A run's fingerprint: a digest of each thing that shapes its score.

Stored runs are compared by these digests, so what goes into each, and in what order, is a released format. A test holds
the fingerprint to the fields that the plan marks `ShapesScore`.

While trials run beside the building of tasks, the run has a partial fingerprint, which serves only to check a resume.
"""

from thinkingbox.base import plugins
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.plan import Plan, UserSpec
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.task import Setting
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.episode.conversation_tools import end_conversation
from thinkingbox.episode.ending_rules import MAX_IDLE_MESSAGES, MAX_USER_TURNS
from thinkingbox.episode.users import external_directions_user, model_user
from thinkingbox.episode.users.personas import PERSONAS
from thinkingbox.grading import judge, truth
from thinkingbox.suites.installed.suite import InstalledSuite
from thinkingbox.suites.interface import Suite

SOURCE = "source of the tasks"
"""The part of a partial fingerprint that stands for the tasks that have yet to be built."""


def is_partial(parts: dict[str, str]) -> bool:
    return bool(parts) and "tasks" not in parts


def fingerprint(store: RunStore, suite: Suite) -> dict[str, str]:
    """Return the run's fingerprint as it would be now. It is partial if the stored one is."""
    if is_partial(store.plan.fingerprint):
        return partial_fingerprint(store, suite, suite.source_digest(store.plan.tasks))
    return whole_fingerprint(store, suite)


def partial_fingerprint(store: RunStore, suite: Suite, source: str | None) -> dict[str, str]:
    """Return a fingerprint that needs only the first task, and so stays the same while the others are built."""
    plan = store.plan
    settings = [store.setting(store.entries()[0].setting)]
    tools = [_sandbox_tools_hash(name, suite) for name in store.domains()]
    parts = _parts_beside_tasks(plan, settings, tools) | {SOURCE: source}
    return {name: digest(part) for name, part in parts.items()}


def whole_fingerprint(store: RunStore, suite: Suite) -> dict[str, str]:
    plan = store.plan
    entries = store.entries()
    settings = [store.setting(name) for name in sorted({entry.setting for entry in entries})]
    tools = dict(sorted((setting.sandbox, _tools_hash(setting, suite)) for setting in settings))
    parts: dict[str, object] = {
        "tasks": sorted(entry.hash for entry in entries),
        "policy": [rule.plain() for setting in settings for rule in setting.policy],
        **_parts_beside_tasks(plan, settings, list(tools.values())),
    }
    if plan.judge and suite.judge_decides_outcomes:
        parts["judge"] = [plan.judge.name, plan.judge.scored_settings]
    elif plan.judge and _needs_judge(store, suite):
        parts["judge"] = [plan.judge.name, plan.judge.scored_settings, judge.PROMPT, truth.PROMPT]
    return {name: digest(part) for name, part in parts.items()}


def _parts_beside_tasks(plan: Plan, settings: list[Setting], tool_hashes: list[str]) -> dict[str, object]:
    languages = list(dict.fromkeys(setting.phrases for setting in settings))
    return {
        "tools": [*(end_conversation(phrases).plain() for phrases in languages), *tool_hashes],
        "prompts": _prompts(plan, settings, languages),
        "user": _user(plan.user_spec, settings, languages),
        "limits": plan.limits.plain(),
        "agent": [part for arm in plan.arm_plans for part in _agent(arm)],
    }


def _needs_judge(store: RunStore, suite: Suite) -> bool:
    if isinstance(suite, InstalledSuite):  # Its tasks never need one, and are slow to read.
        return False
    return any(store.task(entry.id).needs_judge for entry in store.entries())


def _tools_hash(setting: Setting, suite: Suite) -> str:
    if setting.is_external:
        return digest([tool.plain() for tool in setting.tools])
    return _sandbox_tools_hash(setting.sandbox, suite)


def _sandbox_tools_hash(name: str, suite: Suite) -> str:
    sandbox = suite.find_sandbox(name) or plugins.load("sandbox", name)
    return str(sandbox.tools_hash)


def _prompts(plan: Plan, settings: list[Setting], languages: list[Phrases]) -> list[object]:
    parts: list[object] = [
        *map(_wording, languages),
        *(arm.system_prompt for arm in plan.arm_plans),
        *(setting.role for setting in settings),
        *(setting.phrases.guidance[plan.control] for setting in settings if setting.user_tools),
    ]
    if conventions := plan.conventions.plain():
        parts.append(conventions)
    if plan.hints:
        parts.append("hints")
    return parts


def _wording(phrases: Phrases) -> dict[str, object]:
    """Return every fixed phrase and error, except the two that count only in a run that uses them."""
    apart = ("guidance", "standing_reply")
    named = {name: getattr(phrases, name) for name in dir(phrases) if not name.startswith("_") and name not in apart}
    return {name: words for name, words in named.items() if not callable(words)}


def _user(user: UserSpec, settings: list[Setting], languages: list[Phrases]) -> list[object]:
    parts: list[object]
    if user.model:
        prompt = external_directions_user.PROMPT if any(setting.closing for setting in settings) else model_user.PROMPT
        parts = [user.model.name, user.model.scored_settings, user.persona, prompt, PERSONAS]
    else:
        parts = ["scripted", *(phrases.standing_reply for phrases in languages)]
    if any(setting.user_tools for setting in settings):
        parts.append(user.control)
        if user.holds_tools:
            parts.append(model_user.WITH_TOOLS)
    return [*parts, MAX_IDLE_MESSAGES, MAX_USER_TURNS]


def _agent(plan: Plan) -> list[object]:
    agent = plan.agent
    parts: list[object] = [agent.name, agent.scored_settings, agent.version]
    if agent.kind == "baseline":
        parts += [plan.seed, plan.version]
    elif agent.model:
        parts.append(agent.model.name)
    if agent.say_stdout:
        parts.append("say_stdout")
    return parts
