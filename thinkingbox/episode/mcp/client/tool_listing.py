"""Parses a server's list of tools. A malformed entry does not affect the others."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json


@dataclass(frozen=True)
class ListedTool:
    spec: ToolSpec
    output_schema: Any


def read_tools(entries: Iterable[Any], warnings: set[str]) -> dict[str, ListedTool]:
    tools: dict[str, ListedTool] = {}
    for entry in entries:
        name = entry.get("name") if isinstance(entry, dict) else None
        if not name or not isinstance(name, str):
            warnings.add("The server lists a tool with no name, which was left out.")
            continue
        if name in tools:
            warnings.add(f"The server lists the tool {name} twice. The agent got the later one.")
        hints = entry.get("annotations")
        spec = ToolSpec(
            name=name,
            description=str(entry.get("description") or ""),
            input_schema=_input_schema(entry, warnings),
            writes=not (isinstance(hints, dict) and hints.get("readOnlyHint") in (True, "true")),
        )
        tools[name] = ListedTool(spec, entry.get("outputSchema"))
    return tools


def _input_schema(entry: Json, warnings: set[str]) -> Json:
    schema = entry.get("inputSchema")
    if isinstance(schema, dict):
        return schema
    schema = schema or entry.get("input_schema") or entry.get("parameters")
    if isinstance(schema, str):
        with suppress(ValueError):
            schema = json.loads(schema)
    if isinstance(schema, dict):
        warnings.add(f"The input schema of {entry['name']} does not follow the protocol, but could be read.")
        return schema
    warnings.add(f"The server gives no input schema for {entry['name']}, so the agent sees it without arguments.")
    return {"type": "object", "properties": {}}
