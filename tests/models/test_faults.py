"""What goes wrong between us and a provider, and whose fault it is."""

import asyncio
import socket
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.attempts import ended, kiosk_solutions, one_trial
from tests.support.clouds import Cloud
from tests.support.endpoint import DROP, Http, calls, error, replaying, says
from thinkingbox.models import retries
from thinkingbox.models.errors.classifier import retry_after
from thinkingbox.suites.installed import catalog

pytestmark = pytest.mark.heavy


@pytest.fixture
def waits(monkeypatch, plain):
    """The waits between retries have their real lengths, and move the clock instead of taking time."""
    waits, now = [], retries.time.monotonic

    async def sleep(seconds):
        waits.append(seconds)

    clock = SimpleNamespace(monotonic=lambda: now() + sum(waits))
    monkeypatch.setattr(retries, "_FIRST_WAIT", 0.5)
    monkeypatch.setattr(retries, "asyncio", SimpleNamespace(sleep=sleep, Event=asyncio.Event))
    monkeypatch.setattr(retries, "time", clock)
    monkeypatch.setattr("thinkingbox.episode.episode.time", clock)
    monkeypatch.setattr("thinkingbox.models.model.time", clock)
    return waits


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (error(400, "This model's maximum context length is 8192 tokens."), "context_overflow"),
        (Http(400, {"error": {"code": "context_length_exceeded"}}), "context_overflow"),
        (error(400, "prompt is too long: 201000 tokens > 200000 maximum"), "context_overflow"),
        (error(400, "the request exceeds the available context size"), "context_overflow"),
        (error(400, "Range of input length should be [1, 9000]"), "context_overflow"),
        (Http(500, {"error": "the input length exceeds the context length"}), "context_overflow"),
        (Http(200, {"error": {"code": "context_length_exceeded"}}), "context_overflow"),
        (Http(400, {"error": {"code": "tool_use_failed"}}), "malformed_call"),
        (Http(400, {"error": {"code": "content_filter"}}), "content_filter"),
    ],
)
def test_the_models_own_limits_are_failures_and_are_not_retried(trial, endpoint, wire, answer, reason):
    endpoint.script(answer)
    assert ended(trial()) == ("fail", reason) and len(endpoint.requests) == 1


def test_transient_errors_are_retried_within_the_trial(trial, endpoint, plain, wire):
    late = [
        error(500, "Context size has been exceeded.", **{"Retry-After": "0"}),
        Http(200, {"instructions": "Mind the context window.", "error": {"code": "server_error"}}),
    ]
    faults = [
        error(429, "Slow down"),
        error(529, "Overloaded"),
        error(503, "Busy"),
        DROP,
        Http(200, "<html>"),
        Http(200, {}),
        *late,
    ]
    endpoint.script(*faults, *plain.turns)
    row = trial("--max-retries", 8, "--price", "1,1")
    assert (*ended(row), row["attempt"], row["usage"]["agent"]["failed_requests"]) == ("pass", "done", 1, 8)
    usage = row["usage"]["agent"]
    assert usage["unanswered_requests"] == 3
    assert row["cost"] - usage["assumed_cost"] == pytest.approx(8 * 0.0101)


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Slow down", **{"Retry-After": "200"}),
        error(503, "Busy", **{"retry-after-ms": "200000"}),
        Http(429, [{"error": {"message": "Quota", "details": [{"retryDelay": "200s"}]}}]),
    ],
)
def test_the_wait_that_is_asked_for_is_honoured_and_is_not_the_agents_time(
    trial, endpoint, plain, waits, wire, refusal
):
    endpoint.script(refusal, *plain.turns)
    assert ended(trial("--timeout", "100")) == ("pass", "done") and waits == [200]


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Slow down"),
        error(503, "No replica with this context length is free."),
        Http(529, {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
        Http(402, {"error": {"code": 402, "metadata": {"reason": "in_flight_budget_exhausted"}}}),
    ],
    ids=lambda refusal: refusal.status,
)
def test_five_minutes_of_a_busy_provider_lose_no_attempt(trial, endpoint, plain, waits, wire, refusal):
    answer = replaying(kiosk_solutions())
    endpoint.answer = lambda request: refusal if sum(waits) < 300 else answer(request)
    endpoint.script(*plain.turns[:2])
    row = trial("--timeout", "100")
    assert (*ended(row), row["attempt"]) == ("pass", "done", 1) and sum(waits) >= 300


