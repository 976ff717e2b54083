"""The most that a request can cost, worked out before it is sent."""

import math

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.pricing.prices import cost_of
from thinkingbox.models.pricing.tiers import terms_named
from thinkingbox.models.settings.request_fields import OUTPUT_LIMITS

LONG_ANSWER = 16_384
"""The tokens that an answer is taken to have, where no output limit is set."""
LONGEST_ANSWER = 65_536
"""With no output limit, requests are sent side by side only while the budget has room for answers of this length."""
_AS_ASKED_OR_STANDARD: tuple[Json, ...] = ({}, {"service_tier": "default"})
"""A provider may serve a request at its standard tier, though a cheaper one was asked for."""
_ADDED_BY_PROVIDER = 1024
"""Tokens that a chat template may add, mostly to explain the tools."""
_STEP = 1024
"""Prompts are rounded up to a multiple of this, so that few prices need looking up."""


class WorstCase:
    """Prices a request as if none of its prompt were cached, and its answer ran to the output limit."""

    def __init__(self, spec: ModelSpec) -> None:
        limits = [spec.settings.get(name) for name in OUTPUT_LIMITS]
        # llama.cpp takes -1 for no limit.
        self._limit = max((int(limit) for limit in limits if isinstance(limit, int | float) and limit > 0), default=0)
        choices = spec.settings.get("n")
        self._choices = max(choices, 1) if isinstance(choices, int) else 1
        self._ways_served = [(spec, terms) for terms in _AS_ASKED_OR_STANDARD]
        self._costs: dict[tuple[int, int], float | None] = {}

    def note_answer(self, answered_by: ModelSpec, answer: Json) -> None:
        """Only the answers show an account's default tier or region, or the model that a gateway has chosen."""
        way = answered_by, terms_named(answer)
        if way not in self._ways_served:
            self._ways_served.append(way)
            self._costs.clear()

    def cost(self, prompt_tokens: int, written: int = 0) -> float | None:
        """Return what the request is counted at until its answer comes, or None if the model has no price.

        `written` is the tokens that a broken stream had brought.
        """
        return self._priced(prompt_tokens, self._limit or max(LONG_ANSWER, math.ceil(written / _STEP) * _STEP))

    def ceiling(self, prompt_tokens: int) -> float | None:
        """Return the room that the request needs beside others. With an output limit, that is its `cost`."""
        return self._priced(prompt_tokens, self._limit or LONGEST_ANSWER)

    def _priced(self, prompt_tokens: int, answer_tokens: int) -> float | None:
        sent = math.ceil((prompt_tokens + _ADDED_BY_PROVIDER) / _STEP) * _STEP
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
