"""A stream is put together as the answer that would have come whole."""

import asyncio
import json

import pytest

from tests.support import streams, wires
from tests.support.endpoint import Stream, calls
from tests.support.streams import DONE
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.endpoint import Endpoint
from thinkingbox.models.pricing.billing import BillingInfo
from thinkingbox.models.providers.catalog import provider_of

RICH = calls(("look", {"name": "Zoë 😀 票"}), ("list", {}), text="One moment 😀, 请稍等.", thought="Let me see 🤔.")


def assembled(endpoint, parts, **more):
    """Return what the endpoint's client makes of a stream."""
    wire = provider_of(endpoint.model).wire
    path, url = wires.WIRES[wire], endpoint.url.removesuffix("/v1")
    endpoint.script(Stream(parts, **more))

    async def post():
        ours = Endpoint(ModelSpec(name=endpoint.model, base_url=url), None)
        content = ours.clients.encode({"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 9})
        try:
            return await ours.post(path, content, BillingInfo(), 60, lambda tokens: None, is_stream=True)
        finally:
            await ours.clients.close()

    return asyncio.run(post())


def chunk(finish_reason=None, **delta):
    return None, {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def message_of(endpoint, *deltas):
    parts = [*(chunk(**delta) for delta in deltas), chunk("stop"), DONE]
    return assembled(endpoint, parts)["choices"][0]["message"]


def fragment(name=None, arguments=None, **more):
    function = {key: value for key, value in {"name": name, "arguments": arguments}.items() if value is not None}
    return {"function": function, **more}


def whole(wire):
    more = {"service_tier": "priority", "provider": "Some Host", "system_fingerprint": "fp_1", "novel": {"a": [1]}}
    return getattr(wires, wire)(RICH) | more


def without_nulls(answer):
    return {name: value for name, value in answer.items() if value is not None}


@pytest.mark.parametrize("piece", [1, 1000])
def test_a_stream_gives_the_whole_answer(endpoint, wire, piece):
    answer = assembled(endpoint, streams.events(wire, whole(wire), piece))
    assert without_nulls(answer) == without_nulls(whole(wire))


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_bytes_may_be_split_anywhere_among_comments_and_pings(endpoint, wire, newline):
    noise = b': OPENROUTER PROCESSING\n\nevent: ping\ndata: {"type": "ping"}\n\ndata: keep-alive\n\n'
    events = [
        (name, data if isinstance(data, str) else json.dumps(data, ensure_ascii=False))
        for name, data in streams.events(wire, whole(wire), 1000)
    ]
    sent = (b"\xef\xbb\xbf" + noise + noise.join(map(streams.encoded, events)).rstrip()).replace(b"\n", newline)
    answer = assembled(endpoint, [sent[at : at + 2] for at in range(0, len(sent), 2)], content_type="application/json")
    assert without_nulls(answer) == without_nulls(whole(wire))


def test_a_surrogate_pair_may_be_split_between_events(endpoint, wire):
    events = streams.events(wire, getattr(wires, wire)(wires.Answer("\ud83d\ude00")), 1)
    if wire == "responses":  # Only the pieces are left.
        events = [event for event in events if not event[0].endswith(".done")]
        events[-1][1]["response"]["output"] = []
    assert '"😀"' in json.dumps(assembled(endpoint, events), ensure_ascii=False)


@pytest.mark.parametrize(
    "fragments",
    [
        pytest.param(
            [fragment("f", '{"a": 1}', id="x"), fragment("f", '{"a": 2}', id="y")], id="no index, as Gemini sends"
        ),
        pytest.param(
            [fragment("f", '{"a": 1}', id="x", index=0), fragment("f", '{"a": 2}', id="y", index=0)],
            id="always index 0, as Ollama has sent",
        ),
        pytest.param([fragment("f", '{"a": 1}', id=""), fragment("f", '{"a": 2}', id="")], id="no index and no id"),
        pytest.param(
            [fragment("f", id="x"), fragment(None, '{"a": 1}'), fragment("f", id="x"), fragment(None, '{"a": 2}')],
            id="one id for all",
        ),
        pytest.param(
            [
                fragment("f", '{"a"', id="x", index=1),
                fragment("f", '{"a"', id="y", index=2),
                fragment("", ": 1}", id="", index=1),
                fragment(None, ": 2}", id="made-up", index=2),
            ],
            id="interleaved, with blank and new ids",
        ),
        pytest.param(
            [
                *(fragment("f", text, id="x", index=0) for text in ('{"a"', ": 1}", "")),
                *(fragment("f", text, id="y", index=1) for text in ('{"a"', ": 2}", '{"a": 2}')),
            ],
            id="the name each time, and the whole call again",
        ),
        pytest.param(
            [
                fragment("f", "", id="x", index=0),
                fragment(None, '{"a": 1}', index=1),
                fragment("f", "", id="y", index=2),
                fragment(None, '{"a": 2}', index=3),
            ],
            id="an index for each fragment",
        ),
    ],
)
def test_fragments_of_tool_calls_find_their_call(endpoint, fragments):
    message = message_of(endpoint, *({"tool_calls": [part]} for part in fragments))
    assert [call["function"] for call in message["tool_calls"]] == [
        {"name": "f", "arguments": '{"a": 1}'},
        {"name": "f", "arguments": '{"a": 2}'},
    ]


def test_a_name_in_pieces_and_a_signature_on_its_own_belong_to_their_call(endpoint):
    signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    parts = [fragment("get_", id="x", index=0), fragment("pass", index=0), fragment(None, "{}"), signed, signed]
    message = message_of(endpoint, *({"tool_calls": [part]} for part in parts))
    assert message["tool_calls"] == [fragment("get_pass", "{}", id="x", **signed)]


def test_blocks_of_reasoning_stay_apart_though_all_have_one_index(endpoint):
    blocks = [
        {"type": "reasoning.text", "text": "One two", "signature": "a"},
        {"type": "reasoning.text", "text": "Three", "signature": "b"},
        {"type": "reasoning.summary", "summary": "In short"},
        {"type": "reasoning.encrypted", "data": "x"},
        {"type": "reasoning.encrypted", "data": "y"},
    ]
    parts = [
        {"type": "reasoning.text", "text": "One", "signature": ""},
        {"type": "reasoning.text", "text": " two"},
        {"type": "reasoning.text", "signature": "a"},
        blocks[1],
        *({"type": "reasoning.summary", "summary": text} for text in ("In ", "short")),
        *blocks[3:],
    ]
    same = {"index": 0, "format": "anthropic-claude-v1"}
    message = message_of(endpoint, *({"reasoning_details": [part | same]} for part in parts))
    assert message["reasoning_details"] == [block | same for block in blocks]


def test_texts_are_joined_and_labels_are_not(endpoint):
    deltas = [{"role": "assistant", "reasoning_content": "ha", "novel": text, "mode": "fast"} for text in "ab"]
    message = message_of(endpoint, *deltas, {"content": "Hi", "reasoning_content": None}, {"content": None})
    assert message == {"role": "assistant", "reasoning_content": "haha", "novel": "ab", "mode": "fast", "content": "Hi"}


def test_content_may_change_between_parts_and_text_as_mistrals_does(endpoint):
    def thinking(text):
        return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}

    contents = ["", [thinking("Hm, ")], [thinking("so.")], "He", "llo"]
    message = message_of(endpoint, *({"content": content} for content in contents))
    assert message["content"] == [thinking("Hm, so."), {"type": "text", "text": "Hello"}]


def test_the_last_counts_stand_and_a_blank_name_or_a_late_stop_replaces_nothing(endpoint):
    parts = [
        (None, {"model": "", "choices": [], "prompt_filter_results": []}),
        (None, chunk(content="Hi")[1] | {"model": "m", "usage": {"prompt_tokens": 9, "completion_tokens": 1}}),
        (None, chunk("length")[1] | {"model": "", "usage": {"prompt_tokens": 9, "completion_tokens": 2}}),
        (None, chunk("stop")[1] | {"usage": None}),
    ]
    answer = assembled(endpoint, parts)
    assert (answer["model"], answer["usage"]) == ("m", {"prompt_tokens": 9, "completion_tokens": 2})
    assert answer["choices"][0]["finish_reason"] == "length"


@pytest.mark.parametrize("left_out", [(), ("output_item.done",), (".done",), (".delta", "output_item.done")])
def test_a_completed_response_with_no_output_is_filled_from_its_events(endpoint, left_out):
    endpoint.speak("responses")
    events = [event for event in streams.events("responses", whole("responses")) if not event[0].endswith(left_out)]
    events[-1][1]["response"]["output"] = []
    output, expected = assembled(endpoint, events)["output"], whole("responses")["output"]
    for item in (output[1], expected[1]):
        item["content"][0].pop("annotations", None)
    assert output == expected


def test_arguments_that_are_no_object_stay_as_claude_wrote_them(endpoint):
    endpoint.speak("messages")
    answer = assembled(endpoint, streams.events("messages", wires.messages(calls(("look", '{"name": "Zo')))))
    assert answer["content"][0]["input"] == '{"name": "Zo'
