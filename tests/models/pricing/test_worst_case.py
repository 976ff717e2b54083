import random

import pytest

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.pricing.prices import cost_of, read_price
from thinkingbox.models.pricing.worst_case import WorstCaseCost


@pytest.mark.parametrize(
    "spec",
    [
        ModelSpec(name="anthropic/claude-sonnet-4-5", settings={"max_tokens": 4000}),
        ModelSpec(name="openai/gpt-5", settings={"max_output_tokens": 4000}),
        ModelSpec(
            name="anthropic/claude-opus-5-5", settings={"max_tokens": 4000, "speed": "fast", "inference_geo": "us"}
        ),
        ModelSpec(name="anthropic/claude-haiku-4-5", settings={"max_tokens": 4000, "cache_control": {"ttl": "1h"}}),
        ModelSpec(name="openai/gpt-5.5", settings={"max_output_tokens": 4000, "service_tier": "priority"}),
        ModelSpec(name="vllm/m", settings={"max_completion_tokens": 2000, "n": 2}, price=read_price("3,15,0.3,6")),
    ],
    ids=lambda spec: spec.name,
)
def test_no_answer_within_the_output_limit_costs_more_than_its_worst_case(spec):
    rng, worst_case = random.Random(0), WorstCaseCost(spec)
    for _ in range(50):
        sent = rng.randint(1, 300_000)
        cached = rng.choice([{}, {"cache_read_tokens": sent}, {"cache_write_tokens": sent}])
        cost = cost_of(spec, Usage(input_tokens=sent, output_tokens=4000, **cached))
        assert cost <= worst_case.cost(sent) == worst_case.ceiling(sent)


@pytest.mark.parametrize("settings", [{}, {"max_tokens": -1}])
def test_with_no_output_limit_a_long_answer_is_assumed(settings):
    worst_case = WorstCaseCost(ModelSpec(name="vllm/m", settings=settings, price=read_price("0,1000000")))
    assert (worst_case.cost(1), worst_case.ceiling(1)) == (16_384, 65_536)
    assert worst_case.cost(1, written=20_000) == 20_480


@pytest.mark.parametrize(("tier", "times"), [("priority", 2.5), ("flex", 1)])
def test_the_worst_case_is_at_the_tier_that_is_asked_for_and_never_below_the_standard_one(tier, times):
    standard, asked = (ModelSpec(name="openai/gpt-5.5", settings=settings) for settings in ({}, {"service_tier": tier}))
    assert WorstCaseCost(asked).cost(5000) == pytest.approx(times * WorstCaseCost(standard).cost(5000))


@pytest.mark.parametrize("settings", [{"service_tier": "scale"}, {"prompt_cache_options": {"ttl": "12h"}}])
def test_there_is_no_worst_case_where_the_settings_have_no_price(settings):
    assert WorstCaseCost(ModelSpec(name="openai/gpt-5.6-sol", settings=settings)).cost(5000) is None
