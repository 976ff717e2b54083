"""Each error in provider_errors.yaml is on its right side."""

import asyncio
import json
import traceback
from pathlib import Path
from typing import NamedTuple

import anthropic
import httpx2
import openai
import pytest
import yaml

from tests.support.endpoint import Http
from thinkingbox.agents.provider_outages import outage_behind, outage_in_traceback
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.errors.bodies import error_in, read_error
from thinkingbox.models.errors.causes import MODEL_FAILURES
from thinkingbox.models.errors.classifier import ErrorClassifier
from thinkingbox.models.errors.exceptions import OutOfQuota, RateLimited, RequestRejected, TransientError
from thinkingbox.models.interface import ChatStopped, UsageMeter
from thinkingbox.models.model import Model
from thinkingbox.models.providers.quirks import quirks_in


class Row(NamedTuple):
    side: str
    provider: str
    status: int
    source: str
    body: object
    room: int | None = None


def rows():
    table = yaml.safe_load(Path(__file__).with_name("provider_errors.yaml").read_text(encoding="utf-8"))
    for side, entries in table.items():
        for entry in entries:
            row = Row(side, *entry)
            yield row._replace(body={"error": {"message": row.body}}) if isinstance(row.body, str) else row


ROWS = list(rows())


def side_of(exception):
    if isinstance(exception, OutOfQuota):
        return "no_credit" if "no credit left" in str(exception) else "quota"
    if isinstance(exception, RequestRejected):
        if exception.output_limit:
            return "lower_limit"
        return "over_rate_limit" if "waiting cannot help" in str(exception) else "rejected"
    if isinstance(exception, TransientError):
        return "busy" if isinstance(exception, RateLimited) else "outage"
    assert isinstance(exception, ChatStopped)
    return exception.reason


def explained(status, body, **headers):
    classifier = ErrorClassifier(ModelSpec(name="vllm/m", base_url="http://127.0.0.1:1/v1"), str)
    if status == 200:
        return classifier.classify_within(error_in(body), httpx2.Headers(headers), "/")
    return classifier.classify(status, json.dumps(body), httpx2.Headers(headers), "/")


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row.side}-{row.provider}-{row.status}")
def test_each_error_gets_its_right_cause(row):
    exception = explained(row.status, row.body)
    assert side_of(exception) == row.side
    if row.room:
        assert row.room / 2 <= exception.output_limit + 1 <= row.room


def send(endpoint, row):
    """Serve the row over HTTP. An error after HTTP 200 comes as the only event of a stream, except MiniMax's."""
    if row.status == 200 and "base_resp" not in row.body:
        event = f"event: error\ndata: {json.dumps(row.body)}\n\n"
        endpoint.answer = lambda request: Http(200, event, {"Content-Type": "text/event-stream"})
    else:
        endpoint.answer = lambda request: Http(row.status, row.body)


