"""The request fields that are sent unless the user sets them. Only a suite adds sampling settings."""

import re

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json, flatten_items
from thinkingbox.base.records.usage import Role
from thinkingbox.models.providers.catalog import family_of, provider_of
from thinkingbox.models.settings.claude_thinking import ADVISED_LIMIT, BUDGETS, LIMITS, SHORT_LIMIT, claude_version_of
from thinkingbox.models.settings.request_fields import OUTPUT_LIMITS, is_set_by, setting_path, with_fields

_EFFORT_PATHS = ("output_config.effort", "reasoning.effort", "reasoning_effort")
_GPT_WITHOUT_REASONING = re.compile(r"gpt-[34]")


def with_defaults(spec: ModelSpec, role: Role, chosen: Json) -> ModelSpec:
    """Return the model with our defaults added. `chosen` holds the user's fields, which are in its settings already."""
    fields = _privacy_and_caching(spec) | _no_compression(spec) | _output_limit(spec, role, chosen)
    if role == "agent":  # Only the agent's reasoning is stored.
        fields |= _reasoning_summary(spec)
    fields |= dict(flatten_items(spec.conventions.settings.get(provider_of(spec.name).wire, {})))
    fields = {path: value for path, value in fields.items() if value is not None and not is_set_by(path, chosen)}
    return spec.model_copy(update={"settings": with_fields(spec.settings, fields), "defaults": list(fields)})


def _privacy_and_caching(spec: ModelSpec) -> Json:
    wire = provider_of(spec.name).wire
    if wire == "responses":  # Otherwise the provider would keep every request, private twins too.
        return {"store": False}
    if wire == "messages" or spec.name.startswith("openrouter/anthropic/"):
        return {"cache_control.type": "ephemeral"}
    return {}


def _no_compression(spec: ModelSpec) -> Json:
    """Stop OpenRouter from silently cutting the middle out of a prompt that overflows the context window."""
    if provider_of(spec.name).name != "openrouter":
        return {}
    return {"plugins": [{"id": "context-compression", "enabled": False}]}


def _output_limit(spec: ModelSpec, role: Role, chosen: Json) -> Json:
    """Choose an output limit for Claude. The Messages API requires one, and a gateway would invent a small one."""
    provider = provider_of(spec.name)
    if chosen.keys() & OUTPUT_LIMITS or (provider.wire != "messages" and family_of(spec.name) != "claude"):
        return {}
    given = dict(flatten_items(spec.settings))
    effort = next((str(given[path]) for path in _EFFORT_PATHS if path in given), None)
    budget = given.get("thinking.budget_tokens", given.get("reasoning.max_tokens"))
    if effort is None and isinstance(budget, int):  # Older models take an effort in this form.
        effort = "high" if budget >= BUDGETS["high"] else "medium"
    if effort is None:
        claude = claude_version_of(spec.name)
        may_think = claude is None or claude.thinks_by_default or spec.settings.keys() & {"thinking", "reasoning"}
        is_off = given.get("thinking.type") in ("disabled", "between_tools")
        # A user's message and a judge's answer are short, and each request reserves its limit in the budget.
        effort = "high" if may_think and not is_off and role == "agent" else "none"
    limit = LIMITS.get(effort, ADVISED_LIMIT)
    if provider.name == "bedrock":  # Bedrock takes the whole limit from the minute's quota when a request starts.
        limit = min(limit, ADVISED_LIMIT)
    if isinstance(budget, int):
        limit = max(limit, budget + SHORT_LIMIT)
    return {setting_path(spec.name, "max_tokens"): limit}


def _reasoning_summary(spec: ModelSpec) -> Json:
    """Ask for a summary of the reasoning, but only if the model thinks anyway, so that asking changes nothing else."""
    provider = provider_of(spec.name)
    given = dict(flatten_items(spec.settings))
    if provider.wire == "responses":
        may_reason = family_of(spec.name) == "gpt" or provider.name == "azure"
        is_off = given.get("reasoning.effort") == "none" or _GPT_WITHOUT_REASONING.search(spec.name)
        return {"reasoning.summary": "auto"} if may_reason and not is_off else {}
    claude = claude_version_of(spec.name)
    if provider.wire != "messages" or not claude or not claude.hides_thinking:
        return {}
    kind = given.get("thinking.type")
    if kind == "adaptive":
        return {"thinking.display": "summarized"}
    if kind is None and claude.thinks_by_default:
        return {"thinking.type": "adaptive", "thinking.display": "summarized"}
    return {}
