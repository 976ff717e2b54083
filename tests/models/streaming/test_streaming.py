"""Streams that break, stall or never end, and servers that cannot stream."""

import asyncio
import threading
import time
from dataclasses import replace
from itertools import count

import pytest

from tests.support import streams, wires
from tests.support.attempts import ended, kiosk_solutions
from tests.support.endpoint import DROP, Http, Stream, calls, error, replaying, says
from tests.support.local_server import LocalServer
from thinkingbox.base.terminal import progress
from thinkingbox.models.providers.catalog import PROVIDERS, provider_of
from thinkingbox.models.streaming import timeouts
from thinkingbox.runner.execute import driver
from thinkingbox.runner.preflight.probes import probe

pytestmark = pytest.mark.heavy

THOUGHT = "On and on. "
PING = b': keep-alive\n\nevent: ping\ndata: {"type": "ping"}\n\n'
ERRORS = {
    "chat": (None, {"error": {"code": 502, "message": "The upstream stream broke"}, "choices": []}),
    "responses": ("error", {"type": "error", "code": "server_error", "message": "Sorry", "param": None}),
    "messages": ("error", {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
}
ANSWER_COST = 0.0101
PRICED = ("--price", "1,1", "--max-tokens", 20_000)


@pytest.fixture
def pause():
    """Waits like `time.sleep`, and no longer than the test lasts."""
    over = threading.Event()
    yield lambda seconds: not over.wait(seconds)
    over.set()


def events_of(wire, answer, piece=7):
    return streams.events(wire, getattr(wires, wire)(answer), piece)


def opening(wire):
    """The events of an answer up to some way into its reasoning. The last is one more piece of that."""
    return events_of(wire, says("Hello", thought=THOUGHT * 20), len(THOUGHT))[:10]


def endless(wire, pause):
    yield from opening(wire)
    while pause(0.01):
        yield opening(wire)[-1]


def run_all(cli, endpoint, *flags, status=0):
    flags = ("--domain", "kiosk", "--workers", 1, "-o", "run", "--json", *endpoint.flags, *flags)
    return cli("eval", *flags, status=status).json


def test_a_trial_streams_over_one_connection(trial, endpoint, plain, wire):
    endpoint.script(*(Stream(events_of(wire, turn)) for turn in plain.turns))
    row = trial(*PRICED)
    assert ended(row) == ("pass", "done") and row["cost"] == pytest.approx(8 * ANSWER_COST)
    assert all(request["stream"] for request in endpoint.requests) and endpoint.connections == 1


@pytest.mark.parametrize("ending", ["drop", "end", "done", "half an event", "bad bytes", "error", "bare error"])
def test_a_stream_that_breaks_is_retried_and_counted_at_a_bound(trial, endpoint, plain, wire, ending):
    last = {
        "drop": [DROP],
        "end": [],
        "done": [streams.DONE],
        "half an event": [b'data: {"type": "resp'],
        "bad bytes": [b"data: \xff\n\n"],
        "error": [ERRORS[wire]],
        "bare error": [b'[{"error": {"code": 500, "message": "Internal error"}}]'],
    }
    endpoint.script(Stream([*opening(wire), *last[ending]]), *plain.turns)
    row = trial(*PRICED)
    usage = row["usage"]["agent"]
    assert (*ended(row), row["attempt"]) == ("pass", "done", 1) and endpoint.bodies[0] == endpoint.bodies[1]
    assert (usage["requests"], usage["unanswered_requests"]) == (8, 1) and usage["assumed_cost"] >= 0.02
    arrived = 10_001 if wire == "messages" else 0  # Its first event has counts.
    assert usage["input_tokens"] + usage["output_tokens"] == 8 * 10_100 + arrived
    assert row["cost"] - usage["assumed_cost"] == pytest.approx(8 * ANSWER_COST + arrived / 1e6)
    assert not any(THOUGHT in event.get("text", "") for event in row["events"])


def test_a_rate_limit_at_the_head_of_a_stream_costs_nothing(trial, endpoint, plain):
    endpoint.speak("responses")
    created = opening("responses")[0]
    failed = created[1]["response"] | {"status": "failed", "error": {"code": "rate_limit_exceeded", "message": "Wait"}}
    endpoint.script(Stream([created, ("response.failed", {"type": "response.failed", "response": failed})]))
    usage = trial(*PRICED)["usage"]["agent"]
    assert (usage["failed_requests"], usage.get("assumed_cost", 0)) == (1, 0)


@pytest.mark.parametrize("form", [b'data: {"error": %b}\n\n', b"error: %b\n\n", b"event: error\ndata: %b\n\n"])
def test_an_overflow_within_a_stream_is_the_agents(trial, endpoint, wire, form):
    overflow = b'{"code": 400, "message": "the request exceeds the available context size, try increasing it"}'
    endpoint.script(Stream([form % overflow]))
    assert ended(trial()) == ("fail", "context_overflow") and len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ({"finish_reason": "length"}, "output_limit"),
        ({"finish_reason": "content_filter"}, "content_filter"),
        ({"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}, "malformed_call"),
    ],
)
@pytest.mark.parametrize("last", [DROP, ERRORS["chat"]], ids=["drop", "error"])
def test_a_break_does_not_undo_the_ending_that_failed_the_model(trial, endpoint, plain, ending, reason, last):
    chunk = None, {"choices": [{"index": 0, "delta": {}, **ending}]}
    endpoint.script(Stream([*opening("chat"), chunk, last]), *plain.turns)
    row = trial(*PRICED)
    assert (*ended(row), len(endpoint.requests)) == ("fail", reason, 1) and row["cost"] >= 0.02


def test_a_model_that_its_server_stops_for_repeating_itself_is_not_asked_again(trial, endpoint, plain):
    aborted = None, {"error": {"message": "prediction aborted, token repeat limit reached", "type": "api_error"}}
    endpoint.script(Stream([*opening("chat"), aborted]), *plain.turns)
    assert ended(trial()) == ("fail", "output_limit")


def test_a_paid_answer_that_ends_in_an_overload_is_retried_no_more_than_any_break(trial, endpoint, wire):
    endpoint.answer = lambda request: Stream([*opening(wire), ERRORS["messages"]])
    assert trial("--max-retries", 1, status=3)["outcome"] == "error" and len(endpoint.requests) == 3 * 2


def test_an_answer_stands_if_the_line_breaks_or_hangs_after_it(trial, endpoint, plain, wire, pause):
    def hanging():
        yield from events_of(wire, plain.turns[1])
        pause(60)

    endpoint.script(Stream([*events_of(wire, plain.turns[0]), DROP]), Stream(hanging()), *plain.turns[2:])
    assert ended(trial()) == ("pass", "done") and len(endpoint.requests) == 8


@pytest.mark.parametrize("filler", [None, PING], ids=["silence", "pings"])
def test_a_stall_is_retried_and_is_not_the_agents_time(trial, endpoint, plain, wire, pause, filler):
    def stalling():
        yield from opening(wire)
        while pause(0.02):
            yield from [filler] if filler else []

    endpoint.script(Stream(stalling()))
    row = trial("--timeout", 1)
    assert (*ended(row), row["attempt"]) == ("fail", "done", 1)
    assert row["usage"]["agent"]["unanswered_requests"] == 1


def test_silence_is_a_stall_sooner_within_a_text_than_before_one(trial, endpoint, plain, wire, pause, monkeypatch):
    monkeypatch.setattr(timeouts, "_MAX_PAUSE", 0.2)

    def paused(events, place, seconds):
        yield from events[:place]
        pause(seconds)
        yield from events[place:]

    thinking = paused(events_of(wire, plain.turns[0]), 1, 0.5)
    endpoint.script(Stream(paused(opening(wire), 10, 60)), Stream(thinking), *plain.turns[1:])
    row = trial()
    assert (*ended(row), row["usage"]["agent"]["failed_requests"]) == ("pass", "done", 1)


@pytest.mark.parametrize("flags", [(), ("-M", "stream=false")], ids=["streamed", "whole"])
def test_an_answer_that_takes_twenty_minutes_is_waited_for(trial, endpoint, plain, wire, monkeypatch, flags):
    replay = replaying(kiosk_solutions())

    def answer(request):
        monkeypatch.setattr(asyncio.BaseEventLoop, "time", lambda loop: time.monotonic() + 20 * 60)
        return replay(request)

    endpoint.answer = answer
    assert ended(trial(*flags)) == ("pass", "done") and len(endpoint.requests) == 8


@pytest.mark.parametrize("is_hosted", [True, False])
def test_a_provider_that_begins_its_streams_at_once_is_not_waited_for_as_long(
    trial, endpoint, plain, wire, pause, monkeypatch, is_hosted
):
    monkeypatch.setattr(timeouts, "_MAX_PAUSE", 0.3)
    if is_hosted:
        provider = provider_of(endpoint.model)
        address = endpoint.url.removesuffix("/v1") if wire == "messages" else endpoint.url
        monkeypatch.setitem(PROVIDERS, provider.name, replace(provider, url=address, needs_key=True))
        monkeypatch.setenv(provider.key_variable, "sk-made-up")

    def answer(request):
        if len(endpoint.requests) == 1:
            pause(0.6)
        return says("", "content_filter")

    endpoint.answer = answer
    failed = trial()["usage"]["agent"].get("failed_requests", 0)
    assert failed == (1 if is_hosted and wire != "chat" else 0)


def test_a_stream_that_still_flows_at_the_limit_is_the_agents_timeout(trial, endpoint, wire, pause):
    endpoint.answer = lambda request: Stream(endless(wire, pause))
    row = trial("--timeout", 1, *PRICED)
    assert (*ended(row), len(endpoint.requests)) == ("fail", "timeout", 1) and row["cost"] >= 0.02
    assert any(event["kind"] == "reasoning" and THOUGHT * 5 in event["text"] for event in row["events"])


def test_a_dry_run_shows_an_endless_answer_and_gives_up_on_it(cli, endpoint, plain, wire, pause, monkeypatch):
    monkeypatch.setattr(probe, "_MAX_ANSWER_LENGTH", 0.4)
    monkeypatch.setattr(probe, "_SECONDS_BETWEEN_LINES", 0)
    endpoint.answer = LocalServer()
    endpoint.script(Stream(endless(wire, pause)))
    done = cli("eval", plain.task.id, "--domain", "kiosk", "--dry-run", *endpoint.flags, status=3)
    assert "thinks without end" in done.out and "tokens streaming" in done.err


def test_silent_thinking_that_ends_after_the_limit_is_the_agents_timeout(trial, endpoint, plain, wire, pause):
    def thinking():
        first, *rest = events_of(wire, plain.turns[0])
        yield first
        began = time.monotonic()
        while time.monotonic() < began + 1.1 and pause(0.02):
            yield PING
        yield from rest

    endpoint.script(Stream(thinking()))
    assert ended(trial("--timeout", 1)) == ("fail", "timeout") and len(endpoint.requests) == 1


def test_waiting_for_a_servers_only_slot_is_neither_the_agents_time_nor_a_stall(cli, endpoint, wire, pause):
    slot = threading.Lock()

    def served():
        with slot:
            events = events_of(wire, calls(("end_conversation", {}), thought=THOUGHT))
            for event in events:
                pause(0.25 / len(events))
                yield event

    endpoint.answer = lambda request: Stream(served())
    summary = run_all(cli, endpoint, "-n", 1, "-k", 6, "--timeout", 1)
    assert (summary["stop_reasons"], summary["usage"]["agent"].get("failed_requests", 0)) == ({"done": 6}, 0)


def test_a_user_model_that_never_stops_is_not_the_agents_fault(trial, endpoint, side, pause, monkeypatch):
    monkeypatch.setattr("thinkingbox.models.endpoint.PATIENCE", 0.15)
    endpoint.answer = lambda request: says("What is your id?")
    side.answer = lambda request: Stream(endless("chat", pause))
    assert trial(*side.flags_as("user"), status=3)["outcome"] == "error"


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Your organization must be verified to stream this model."),
        error(400, "This model doesn't support tool use in streaming mode."),
        error(403, "User: arn:aws:iam::1:user/u is not authorized to perform: bedrock:InvokeModelWithResponseStream"),
        error(500, "Cannot use tools with stream"),
        Http(422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]}),
        Stream([(None, {"error": {"message": "Streaming is not supported."}})]),
    ],
)
def test_a_server_that_cannot_stream_is_learned_once(cli, endpoint, wire, refusal):
    answer, crowd = replaying(kiosk_solutions()), threading.Barrier(4)
    endpoint.answer = lambda request: (crowd.wait(30), refusal)[1] if request.get("stream") else answer(request)
    summary = run_all(cli, endpoint, "-n", 1, "-k", 4, "-c", 4, "--max-retries", 0)
    assert (summary["passed"], summary["replaced_attempts"]) == (4, 0)
    assert sum("stream" in request or "stream_options" in request for request in endpoint.requests) == 4


