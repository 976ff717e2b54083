"""A run's fingerprint: a digest of each thing that shapes its score.

Stored runs are compared by these digests, so what goes into each, and in what order, is a released format. A test holds
the fingerprint to the fields that the plan marks `ShapesScore`.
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


def fingerprint(store: RunStore, suite: Suite) -> dict[str, str]:
    plan = store.plan
    entries = store.entries()
    settings = [store.setting(name) for name in sorted({entry.setting for entry in entries})]
    languages = list(dict.fromkeys(setting.phrases for setting in settings))
    tools = dict(sorted((setting.sandbox, _tools_hash(setting, suite)) for setting in settings))
    parts = {
        "tasks": sorted(entry.hash for entry in entries),
        "policy": [rule.plain() for setting in settings for rule in setting.policy],
        "tools": [*(end_conversation(phrases).plain() for phrases in languages), *tools.values()],
        "prompts": _prompts(plan, settings, languages),
        "user": _user(plan.user_spec, settings, languages),
        "limits": plan.limits.plain(),
        "agent": [part for arm in plan.arm_plans for part in _agent(arm)],
    }
    if plan.judge and suite.judge_decides_outcomes:
        parts["judge"] = [plan.judge.name, plan.judge.scored_settings]
    elif plan.judge and _needs_judge(store, suite):
        parts["judge"] = [plan.judge.name, plan.judge.scored_settings, judge.PROMPT, truth.PROMPT]
    return {name: digest(part) for name, part in parts.items()}


def _needs_judge(store: RunStore, suite: Suite) -> bool:
    if isinstance(suite, InstalledSuite):  # Its tasks never need one, and are slow to read.
        return False
    return any(store.task(entry.id).needs_judge for entry in store.entries())


def _tools_hash(setting: Setting, suite: Suite) -> str:
    if setting.is_external:
        return digest([tool.plain() for tool in setting.tools])
    sandbox = suite.find_sandbox(setting.sandbox) or plugins.load("sandbox", setting.sandbox)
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
