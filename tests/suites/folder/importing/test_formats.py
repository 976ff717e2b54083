"""Every format of recording gives the same conversation."""

import asyncio
import json
import random
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support.recordings import (
    RECORDED_AT,
    REFUND,
    anthropic,
    genai,
    openai_chat,
    openai_responses,
    requests,
    write_lines,
)
from tests.support.suites import write
from thinkingbox import InputError
from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.suites.folder.importing.conversation import Call
from thinkingbox.suites.folder.importing.reading import read_conversations

OTHER = [("user", "I want to return my kettle."), ("agent", "Which order is it?"), ("user", "None."), ("agent", "Oh.")]


def read(*files):
    errors = ErrorCollector()
    conversations = read_conversations([Path(file) for file in files], errors)
    try:
        errors.raise_any()
    except InputError as error:
        return conversations, str(error)
    return conversations, ""


def as_written(conversation):
    return [
        (item.tool, item.arguments, item.result) if isinstance(item, Call) else (item.role, item.text)
        for item in conversation.items
    ]


def chats_in(*files):
    conversations, errors = read(*files)
    assert not errors
    return list(map(as_written, conversations))


def otlp_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": otlp_pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(otlp_value, value))}}
    return {} if value is None else {"intValue" if isinstance(value, int) else "stringValue": str(value)}


def otlp_pairs(attributes):
    return [{"key": name, "value": otlp_value(value)} for name, value in attributes.items()]


def span(number, attributes, trace=None, **more):
    return {
        "traceId": f"{trace or number + 1:032x}",
        "spanId": f"{number + 1:016x}",
        "name": "chat",
        "startTimeUnixNano": str((RECORDED_AT + number) * 10**9),
        "attributes": otlp_pairs({"gen_ai.operation.name": "chat"} | attributes),
        **more,
    }


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def with_messages(history, response, encode=json.dumps):
    return {"gen_ai.input.messages": encode(history), "gen_ai.output.messages": encode([response])}


def flattened(prefix, value):
    if not isinstance(value, dict | list):
        return {} if value is None else {prefix.replace(".function.", "."): value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: item for key, part in parts for name, item in flattened(f"{prefix}.{key}", part).items()}


def log_records(number, history, response):
    bodies = [(f"gen_ai.{each['role']}.message", {k: v for k, v in each.items() if k != "role"}) for each in history]
    ids = {key: span(number, {})[key] for key in ("traceId", "spanId")}
    records = [
        ids | {"eventName": name, "body": otlp_value(body)}
        for name, body in [*bodies, ("gen_ai.choice", {"index": 0, "message": response})]
    ]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


def chained(chat):
    """Requests of the Responses API that send only what is new."""
    sent = 0
    for number, (history, response) in enumerate(requests(openai_responses(chat))):
        request = {"input": history[sent:], "previous_response_id": f"{id(chat)}-{number - 1}" if number else None}
        yield {"request": request, "response": {"id": f"{id(chat)}-{number}", "output": [response]}}
        sent = len(history) + 1


def numbered(messages):
    return [(len(messages) * 100 + number, *request) for number, request in enumerate(requests(messages))]


