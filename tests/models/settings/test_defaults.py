"""What is sent for an effort, and with no flag, to each generation of Claude on each route."""

import pytest

from tests.support.attempts import ended, one_trial
from tests.support.endpoint import calls, says
from tests.support.request_rules import CLAUDES, anthropic_objection, enforce
from tests.support.strict import refusing
from tests.support.wires import history
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.settings.defaults import with_defaults
from thinkingbox.models.settings.request_fields import fields_for, has_chosen_limit, with_user_settings


def spec_of(name, role="agent", **asked):
    chosen = fields_for(ModelSpec(name=name), asked)
    return with_defaults(with_user_settings(ModelSpec(name=name), chosen), role, chosen)


@pytest.mark.parametrize("model", [model for model, rules in CLAUDES.items() if rules.most_tokens >= 64_000])
@pytest.mark.parametrize("effort", ["none", "minimal", "low", "medium", "high", "xhigh", "max"])
def test_an_effort_is_sent_as_the_model_takes_it_or_refused_with_the_choices(model, effort):
    rules = CLAUDES[model]
    can_stop_thinking = {"disabled", "between_tools"} & set(rules.thinking_types)
    if effort not in ["low", "medium", "high", *rules.efforts] and not (effort == "none" and can_stop_thinking):
        with pytest.raises(InputError, match=f"no reasoning effort '{effort}'. Choose from: .*low, medium, high"):
            spec_of(f"anthropic/{model}", reasoning_effort=effort)
        return
    sent = spec_of(f"anthropic/{model}", reasoning_effort=effort).settings
    assert anthropic_objection(sent, model) is None
    assert (sent["thinking"]["type"] in ("adaptive", "enabled")) == (effort != "none")
    assert sent.get("output_config") == ({"effort": effort} if effort in rules.efforts else None)


@pytest.mark.parametrize("model", CLAUDES)
def test_with_no_flag_a_summary_is_asked_only_of_a_model_that_thinks_anyway(model):
    sent = spec_of(f"anthropic/{model}").settings
    assert anthropic_objection(sent, model) is None
    asked = {"type": "adaptive", "display": "summarized"}
    assert sent.get("thinking") == (asked if CLAUDES[model].thinks_unasked else None)


@pytest.mark.parametrize(
    ("model", "asked", "summary"),
    [
        ("openai/gpt-5.5", {}, "auto"),
        ("azure/my-deployment", {}, "auto"),
        ("openai/gpt-5.5", {"reasoning_effort": "none"}, None),
        ("openai/gpt-5.5", {"reasoning.summary": None}, None),
        ("openai/gpt-5.5", {"reasoning.summary": "detailed"}, "detailed"),
        ("openai/gpt-4.1", {}, None),
    ],
)
def test_openai_is_asked_for_a_summary_where_there_is_reasoning(model, asked, summary):
    assert spec_of(model, **asked).settings.get("reasoning", {}).get("summary") == summary


@pytest.mark.parametrize("thinking", [None, {"type": "disabled"}])
def test_the_users_own_thinking_gets_nothing_that_would_spoil_it(thinking):
    assert spec_of("anthropic/claude-opus-5", thinking=thinking).settings.get("thinking") == thinking


@pytest.mark.parametrize(
    "model",
    ["anthropic/claude-opus-5-5", "openrouter/anthropic/claude-opus-5.5", "openai-compatible/claude", "openai/claude"],
)
@pytest.mark.parametrize("flags", [(), ("--reasoning-effort", "high")])
def test_claude_has_room_to_think_for_40000_tokens_on_every_route(cli, endpoint, plain, model, flags):
    def answer(request):
        limit = request.get("max_tokens") or request.get("max_output_tokens") or 4096  # LiteLLM has made up this one.
        return plain.turns.pop(0) if limit >= 40_000 else says(None, "length", tokens=(10_000, 0, limit))

    finish = endpoint.answer
    endpoint.answer = lambda request: answer(request) if plain.turns else finish(request)
    row = one_trial(cli, plain.task, "-m", model, "--base-url", endpoint.url, *flags)
    assert ended(row) == ("pass", "done")