def test_a_server_that_ignores_the_request_for_a_stream_works(trial, endpoint, plain, wire):
    endpoint.script(*(Http(200, getattr(wires, wire)(turn)) for turn in plain.turns))
    assert ended(trial()) == ("pass", "done") and len(endpoint.requests) == 8


def test_a_server_that_only_streams_and_takes_no_options_works(trial, endpoint):
    replay = replaying(kiosk_solutions())

    def answer(request):
        if "stream_options" in request:
            return error(400, "Unrecognized request argument supplied: stream_options")
        return replay(request) if request.get("stream") else error(400, "This model only support stream mode")

    endpoint.answer = answer
    assert ended(trial()) == ("pass", "done") and len(endpoint.requests) == 2 + 8


def test_a_refusal_that_speaks_of_streaming_by_chance_does_not_end_it(trial, endpoint, plain, wire):
    faults = [error(502, "The stream is not supported by any healthy upstream"), error(500, "Stream closed")]
    echo = error(400, "1 validation error: {'input': {'stream': True}}")
    endpoint.script(*faults, echo, error(500, "Down"), *plain.turns)
    assert ended(trial()) == ("pass", "done")
    assert [bool(request.get("stream")) for request in endpoint.requests] == [True] * 3 + [False] + [True] * 8


@pytest.mark.parametrize(
    ("answered", "fault"),
    [
        (0, error(424, "An error occurred while streaming the response. Retry your request.")),
        (1, error(400, "The stream was reset")),
    ],
    ids=["an outage", "a refusal after a stream"],
)
def test_one_transient_error_does_not_end_streaming(trial, endpoint, plain, wire, answered, fault):
    endpoint.script(*plain.turns[:answered], fault, *plain.turns[answered:])
    assert ended(trial()) == ("pass", "done") and endpoint.requests[-1].get("stream")


