"""A request is priced by the tier, the speed, the region and the cache's life. Each factor is the provider's own."""

import pytest

from tests.support import streams, wires
from tests.support.endpoint import Http, Stream, says
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.pricing.prices import cost_of, is_priced, read_price

PLAIN = Usage(input_tokens=10_000, cache_read_tokens=4000, output_tokens=500)
WRITTEN = Usage(input_tokens=10_000, cache_write_tokens=10_000)
OPUS, GPT = "anthropic/claude-opus-5-5", "openai/gpt-5.6-sol"
VERTEX = "http://127.0.0.1:1/v1/projects/p/locations/"


def factor(name, settings, answer, usage=PLAIN):
    cost = cost_of(ModelSpec(name=name, settings=settings), usage, answer)
    return cost and pytest.approx(cost / cost_of(ModelSpec(name=name), usage))


@pytest.mark.parametrize(
    ("name", "settings", "answer", "expected"),
    [
        (GPT, {}, {"service_tier": "priority"}, 2),
        (GPT, {"service_tier": "fast"}, {}, 2),
        (GPT, {"service_tier": "priority"}, {"service_tier": "default"}, 1),
        (GPT, {}, {"service_tier": "flex"}, 0.5),
        (GPT, {}, {"service_tier": "scale"}, None),
        (GPT, {}, {"service_tier": ["odd"], "usage": 7}, None),
        ("openai/gpt-4o", {}, {"service_tier": "flex"}, 1),
        ("azure/gpt-5.5", {}, {"service_tier": "priority"}, None),
        ("gemini/gemini-4-neon", {"service_tier": "priority"}, {}, 1.8),
        (OPUS, {}, {"usage": {"service_tier": "standard", "speed": "standard", "inference_geo": "global"}}, 1),
        (OPUS, {}, {"usage": {"service_tier": "batch"}}, 0.5),
        (OPUS, {}, {"usage": {"service_tier": "priority"}}, None),
        (OPUS, {}, {"usage": {"speed": "fast", "inference_geo": "us"}}, 2.2),
        (OPUS, {"speed": "fast"}, {"usage": {"speed": "standard"}}, 1),
        (OPUS, {}, {"usage": {"inference_geo": "moon"}}, None),
        ("anthropic/claude-haiku-4-5", {}, {"usage": {"inference_geo": "not_available"}}, 1),
        ("anthropic/claude-haiku-4-5", {}, {"usage": {"speed": "fast"}}, None),
    ],
)
def test_the_answer_sets_the_price_and_an_unknown_one_is_never_taken_for_the_standard(name, settings, answer, expected):
    assert factor(name, settings, answer) == expected


@pytest.mark.parametrize(
    ("name", "settings", "counts", "expected"),
    [
        (OPUS, {}, {"cache_creation": {"ephemeral_1h_input_tokens": 10_000}}, 2 / 1.25),
        (OPUS, {"cache_control": {"ttl": "1h"}}, {"cache_creation": {"ephemeral_1h_input_tokens": 5000}}, 1.625 / 1.25),
        (OPUS, {"cache_control": {"ttl": "1h"}}, {}, 2 / 1.25),
        (GPT, {}, {"input_tokens_details": {"cache_write_tokens_details": {"ttl_12h_tokens": 0}}}, 1),
        (GPT, {}, {"input_tokens_details": {"cache_write_tokens_details": {"ttl_12h_tokens": 9}}}, None),
    ],
)
def test_a_cache_write_is_priced_by_how_long_it_lives(name, settings, counts, expected):
    assert factor(name, settings, {"usage": counts}, WRITTEN) == expected


def test_fast_mode_raises_the_price_of_one_hour_writes_too():
    assert factor(OPUS, {"speed": "fast", "cache_control": {"ttl": "1h"}}, {}, WRITTEN) == 2 * 2 / 1.25