def test_waiting_for_a_clouds_token_is_not_the_agents_time(cli, plain, waits, monkeypatch, only_loopback):
    with Cloud("bedrock", monkeypatch) as cloud:
        issue = cloud.issuer.issue
        cloud.issuer.issue = lambda: (waits.append(200), issue())[1]
        cloud.script(*plain.turns)
        assert ended(one_trial(cli, plain.task, *cloud.flags, "--timeout", 100)) == ("pass", "done") and waits


def test_a_provider_that_stays_busy_ends_the_run_within_an_hour(cli, endpoint, waits):
    endpoint.answer = lambda request: error(429, "Slow down")
    result = cli("eval", "--domain", "kiosk", "-k", 10, "-c", 1, "-o", "run", *endpoint.flags, status=3)
    assert "--resume run" in result.err and 600 < sum(waits) < 3600


def test_a_request_above_the_limit_for_a_minute_is_not_sent_again(cli, trial, endpoint, plain, waits, wire):
    too_large = error(429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 31538.")
    endpoint.script(*[plain.turns[0], too_large] * 3)
    assert ended(trial(status=3)) == ("error", "provider_error") and not waits and len(endpoint.requests) == 6
    assert "Have that limit raised, or lower --max-tokens" in cli("export", "run").out


@pytest.mark.parametrize("header", ["0", "-5", "nan", "Wed, 21 Oct 2015 07:28:00 GMT", "soon"])
def test_a_retry_after_that_is_zero_or_invalid_is_ignored(header):
    assert retry_after({"retry-after": header}) is None


def test_a_hang_is_given_up_on_and_is_an_error(cli, trial, endpoint, wire):
    released = threading.Event()
    endpoint.answer = lambda request: released.wait(30) and DROP
    try:
        assert ended(trial("--timeout", "0.2", "--max-retries", "0", status=3)) == ("error", "provider_error")
        assert "3 requests got no answer, and may have been billed" in cli("report", "run").out
    finally:
        released.set()


def test_an_outage_replaces_the_attempt_and_its_tokens_still_count(cli, trial, endpoint, plain, wire):
    endpoint.answer = replaying(kiosk_solutions())
    endpoint.script(*plain.turns[:4], error(500, "Down"), plain.turns[0], error(404, "Route flapped"))
    row = trial("--max-retries", "0")
    assert (*ended(row), row["attempt"], row["usage"]["agent"]["requests"]) == ("pass", "done", 3, 8)
    summary = cli("report", "run", "--json").json
    assert (summary["replaced_attempts"], summary["usage"]["agent"]["requests"]) == (2, 4 + 1 + 8)


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (error(401, "Bad: sk-made-up"), "refused the key"),
        (Http(400, [{"error": {"message": "Please pass a valid API key"}}]), "refused the key"),
        (error(400, "'max_tokens' is too large. The maximum context length is 9"), "rejected the first request"),
        (error(404, "No"), "has no model 'org/some-model'"),
        (error(400, "Unsupported parameter: 'temperature'"), "rejected the first request (HTTP 400: Unsupported"),
        (Http(429, {"error": {"code": "insufficient_quota", "message": "Pay up"}}), "no credit left"),
    ],
)
def test_a_wrong_key_or_model_stops_the_run_at_once_and_leaves_the_folder_free(
    cli, endpoint, monkeypatch, wire, refusal, words
):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "sk-made-up")
    endpoint.answer = lambda request: refusal
    result = cli("eval", "--domain", "kiosk", "-o", "run", "-c", "4", "--workers", "1", *endpoint.flags, status=2)
    assert words in result.err and "sk-made-up" not in result.err
    assert len(endpoint.requests) <= 4 and not Path("run").exists()