def test_a_stream_without_counts_that_ends_after_a_whole_answer_leaves_the_cost_known(cli, endpoint, wire):
    replay, numbers, is_learned = replaying(kiosk_solutions()), count(), threading.Event()

    def answer(request):
        turn = replay(request)
        if next(numbers) == 0:
            is_learned.wait(30)
        elif len(endpoint.requests) > 4:
            is_learned.set()
        return replace(turn, tokens=None) if request.get("stream") else turn

    endpoint.answer = answer
    summary = run_all(cli, endpoint, "-n", 1, "-k", 2, *PRICED)
    assert summary["passed"] == 2 and summary["cost"] is not None


def test_a_filtered_stream_without_counts_leaves_the_cost_known(trial, endpoint, plain, wire):
    endpoint.script(plain.turns[0], says("", "content_filter", tokens=None))
    assert trial(*PRICED)["cost"] >= ANSWER_COST + 0.02


def test_a_budget_holds_with_a_server_that_counts_only_whole_answers(trial, endpoint, wire):
    replay = replaying(kiosk_solutions())

    def answer(request):
        turn = replay(request)
        turn.tokens = None if request.get("stream") else turn.tokens
        return turn

    endpoint.answer = answer
    row = trial(*PRICED, "--budget", 10)
    assert ended(row) == ("pass", "done") and sum("stream" in request for request in endpoint.requests) == 1
    assert row["cost"] - row["usage"]["agent"]["assumed_cost"] == pytest.approx(7 * ANSWER_COST)


