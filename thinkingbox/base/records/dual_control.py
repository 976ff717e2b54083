"""Dual control: who operates the user's tools in an episode, and what the agent is offered and told as a result.

A sandbox serves all of the user's tools as one, `ask_user`, and solutions are written with it. The episode translates.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.serialization import Json

if TYPE_CHECKING:
    from thinkingbox.base.records.events import ToolSpec

Control = Literal["guided", "user", "solo"]
"""Who operates the user's tools.

With `guided`, the agent has the user act through `ask_user`. With `user`, a model user holds the tools. With `solo`,
the agent does.
"""
ASK_USER = "ask_user"
ACTION = "action"
"""The argument of `ask_user` that names the user's tool."""


def to_ask_user(tool: str, arguments: Json) -> tuple[str, Json]:
    """Convert a call of one of the user's tools into a call of `ask_user`."""
    return ASK_USER, {ACTION: tool} | {name: value for name, value in arguments.items() if name != ACTION}


def from_ask_user(tool: str, arguments: Json) -> tuple[str, Json]:
    """Convert a call of `ask_user` into the call that it stands for. Any other call is returned unchanged."""
    action = arguments.get(ACTION)
    if tool != ASK_USER or not isinstance(action, str):
        return tool, arguments
    return action.strip(), {name: value for name, value in arguments.items() if name != ACTION}


def offered_tools(served: Sequence[ToolSpec], user_tools: Sequence[ToolSpec], control: Control) -> list[ToolSpec]:
    """Return the tools that the agent is offered under this kind of control."""
    if not user_tools or control == "guided":
        return list(served)
    tools = [tool for tool in served if tool.name != ASK_USER]
    return [*tools, *user_tools] if control == "solo" else tools


def user_tool_instructions(user_tools: Sequence[ToolSpec], control: Control, phrases: Phrases) -> str:
    """Return the paragraph of the instructions on the user's tools.

    Each kind of control tells the agent as much about them.
    """
    if not user_tools:
        return ""
    lines = [
        f"- {tool.name}" if control == "solo" else f"- {_signature(tool)}: {tool.description}" for tool in user_tools
    ]
    return "\n".join([phrases.guidance[control], *lines])


def _signature(tool: ToolSpec) -> str:
    properties = tool.input_schema.get("properties", {})
    required = tool.input_schema.get("required", [])
    listed = (f"{name}{'' if name in required else '?'}: {_type(schema)}" for name, schema in properties.items())
    return f"{tool.name}({', '.join(listed)})"


def _type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    return f"[{_type(schema['items'])}]" if "items" in schema else str(schema.get("format", schema["type"]))
