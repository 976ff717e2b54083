"""What the agent loop needs of a model. Each adapter keeps the history in its provider's own format."""

from dataclasses import dataclass
from typing import Protocol

from thinkingbox.records.events import StopReason, ToolResult, ToolSpec


@dataclass(frozen=True)
class ToolCall:
    id: str
    tool: str
    arguments: str
    """Just as the model wrote them, which may not be JSON."""


@dataclass(frozen=True)
class Turn:
    text: str
    calls: list[ToolCall]
    waited: float
    """Seconds lost to failed requests and backing off."""


class Stopped(Exception):
    """The conversation cannot go on. The reason says whose fault that is."""

    def __init__(self, reason: StopReason, detail: str) -> None:
        super().__init__(detail)
        self.reason: StopReason = reason


class Chat(Protocol):
    def add_user(self, text: str) -> None: ...

    def add_result(self, call: ToolCall, result: ToolResult) -> None: ...

    async def next_turn(self) -> Turn:
        """Raises `Stopped`, or `InputError` where no trial could succeed (a wrong key or model name)."""


class Model(Protocol):
    def start(self, instructions: str, tools: list[ToolSpec]) -> Chat: ...