def test_a_server_that_never_counts_goes_on_streaming(trial, endpoint, plain, wire):
    for turn in plain.turns:
        turn.tokens = None
    endpoint.script(*plain.turns)
    assert ended(trial()) == ("pass", "done")
    assert ["stream" in request for request in endpoint.requests] == [True, False] + [True] * 6


def test_a_server_whose_streams_have_no_finish_reason_is_asked_for_whole_answers(trial, endpoint):
    replay, unfinished = replaying(kiosk_solutions()), Stream([*opening("chat"), streams.DONE])
    endpoint.answer = lambda request: unfinished if request.get("stream") else replay(request)
    assert ended(trial()) == ("pass", "done") and len(endpoint.requests) == 2 + 8


def test_streaming_can_be_turned_off(trial, endpoint, plain, wire):
    endpoint.script(*plain.turns)
    assert ended(trial("-M", "stream=false")) == ("pass", "done")
    assert not any("stream" in request or "stream_options" in request for request in endpoint.requests)


def test_streaming_that_was_asked_for_is_not_given_up(cli, endpoint, wire):
    endpoint.answer = lambda request: error(400, "Your organization must be verified to stream this model.")
    flags = ("--domain", "kiosk", "-n", 1, "-k", 1, "-M", "stream=true", *endpoint.flags)
    assert "verified to stream" in cli("eval", *flags, status=2).err
    assert all(request["stream"] for request in endpoint.requests)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_log_shows_steps_and_tokens_while_an_answer_flows(cli, endpoint, plain, pause, monkeypatch, workers):
    lines, shown, numbers = [], threading.Event(), count()

    def note(line):
        lines.append(line)
        if "1 running: 2 steps, about " in line:
            shown.set()

    def flowing():
        yield from opening("chat")
        shown.wait(30)
        yield from events_of("chat", says("", "content_filter"))

    def answer(request):
        if len(wires.history(request)) == 1:
            return plain.turns[0] if next(numbers) == 0 else says("", "content_filter")
        return plain.turns[0] if len(wires.history(request)) == 3 else Stream(flowing())

    monkeypatch.setattr(progress, "print_note", note)
    monkeypatch.setattr(progress, "_SECONDS_WITHOUT_A_LINE", 0)
    monkeypatch.setattr(driver, "SECONDS_BETWEEN_LOOKS", 0.05)
    monkeypatch.setattr(driver, "_TRIALS_WORTH_A_WORKER", 1)
    endpoint.answer = answer
    cli("eval", plain.task.id, "--domain", "kiosk", "-k", 2, "--workers", workers, "-o", "run", *endpoint.flags)
    assert shown.is_set() and "tokens streaming" in "".join(lines) and "running" not in lines[-1]