def test_a_refusal_of_the_key_names_the_variables_of_the_headers_too(cli, endpoint, monkeypatch, wire):
    monkeypatch.setenv("GATEWAY_KEY", "a-wrong-one")
    endpoint.answer = lambda request: error(401, "Who?")
    flags = ("-n", 1, "-k", 1, "--header", "X-Key: Bearer $GATEWAY_KEY", *endpoint.flags)
    result = cli("eval", "--domain", "kiosk", *flags, status=2)
    assert "x-key: Bearer $GATEWAY_KEY" in result.err and "a-wrong-one" not in result.err


def test_a_wrong_key_shows_before_the_tasks_are_built(cli, endpoint, monkeypatch):
    load_tasks = catalog.load_tasks

    def load_only_a_sample(ids, *arguments):
        assert len(ids) <= 20, "The run's tasks were built."
        return load_tasks(ids, *arguments)

    monkeypatch.setattr(catalog, "load_tasks", load_only_a_sample)
    endpoint.answer = lambda request: error(401, "Who?")
    result = cli("eval", "--domain", "kiosk", "--suite", "train", "-n", 500, *endpoint.flags, status=2)
    assert "OPENAI_API_KEY is not set" in result.err and len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (error(400, "Your credit balance is too low"), "no credit left"),
        (Http(429, {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}), "reached a spend limit"),
        (error(429, "Too many tokens per day, please wait before trying again."), "used up a quota"),
    ],
)
def test_credit_that_runs_out_stops_the_run_and_says_how_to_go_on(cli, endpoint, wire, refusal, words):
    endpoint.answer = lambda request: refusal
    endpoint.script(*[says("No", "content_filter")] * 3)
    result = cli("eval", "--domain", "kiosk", "-o", "run", "-c", "1", *endpoint.flags, status=3)
    assert words in result.err and "thinkingbox eval --resume run" in result.err and "3 failed" in result.out
    assert len(endpoint.requests) == 4


def test_an_address_where_nothing_answers_is_named(cli, short_waits, endpoint, wire):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        result = cli("eval", "--domain", "kiosk", "-k", "1", "-m", endpoint.model, "--base-url", url, status=2)
    assert f"Nothing answers at {url}" in result.err


def test_a_run_far_above_the_rate_limit_loses_no_trial(cli, endpoint, short_waits, wire):
    room, answer, refused = threading.Semaphore(2), replaying(kiosk_solutions()), []

    def limited(request):
        if not room.acquire(blocking=False):
            refused.append(request)
            return error(429, "Slow down")
        threading.Event().wait(0.01)
        room.release()
        return answer(request)

    endpoint.answer = limited
    summary = cli("eval", "--domain", "kiosk", "-k", 4, "-c", 24, "--max-retries", 12, "--json", *endpoint.flags).json
    assert (summary["passed"], summary["replaced_attempts"]) == (24, 0)
    assert 0 < len(refused) < summary["usage"]["agent"]["requests"]


def test_deeply_nested_arguments_go_back_to_the_model(trial, endpoint, wire):
    endpoint.script(calls(("get_pass", '{"a":' * 260 + "1" + "}" * 260)))
    assert ended(trial()) == ("fail", "done") and len(endpoint.requests) > 1


def test_more_requests_than_one_client_takes_are_in_flight_together(cli, endpoint, wire):
    crowd = threading.Barrier(40)
    endpoint.answer = lambda request: (crowd.wait(60), calls(("end_conversation", {})))[1]
    flags = ("-n", 1, "-k", 40, "-c", 40, "--workers", 1, "--json", *endpoint.flags)
    assert cli("eval", "--domain", "kiosk", *flags).json["stop_reasons"] == {"done": 40}
