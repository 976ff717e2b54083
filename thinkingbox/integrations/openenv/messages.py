"""The observation and the state that an OpenEnv client receives."""

from typing import Any

from openenv.core.env_server.mcp_types import CallToolObservation, ListToolsObservation, Tool, ToolError
from openenv.core.env_server.types import State
from pydantic import ConfigDict, Field

from thinkingbox.base.records.events import StopReason
from thinkingbox.base.records.trial import Finding, Outcome


def _unless_empty(description: str, default: Any = None) -> Any:
    """Return a field that is omitted when empty. OpenEnv's MCP client tells observations apart by their fields."""
    return Field(default, description=description, exclude_if=lambda value: value == default)


class ThinkingboxObservation(CallToolObservation, ListToolsObservation):
    """The response to a reset, a list-tools action or a call-tool action."""

    model_config = ConfigDict(extra="allow")

    task_id: str | None = _unless_empty("The task's id. Present after a reset and at the end.")
    instructions: str | None = _unless_empty("The system prompt. Present after a reset.")
    opening: str | None = _unless_empty("The user's first message. Present after a reset.")
    tools: list[Tool] = _unless_empty("The agent's tools. Present after a reset and after list-tools.", [])
    tool_name: str = _unless_empty("The tool that was called.", "")
    result: Any = _unless_empty("The text to show the agent, whether or not the call succeeded.")
    error: ToolError | None = _unless_empty("Present if the call was refused or timed out.")
    outcome: Outcome | None = _unless_empty("The verdict. `error` is a harness error: it has no reward, so mask it.")
    stop_reason: StopReason | None = _unless_empty("Why the episode ended.")
    findings: list[Finding] = _unless_empty("Why it failed. They reveal the solution, so hide them from the agent.", [])
    fault: str | None = _unless_empty("What went wrong, when the outcome is `error`.")


class ThinkingboxState(State):
    task_id: str | None = None
    outcome: Outcome | None = None
    reward: float | None = Field(None, description="The episode's reward, once it is over.")
