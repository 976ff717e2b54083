"""What a request's price depends on beside its model and its tokens: the tier, the speed, the region and the cache's life."""

import re
from dataclasses import dataclass
from typing import Any

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage

_STANDARD_TIERS = ("default", "standard", "standard_only", "auto", "on_demand", "unspecified")
_ANY_REGION = ("global", "not_available")
_REGIONAL_PREMIUM = 1.1
"""Anthropic, Google and OpenAI each charge this for staying in one region. For Bedrock the table has it."""
_REGIONAL_ADDRESS = re.compile(r"//\w+\.api\.openai\.com|/projects/[^/]+/locations/(?!global)")
_FROM_BEFORE_THE_PREMIUM = re.compile(
    r"claude-3|claude-(opus|sonnet)-4(-[01])?(@|$)|gemini-[12]\.|gpt-([34]|5(\.[123])?(-|$))|/o\d"
)


@dataclass(frozen=True)
class Terms:
    tier: str | None
    """None is the standard tier."""
    is_fast: bool
    multiplier: float | None
    """None for a region whose price is not known."""
    hour_writes: int
    """The tokens that were written to the cache for an hour."""
    half_day_writes: int
    """The tokens that were written to it for 12 hours."""


def terms_of(spec: ModelSpec, usage: Usage, answer: Json) -> Terms:
    """Read what the answer says that it was served under. Where it is silent, the request got what it asked for."""
    counts, settings = _at(answer, "usage"), spec.settings
    tier = _at(counts, "service_tier") or answer.get("service_tier") or settings.get("service_tier")
    hour_writes = _at(counts, "cache_creation", "ephemeral_1h_input_tokens")
    half_day_writes = _at(counts, "input_tokens_details", "cache_write_tokens_details", "ttl_12h_tokens")
    return Terms(
        tier=None if not tier or str(tier).lower() in _STANDARD_TIERS else str(tier).lower(),
        is_fast=(_at(counts, "speed") or settings.get("speed")) == "fast",
        multiplier=_multiplier(spec, _at(counts, "inference_geo") or settings.get("inference_geo")),
        hour_writes=_writes(usage, hour_writes, asked=_at(settings, "cache_control", "ttl") == "1h"),
        half_day_writes=_writes(usage, half_day_writes, asked=_at(settings, "prompt_cache_options", "ttl") == "12h"),
    )


def terms_named(answer: Json) -> Json:
    """Return an answer with nothing but its tier, its speed and its region."""
    named = {name: _at(answer, "usage", name) for name in ("service_tier", "speed", "inference_geo")}
    return {"service_tier": answer.get("service_tier"), "usage": named}


def _multiplier(spec: ModelSpec, region: object) -> float | None:
    if _REGIONAL_ADDRESS.search(spec.base_url or ""):
        return 1.0 if _FROM_BEFORE_THE_PREMIUM.search(spec.name) else _REGIONAL_PREMIUM
    if not region or region in _ANY_REGION or spec.name.startswith("bedrock"):
        return 1.0
    return _REGIONAL_PREMIUM if region == "us" else None


def _writes(usage: Usage, reported: object, *, asked: bool) -> int:
    if isinstance(reported, int):
        return max(0, min(reported, usage.cache_write_tokens))
    return usage.cache_write_tokens if asked else 0


def _at(fields: object, *path: str) -> Any:
    for name in path:
        fields = fields.get(name) if isinstance(fields, dict) else None
    return fields
