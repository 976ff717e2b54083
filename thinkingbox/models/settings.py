"""From the settings that a user asks for to the fields of a request. No sampling setting is sent unless asked for."""

import json
import re
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from thinkingbox.errors import InputError
from thinkingbox.keys import holds_key
from thinkingbox.models.providers import Provider
from thinkingbox.records.data import Json

CACHED = {"type": "ephemeral"}
_SPELLINGS = {
    "chat": {},
    "responses": {"max_tokens": "max_output_tokens", "reasoning_effort": "reasoning.effort"},
    "messages": {"reasoning_effort": "output_config.effort"},
}
_OURS = {"model", "messages", "input", "system", "instructions", "tools", "stream", "previous_response_id"}
_SECRET = re.compile(r"(api[-_]?key|authorization|secret|password)$", re.IGNORECASE)


def default_settings(provider: Provider, model: str) -> Json:
    if provider.wire == "messages":  # The API requires a limit.
        return {"max_tokens": 16_384, "cache_control": CACHED}
    if provider.wire == "responses":  # Otherwise the provider would keep every request, private twins too.
        return {"store": False}
    return {"cache_control": CACHED} if model.startswith("openrouter/anthropic/") else {}


def with_settings(settings: Json, provider: Provider, named: Mapping[str, Any], raw: Mapping[str, Any]) -> Json:
    """`named` are spelled alike for every provider. In `raw` a dot nests, and None takes a field out."""
    spellings = {**_SPELLINGS[provider.wire], **provider.spellings}
    fields = {spellings.get(name, name): value for name, value in named.items()}
    if provider.wire == "messages" and "reasoning_effort" in named:
        off = named["reasoning_effort"] == "none"
        fields |= {"thinking": {"type": "disabled" if off else "adaptive"}} | ({"output_config": None} if off else {})
    settings = deepcopy(settings)
    for path, value in [*fields.items(), *raw.items()]:
        _check(path, value)
        *outer, name = path.split(".")
        place = settings
        for part in outer:
            if not isinstance(place := place.setdefault(part, {}), dict):
                raise InputError(f"The setting {path} cannot be set, because {part} is not an object.")
        if value is None:
            place.pop(name, None)
        else:
            place[name] = deepcopy(value)
    return settings


def _check(path: str, value: Any) -> None:
    try:
        text = json.dumps(value, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise InputError(f"The setting {path} must be a JSON value.") from None
    if _SECRET.search(path) or holds_key(f"{path} {text}"):
        raise InputError("Settings are stored with the run, so they cannot hold a key. Put it in the environment.")
    if "" in path.split("."):
        raise InputError(f"A setting is spelled name=value or outer.inner=value, and {path!r} is not such a name.")
    if path.partition(".")[0] in _OURS:
        raise InputError(f"The harness fills in {path} itself, so it cannot be set.")
