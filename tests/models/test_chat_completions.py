import json
import socket
import threading
from pathlib import Path

import pytest

from tests.support.attempts import Plain
from tests.support.endpoint import DROP, Http, calls, replaying, says, turn_of
from thinkingbox.agents.loop import NUDGE
from thinkingbox.models import retrying


@pytest.fixture
def plain(endpoint, monkeypatch):
    monkeypatch.setattr(retrying, "_FIRST_WAIT", 0.001)
    plain = Plain()
    plain.turns = [turn_of(step.plain()) for step in plain.steps]
    return plain


@pytest.fixture
def trial(cli, endpoint, plain):
    def run(*flags, status=0):
        cli("eval", plain.task.id, "--domain", "kiosk", "-k", "1", "-o", "run", *endpoint.flags, *flags, status=status)
        return cli("export", "run").lines[0]

    return run


def ended(row):
    return row["outcome"], row["stop_reason"]


def error(status, message, **headers):
    return Http(status, {"error": {"message": message}}, headers)


def test_a_request_holds_the_prompt_the_opening_the_tools_and_no_sampling_setting(trial, endpoint, plain, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    endpoint.script(*plain.turns)
    assert ended(trial()) == ("pass", "done")
    first, last = endpoint.requests[0], endpoint.requests[-1]
    assert set(first) == {"model", "messages", "tools"} and first["model"] == "org/some-model"
    assert first["messages"] == [
        {"role": "system", "content": plain.task.instructions},
        {"role": "user", "content": plain.task.opening},
    ]
    assert {"pay", "search_policy", "end_conversation"} < {tool["function"]["name"] for tool in first["tools"]}
    assert last["messages"][:2] == first["messages"] and len(last["messages"]) == 2 + 2 * len(plain.steps)
    assert set(endpoint.keys) == {"Bearer sk-made-up"}
    assert b"sk-made-up" not in Path("run/run.sqlite").read_bytes()


@pytest.mark.parametrize("call_id", ["same", None])
def test_several_calls_in_a_turn_run_in_order_and_each_result_answers_its_call(trial, endpoint, plain, call_id):
    batch = calls(*((step.tool, step.arguments) for step in plain.steps[2:-1]), call_id=call_id)
    endpoint.script(*plain.turns[:2], batch, plain.turns[-1])
    assert ended(trial()) == ("pass", "done")
    history = endpoint.requests[-1]["messages"]
    asked = [sent["id"] for message in history for sent in message.get("tool_calls", [])]
    assert asked == [message["tool_call_id"] for message in history if message["role"] == "tool"]
    assert len(set(asked)) == len(asked) == 5


def test_words_sent_along_with_a_call_count_as_said(trial, endpoint, plain):
    endpoint.script(*plain.turns[:-1], calls(("end_conversation", {}), text=plain.tell.say))
    assert ended(trial()) == ("pass", "done")


@pytest.mark.parametrize("shape", ["tag", "part"])
def test_reasoning_is_sent_back_and_is_not_speech(trial, endpoint, plain, shape):
    parts = [{"type": "reasoning", "text": plain.tell.say}, {"type": "text", "text": "Done."}]
    content = parts if shape == "part" else f"<think>{plain.tell.say}</think>Done."
    endpoint.script(*plain.turns[:-1], says(content, reasoning_details=[{"signature": "abc"}]))
    assert {finding["kind"] for finding in trial()["findings"]} == {"reply"}
    sent_back = endpoint.requests[-1]["messages"][-2]
    assert (sent_back["content"], sent_back["reasoning_details"]) == (content, [{"signature": "abc"}])


def test_arguments_that_are_not_json_are_a_tool_error_and_the_history_stays_valid(trial, endpoint, plain):
    endpoint.script(calls(("pay", '{"cents": 5,')), says(None, tool_calls=[{"function": "pay"}]), *plain.turns)
    row = trial()
    assert ended(row) == ("pass", "done")
    assert (row["events"][1]["arguments"], row["events"][1]["error"]) == ('{"cents": 5,', True)
    sent, answer = endpoint.requests[1]["messages"][2:]
    assert json.loads(sent["tool_calls"][0]["function"]["arguments"]) and answer["content"].startswith("Error:")


def test_an_empty_turn_gets_one_nudge_and_is_never_sent_back(trial, endpoint):
    endpoint.script(says(" "), says(None))
    assert ended(trial()) == ("fail", "empty_turns")
    assert endpoint.requests[1]["messages"][2:] == [{"role": "user", "content": NUDGE}]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (says("I was going to", "length"), "output_limit"),
        (says(None, "content_filter"), "content_filter"),
        (error(400, "This model's maximum context length is 8192 tokens."), "context_overflow"),
        (error(500, "Context size has been exceeded."), "context_overflow"),
        (Http(400, {"error": {"code": "tool_use_failed"}}), "malformed_call"),
    ],
)
def test_the_models_own_limits_are_failures_and_are_not_retried(trial, endpoint, answer, reason):
    endpoint.script(answer)
    assert ended(trial()) == ("fail", reason) and len(endpoint.requests) == 1