@pytest.mark.parametrize(
    ("name", "url", "direct", "times"),
    [
        ("bedrock/global.anthropic.claude-opus-5-5", None, OPUS, 1),
        ("bedrock/us.anthropic.claude-opus-5-5", None, OPUS, 1.1),
        ("bedrock/arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5-5", None, OPUS, 1.1),
        ("foundry/claude-opus-5-5", None, OPUS, 1),
        ("vertex/claude-opus-5-5", f"{VERTEX}global", OPUS, 1),
        ("vertex/claude-opus-5-5", f"{VERTEX}us-east5", OPUS, 1.1),
        ("vertex/claude-opus-4-1@20250805", f"{VERTEX}us-east5", "anthropic/claude-opus-4-1", 1),
        ("vertex-gemini/google/gemini-2.5-pro", f"{VERTEX}us-central1/endpoints/openapi", "gemini/gemini-2.5-pro", 1),
        (GPT, "https://eu.api.openai.com/v1", GPT, 1.1),
        (GPT, "https://api.openai.com/v1", GPT, 1),
    ],
)
def test_a_model_on_a_cloud_has_its_makers_price_and_a_premium_in_one_region(name, url, direct, times):
    expected = times * cost_of(ModelSpec(name=direct), PLAIN)
    assert cost_of(ModelSpec(name=name, base_url=url), PLAIN) == pytest.approx(expected)


def test_settings_with_no_known_price_need_the_users_own():
    spec = ModelSpec(name=GPT, settings={"service_tier": "scale"})
    assert not is_priced(spec) and is_priced(spec.model_copy(update={"price": read_price("1,2")}))


@pytest.mark.parametrize("is_streamed", [True, False])
@pytest.mark.parametrize(
    ("wire", "name", "fields", "counts", "expected"),
    [
        ("responses", GPT, {"service_tier": "priority"}, {}, 2),
        ("responses", GPT, {"service_tier": "scale"}, {}, None),
        ("chat", "gemini/gemini-4-neon", {"service_tier": "priority"}, {}, 1.8),
        ("messages", OPUS, {}, {"speed": "fast", "inference_geo": "us"}, 2.2),
    ],
)
def test_a_run_is_priced_from_its_answers(cli, endpoint, wire, name, fields, counts, expected, is_streamed):
    body = getattr(wires, wire)(says("Cut", "length", tokens=(10_000, 4000, 500))) | fields
    body["usage"] |= counts
    answer = Stream(streams.events(wire, body, with_usage=True)) if is_streamed else Http(200, body)
    endpoint.answer = lambda request: answer
    result = cli("eval", "--domain", "kiosk", "-n", 1, "-k", 1, "-m", name, "--base-url", endpoint.url, "--json")
    usage = result.json["usage"]["agent"]
    if expected is None:
        assert usage["cost"] is None and "--price" in result.err
    else:
        assert usage["cost"] == pytest.approx(expected * usage["requests"] * cost_of(ModelSpec(name=name), PLAIN))


@pytest.mark.parametrize(
    ("asked", "answered", "flags", "priced_as"),
    [
        ("openai/gpt-5", "gpt-5-mini-2025-08-07", (), "openai/gpt-5-mini"),
        ("openai/gpt-5", "azure/gpt-5-mini", (), "openai/gpt-5-mini"),
        ("openai/gpt-5", "our-own-alias", (), "openai/gpt-5"),
        ("openai/gpt-5", "gpt-5-mini", ("--price", "1.25,10,0.125"), "openai/gpt-5"),
    ],
)
def test_a_request_is_priced_by_the_model_that_answered(cli, endpoint, asked, answered, flags, priced_as):
    body = wires.responses(says("Cut", "length", tokens=(10_000, 4000, 500))) | {"model": answered}
    endpoint.answer = lambda request: Http(200, body)
    flags = ("-n", 1, "-k", 1, "-m", asked, "--base-url", endpoint.url, "--json", *flags)
    assert cli("eval", "--domain", "kiosk", *flags).json["cost"] == pytest.approx(
        cost_of(ModelSpec(name=priced_as), PLAIN)
    )
