"""Works out the most that a request can cost, before it is sent."""

import math

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.pricing.prices import cost_of
from thinkingbox.models.pricing.tiers import only_price_terms
from thinkingbox.models.settings.request_fields import OUTPUT_LIMITS

_ASSUMED_OUTPUT = 16_384
"""The tokens that an answer is assumed to have if no output limit is set."""
_CEILING_OUTPUT = 65_536
"""With no output limit, requests run side by side only while the budget has room for answers of this length."""
_POSSIBLE_TIERS: tuple[Json, ...] = ({}, {"service_tier": "default"})
"""The requested tier and the standard one, which a provider may use even if a cheaper one was requested."""
_TEMPLATE_TOKENS = 1024
"""The tokens that a chat template may add, mostly to explain the tools."""
_STEP = 1024
"""Prompts are rounded up to a multiple of this, so that few prices need looking up."""


class WorstCaseCost:
    """Prices a request as if none of its prompt were cached, and its answer ran to the output limit."""

    def __init__(self, spec: ModelSpec) -> None:
        limits = [spec.settings.get(name) for name in OUTPUT_LIMITS]
        # llama.cpp takes -1 for no limit.
        self._limit = max((int(limit) for limit in limits if isinstance(limit, int | float) and limit > 0), default=0)
        choices = spec.settings.get("n")
        self._choices = max(choices, 1) if isinstance(choices, int) else 1
        self._ways_served = [(spec, terms) for terms in _POSSIBLE_TIERS]
        self._costs: dict[tuple[int, int], float | None] = {}

    def note_answer(self, answered_by: ModelSpec, answer: Json) -> None:
        """Include an answer's terms. Only answers show an account's default tier or a gateway's model."""
        way = answered_by, only_price_terms(answer)
        if way not in self._ways_served:
            self._ways_served.append(way)
            self._costs.clear()

    def cost(self, prompt_tokens: int, written: int = 0) -> float | None:
        """Return what a request is counted at until its answer comes, or None if the model has no price.

        `written` is the number of tokens that arrived before a stream broke.
        """
        return self._highest_cost(
            prompt_tokens, self._limit or max(_ASSUMED_OUTPUT, math.ceil(written / _STEP) * _STEP)
        )

    def ceiling(self, prompt_tokens: int) -> float | None:
        """Return the budget that a request needs to run beside others. With an output limit, that is its `cost`."""
        return self._highest_cost(prompt_tokens, self._limit or _CEILING_OUTPUT)

    def _highest_cost(self, prompt_tokens: int, answer_tokens: int) -> float | None:
        sent = math.ceil((prompt_tokens + _TEMPLATE_TOKENS) / _STEP) * _STEP
        written = answer_tokens * self._choices
        if (sent, written) not in self._costs:
            # Writing to the cache may cost more than plain input.
            usages = [
                Usage(input_tokens=sent, cache_write_tokens=cached, output_tokens=written) for cached in (0, sent)
            ]
            costs = [cost_of(spec, usage, terms) for usage in usages for spec, terms in self._ways_served]
            known = [cost for cost in costs if cost is not None]
            self._costs[sent, written] = max(known) if len(known) == len(costs) else None
        return self._costs[sent, written]
