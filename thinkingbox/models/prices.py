"""What tokens cost: by the user's own price, or by the table that comes with `genai-prices`, which needs no network."""

import math
from functools import cache

from thinkingbox.errors import InputError
from thinkingbox.models.providers import provider_of
from thinkingbox.records.run import ModelSpec, Price
from thinkingbox.records.usage import Usage


def read_price(text: str) -> Price:
    """`INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]]`. Cached tokens with no price of their own cost as much as any."""
    try:
        figures = [float(part.strip().removeprefix("$")) for part in text.split(",")]
    except ValueError:
        figures = []
    if not 2 <= len(figures) <= 4 or not all(0 <= figure < math.inf for figure in figures):
        raise InputError(f"A price is INPUT,OUTPUT in dollars for a million tokens, such as 1.25,10, and not {text!r}.")
    return Price(**dict(zip(Price.model_fields, [*figures, figures[0], figures[0]], strict=False)))


def cost_of(spec: ModelSpec, usage: Usage) -> float | None:
    """Of one request, since a long prompt may have a higher price."""
    cached = usage.cache_read_tokens + usage.cache_write_tokens
    if price := spec.price:
        fresh = (usage.input_tokens - cached) * price.input + usage.output_tokens * price.output
        return (fresh + usage.cache_read_tokens * price.cache_read + usage.cache_write_tokens * price.cache_write) / 1e6
    return _listed_cost(spec.name, spec.base_url, usage) if _is_listed(spec.name, spec.base_url) else None


def is_priced(spec: ModelSpec) -> bool:
    return spec.price is not None or _is_listed(spec.name, spec.base_url)


@cache
def _is_listed(model: str, url: str | None) -> bool:
    """To find that a model is not there takes a search of the whole table."""
    return _listed_cost(model, url, Usage(input_tokens=1000, output_tokens=1000)) is not None


def _listed_cost(model: str, url: str | None, usage: Usage) -> float | None:
    import genai_prices

    name, provider = model.partition("/")[2], provider_of(model)
    counts = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")
    tokens = genai_prices.Usage(**{count: getattr(usage, count) for count in counts})
    try:
        if provider.priced_as:
            found = genai_prices.calc_price(tokens, name, provider_id=provider.priced_as)
        else:
            found = genai_prices.calc_price(tokens, name, provider_api_url=url)
    except (LookupError, ValueError):
        return None
    # The table also lists models for which it has no figures.
    return float(found.total_price) or None
