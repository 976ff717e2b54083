"""The types that pass between a model and its callers, whatever the provider."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from thinkingbox.base.records.events import StopReason
from thinkingbox.base.records.served_models import Responder
from thinkingbox.base.records.usage import Role, Usage, add_usage

EarlyStop = tuple[StopReason, str]
"""Why an answer ended before the model had finished, and the message for that."""
OUTPUT_CUT: EarlyStop = ("output_limit", "The model's output was cut at its limit.")
WITHHELD: EarlyStop = ("content_filter", "The provider's filter withheld the model's output.")
WINDOW_FULL: EarlyStop = ("context_overflow", "The model's context window is full.")


@dataclass(frozen=True)
class ToolCall:
    id: str
    tool: str
    arguments: str
    """The arguments exactly as the model wrote them, which may not be valid JSON."""


@dataclass(frozen=True)
class Turn:
    """What a model produced in one answer."""

    text: str
    """What the model said, without its reasoning."""
    calls: list[ToolCall]
    reasoning: str = ""
    is_aside: bool = False
    """Whether the model has more to do, so that its text does not end its turn."""
    has_reasoning_markup: bool = False
    """Whether some reasoning came inside the text, because the server has no reasoning parser."""
    waited: float = 0.0
    """The seconds lost to failed requests, backoff, and waits for the budget, a credential or the server's queue."""
    cost: float | None = None
    """The cost of this answer in US dollars, without the requests that failed before it."""
    usage: Usage = field(default_factory=Usage)
    """The token counts of this answer alone. They are 0 if the server gave none."""
    first_try: "Turn | None" = None
    """An earlier answer that the server's small default limit cut, after which this one was requested."""

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.calls)


class ChatStopped(Exception):
    """The chat cannot go on. `reason` says whether that is the model's failure or an error."""

    def __init__(self, reason: StopReason, detail: str, turn: Turn | None = None) -> None:
        super().__init__(detail)
        self.reason: StopReason = reason
        self.turn = turn
        """What the model had written when its turn was cut."""


@dataclass(frozen=True)
class Reservation:
    """A request's share of the budget, in US dollars, which is held until its real cost is known."""

    number: int
    """A number that is unique within the meter."""
    role: Role
    cost: float | None
    """The worst-case cost, which is charged if no answer comes, or None if the model has no price."""
    ceiling: float
    """The budget that the request needs to run beside others. It exceeds `cost` if no output limit is set."""


REPORTED = Reservation(0, "agent", None, 0.0)
"""Stands for the requests that a custom agent made itself and then reported. Nothing was held for them."""


@dataclass
class UsageMeter:
    """Collects the usage, warnings and progress of one attempt's requests."""

    on_reserve: Callable[[Reservation, Callable[[], object]], object] | None = None
    """Called before each request, with a function to call once the request may be sent."""
    on_charge: Callable[[Reservation, Usage], object] | None = None
    """Called once for each reservation, when its request has ended."""
    usage: dict[Role, Usage] = field(default_factory=dict)
    warnings: set[str] = field(default_factory=set)
    responders: dict[Role, set[Responder]] = field(default_factory=dict)
    status: str = ""
    """Why the attempt is waiting, in a few words for the progress line."""
    tokens_in_flight: int = 0
    """The approximate number of tokens received so far of the answer that is streaming."""
    count_steps: Callable[[], int] = lambda: 0
    """Returns the number of steps that the agent has taken, for the progress line."""
    _reservations: int = field(default=0, init=False)

    async def reserve(self, role: Role, cost: float | None, ceiling: float) -> Reservation:
        """Wait until the budget allows a request. The caller must `charge` the reservation afterwards."""
        self._reservations += 1
        reservation = Reservation(self._reservations, role, cost, ceiling)
        if self.on_reserve:
            cleared = asyncio.Event()
            self.on_reserve(reservation, cleared.set)
            try:
                await cleared.wait()
            except asyncio.CancelledError:
                self.charge(reservation, Usage())
                raise
        return reservation

    def charge(self, reservation: Reservation, usage: Usage) -> None:
        add_usage(self.usage, {reservation.role: usage})
        if self.on_charge:
            self.on_charge(reservation, usage)

    def charge_reported(self, usage: Usage) -> None:
        self.charge(REPORTED, usage)
