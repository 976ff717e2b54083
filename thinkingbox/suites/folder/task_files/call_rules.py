"""Reads the items of `calls` and `never_calls`."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader, read_flag
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Check
from thinkingbox.grading.quantities import read_quantity
from thinkingbox.suites.folder.task_files.brief import read_phrase, read_phrases
from thinkingbox.suites.folder.task_files.right_answers.range_bounds import names_a_whole_day
from thinkingbox.suites.rules.argument_patterns import CONTAINS, is_condition, value_matches
from thinkingbox.suites.rules.event_patterns import SPEAKERS

MAX_TIMES = 1_000
_CALL_KEYS = ("arguments", "result", "error")
_ORDER_KEYS = ("before", "after")


class CallRuleReader:
    def __init__(self, tools: Mapping[str, ToolSpec], typing: ValueReader) -> None:
        self._tools = tools
        self._values = _PatternReader(**vars(typing))

    def read_required(self, node: Node) -> list[Check]:
        parts = _parts_of(node, *_CALL_KEYS, *_ORDER_KEYS, "times")
        parameters = {"call": self._call(parts)} | self._order(parts)
        if "times" in parts:
            parameters["times"] = _read_times(parts["times"])
        return [Check(name="calls", parameters=parameters)]

    def read_forbidden(self, node: Node) -> list[Check]:
        """Return a check for each tool, since `tool` may be a list."""
        parts = _parts_of(node, "arguments", *_ORDER_KEYS)
        if not parts["tool"].items():
            raise parts["tool"].refuse("name a tool.")
        return [
            Check(name="never_calls", parameters={"call": self._call(parts | {"tool": tool})} | self._order(parts))
            for tool in parts["tool"].items()
        ]

    def _order(self, parts: Mapping[str, Node]) -> Json:
        return {key: self._event(parts[key]) for key in _ORDER_KEYS if key in parts}

    def _event(self, node: Node) -> Json:
        if isinstance(node.value, dict):
            given = node.fields("tool", *_CALL_KEYS, *SPEAKERS)
            for key in SPEAKERS:
                if key in given and len(given) > 1:
                    raise node.refuse(f"give either {key} or a call, and nothing beside {key}.")
                if key in given:
                    return {key: read_phrases(given[key])}
        return self._call(_parts_of(node, *_CALL_KEYS))

    def _call(self, parts: Mapping[str, Node]) -> Json:
        if isinstance(parts["tool"].value, list):
            raise parts["tool"].refuse("name one tool here, and give each other tool an item of its own.")
        name = parts["tool"].text().strip()
        if name not in self._tools:
            raise parts["tool"].error(unknown_name_message("tool", name, self._tools))
        call: Json = {"tool": name}
        if "arguments" in parts:
            call["arguments"] = self._arguments(parts["arguments"], self._tools[name].input_schema)
        if "result" in parts:
            node = parts["result"]
            call["result"] = (
                {CONTAINS: read_phrase(node)} if isinstance(node.value, str) else self._values.read(node, {})
            )
        if read_flag(parts.get("error")):
            call["error"] = True
        return call

    def _arguments(self, node: Node, schema: Json) -> Any:
        """Refuse a name that the tool does not list, even if it takes others. A misspelled rule would never apply."""
        known = schema.get("properties", {})
        is_open = not known and schema.get("additionalProperties")
        parts = node.entries() if is_open else node.named(known, "argument")
        for part in parts.values():
            if part.is_blank:
                raise part.refuse("give a value, or leave the argument out.")
        return self._values.read(replace(node, value=parts), schema | {"type": "object"})


class _PatternReader(ValueReader):
    """Reads values among which there may be conditions: `{min: ..., max: ...}` or `{contains: ...}`."""

    def read(self, node: Node, schema: Json | bool) -> Any:
        parts = node.value
        if not isinstance(parts, dict) or not is_condition(parts) or self._simplify(schema).get("type") == "object":
            return self._read_value(node, schema)
        if CONTAINS in parts:
            return {CONTAINS: read_phrase(parts[CONTAINS])}
        bounds = {}
        for name, part in parts.items():
            bounds[name] = self._read_value(part, schema)
            if read_quantity(bounds[name]) is None:
                raise part.refuse("a range is of numbers, dates or times.")
        if len(bounds) > 1 and not value_matches({"max": bounds["max"]}, bounds["min"], self.zone):
            raise node.refuse("min is more than max.")
        return bounds

    def _read_value(self, node: Node, schema: Json | bool) -> Any:
        """A day that is given for a date and time stays a date, so that it matches more than its midnight."""
        value = super().read(node, schema)
        if isinstance(value, str) and self._simplify(schema).get("format") == "date-time":
            moment = datetime.fromisoformat(value)
            if names_a_whole_day(node, moment):
                return moment.date().isoformat()
        return value


def _parts_of(node: Node, *optional: str) -> dict[str, Node]:
    """A tool's name by itself stands for `{tool: NAME}`."""
    return node.fields(*optional, required=["tool"]) if isinstance(node.value, dict) else {"tool": node}


def _read_times(node: Node) -> dict[str, int]:
    parts = node.fields("min", "max") if isinstance(node.value, dict) else {"min": node, "max": node}
    times = {name: ValueReader().read(part, {"type": "integer"}) for name, part in parts.items()}
    if times.get("max") == 0:
        raise node.refuse("to forbid a call, put it under `never_calls`.")
    if not times or not 0 <= times.get("min", 0) <= times.get("max", MAX_TIMES) <= MAX_TIMES:
        raise node.refuse(f"give a number from 1 to {MAX_TIMES:,}, or a range such as {{min: 1, max: 3}}.")
    return times
