"""A default output limit that the endpoint cannot serve, or a small one of its own, never fails the agent."""

import pytest

from tests.support.attempts import ended, one_trial
from tests.support.endpoint import says
from tests.support.request_rules import anthropic_objection, enforce
from tests.support.wires import history

pytestmark = pytest.mark.heavy

CAPS = [
    "max_tokens: {sent} > 8192, which is the maximum allowed number of output tokens for claude-3-5-haiku-20241022",
    "The maximum tokens you requested exceeds the model limit of 8192. Try again with a lower value.",
    "max_tokens is too large: {sent}. This model supports at most 8192 completion tokens, whereas you provided {sent}.",
    "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
    "`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is less than the `context_window`",
    "max_tokens={sent} cannot be greater than max_model_len=max_total_tokens=8192. Please request fewer output tokens.",
]


def limit_of(request):
    return request.get("max_tokens") or request.get("max_output_tokens")


def capped(wording):
    return lambda request: wording.format(sent=limit_of(request)) if (limit_of(request) or 0) > 8192 else None


@pytest.fixture
def claude(endpoint, plain, wire):
    endpoint.script(*plain.turns)
    return ("-m", f"{endpoint.model}-claude", "--base-url", endpoint.url)


@pytest.mark.parametrize("wording", CAPS)
def test_our_default_is_lowered_to_what_a_refusal_names(cli, endpoint, plain, claude, wording):
    refused = enforce(endpoint, capped(wording))
    assert ended(one_trial(cli, plain.task, *claude)) == ("pass", "done")
    assert len(refused) == 1 and {limit_of(request) for request in endpoint.requests[1:]} == {8192}


def test_later_trials_are_not_refused_again(cli, endpoint, plain, claude):
    refused = enforce(endpoint, capped(CAPS[0]))
    cli("eval", plain.task.id, "--domain", "kiosk", "-k", 3, "-c", 1, "--workers", 1, *claude)
    assert len(refused) == 1


def test_the_users_own_limit_is_not_lowered_to_the_models(cli, endpoint, plain, claude):
    enforce(endpoint, capped(CAPS[0]))
    assert "9000 > 8192" in cli("eval", plain.task.id, "--domain", "kiosk", *claude, "--max-tokens", 9000, status=2).err


def test_an_old_claude_thinks_at_high_effort_within_its_smaller_limit(cli, endpoint, plain):
    model = "claude-opus-4-1-20250805"
    endpoint.script(*plain.turns)
    enforce(endpoint, lambda request: anthropic_objection(request, model))
    flags = ("-m", f"anthropic/{model}", "--base-url", endpoint.url, "--reasoning-effort", "high")
    assert ended(one_trial(cli, plain.task, *flags)) == ("pass", "done")
    assert (endpoint.requests[-1]["max_tokens"], endpoint.requests[-1]["thinking"]["type"]) == (32_000, "enabled")


def test_the_limit_shrinks_with_the_room_in_one_chat_and_not_in_the_next(cli, endpoint, plain, claude):
    def objection(request):
        prompt, limit = 10_000 + 500 * len(history(request)), limit_of(request)
        if prompt + limit > 32_768:
            return (
                f"input length and `max_tokens` exceed context limit: {prompt} + {limit} > 32768, decrease input length"
            )
        return None

    enforce(endpoint, objection)
    cli("eval", plain.task.id, "--domain", "kiosk", "-k", 2, "-c", 1, "--workers", 1, "-o", "run", *claude)
    assert [row["stop_reason"] for row in cli("export", "run").lines] == ["done", "done"]
    openings = [limit_of(request) for request in endpoint.requests if len(history(request)) == 1]
    assert len(openings) == 4 and openings[:2] == openings[2:] and openings[1] > limit_of(endpoint.requests[3])


def test_a_server_that_wants_the_limits_other_name_gets_it(cli, endpoint, plain):
    refusal = (
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    )
    endpoint.script(*plain.turns)
    enforce(endpoint, lambda request: refusal if "max_tokens" in request else None)
    assert ended(one_trial(cli, plain.task, *endpoint.flags, "--max-tokens", 900)) == ("pass", "done")
    assert endpoint.requests[-1]["max_completion_tokens"] == 900


def cutting(endpoint, tokens, unless=lambda request: False):
    otherwise = endpoint.answer
    cut = says("Let me think", "length", tokens=(10_000, 0, tokens))
    endpoint.answer = lambda request: otherwise(request) if unless(request) else cut


@pytest.mark.parametrize("wire", ["chat", "responses"], indirect=True)
def test_a_servers_small_default_is_lifted(trial, endpoint, plain, wire):
    endpoint.script(*plain.turns)
    cutting(endpoint, 512, unless=limit_of)
    row = trial("--max-retries", 0)
    assert (*ended(row), row["attempt"]) == ("pass", "done", 1)
    assert row["usage"]["agent"]["requests"] == len(endpoint.requests)


@pytest.mark.parametrize("second", [says("It is done."), says("It is nearly", "length")], ids=["whole", "cut again"])
@pytest.mark.parametrize("wire", ["chat", "responses"], indirect=True)
def test_an_answer_that_is_asked_for_again_is_stored_and_not_heard(trial, endpoint, wire, second):
    endpoint.script(says("Let me first", "length", tokens=(10_000, 0, 512)), second)
    first, again = [event for event in trial()["events"] if event["actor"] == "agent"][:2]
    assert first["kind"] == "reasoning" and first["text"].endswith("Let me first")
    assert again["text"].endswith(second.text)


@pytest.mark.parametrize(
    ("tokens", "flags", "requests"), [(512, ("--max-tokens", 512), 1), (3071, (), 1), (16_384, (), 1), (512, (), 2)]
)
def test_any_other_cut_stays_the_agents_failure(trial, endpoint, tokens, flags, requests):
    cutting(endpoint, tokens)
    assert ended(trial(*flags)) == ("fail", "output_limit")
    assert sum("tools" in request for request in endpoint.requests) == requests  # The others measure the window.


@pytest.mark.parametrize(
    "refusal",
    [
        "max_tokens is out of range",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 512]",
        "Bad request",
        "This exceeds the context window",
    ],
)
def test_a_cut_stands_if_no_higher_limit_is_taken_and_later_trials_go_on(cli, endpoint, plain, refusal):
    endpoint.script(says("Let me think", "length", tokens=(10_000, 0, 512)), *plain.turns)
    enforce(endpoint, lambda request: refusal if (limit_of(request) or 0) > 512 else None)
    cli("eval", plain.task.id, "--domain", "kiosk", "-k", 2, "-c", 1, "--workers", 1, "-o", "run", *endpoint.flags)
    assert [ended(row) for row in cli("export", "run").lines] == [("fail", "output_limit"), ("pass", "done")]
