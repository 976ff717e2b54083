"""Reads a list of messages in any of four forms: OpenAI's Chat Completions and Responses, Anthropic's, and OpenTelemetry's.

The forms share most of their names and never use one in two senses, so one reader takes them all, even mixed.
"""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from thinkingbox.base.cell_values import json_in_text
from thinkingbox.base.records.serialization import Json
from thinkingbox.suites.folder.importing.conversation import ATTACHMENT, Call, Item, Message, Result

_ROLES: dict[str, Literal["system", "user", "agent"]] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "agent",
    "model": "agent",
}
_TEXTS = ("text", "input_text", "output_text", "refusal")
_CALLS = ("tool_use", "mcp_tool_use", "tool_call", "function_call", "mcp_call", "custom_tool_call")
_RESULTS = ("tool_result", "mcp_tool_result", "tool_call_response", "function_call_output", "custom_tool_call_output")
_MCP_RESULT_KEYS = {"content", "structuredContent", "isError", "_meta"}
_LONGEST_PYTHON_LITERAL = 1_000_000


class Unreadable(Exception):
    """A conversation is not in the form that it seemed to have. The others in its file may still be."""


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return "role" in value or value.get("type") in (*_CALLS, *_RESULTS, "reasoning", "mcp_list_tools")


def read_messages(messages: Any) -> list[Item]:
    if isinstance(messages, str):
        return [Message("user", messages)]
    if not isinstance(messages, list):
        raise Unreadable("The messages must be a list.")
    items: list[Item] = []
    for number, message in enumerate(messages, 1):
        try:
            items += _read_message(message)
        except Unreadable as problem:
            raise Unreadable(f"Message {number} {problem}.") from None
    return items


def _read_message(message: Any) -> Iterator[Item]:
    if not isinstance(message, dict) or not message.keys() & {"role", "type"}:
        raise Unreadable("has no role")
    if "role" not in message:  # An item of the Responses API. Reasoning and the provider's own tools are left out.
        yield from _calls_and_results(message)
        return
    role = str(message["role"]).lower()
    content = first_of(message, "parts", "content", "refusal")
    parts = content if isinstance(content, list) else [content]
    tool_items = [item for part in parts if isinstance(part, dict) for item in _calls_and_results(part)]
    if role in ("tool", "function"):
        yield from tool_items or [_result(message, content)]
        return
    if role not in _ROLES:
        raise Unreadable(f"has the unknown role {role[:40]!r}")
    is_agents = _ROLES[role] == "agent"
    if not is_agents:  # A user's message gives the results first.
        yield from tool_items
    text = "\n".join(filter(None, (_text_of(part, role) for part in parts))).strip()
    if text:
        yield Message(_ROLES[role], text)
    if is_agents:
        yield from tool_items
    calls = decoded(message.get("tool_calls")) or ([message["function_call"]] if message.get("function_call") else [])
    if not isinstance(calls, list):
        raise Unreadable("has `tool_calls` that are not a list")
    yield from map(_call, calls)


def _text_of(part: Any, role: str) -> str:
    if not isinstance(part, dict):
        return "" if part is None else str(part)
    if part.get("type", "text") in _TEXTS:
        return str(first_of(part, "text", "content", "refusal") or "")
    return ATTACHMENT if role == "user" and part["type"] not in _RESULTS else ""


def _calls_and_results(part: Json) -> Iterator[Call | Result]:
    if part.get("type") in _CALLS:
        call = _call(part)
        yield call
        if part["type"] == "mcp_call" and (part.get("output") or part.get("error")):
            yield Result(call.id, result_data(first_of(part, "output", "error")), failed=bool(part.get("error")))
    elif part.get("type") in _RESULTS:
        yield _result(part, first_of(part, "content", "output", "response", "result"))


def _call(call: Any) -> Call:
    named = first_of(call, "function", "custom") or call
    name = first_of(named, "name")
    if not isinstance(name, str) or not name:
        raise Unreadable("has a tool call with no name")
    arguments = decoded(first_of(named, "arguments", "input") or {})
    call_id = str(first_of(call, "call_id", "id") or "")
    if not isinstance(arguments, dict):  # The model wrote broken JSON, so no tool can have run.
        return Call(call_id, name, {}, failed=True)
    return Call(call_id, name, arguments)


def _result(part: Json, content: Any) -> Result:
    call_id = first_of(part, "tool_call_id", "tool_use_id", "call_id", "id")
    return Result(
        str(call_id or ""), result_data(content), part.get("is_error") is True or part.get("status") == "error"
    )


def result_data(content: Any) -> Any:
    """Return a tool's result as data, without the blocks of text and the JSON text that it may be wrapped in."""
    if isinstance(content, str):
        data = json_in_text(content) or _python_data(content)
        return content if data is None else result_data(data)
    if isinstance(content, dict) and isinstance(content.get("content"), list) and content.keys() <= _MCP_RESULT_KEYS:
        return result_data(content["content"])
    blocks = content if isinstance(content, list) else [content]
    if blocks and all(isinstance(block, dict) and block.get("type") in _TEXTS and "text" in block for block in blocks):
        values = [result_data(block["text"]) for block in blocks]
        return values[0] if len(values) == 1 else values
    return content


def _python_data(text: str) -> Any:
    """Read a list or dict that was printed with `str`, as many tools do. `literal_eval` runs no code."""
    if text.startswith(("[", "{")) and len(text) < _LONGEST_PYTHON_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.loads(json.dumps(ast.literal_eval(text)))
    return None


def decoded(value: Any) -> Any:
    """Return the data in a JSON text, and any other value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(value, strict=False)
    return value


def first_of(data: Any, *names: str) -> Any:
    """Return the first of these entries that has a value, if `data` is a mapping."""
    if not isinstance(data, dict):
        return None
    return next((data[name] for name in names if data.get(name) is not None), None)
