"""Each provider's variables, address, settings and prices."""

import codecs
from pathlib import Path

import pytest

from tests.support.attempts import ended, one_trial
from tests.support.endpoint import Http, calls, says
from tests.support.wires import chat, instructions
from thinkingbox.models.providers.catalog import PROVIDERS, base_url_of, family_of

KEY = "sk-made-up-0123"


@pytest.fixture
def first_request(cli, endpoint, plain):
    def run(*flags):
        turns = iter([*plain.turns, calls(("end_conversation", {}))])
        # A request with no tools measures Ollama's context window.
        endpoint.answer = lambda request: next(turns) if "tools" in request else says("OK", tokens=None)
        assert ended(one_trial(cli, plain.task, *flags)) == ("pass", "done")
        return endpoint.requests[0]

    return run


@pytest.mark.parametrize(
    ("provider", "key", "address", "path"),
    [
        ("openai", "OPENAI_API_KEY", "OPENAI_BASE_URL=http://{}/v1", "/v1/responses"),
        ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL=http://{}", "/v1/messages"),
        ("anthropic", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL=http://{}/", "/v1/messages"),
        ("azure", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT=http://{}/", "/openai/v1/responses"),
        ("openrouter", "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL=http://{}/api/v1", "/api/v1/chat/completions"),
        ("ollama", "OLLAMA_API_KEY", "OLLAMA_HOST={}", "/v1/chat/completions"),
        ("vllm", "VLLM_API_KEY", "VLLM_BASE_URL=http://{}", "/v1/chat/completions"),
        ("openai-compatible", "OPENAI_API_KEY", "OPENAI_BASE_URL=http://{}/v1", "/v1/chat/completions"),
    ],
)
def test_a_provider_is_set_up_by_its_variables_in_an_env_file(first_request, endpoint, provider, key, address, path):
    Path(".env").write_text(f"{key}={KEY}\n{address.format(f'127.0.0.1:{endpoint.server_port}')}\n")
    assert first_request("-m", f"{provider}/name")["model"] == "name"
    assert (endpoint.paths[0], endpoint.headers[0]["Authorization"].removeprefix("Bearer ")) == (path, KEY)
    assert KEY.encode() not in Path("run/run.sqlite").read_bytes()


def test_gemini_gets_its_own_key_and_no_empty_schema(first_request, endpoint, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-another-provider")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-of-another-provider")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Proxy-Auth: of-another-provider")
    tools = first_request("-m", "gemini/name", "--base-url", endpoint.url)["tools"]
    assert endpoint.headers[0]["Authorization"] == f"Bearer {KEY}" and "another" not in str(endpoint.headers[0])
    assert [tool["function"]["name"] for tool in tools if "parameters" not in tool["function"]] == ["end_conversation"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r").encode(),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(first_request, endpoint, plain, save):
    Path(".env").write_bytes(save(f'export OPENAI_API_KEY = "{KEY}"  # mine\n\n'))
    Path("extra.md").write_bytes(save("Be brief.\nSay café.\n"))
    role, _, clock = plain.task.instructions.rpartition("\n\n")
    assert (
        instructions(first_request(*endpoint.flags, "--system-prompt", "extra.md"))
        == f"{role}\n\nBe brief.\nSay café.\n\n{clock}"
    )
    assert endpoint.headers[0]["Authorization"] == f"Bearer {KEY}"


def test_the_environment_wins_over_the_env_file(first_request, endpoint, monkeypatch):
    Path(".env").write_text("OPENAI_API_KEY=sk-from-the-file")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    first_request(*endpoint.flags)
    assert endpoint.headers[0]["Authorization"] == f"Bearer {KEY}"


def test_a_broken_env_file_is_named_by_line_and_not_shown(cli, endpoint):
    Path(".env").write_text(f'A=1\n\nOPENAI_API_KEY="{KEY}\n')
    assert cli("eval", *endpoint.flags, status=2).err == "error: .env, line 3, is not of the form NAME=value.\n"


@pytest.mark.parametrize(
    ("provider", "sent"),
    [
        ("openai", {"max_output_tokens": 900, "reasoning": {"effort": "high"}}),
        ("anthropic", {"max_tokens": 900, "output_config": {"effort": "high"}, "thinking": {"type": "adaptive"}}),
        ("openrouter", {"max_tokens": 900, "reasoning": {"effort": "high"}}),
        ("vllm", {"max_tokens": 900, "reasoning_effort": "high"}),
    ],
)
def test_settings_are_sent_in_the_providers_spelling_and_recorded(cli, first_request, endpoint, provider, sent):
    named = ("--temperature", 0, "--max-tokens", 900, "--reasoning-effort", "high")
    raw = ("-M", "top_p=0.5", "-M", "extra.think=False", "-M", "tier=flex", "-M", "store=null")
    request = first_request("-m", f"{provider}/name", "--base-url", endpoint.url, *named, *raw)
    sent = sent | {"temperature": 0, "top_p": 0.5, "extra": {"think": False}, "tier": "flex"}
    recorded = cli("report", "run", "--json").json["agent"]["settings"]
    assert request.items() >= recorded.items() >= sent.items() and "store" not in request


def test_claude_through_openrouter_is_marked_for_the_cache(first_request, endpoint):
    request = first_request("-m", "openrouter/anthropic/claude", "--base-url", endpoint.url)
    assert request["cache_control"] == request["messages"][0]["content"][0]["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize(
    ("provider", "given", "used"),
    [
        (
            "azure",
            "https://r.example/openai/deployments/d/chat/completions?api-version=1",
            "https://r.example/openai/v1",
        ),
        ("ollama", "box.example", "http://box.example:11434/v1"),
        ("ollama", ":9000", "http://localhost:9000/v1"),
        ("anthropic", "https://a.example/v1/messages", "https://a.example"),
        ("openai-compatible", "https://a.example/v1/chat/completions/", "https://a.example/v1"),
    ],
)
def test_an_address_is_taken_as_people_paste_it(provider, given, used):
    assert base_url_of(PROVIDERS[provider], given, "--base-url") == used


@pytest.mark.parametrize(
    ("flags", "cost"),
    [
        (["-m", "openai/gpt-5"], (4000 * 1.25 + 6000 * 0.125 + 100 * 10) / 1e6),
        (["-m", "anthropic/claude-sonnet-4-5"], (4000 * 3 + 6000 * 0.3 + 100 * 15) / 1e6),
        (["-m", "openai/gpt-5", "--price", "2,20,1"], (4000 * 2 + 6000 * 1 + 100 * 20) / 1e6),
        (["-m", "vllm/mine", "--price", "agent=0,0"], 0),
        (["-m", "vllm/gpt-5"], None),
        (["-m", "openai/not-a-listed-model"], None),
    ],
)
def test_a_request_is_priced_with_its_cached_tokens_or_its_cost_is_unknown(cli, endpoint, plain, flags, cost):
    endpoint.script(says("Cut", "length"))
    row = one_trial(cli, plain.task, *flags, "--base-url", endpoint.url, "--max-tokens", 100)
    counts = {"requests": 1, "input_tokens": 10_000, "cache_read_tokens": 6000, "output_tokens": 100}
    assert row["usage"]["agent"].items() >= counts.items()
    assert row["cost"] == cli("report", "run", "--json").json["cost"] == (cost and pytest.approx(cost))
    assert ("Total cost: unknown" in cli("report", "run").out) == (cost is None)


def test_an_answer_with_no_token_counts_has_no_known_cost(trial, endpoint, wire):
    endpoint.script(says("Cut", "length", tokens=None))
    assert trial("--price", "1,1", "--max-tokens", 100, "-M", "stream=false")["cost"] is None


def test_what_a_gateway_says_it_charged_and_thinking_counted_only_in_the_total_are_used(trial, endpoint):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1500, "cost": 0.25}
    endpoint.script(Http(200, chat(says("Cut", "length")) | {"usage": usage}))
    row = trial("--max-tokens", 500)
    assert (row["cost"], row["usage"]["agent"]["output_tokens"]) == (0.25, 500)


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("vllm/Qwen3.5-27B-Claude-4.6-Opus", None),
        ("ollama/qwen3-gemini-3-pro-distill", None),
        ("openrouter/anthropic/claude-opus-4.6", "claude"),
    ],
)
def test_an_open_model_is_not_taken_for_the_one_that_it_is_named_after(model, family):
    assert family_of(model) == family
