"""Maps recorded calls onto a suite's tools, where the match is certain."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.parsing.syntax_tree import match_name, normalize_name
from thinkingbox.base.records.events import END_CONVERSATION, MESSAGE_USER, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.models.tool_schemas.json_schema import types_of
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Message, result_text
from thinkingbox.suites.folder.importing.verbs import action_of, subjects_of, words_of
from thinkingbox.suites.folder.task_files.recording import decoded_arguments

_SERVER_PREFIX = re.compile(r".*(__|[./:])")
"""Matches what a framework puts before the name of an MCP server's tool, as in `mcp__shop__get_order`."""


@dataclass(frozen=True)
class Adjustments:
    """What the user says about the recorded calls. In `TOOL.ARGUMENT`, the tool has its recorded name or the suite's."""

    renamed: Mapping[str, str] = field(default_factory=dict)
    """The suite's name for a recorded tool, for an argument of any tool, or for `TOOL.ARGUMENT`."""
    constants: Json = field(default_factory=dict)
    """The value that each call gets for `TOOL.ARGUMENT`."""

    def require_known_names(self, tools: Mapping[str, ToolSpec], recorded: Sequence[Conversation]) -> None:
        """Refuse a misspelled name, which would silently leave the steps incomplete."""
        arguments = {name for tool in tools.values() for name in tool.input_schema.get("properties", {})}
        for name in set(self.renamed.values()) - {*tools, *arguments, ""}:
            raise InputError(f"--rename: {unknown_name_message('tool or argument', name, {*tools, *arguments})}")
        names = {*tools, *(call.tool for conversation in recorded for call in conversation.calls)}
        for key in self.constants:
            tool, _, argument = key.rpartition(".")
            if not tool:
                raise InputError(f"--set takes TOOL.ARGUMENT=VALUE, and {key!r} names no tool.")
            if tool not in names:
                raise InputError(f"--set: {unknown_name_message('tool', tool, names)}")
            schema = tools[name].input_schema if (name := _suites_name(tool, tools, self.renamed) or "") else {}
            if _unknown({argument: None}, schema):
                raise InputError(f"--set: {unknown_name_message('argument', argument, schema['properties'])}")


def with_suites_tools(conversation: Conversation, tools: Mapping[str, ToolSpec], given: Adjustments) -> Conversation:
    """Give calls and arguments the suite's names. A tool or an argument that is renamed to nothing is left out."""
    items: list[Message | Call] = []
    for item in conversation.items:
        if isinstance(item, Message):
            items.append(item)
        elif item.tool == MESSAGE_USER:
            items.append(Message("agent", str(item.arguments.get("text", ""))))
            if isinstance(item.result, str):
                items.append(Message("user", item.result))
        elif item.tool != END_CONVERSATION and given.renamed.get(item.tool) != "":
            items.append(_mapped(item, tools, given))
    return replace(conversation, items=items)


def problems_of(call: Call, tools: Mapping[str, ToolSpec]) -> Iterator[str]:
    """Yield what keeps a call from being made with the suite's tools."""
    if call.tool not in tools:
        guess = _likely_tool(call, tools)
        remedy = f"--rename {call.tool}={guess}" if guess else "--rename"
        yield f"The suite has no tool {call.tool}. Import again with --agent, or else with {remedy}."
        return
    schema = tools[call.tool].input_schema
    unused = [name for name in schema.get("properties", {}) if name not in call.arguments]
    for name in _unknown(call.arguments, schema):
        options = f" It also takes {', '.join(unused)}." if unused else ""
        yield f"{call.tool} has no argument {name}.{options} Change it, or import with --rename {call.tool}.{name}=ARGUMENT."
    for name in _missing(call.arguments, schema):
        yield f"{call.tool} needs the argument {name}."


def _likely_tool(call: Call, tools: Mapping[str, ToolSpec]) -> str | None:
    """Return the one tool that does the same kind of thing to the same subject. A wrong guess is worse than none."""
    action = action_of(call.tool)
    scores = {}
    for name, tool in tools.items():
        its_action = action_of(name) if tool.writes else "read"
        both_write = (
            "read" not in (action, its_action) and action and (action == "write" or its_action in ("write", None))
        )
        shared = subjects_of(call.tool) & subjects_of(name)
        if shared and action and (action == its_action or both_write):
            its_words = {word for argument in tool.input_schema.get("properties", {}) for word in words_of(argument)}
            scores[name] = len(shared), len(its_words.intersection(words_of(" ".join(call.arguments))))
    best = [name for name, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def _suites_name(recorded: str, tools: Mapping[str, ToolSpec], renamed: Mapping[str, str]) -> str | None:
    written = renamed.get(recorded, recorded)
    return match_name(written, tools) or match_name(_SERVER_PREFIX.sub("", written), tools)


def _mapped(call: Call, tools: Mapping[str, ToolSpec], given: Adjustments) -> Call:
    failed = call.failed or reads_as_failure(result_text(call.result))
    name = _suites_name(call.tool, tools, given.renamed)
    if name is None:
        return replace(call, failed=failed)
    own_names = _of_tool(given.renamed, name) | _of_tool(given.renamed, call.tool)
    arguments = {own_names.get(old, old): value for old, value in call.arguments.items()}
    arguments |= _of_tool(given.constants, name) | _of_tool(given.constants, call.tool)
    arguments = _mapped_arguments(arguments, tools[name].input_schema, {**given.renamed, **own_names})
    return replace(call, tool=name, arguments=decoded_arguments(arguments, tools[name]), failed=failed)


def _of_tool(by_key: Mapping[str, object], tool: str) -> Json:
    """Return the entries whose key is `TOOL.ARGUMENT`, by the argument."""
    return {key.removeprefix(f"{tool}."): value for key, value in by_key.items() if key.startswith(f"{tool}.")}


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
    if not isinstance(schema, dict) or schema.get("default", "") is None:
        return False
    members = [schema, *schema.get("anyOf", []), *schema.get("oneOf", [])]
    return any(isinstance(each, dict) and ("null" in types_of(each) or each.get("nullable")) for each in members)


def _are_both_the_id(one: str, other: str) -> bool:
    shorter, longer = sorted(map(normalize_name, (one, other)), key=len)
    return shorter == "id" and longer.endswith("id")


def _unknown(arguments: Json, schema: Json) -> list[str]:
    if schema.get("additionalProperties") or "properties" not in schema:
        return []
    return [name for name in arguments if name not in schema["properties"]]


def _missing(arguments: Json, schema: Json) -> list[str]:
    return [name for name in schema.get("required", []) if name not in arguments]
