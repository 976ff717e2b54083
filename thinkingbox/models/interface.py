"""What passes between a model and those who talk to it, whatever its provider."""

from collections.abc import Callable
from dataclasses import dataclass, field

from thinkingbox.records.events import StopReason
from thinkingbox.records.usage import Role, Usage, add_usage


@dataclass(frozen=True)
class ToolCall:
    id: str
    tool: str
    arguments: str
    """Just as the model wrote them, which may not be JSON."""


@dataclass(frozen=True)
class Turn:
    text: str
    """What the model said, without its reasoning."""
    calls: list[ToolCall]
    reasoning: str = ""
    waited: float = 0.0
    """Seconds lost to failed requests and backing off."""

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.calls)


class Stopped(Exception):
    """The conversation cannot go on. The reason says whose fault that is."""

    def __init__(self, reason: StopReason, detail: str) -> None:
        super().__init__(detail)
        self.reason: StopReason = reason


@dataclass
class Tab:
    """What one attempt's requests have used, and what was odd about them."""

    on_charge: Callable[[Role, Usage], object] | None = None
    usage: dict[Role, Usage] = field(default_factory=dict)
    warnings: set[str] = field(default_factory=set)
    agents_known_cost: float = 0.0
    """Of the requests that have one."""

    def charge(self, role: Role, usage: Usage) -> None:
        self.agents_known_cost += (usage.cost or 0) * (role == "agent")
        add_usage(self.usage, {role: usage})
        if self.on_charge:
            self.on_charge(role, usage)