FORMS = {
    "chat list": lambda chat: [openai_chat(chat)],
    "chat, one message to a line": openai_chat,
    "fine-tuning row": lambda chat: [{"messages": openai_chat(chat), "tools": []}],
    "chat log": lambda chat: [
        {"request": {"body": json.dumps({"messages": history})}, "response": {"choices": [{"message": response}]}}
        for history, response in requests(openai_chat(chat))
    ],
    "responses items": lambda chat: [[{"type": "reasoning", "summary": []}, *openai_responses(chat)]],
    "responses log": lambda chat: [
        {"input": history, "output": [response]} for history, response in requests(openai_responses(chat))
    ],
    "responses chain": chained,
    "anthropic request": lambda chat: [{"system": [{"type": "text", "text": "Be kind."}], "messages": anthropic(chat)}],
    "anthropic log": lambda chat: [
        {"request": {"messages": history}, "response": response | {"type": "message"}}
        for history, response in requests(anthropic(chat))
    ],
    "spans": lambda chat: [otlp(span(n, with_messages(*request))) for n, *request in reversed(numbered(genai(chat)))],
    "structured spans": lambda chat: [
        otlp(*(span(n, with_messages(*each, list)) for n, *each in numbered(genai(chat))))
    ],
    "indexed attributes": lambda chat: [
        otlp(span(n, flattened("gen_ai.prompt", history) | flattened("gen_ai.completion", [response])))
        for n, history, response in numbered(openai_chat(chat))
    ],
    "message events": lambda chat: [
        entry for n, *request in numbered(openai_chat(chat)) for entry in (log_records(n, *request), otlp(span(n, {})))
    ],
    "content events": lambda chat: [
        otlp(
            span(
                n,
                {},
                events=[
                    {"name": "gen_ai.content.prompt", "attributes": otlp_pairs({"gen_ai.prompt": json.dumps(history)})},
                    {"name": "completion", "attributes": otlp_pairs({"gen_ai.completion": json.dumps([response])})},
                ],
            )
        )
        for n, history, response in numbered(openai_chat(chat))
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_conversations_that_were_recorded(form):
    entries = [*FORMS[form](REFUND), *FORMS[form](OTHER)]
    write_lines("lines.txt", entries)
    write("array.txt", json.dumps(entries, indent=2).replace("\n", "\r\n").encode("utf-16"))
    for file in ("lines.txt", "array.txt"):
        assert sorted(chats_in(file), key=len) == [OTHER, REFUND]


def test_the_spans_of_a_real_framework_in_the_console_exporters_form():
    pydantic_ai = pytest.importorskip("pydantic_ai")
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
    from pydantic_ai.capabilities import Instrumentation
    from pydantic_ai.models.function import FunctionModel

    chat = [*REFUND[:3], ("get_order", {"order_id": "ORD-1"}, "No such order."), *REFUND[3:]]
    parts = iter(
        pydantic_ai.TextPart(rest[0]) if who == "agent" else pydantic_ai.ToolCallPart(who, rest[0])
        for who, *rest in chat
        if who != "user"
    )
    results = iter(item[2] for item in chat if len(item) == 3)

    def answer(order_id: str, amount_cents: int = 0):
        result = next(results)
        if isinstance(result, str):
            raise pydantic_ai.ModelRetry(result)
        return result

    with Path("spans.json").open("w") as out:
        provider = TracerProvider()
        provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=out)))
        agent = pydantic_ai.Agent(
            FunctionModel(lambda *_: pydantic_ai.ModelResponse(parts=[next(parts)])),
            tools=[pydantic_ai.Tool(answer, name=name) for name in ("get_order", "issue_refund")],
            capabilities=[Instrumentation(pydantic_ai.InstrumentationSettings(tracer_provider=provider))],
        )

        async def talk():
            history = None
            for text in (item[1] for item in chat if item[0] == "user"):
                history = (await agent.run(text, message_history=history)).all_messages()

        asyncio.run(talk())
    [conversation], errors = read("spans.json")
    assert [call.failed for call in conversation.calls] == [True, False, False] and not errors
    assert as_written(replace(conversation, items=conversation.items[:3] + conversation.items[4:])) == REFUND
    assert abs((datetime.now(UTC) - conversation.time).total_seconds()) < 3600


def test_a_conversation_whose_requests_repeat_little_history_is_joined_by_its_id():
    spans = [
        span(n, with_messages(history[-3:], response) | {"gen_ai.conversation.id": "c1"})
        for n, (history, response) in enumerate(requests(genai(REFUND)))
    ]
    title = [{"role": "system", "content": "Write a title."}, {"role": "user", "content": "A kettle"}]
    spans.append(span(9, with_messages(title, {"content": "Kettle"}) | {"gen_ai.conversation.id": "c1"}))
    [conversation], _ = read(write_lines("a.json", [otlp(*spans[:2])]), write_lines("b.json", [otlp(*spans[2:])]))
    assert as_written(conversation) == REFUND
    assert conversation.time.replace(second=0) == datetime(2027, 3, 10, 10, tzinfo=UTC)


