"""A digest of each thing that shapes a score."""

from thinkingbox.base import plugins
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.task import Setting
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.episode.conversation_tools import end_conversation
from thinkingbox.episode.episode import MOST_IDLE_MESSAGES, MOST_USER_TURNS
from thinkingbox.episode.users import directed_user, model_user
from thinkingbox.episode.users.personas import PERSONAS


def fingerprint(store: RunStore) -> dict[str, str]:
    plan, entries = store.plan, store.entries()
    user = plan.user
    settings = [store.setting(name) for name in sorted({entry.setting for entry in entries})]
    tools = dict(sorted((setting.sandbox, tools_hash(setting)) for setting in settings))
    prompt = directed_user.PROMPT if any(setting.closing for setting in settings) else model_user.PROMPT
    languages = list(dict.fromkeys(setting.phrases for setting in settings))
    dual = [setting for setting in settings if setting.user_tools]
    script = ["scripted", *(phrases.standing_reply for phrases in languages)]
    player = [user.name, user.scored_settings, plan.persona, prompt, PERSONAS] if user else script
    controls = [plan.control, *[model_user.WITH_TOOLS] * (plan.control == "user")] * bool(dual)
    guidance = [setting.phrases.guidance[plan.control] for setting in dual]
    parts = {
        "tasks": sorted(entry.hash for entry in entries),
        "policy": [rule.plain() for setting in settings for rule in setting.policy],
        "tools": [*(end_conversation(phrases).plain() for phrases in languages), *tools.values()],
        "prompts": [
            *map(_wording, languages),
            *(arm.system_prompt for arm in plan.by_arm),
            *(setting.role for setting in settings),
            *guidance,
            *filter(None, [plan.conventions.plain()]),
        ],
        "user": [*player, *controls, MOST_IDLE_MESSAGES, MOST_USER_TURNS],
        "limits": plan.limits.plain(),
        "agent": [part for arm in plan.by_arm for part in _agent(arm)],
    }
    if plan.judge and any(setting.closing for setting in settings):  # Only there does a judge decide an outcome.
        parts["judge"] = [plan.judge.name, plan.judge.scored_settings]
    return {name: digest(part) for name, part in parts.items()}


def tools_hash(setting: Setting) -> str:
    if setting.is_external:
        return digest([tool.plain() for tool in setting.tools])
    return str(plugins.load("sandbox", setting.sandbox).tools_hash)


def _wording(phrases: Phrases) -> dict[str, object]:
    """Every fixed phrase and error, but for two that count only in a run that hears them."""
    apart = ("guidance", "standing_reply")
    named = {name: getattr(phrases, name) for name in dir(phrases) if not name.startswith("_") and name not in apart}
    return {name: words for name, words in named.items() if not callable(words)}


def _agent(plan: Plan) -> list[object]:
    agent = plan.agent
    more = [plan.seed, plan.version] if agent.kind == "baseline" else [agent.model.name] if agent.model else []
    flags = ["say_stdout"] if agent.say_stdout else []
    return [agent.name, agent.scored_settings, agent.version, *more, *flags]