def test_passing_faults_are_retried_within_the_trial(trial, endpoint, plain):
    faults = [error(429, "Slow down"), error(503, "Busy"), DROP, Http(200, "<html>"), says("", "error")]
    endpoint.script(*faults, *plain.turns)
    row = trial()
    assert (*ended(row), row["attempt"]) == ("pass", "done", 1)


def test_retry_after_is_honoured_and_is_not_the_agents_time(trial, endpoint, plain, monkeypatch):
    waits, skipped, now = [], [0.0], retrying.time.monotonic

    async def sleep(seconds):
        waits.append(seconds)
        skipped[0] += seconds

    clock = type("Clock", (), {"monotonic": staticmethod(lambda: now() + skipped[0])})
    monkeypatch.setattr(retrying, "asyncio", type("Sleeper", (), {"sleep": staticmethod(sleep)}))
    monkeypatch.setattr(retrying, "time", clock)
    monkeypatch.setattr("thinkingbox.episode.time", clock)
    endpoint.script(error(429, "Slow down", **{"Retry-After": "200"}), *plain.turns)
    assert ended(trial("--timeout", "100")) == ("pass", "done") and waits == [200]


def test_a_hang_is_given_up_on_and_is_an_error(trial, endpoint):
    released = threading.Event()
    endpoint.answer = lambda request: released.wait(30) and DROP
    try:
        assert ended(trial("--timeout", "0.2", "--max-retries", "0", status=3)) == ("error", "provider_error")
    finally:
        released.set()


def test_an_outage_replaces_the_attempt_and_the_report_counts_that(cli, trial, endpoint, plain):
    endpoint.answer = replaying({plain.task.opening: [step.plain() for step in plain.steps]})
    endpoint.script(*plain.turns[:4], error(500, "Down"), plain.turns[0], error(404, "Route flapped"))
    row = trial("--max-retries", "0")
    assert (*ended(row), row["attempt"]) == ("pass", "done", 3)
    assert cli("report", "run", "--json").json["replaced_attempts"] == 2


@pytest.mark.parametrize(
    ("status", "words"), [(401, "refused the key"), (404, "has no model 'org/some-model'"), (400, "rejected the first")]
)
def test_a_wrong_key_or_model_stops_the_run_at_once_and_leaves_the_folder_free(
    cli, endpoint, monkeypatch, status, words
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    endpoint.answer = lambda request: error(status, "Bad: sk-made-up")
    result = cli("eval", "--domain", "kiosk", "-o", "run", "-c", "4", *endpoint.flags, status=2)
    assert words in result.err and "sk-made-up" not in result.err
    assert len(endpoint.requests) <= 4 and not Path("run").exists()


def test_an_address_where_nothing_answers_is_named(cli, plain):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        result = cli("eval", "--domain", "kiosk", "-k", "1", "-m", "openai-compatible/m", "--base-url", url, status=2)
    assert f"Nothing answers at {url}" in result.err
