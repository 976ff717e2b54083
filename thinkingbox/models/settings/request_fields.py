"""Turns the user's settings into the fields of a request. A nested field is named by a path, as in `thinking.type`."""

import json
import re
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.secret_detection import holds_key
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.settings.claude_thinking import effort_fields

PORTABLE_SETTINGS = ("temperature", "reasoning_effort", "max_tokens")
"""The settings that the user can name in the same way for every provider."""
OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_PATHS_BY_WIRE = {"chat": {}, "responses": {"max_tokens": "max_output_tokens", "reasoning_effort": "reasoning.effort"}}
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "temperature": ((int, float), "a number"),
    "reasoning_effort": ((str,), "a word, such as high"),
    **dict.fromkeys(OUTPUT_LIMITS, ((int,), "a whole number")),
    "stream": ((bool,), "true or false"),
}
_RESERVED = {"model", "messages", "input", "system", "instructions", "tools", "previous_response_id"}
_SECRET = re.compile(r"(api[-_]?key|authorization|secret|password)$", re.IGNORECASE)


def fields_for(spec: ModelSpec, asked: Mapping[str, Any]) -> Json:
    """Check the settings, and return them as request fields for this model. A value of None removes a field."""
    portable: Json = {}
    raw: Json = {}
    for written, value in asked.items():
        name = written.replace("-", "_")
        if name in PORTABLE_SETTINGS:
            _check(name, value)
            portable[name] = value
        else:
            _check(written, value)
            raw[written] = value
    fields: Json = {}
    if provider_of(spec.name).wire == "messages" and "reasoning_effort" in portable:
        effort = portable.pop("reasoning_effort")
        if effort is not None:
            fields = effort_fields(spec.name, effort, portable.get("max_tokens", spec.settings.get("max_tokens")))
    return fields | {setting_path(spec.name, name): value for name, value in portable.items()} | raw


def setting_path(model: str, name: str) -> str:
    """Return the path of a portable setting in this model's requests."""
    provider = provider_of(model)
    return {**_PATHS_BY_WIRE.get(provider.wire, {}), **provider.setting_paths}.get(name, name)


def with_user_settings(spec: ModelSpec, fields: Json) -> ModelSpec:
    """Return the model with fields that the user has chosen. These no longer count as defaults."""
    defaults = [path for path in spec.defaults if not is_set_by(path, fields)]
    return spec.model_copy(update={"settings": with_fields(spec.settings, fields), "defaults": defaults})


def has_chosen_limit(spec: ModelSpec) -> bool:
    """Return whether the user set the output limit. If not, it is our default or the server's."""
    return any(name in spec.settings and name not in spec.defaults for name in OUTPUT_LIMITS)


def is_set_by(path: str, fields: Json) -> bool:
    """Return whether the fields set this path, or an object that contains it."""
    return any(path == other or path.startswith(f"{other}.") for other in fields)


def with_fields(settings: Json, fields: Json) -> Json:
    """Return a copy of the settings with each field set at its path, or removed if its value is None."""
    settings = deepcopy(settings)
    for path, value in fields.items():
        if value is None:
            _remove(settings, path)
            continue
        *outer, name = path.split(".")
        place = settings
        for part in outer:
            place = place.setdefault(part, {})
            if not isinstance(place, dict):
                raise InputError(f"The setting {path} cannot be set, because {part} is not an object.")
        place[name] = deepcopy(value)
    return settings


def _remove(settings: Json, path: str) -> None:
    """Remove a field, and any object that this leaves empty."""
    name, _, rest = path.partition(".")
    inner = settings.get(name)
    if not rest:
        settings.pop(name, None)
    elif inner and isinstance(inner, dict):
        _remove(inner, rest)
        if not inner:
            del settings[name]


def _check(path: str, value: Any) -> None:
    try:
        text = json.dumps(value, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise InputError(f"The setting {path} must be a JSON value.") from None
    if _SECRET.search(path) or holds_key(f"{path} {text}"):
        raise InputError("Settings are stored with the run, so they cannot hold a key. Put it in the environment.")
    if "" in path.split("."):
        raise InputError(f"A setting is spelled name=value or outer.inner=value, and {path!r} is not such a name.")
    outermost = path.partition(".")[0]
    if outermost in _RESERVED:
        raise InputError(f"The harness fills in {path} itself, so it cannot be set.")
    if outermost in _TYPES and value is not None:
        types, wanted = _TYPES[outermost]
        if path != outermost or type(value) not in types:
            raise InputError(f"The setting {outermost} must be {wanted}.")
