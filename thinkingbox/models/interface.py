"""What passes between a model and those who talk to it, whatever its provider."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from thinkingbox.base.records.events import StopReason
from thinkingbox.base.records.responders import Responder
from thinkingbox.base.records.usage import Role, Usage, add_usage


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
    is_aside: bool = False
    """The model has more to do, so its text does not end its turn."""
    has_reasoning_markup: bool = False
    """Some of the reasoning stood in the text, because the server has no reasoning parser."""
    waited: float = 0.0
    """Seconds lost to failed requests, to backing off, and to waiting for the budget, a credential or the server's queue."""
    cost: float | None = None
    """The US dollars that this answer cost, without the requests that failed before it."""
    usage: Usage = field(default_factory=Usage)
    """The token counts of this answer alone. They are 0 if the server gave none."""
    first_try: "Turn | None" = None
    """What the model wrote before, if a small limit of the server's cut that and the answer was asked for again."""

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.calls)


class Stopped(Exception):
    """The conversation cannot go on. The reason says whose fault that is."""

    def __init__(self, reason: StopReason, detail: str, turn: Turn | None = None) -> None:
        super().__init__(detail)
        self.reason: StopReason = reason
        self.turn = turn
        """What the model had written when its turn was cut."""


@dataclass(frozen=True)
class Reservation:
    """The room that a request needs in the budget, in US dollars, until its real cost is known."""

    number: int
    """It is unique within a meter."""
    role: Role
    cost: float | None
    """The worst case, which is counted if no answer comes. None if the model has no price."""
    ceiling: float
    """The room that it needs beside other requests. That is more than `cost` where no output limit is set."""


@dataclass
class UsageMeter:
    """What one attempt's requests have used, and what was odd about them."""

    on_reserve: Callable[[Reservation, Callable[[], object]], object] | None = None
    """Hears of a request before it is sent, and calls the function that it is given when the request may go."""
    on_charge: Callable[[Reservation, Usage], object] | None = None
    """Hears of each reservation once more, when its request has ended."""
    usage: dict[Role, Usage] = field(default_factory=dict)
    warnings: set[str] = field(default_factory=set)
    responders: dict[Role, set[Responder]] = field(default_factory=dict)
    status: str = ""
    """Why the attempt is held up, in a few words for the progress line."""
    tokens_in_flight: int = 0
    """About how many tokens have come of the answer that is being streamed."""
    count_steps: Callable[[], int] = int
    """Gives the steps that the agent has taken, for the progress line."""
    _reservations: int = field(default=0, init=False)

    async def reserve(self, role: Role, cost: float | None, ceiling: float) -> Reservation:
        """Wait until a request may be sent. `charge` must follow."""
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
