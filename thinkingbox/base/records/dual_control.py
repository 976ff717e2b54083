"""Dual control: who works the user's tools in an episode, and what the agent is offered and told as a result.

A sandbox serves all of the user's tools as one, `ask_user`, and solutions are written with it. An episode translates.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.serialization import Json

if TYPE_CHECKING:
    from thinkingbox.base.records.events import ToolSpec

Control = Literal["guided", "user", "solo"]
"""The agent has the user act through `ask_user`; a model user holds the tools; or the agent does."""
ASK_USER, ACTION = "ask_user", "action"


def relayed(tool: str, arguments: Json) -> tuple[str, Json]:
    """A call of one of the user's tools, as a call of `ask_user`."""
    return ASK_USER, {ACTION: tool} | {name: value for name, value in arguments.items() if name != ACTION}


def unrelayed(tool: str, arguments: Json) -> tuple[str, Json]:
    """The call that a call of `ask_user` stands for. Any other is as it was."""
    if tool != ASK_USER or not isinstance(action := arguments.get(ACTION), str):
        return tool, arguments
    return action.strip(), {name: value for name, value in arguments.items() if name != ACTION}


def offered(served: Sequence[ToolSpec], users: Sequence[ToolSpec], control: Control) -> list[ToolSpec]:
    if not users or control == "guided":
        return list(served)
    return [*(tool for tool in served if tool.name != ASK_USER), *(users if control == "solo" else ())]


def guidance(users: Sequence[ToolSpec], control: Control, phrases: Phrases) -> str:
    """The paragraph of the instructions on the user's tools. All three ways tell the agent as much of them."""
    if not users:
        return ""
    lines = [f"- {tool.name}" if control == "solo" else f"- {_signature(tool)}: {tool.description}" for tool in users]
    return "\n".join([phrases.guidance[control], *lines])


def _signature(tool: ToolSpec) -> str:
    parts, required = tool.input_schema.get("properties", {}), tool.input_schema.get("required", [])
    listed = (f"{name}{'?' * (name not in required)}: {_type(part)}" for name, part in parts.items())
    return f"{tool.name}({', '.join(listed)})"


def _type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    return f"[{_type(schema['items'])}]" if "items" in schema else str(schema.get("format", schema["type"]))
