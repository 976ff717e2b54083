"""Prices tokens by the user's own price, or by the table that comes with `genai-prices`, which needs no network."""

import math
from contextlib import suppress
from functools import cache
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import ModelSpec, Price
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.pricing.tiers import PriceTerms, price_terms_of
from thinkingbox.models.providers.catalog import provider_of

_PRICED_COUNTS = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")
_CHEAPER_TIERS = ("flex", "batch")
"""If the table lacks one of these tiers, the standard price is used, which errs on the high side."""


def read_price(text: str) -> Price:
    """Parse `INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]]`. The cache prices default to the input price."""
    try:
        amounts = [float(part.strip().removeprefix("$")) for part in text.split(",")]
    except ValueError:
        amounts = []
    if not 2 <= len(amounts) <= 4 or not all(0 <= amount < math.inf for amount in amounts):
        raise InputError(f"A price is INPUT,OUTPUT in dollars for a million tokens, such as 1.25,10, and not {text!r}.")
    return Price(**dict(zip(Price.model_fields, [*amounts, amounts[0], amounts[0]], strict=False)))


def cost_of(spec: ModelSpec, usage: Usage, answer: Json | None = None) -> float | None:
    """Return the cost of one request, or None if it is not known. A long prompt may have a higher price.

    The answer says which tier and region served it. Without one, the request is priced by what its settings ask for.
    """
    if spec.price:
        return _cost_at(spec.price, usage)
    if not is_listed(spec.name, spec.base_url):
        return None
    terms = price_terms_of(spec, usage, answer or {})
    if terms.multiplier is None or terms.half_day_writes:  # The table has no price for 12-hour writes.
        return None
    cost = _cost_on_terms(terms, spec, usage)
    return None if cost is None else cost * terms.multiplier


def reported_cost(usage: Usage, model: str | None, price: Price | None) -> float | None:
    """Return the cost of the tokens that a custom agent has reported, or None if it is not known.

    `model` is named as its framework names it: `gpt-5`, `openai:gpt-5` or `openai/gpt-5`.
    """
    if price:
        return _cost_at(price, usage)
    if not model:
        return None
    import genai_prices

    # The mean request is priced, since the sum of many short prompts would get the higher price of a long one.
    requests = max(usage.requests, 1)
    mean = genai_prices.Usage(**{count: getattr(usage, count) // requests for count in _PRICED_COUNTS})
    provider, _, name = model.replace(":", "/", 1).partition("/")
    for model_name, provider_id in [(name, provider), (model, None), (name, None)]:
        with suppress(LookupError, ValueError):
            return (
                float(genai_prices.calc_price(mean, model_name, provider_id=provider_id).total_price) * requests or None
            )
    return None


def _cost_at(price: Price, usage: Usage) -> float:
    cached = usage.cache_read_tokens + usage.cache_write_tokens
    fresh = (usage.input_tokens - cached) * price.input + usage.output_tokens * price.output
    return (fresh + usage.cache_read_tokens * price.cache_read + usage.cache_write_tokens * price.cache_write) / 1e6


def spec_as_answered(spec: ModelSpec, model: str) -> ModelSpec:
    """Return the spec under the name of the model that answered, if the table has a price for that.

    On Bedrock and Vertex the requested name is kept, since it fixes the model and says more about the price.
    """
    provider = provider_of(spec.name)
    if provider.cloud not in ("aws", "google"):
        for name in (model, model.rpartition("/")[2]):  # A gateway may put its own provider in front.
            answered = f"{provider.name}/{name}"
            if answered == spec.name:
                break
            if name.strip() and name.isprintable() and is_listed(answered, spec.base_url):
                return spec.model_copy(update={"name": answered})
    return spec


def is_priced(spec: ModelSpec) -> bool:
    """Return whether a request with these settings has a known price."""
    return cost_of(spec, Usage(input_tokens=1000, cache_write_tokens=500, output_tokens=1000)) is not None


@cache
def is_listed(model: str, url: str | None) -> bool:
    """Return whether the table has the model's standard price. This is cached, since a miss searches all of it."""
    return _listed_cost(model, url, Usage(input_tokens=1000, output_tokens=1000)) is not None


def _cost_on_terms(terms: PriceTerms, spec: ModelSpec, usage: Usage) -> float | None:
    """Return the cost at a tier and a speed, or None if the table does not know them.

    The table gives the standard price for a tier that it lacks, so a tier counts as known only if it changes the price.
    """
    variant: dict[str, str] = {}
    cost = _listed_cost(spec.name, spec.base_url, usage, terms.hour_writes)
    if terms.tier:
        variant |= {"processing": "batch"} if terms.tier == "batch" else {"service_tier": terms.tier}
        standard = cost
        cost = _listed_cost(spec.name, spec.base_url, usage, terms.hour_writes, variant)
        if cost == standard and terms.tier not in _CHEAPER_TIERS:
            return None
    if terms.is_fast:
        variant["speed"] = "fast"
        standard = cost
        cost = _listed_cost(spec.name, spec.base_url, usage, terms.hour_writes, variant)
        if cost == standard:
            return None
    return cost


def _listed_cost(
    model: str, url: str | None, usage: Usage, hour_writes: int = 0, variant: dict[str, str] | None = None
) -> float | None:
    import genai_prices

    name = model.partition("/")[2]
    provider = provider_of(model)
    if provider.priced_as in ("aws", "google"):  # An ARN, `google/NAME` and `models/NAME` all end in the name.
        name = name.rpartition("/")[2]
    counts = {count: getattr(usage, count) for count in _PRICED_COUNTS}
    if hour_writes:
        counts["cache_write_1h_tokens"] = hour_writes
    lookup: dict[str, Any] = {"provider_id": provider.priced_as} if provider.priced_as else {"provider_api_url": url}
    try:
        found = genai_prices.calc_price(genai_prices.Usage(**counts), name, price_context=variant, **lookup)
    except (LookupError, ValueError):
        return None
    if hour_writes and found.model_price.cache_write_1h_mtok is None:  # They were priced as shorter writes.
        return None
    # The table also lists models for which it has no prices.
    return float(found.total_price) or None