@pytest.mark.parametrize(
    ("model", "role", "asked", "limit"),
    [
        ("anthropic/claude-opus-5-5", "agent", {"reasoning_effort": "low"}, 32_000),
        ("anthropic/claude-opus-5-5", "agent", {"reasoning_effort": "max"}, 128_000),
        ("anthropic/claude-opus-5-5", "agent", {"output_config.effort": "max"}, 128_000),
        ("bedrock/us.anthropic.claude-opus-5-5", "agent", {"reasoning_effort": "max"}, 64_000),
        ("anthropic/claude-opus-5-5", "user", {}, 16_384),
        ("anthropic/claude-opus-5-5", "judge", {"reasoning_effort": "high"}, 64_000),
        ("anthropic/claude-haiku-4-5", "agent", {}, 16_384),
        ("anthropic/claude-haiku-4-5", "agent", {"reasoning_effort": "low"}, 32_000),
        ("anthropic/claude-sonnet-4-5", "user", {"reasoning_effort": "high"}, 64_000),
        ("anthropic/claude-sonnet-4-6", "agent", {"thinking": {"type": "enabled", "budget_tokens": 70_000}}, 86_384),
        ("vllm/qwen", "agent", {"reasoning_effort": "high"}, None),
    ],
)
def test_the_default_limit_suits_the_effort_and_is_known_to_be_ours(model, role, asked, limit):
    spec = spec_of(model, role, **asked)
    assert spec.settings.get("max_tokens") == limit and not has_chosen_limit(spec)


@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens"])
def test_the_users_limit_is_the_only_one_and_is_known_to_be_theirs(name):
    spec = spec_of("openai-compatible/claude-opus-5", **{name: 64_000})
    assert spec.settings == {name: 64_000} and has_chosen_limit(spec)


def test_a_limit_with_no_room_for_the_efforts_budget_is_refused(cli, endpoint, plain):
    endpoint.script(*plain.turns)
    refused = enforce(endpoint, lambda request: anthropic_objection(request, "claude-haiku-4-5"))
    flags = ("-m", "anthropic/claude-haiku-4-5", "--base-url", endpoint.url, "--reasoning-effort", "high")
    assert "no room to think" in cli("eval", *flags, "--max-tokens", 2000, status=2).err
    assert ended(one_trial(cli, plain.task, *flags, "--max-tokens", 30_000)) == ("pass", "done") and not refused


def test_a_field_within_a_default_leaves_the_rest_of_it():
    spec = spec_of("anthropic/claude-haiku-4-5", **{"cache_control.ttl": "1h"})
    assert spec.settings["cache_control"] == {"type": "ephemeral", "ttl": "1h"}


def test_openrouter_is_told_not_to_cut_a_prompt():
    assert spec_of("openrouter/some/model").settings == {"plugins": [{"id": "context-compression", "enabled": False}]}


def test_a_budget_without_room_for_the_default_limit_sends_nothing_and_names_the_flag(cli, endpoint, plain):
    flags = ("-m", "anthropic/claude-opus-5-5", "--base-url", endpoint.url, "--price", "5,25", "--budget", 1)
    assert "--max-tokens" in cli("eval", plain.task.id, "--domain", "kiosk", "-k", 1, *flags, status=3).err
    assert endpoint.requests == []


@pytest.mark.parametrize(
    ("model", "field", "refusal"),
    [
        ("azure/chat", "reasoning", "Unsupported parameter: 'reasoning.effort' is not supported with this model."),
        ("openai/gpt-5.5", "reasoning", "litellm.UnsupportedParamsError: it does not support ['reasoning_effort']"),
        ("anthropic/claude-opus-5", "thinking", "thinking: Input tag 'adaptive' does not match any expected tag"),
        ("anthropic/claude-opus-5", "thinking", '"claude-opus-5" does not support thinking'),
    ],
)
def test_a_model_behind_another_name_may_refuse_the_request_for_a_summary(
    cli, endpoint, plain, monkeypatch, model, field, refusal
):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "a-key-for-azure")
    endpoint.script(*plain.turns)
    refused = refusing(endpoint, lambda request: field in request and refusal)
    assert ended(one_trial(cli, plain.task, "-m", model, "--base-url", endpoint.url)) == ("pass", "done")
    assert len(refused) == 1 and "reasoning may be missing" in " ".join(cli("report", "run").out.split())


def test_a_claude_whose_words_beside_a_call_come_as_thinking_is_told_to_say_them_again(trial, endpoint, plain, wire):
    *actions, report = plain.turns
    endpoint.script(*actions, calls(("end_conversation", {}), thought=report.text), report)
    assert ended(trial()) == ("pass", "done")
    kind, (_, result) = history(endpoint.requests[len(actions) + 1])[-1]
    assert kind == "result" and "in a message of its own" in result
