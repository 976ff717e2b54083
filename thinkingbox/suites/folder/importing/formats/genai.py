"""Finds the messages and tool calls in spans, by OpenTelemetry's conventions for generative AI.

The conventions have had three forms: an attribute for each field, such as `gen_ai.prompt.0.role`; then an event for
each message, such as `gen_ai.user.message`; and now `gen_ai.input.messages` and `gen_ai.output.messages`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.records.serialization import Json
from thinkingbox.suites.folder.importing.conversation import Call, Exchange, Item
from thinkingbox.suites.folder.importing.formats.messages import (
    Unreadable,
    decoded,
    first_of,
    read_messages,
    result_data,
)
from thinkingbox.suites.folder.importing.formats.spans import Span

_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
_OPERATION = "gen_ai.operation.name"
_AROUND_MODELS = ("invoke_agent", "invoke_workflow")
_CONVERSATION_IDS = ("gen_ai.conversation.id", "session.id")
_NO_CONTENT = (
    "These spans hold no messages. Switch on the capture of content in your instrumentation, often with "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT, and export its log records too."
)


def read_exchanges(spans: Sequence[Span], errors: ErrorCollector) -> Iterator[Exchange]:
    """Yield an exchange for each request to a model. Spans about anything else, such as HTTP, are passed over."""
    traces = defaultdict(list)
    for span in sorted(spans, key=lambda span: span.time.timestamp() if span.time else 0):
        traces[span.trace_id].append(span)
    for trace in traces.values():
        with errors:
            yield from _read_trace(trace)


def _read_trace(trace: Sequence[Span]) -> list[Exchange]:
    tools = [span for span in trace if span.attributes.get(_OPERATION) == "execute_tool"]
    agents = [span for span in trace if span.attributes.get(_OPERATION) in _AROUND_MODELS]
    models = [span for span in trace if span.attributes.get(_OPERATION) not in ("execute_tool", *_AROUND_MODELS)]
    exchanges = list(filter(None, map(_exchange, models)))
    if not exchanges:  # An agent's span has only what the user saw, so the calls come from their own spans.
        exchanges = list(filter(None, map(_exchange, agents)))[:1]
        calls = list(map(_call_of, tools))
        exchanges = [
            each
            if any(isinstance(item, Call) for item in each.response)
            else replace(each, response=[*calls, *each.response])
            for each in exchanges
        ]
    if not exchanges and (tools or agents or any(span.attributes.get(_OPERATION) == "chat" for span in models)):
        raise trace[0].place.error(_NO_CONTENT)
    ids = (first_of(span.attributes, *_CONVERSATION_IDS) for span in trace)
    shared_id = str(next(filter(None, ids), ""))
    outcomes = {call.id: call for call in map(_call_of, tools) if call.id}
    return [
        replace(
            each,
            history=_with_outcomes(each.history, outcomes),
            response=_with_outcomes(each.response, outcomes),
            conversation_id=each.conversation_id or shared_id,
        )
        for each in exchanges
    ]


def _call_of(span: Span) -> Call:
    attributes = span.attributes
    arguments = decoded(first_of(attributes, "gen_ai.tool.call.arguments", "tool_arguments"))
    return Call(
        id=str(attributes.get("gen_ai.tool.call.id") or ""),
        tool=str(attributes.get("gen_ai.tool.name")),
        arguments=arguments if isinstance(arguments, dict) else {},
        result=result_data(first_of(attributes, "gen_ai.tool.call.result", "tool_response")),
        failed=span.failed or "error.type" in attributes,
    )


def _with_outcomes(items: Sequence[Item], outcomes: dict[str, Call]) -> list[Item]:
    """Add what only a tool's own span knows: whether it failed, and the result of a call that no request came after."""
    return [
        replace(item, result=outcomes[item.id].result, failed=item.failed or outcomes[item.id].failed)
        if isinstance(item, Call) and item.id in outcomes
        else item
        for item in items
    ]


def _exchange(span: Span) -> Exchange | None:
    fields = span.attributes.copy()
    for _, attributes in span.events:  # The same attributes may be on an event, to keep them off the span.
        fields |= attributes
    history, response = _from_events(span)
    history = first_of(fields, "gen_ai.input.messages", "gen_ai.prompt") or _indexed(fields, "gen_ai.prompt") or history
    choices = decoded(first_of(fields, "gen_ai.output.messages", "gen_ai.completion"))
    response = choices or _indexed(fields, "gen_ai.completion") or response
    if not history:
        return None
    try:
        if isinstance(history, str) and history.startswith("[{") and isinstance(decoded(history), str):
            raise Unreadable("Its messages are cut off. Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT.")
        prompt = read_messages([{"role": "system", "parts": decoded(fields.get("gen_ai.system_instructions"))}])
        if isinstance(response, str):
            response = [{"content": response}]
        if isinstance(response, list):
            response = [{"role": "assistant"} | each if isinstance(each, dict) else each for each in response]
        return Exchange(
            span.place,
            [*prompt, *read_messages(decoded(history))],
            read_messages(response),
            time=span.time,
            conversation_id=str(first_of(fields, *_CONVERSATION_IDS) or ""),
            trace_id=span.trace_id,
        )
    except Unreadable as problem:
        raise span.place.error(f"A span of the trace {span.trace_id} cannot be read. {problem}") from None


def _from_events(span: Span) -> tuple[list[Json], list[Json]]:
    """Return the messages of the request and of the response, from events that hold one each."""
    history, choices = [], []
    for name, attributes in span.events:
        inner = decoded(attributes.get("gen_ai.event.content"))
        body = inner if isinstance(inner, dict) else attributes
        message = decoded(body.get("message"))
        if (role := _MESSAGE_EVENT.fullmatch(name)) and body.keys() & {"content", "tool_calls"}:
            history.append({"role": role[1]} | body)
        elif name == "gen_ai.choice":
            choices.append(message if isinstance(message, dict) else {"content": message})
    return history, choices[:1]


def _indexed(attributes: Json, prefix: str) -> list[Json]:
    """Return the list that attributes such as `PREFIX.0.role` and `PREFIX.0.tool_calls.1.name` spell out."""
    items: dict[int, Json] = defaultdict(dict)
    for name, value in attributes.items():
        if found := re.fullmatch(rf"{re.escape(prefix)}\.(\d{{1,6}})\.(.+)", name):
            items[int(found[1])][found[2].removeprefix("function.")] = value
    listed = [items[index] for index in sorted(items)]
    return [
        item | {"content": _blocks(item.get("content")), "tool_calls": _indexed(item, "tool_calls")} for item in listed
    ]


def _blocks(content: Any) -> Any:
    """Return the blocks of a message whose content was flattened to JSON text, and any other content as it is."""
    blocks = decoded(content)
    if isinstance(blocks, list) and blocks and all(first_of(block, "type") for block in blocks):
        return blocks
    return content