def test_an_agents_span_gets_its_calls_from_the_spans_of_its_tools():
    def tool(number, name, arguments, result, **more):
        attributes = {"name": name, "call.arguments": json.dumps(arguments), "call.result": json.dumps(result)}
        attributes = {f"gen_ai.tool.{key}": value for key, value in attributes.items()}
        return span(number, attributes | {"gen_ai.operation.name": "execute_tool"}, trace=1, **more)

    asked, answered = genai([REFUND[0], REFUND[-1]])
    agent = span(0, with_messages([asked], answered) | {"gen_ai.operation.name": "invoke_agent"})
    tools = [tool(2, *REFUND[6]), tool(1, *REFUND[3], status={"code": 2})]
    [conversation], _ = read(write_lines("a.json", [otlp(*tools, agent)]))
    assert as_written(conversation) == [REFUND[0], REFUND[3], REFUND[6], REFUND[-1]]
    assert [call.failed for call in conversation.calls] == [True, False]


def test_parallel_results_in_another_order_find_their_calls():
    uses = [{"type": "tool_use", "id": name, "name": name, "input": {}} for name in "ab"]
    results = [{"type": "tool_result", "tool_use_id": name, "content": name, "is_error": name == "a"} for name in "ba"]
    messages = [{"role": "assistant", "content": uses}, {"role": "user", "content": results}]
    [conversation], _ = read(write_lines("a.json", [messages]))
    assert conversation.items == [Call("a", "a", {}, "a", failed=True), Call("b", "b", {}, "b")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"messages": [{"role": "user", "content": "cut', "This is not valid JSON"),
        ("INFO started", "This is not valid JSON"),
        ('{"messages": [{"content": "Hi"}]}', "Message 1 has no role"),
        ('{"messages": [{"role": "assistant", "tool_calls": [{}]}]}', "Message 1 has a tool call with no name"),
        ('{"level": "info"}', "This is no conversation"),
        ("[" * 100_000, "This JSON is nested too deeply"),
        ('{"input": "Hi", "previous_response_id": "r1"}', "This continues the response 'r1'"),
        (json.dumps(otlp(span(0, {}))), "These spans hold no messages"),
        (json.dumps(otlp(span(0, {"gen_ai.input.messages": '[{"role": "us'}))), "Its messages are cut off"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_line_is_reported_and_the_others_are_read(line, cause):
    first, last = (json.dumps({"messages": openai_chat(chat)}) for chat in (REFUND, OTHER))
    conversations, errors = read(write("log.jsonl", f"{first}\n{line}\n{last}\n"))
    assert errors.startswith("log.jsonl, line 2: ") and cause in errors and "\n" not in errors
    assert [(each.place.line, as_written(each)) for each in conversations] == [(1, REFUND), (3, OTHER)]


def test_a_bad_conversation_in_a_list_has_its_own_line():
    conversations, errors = read(write("a.json", f'[\n {json.dumps(anthropic(OTHER))},\n {{"messages": [1]}}\n]'))
    assert len(conversations) == 1 and errors == "a.json, line 3: Message 1 has no role."


@pytest.mark.parametrize("form", FORMS)
def test_a_wrong_value_anywhere_never_crashes_the_reader(form):
    def slots(data):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield data, key
            if isinstance(value, dict | list):
                yield from slots(value)

    draw = random.Random(form)
    for _ in range(25):
        entries = json.loads(json.dumps(list(FORMS[form](REFUND))))
        for holder, key in draw.sample(list(slots(entries)), 3):
            holder[key] = draw.choice([None, 7, True, "", "[", [], [None], [[]], {}, {"type": []}])
        conversations, errors = read(write_lines("a.json", entries))
        assert all(line.startswith(("a.json, line", "  also")) for line in errors.splitlines())
        assert all(isinstance(call.arguments, dict) for each in conversations for call in each.calls)
