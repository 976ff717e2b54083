"""Reads what a price depends on apart from the model and the tokens: tier, speed, region and cache lifetime."""

import re
from dataclasses import dataclass

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.json_fields import value_at

_STANDARD_TIERS = ("default", "standard", "standard_only", "auto", "on_demand", "unspecified")
_ANY_REGION = ("global", "not_available")
_REGIONAL_PREMIUM = 1.1
"""Anthropic, Google and OpenAI each charge this factor for staying in one region. Bedrock's prices include it."""
_REGIONAL_ADDRESS = re.compile(r"//\w+\.api\.openai\.com|/projects/[^/]+/locations/(?!global)")
_MODELS_WITHOUT_PREMIUM = re.compile(
    r"claude-3|claude-(opus|sonnet)-4(-[01])?(@|$)|gemini-[12]\.|gpt-([34]|5(\.[123])?(-|$))|/o\d"
)


@dataclass(frozen=True)
class PriceTerms:
    """The terms on which one request was served."""

    tier: str | None
    """The service tier, or None for the standard one."""
    is_fast: bool
    multiplier: float | None
    """The region's price factor, or None if it is not known."""
    hour_writes: int
    """The tokens that were written to the cache for an hour."""
    half_day_writes: int
    """The tokens that were written to the cache for 12 hours."""


def price_terms_of(spec: ModelSpec, usage: Usage, answer: Json) -> PriceTerms:
    """Read the terms from an answer. Any that it does not state are assumed to be as the request asked."""
    counts = answer.get("usage")
    settings = spec.settings
    tier = value_at(counts, "service_tier") or answer.get("service_tier") or settings.get("service_tier")
    hour_writes = value_at(counts, "cache_creation", "ephemeral_1h_input_tokens")
    half_day_writes = value_at(counts, "input_tokens_details", "cache_write_tokens_details", "ttl_12h_tokens")
    return PriceTerms(
        tier=None if not tier or str(tier).lower() in _STANDARD_TIERS else str(tier).lower(),
        is_fast=(value_at(counts, "speed") or settings.get("speed")) == "fast",
        multiplier=_multiplier(spec, value_at(counts, "inference_geo") or settings.get("inference_geo")),
        hour_writes=_cache_writes(usage, hour_writes, asked=value_at(settings, "cache_control", "ttl") == "1h"),
        half_day_writes=_cache_writes(
            usage, half_day_writes, asked=value_at(settings, "prompt_cache_options", "ttl") == "12h"
        ),
    )


def only_price_terms(answer: Json) -> Json:
    """Return a copy of an answer that has only its tier, its speed and its region."""
    named = {name: value_at(answer, "usage", name) for name in ("service_tier", "speed", "inference_geo")}
    return {"service_tier": answer.get("service_tier"), "usage": named}


def _multiplier(spec: ModelSpec, region: object) -> float | None:
    if _REGIONAL_ADDRESS.search(spec.base_url or ""):
        return 1.0 if _MODELS_WITHOUT_PREMIUM.search(spec.name) else _REGIONAL_PREMIUM
    if not region or region in _ANY_REGION or spec.name.startswith("bedrock"):
        return 1.0
    return _REGIONAL_PREMIUM if region == "us" else None


def _cache_writes(usage: Usage, reported: object, *, asked: bool) -> int:
    if isinstance(reported, int):
        return max(0, min(reported, usage.cache_write_tokens))
    return usage.cache_write_tokens if asked else 0
