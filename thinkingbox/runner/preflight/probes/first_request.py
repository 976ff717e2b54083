"""Finds out whether a setting or the tools made a server refuse a model's first request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json, canonical_json, flatten_items
from thinkingbox.models.interface import ChatStopped
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.settings.request_fields import PORTABLE_SETTINGS, setting_path
from thinkingbox.runner.preflight.probes.probe import TOOL, Probe, is_refusal

_SMALL_LIMIT = 1024
_SET_BY_EFFORT = ("thinking.type", "output_config.effort")
"""The fields of the Messages API that --reasoning-effort sets."""


@asynccontextmanager
async def explaining_refusal(probe: Probe, *, has_tools: bool) -> AsyncIterator[None]:
    """Explain a refusal of the request inside, by trying smaller requests until the cause can be named."""
    try:
        yield
    except (InputError, ChatStopped) as failure:
        is_overflow = isinstance(failure, ChatStopped) and failure.reason == "context_overflow"
        # llama.cpp without --jinja refuses tools with HTTP 500.
        is_about_tools = (
            isinstance(failure, ChatStopped) and failure.reason == "provider_error" and "tool" in str(failure)
        )
        if is_refusal(failure) or is_overflow or is_about_tools:
            cause = await _find_cause(probe, [TOOL] if has_tools else [])
            if cause:
                raise InputError(f"{str(failure).rstrip('.')}. {cause}") from None
        raise


async def _find_cause(probe: Probe, tools: list[ToolSpec]) -> str | None:
    """Send a minimal request, then add the settings one at a time, and describe what the server refuses."""
    settings = probe.plan.models[probe.role].settings
    accepted: Json = {"max_tokens": _SMALL_LIMIT} if provider_of(probe.name).wire == "messages" else {}
    if not await _is_accepted(probe, accepted, tools):
        if tools and await _is_accepted(probe, accepted, []):
            return f"It takes the same request without tools. {probe.parser_advice()}"
        return None
    refused = []
    # An output limit goes first, since a thinking budget must lie below it.
    for name in sorted(settings, key=lambda name: not name.startswith("max_")):
        if await _is_accepted(probe, accepted | {name: settings[name]}, tools):
            accepted[name] = settings[name]
        else:
            refused += [
                _describe_setting(probe, path, value) for path, value in _suspect_fields(probe, name, settings[name])
            ]
    return f"It takes the request without {', and without '.join(refused)}." if refused else None


async def _is_accepted(probe: Probe, settings: Json, tools: list[ToolSpec]) -> bool:
    async with probe.model(settings) as model:
        try:
            await probe.ask_for_call(model, tools, "Say hello.").unchecked_turn()
        except InputError:
            return False
        except ChatStopped as stopped:
            return stopped.reason not in ("provider_error", "context_overflow")
    return True


def _suspect_fields(probe: Probe, name: str, value: object) -> list[tuple[str, object]]:
    """Return the fields of a refused setting. If the user chose some, return only those, since defaults follow from them."""
    fields = list(flatten_items({name: value}))
    chosen = [(path, part) for path, part in fields if path not in probe.plan.models[probe.role].defaults]
    return chosen or fields


def _describe_setting(probe: Probe, path: str, value: object) -> str:
    setting = f"the setting {path}={canonical_json(value)[:80]}"
    flag = probe.setting_flag
    if path in probe.plan.models[probe.role].defaults:
        return f"{setting}, a default that {flag} {path}=VALUE changes and {flag} {path}=null removes"
    portable = next((name for name in PORTABLE_SETTINGS if setting_path(probe.name, name) == path), None)
    if path in _SET_BY_EFFORT:
        portable = "reasoning_effort"
    if portable and probe.role == "agent":
        return f"{setting}, which --{portable.replace('_', '-')} sets"
    return f"{setting}, which {flag} {portable or path} sets"
