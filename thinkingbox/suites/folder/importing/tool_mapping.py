"""Maps recorded calls onto a suite's tools, where the match is certain."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from thinkingbox.base.errors import closest_spelling
from thinkingbox.base.parsing.syntax_tree import match_name, normalize_name
from thinkingbox.base.records.events import END_CONVERSATION, MESSAGE_USER, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Message, result_text
from thinkingbox.suites.folder.task_files.recording import decoded_arguments

_SERVER_PREFIX = re.compile(r".*(__|[./:])")
"""Matches what a framework puts before the name of an MCP server's tool, as in `mcp__shop__get_order`."""


def with_suites_tools(
    conversation: Conversation, tools: Mapping[str, ToolSpec], renamed: Mapping[str, str]
) -> Conversation:
    """Give calls and arguments the suite's names. A tool or an argument that is renamed to nothing is left out."""
    items: list[Message | Call] = []
    for item in conversation.items:
        if isinstance(item, Message):
            items.append(item)
        elif item.tool == MESSAGE_USER:
            items.append(Message("agent", str(item.arguments.get("text", ""))))
            if isinstance(item.result, str):
                items.append(Message("user", item.result))
        elif item.tool != END_CONVERSATION and renamed.get(item.tool) != "":
            items.append(_mapped(item, tools, renamed))
    return replace(conversation, items=items)


def problems_of(call: Call, tools: Mapping[str, ToolSpec]) -> Iterator[str]:
    """Yield what keeps a call from being made with the suite's tools."""
    if call.tool not in tools:
        guess = closest_spelling(call.tool, tools) or "TOOL"
        yield (
            f"The suite has no tool {call.tool}. Change or delete the step, or import with --rename {call.tool}={guess}."
        )
        return
    schema = tools[call.tool].input_schema
    unused = [name for name in schema.get("properties", {}) if name not in call.arguments]
    for name in _unknown(call.arguments, schema):
        options = f" It also takes {', '.join(unused)}." if unused else ""
        yield f"{call.tool} has no argument {name}.{options} Change it, or import with --rename {name}=ARGUMENT."
    for name in _missing(call.arguments, schema):
        yield f"{call.tool} needs the argument {name}."


def _mapped(call: Call, tools: Mapping[str, ToolSpec], renamed: Mapping[str, str]) -> Call:
    failed = call.failed or reads_as_failure(result_text(call.result))
    written = renamed.get(call.tool, call.tool)
    name = match_name(written, tools) or match_name(_SERVER_PREFIX.sub("", written), tools)
    if name is None:
        return replace(call, failed=failed)
    arguments = _mapped_arguments(call.arguments, tools[name].input_schema, renamed)
    return replace(call, tool=name, arguments=decoded_arguments(arguments, tools[name]), failed=failed)


def _mapped_arguments(given: Json, schema: Json, renamed: Mapping[str, str]) -> Json:
    known = schema.get("properties", {})
    arguments: Json = {}
    for name, value in given.items():
        new_name = match_name(name, known) or renamed.get(name, name)
        is_wrapper = new_name not in known and isinstance(value, dict) and any(match_name(key, known) for key in value)
        if is_wrapper:  # The recorded tool took one object, such as `body`, whose fields the suite's tool takes.
            arguments |= _mapped_arguments(value, schema, renamed)
        elif new_name and (value is not None or _can_be_cleared(known.get(new_name))):
            arguments[new_name] = value
    unknown, missing = _unknown(arguments, schema), _missing(arguments, schema)
    if len(unknown) == len(missing) == 1 and _are_both_the_id(unknown[0], missing[0]):
        return {missing[0] if name == unknown[0] else name: value for name, value in arguments.items()}
    return arguments


def _can_be_cleared(schema: object) -> bool:
    """Whether null says something of its own. Otherwise it is how a model in strict mode leaves an argument out."""
    return isinstance(schema, dict) and "null" in str(schema) and schema.get("default", "") is not None


def _are_both_the_id(one: str, other: str) -> bool:
    shorter, longer = sorted(map(normalize_name, (one, other)), key=len)
    return shorter == "id" and longer.endswith("id")


def _unknown(arguments: Json, schema: Json) -> list[str]:
    if schema.get("additionalProperties") or "properties" not in schema:
        return []
    return [name for name in arguments if name not in schema["properties"]]


def _missing(arguments: Json, schema: Json) -> list[str]:
    return [name for name in schema.get("required", []) if name not in arguments]