def test_over_http_an_error_that_ends_a_trial_or_the_run_does_so_at_the_first_request(endpoint, wire):
    planted = {"error": {"message": "error parsing tool call: raw='stream is not supported, roles must alternate'"}}
    rows = [row for row in ROWS if row.side in (*MODEL_FAILURES, "no_credit", "quota")]
    rows += [Row("malformed_call", "Ollama", status, "invented", planted) for status in (200, 400, 500)]
    address = endpoint.url.removesuffix("/v1") if wire == "messages" else endpoint.url
    wrong = []

    async def ask_each():
        async with Model(
            ModelSpec(name=endpoint.model, base_url=address, settings={"max_tokens": 9}), "agent", 0
        ) as model:
            for row in rows:
                send(endpoint, row)
                endpoint.requests.clear()
                chat = model.start("Be brief.", [], UsageMeter())
                chat.add_user("Hello.")
                with pytest.raises((ChatStopped, InputError)) as raised:
                    await chat.next_turn()
                if (side_of(raised.value), len(endpoint.requests)) != (row.side, 1):
                    wrong.append(f"{row[:3]}: {raised.value!r} after {len(endpoint.requests)} requests")

    asyncio.run(ask_each())
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("sdk", [openai, anthropic], ids=["openai", "anthropic"])
def test_the_same_error_is_on_the_same_side_in_a_custom_agent(endpoint, sdk):
    request = {"model": "m", "messages": [{"role": "user", "content": "Hello."}], "max_tokens": 9, "stream": True}
    address = endpoint.url if sdk is openai else endpoint.url.removesuffix("/v1")
    wrong = []
    with sdk.Client(base_url=address, api_key="none", max_retries=0) as client:
        ask = client.chat.completions.create if sdk is openai else client.messages.create
        for row in (row for row in ROWS if "base_resp" not in row.body):  # The SDKs raise nothing for these.
            if row.side == "rejected" and row.status == 500:  # Only our own loop can send another form.
                continue
            send(endpoint, row)
            with pytest.raises(sdk.APIError) as raised:
                list(ask(**request))
            found = [outage_behind(raised.value)]
            # A traceback lacks the code of an error in a stream, and all of an error that is only a text.
            if row.status != 200 and not (isinstance(row.body, dict) and isinstance(row.body.get("error"), str)):
                found.append(outage_in_traceback("".join(traceback.format_exception(raised.value))))
            is_outage = row.side in ("busy", "outage", "no_credit", "quota", "over_rate_limit")
            if any(bool(outage) != is_outage for outage in found):
                wrong.append(f"{row.side} {row.provider} {row.status}: {found}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("status", "echo", "side"),
    [
        (400, lambda text: {"error": {"message": f"Invalid value: '{text}'. Supported values are: 'user'."}}, "rejected"),
        (400, lambda text: {"error": {"message": f"Unknown tool `{text}`"}}, "rejected"),
        (400, lambda text: {"message": f"Function name was {text} but must be a-z, A-Z, 0-9"}, "rejected"),
        (400, lambda text: {"error": {"message": f"Invalid JSON in tool call arguments: {text}"}}, "rejected"),
        (400, lambda text: {"message": str([{"type": "missing", "loc": ["body"], "input": {"message": text}}])}, "rejected"),
        (422, lambda text: {"detail": [{"type": "missing", "msg": "Field required", "input": text}]}, "rejected"),
        (403, lambda text: {"error": {"message": f"Blocked by a guardrail: {text}"}}, "rejected"),
        (400, lambda text: {"error": {"code": "tool_use_failed", "failed_generation": text}}, "malformed_call"),
        (500, lambda text: {"error": {"message": f"error parsing tool call: raw='{text}'"}}, "malformed_call"),
        (200, lambda text: {"error": {"code": 500, "message": f"Failed to parse input at pos 0: {text}"}}, "malformed_call"),
        (400, lambda text: {"error": {"message": "prompt is too long"}, "request": text}, "context_overflow"),
        (500, lambda text: {"error": {"message": f"The worker died on input: {text}"}}, "outage"),
        (429, lambda text: {"error": {"message": "Slow down", "metadata": {"input": text}}}, "busy"),
    ],
)  # fmt: skip
def test_words_that_a_server_repeats_from_the_request_do_not_move_the_blame(status, echo, side):
    planted = [text for row in ROWS for text in (read_error(row.body).message, json.dumps(row.body))]
    planted.append('{"retryDelay": "86400s"}')
    if (
        side == "outage"
    ):  # A template's refusal is looked for in the whole message, and is not the agent's fault either.
        planted = [text for text in planted if not quirks_in(text)]
    assert {text: found for text in planted if (found := side_of(explained(status, echo(text)))) != side} == {}


@pytest.mark.parametrize(("seconds", "side"), [("60", "busy"), ("86400", "quota")])
def test_a_rate_limit_that_asks_for_a_day_is_a_quota(seconds, side):
    assert side_of(explained(429, {"error": {"code": "429"}}, **{"retry-after": seconds})) == side


@pytest.mark.parametrize(
    "body", ["", "null", "[]", "7", '{"error": 7}', '{"error": {"code": {}, "message": []}}', "[" * 9999]
)
def test_a_body_of_any_shape_is_read(body):
    classifier = ErrorClassifier(ModelSpec(name="vllm/m"), str)
    assert isinstance(classifier.classify(400, body, httpx2.Headers(), "/").failure, InputError)
