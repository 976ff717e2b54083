"""What crosses between an OpenEnv client and the environment."""

from typing import Any

from openenv.core.env_server.mcp_types import CallToolObservation, ListToolsObservation, Tool, ToolError
from openenv.core.env_server.types import State
from pydantic import ConfigDict, Field

from thinkingbox.base.records.events import StopReason
from thinkingbox.base.records.trial import Finding, Outcome


def _unless_empty(description: str, default: Any = None) -> Any:
    """OpenEnv's MCP client tells one kind of observation from another by the fields that are present."""
    return Field(default, description=description, exclude_if=lambda value: value == default)


class ThinkingboxObservation(CallToolObservation, ListToolsObservation):
    """The answer to a reset, to list-tools or to call-tool."""

    model_config = ConfigDict(extra="allow")

    task_id: str | None = _unless_empty("After a reset, and at the end.")
    instructions: str | None = _unless_empty("The system prompt. After a reset.")
    opening: str | None = _unless_empty("The user's first message. After a reset.")
    tools: list[Tool] = _unless_empty("After a reset and list-tools.", [])
    tool_name: str = _unless_empty("The tool that was called.", "")
    result: Any = _unless_empty("The text to show the agent, whether or not the call succeeded.")
    error: ToolError | None = _unless_empty("The call was refused or timed out.")
    outcome: Outcome | None = _unless_empty("At the end. `error` is our fault, has no reward, and must be masked.")
    stop_reason: StopReason | None = _unless_empty("At the end.")
    findings: list[Finding] = _unless_empty("At the end. They give the answer away, so keep them from the agent.", [])
    fault: str | None = _unless_empty("What went wrong, when the outcome is `error`.")


class ThinkingboxState(State):
    task_id: str | None = None
    outcome: Outcome | None = None
    reward: float | None = Field(None, description="Of the episode, once it is over.")
