"""How long an answer is waited for, and whose fault it is when the wait ends."""

import asyncio
from typing import Any

from thinkingbox.models.streaming.assembly import Assembly

PATIENCE = 1800.0
"""The seconds that a server may say nothing, where `--timeout` does not set them."""
_LONGEST_PAUSE = 600.0
"""The seconds that it may say nothing where no model can be thinking."""
_LEAST_SHIFT = 0.001
"""The timer is not moved by less than this part of its wait, or each token would cost a new one."""
_BETWEEN_NEWS = 0.1
"""The queue hears that an answer flows at most once in this part of the patience."""


class OutOfTime(Exception):
    """The model was still writing when its time was up."""


class AnswerClock:
    """Tells a model that is slow from a server that has stalled.

    Silence is normal before an answer and between its parts: a prompt is queued or read, or the model thinks in
    private. It is not normal in the middle of a text. Pings show that the server is there and not that the model is
    working, so they double the wait and no more.

    The model is out of time only if it writes something after its time is up. Until then, it cannot be told from a
    stall, which is not its fault.
    """

    def __init__(self, patience: float, seconds_left: float, queue: "list[AnswerClock] | None") -> None:
        """`queue` holds the requests in flight, the oldest first, if the server may take them one at a time.

        The model's time then starts with the first event, and the wait for that is no stall while an older answer flows.
        """
        self._patience, self._seconds_left, self._queue = patience, seconds_left, queue
        self._timeout = asyncio.timeout(None)
        self._now = asyncio.get_running_loop().time
        self._sent = self._last_output = self._last_told_queue = self._now()
        self._outputs = 0
        self._is_queued = queue is not None
        self.seconds_queued = 0.0

    async def __aenter__(self) -> None:
        await self._timeout.__aenter__()
        self.end_in(self._patience)
        if self._queue is not None:
            self._queue.append(self)

    async def __aexit__(self, *exception: Any) -> None:
        """Raises `TimeoutError` for a stall."""
        if self._queue is not None:
            self._queue.remove(self)
        await self._timeout.__aexit__(*exception)

    @property
    def seconds_without_output(self) -> float:
        return self._now() - self._last_output

    def note_event(self) -> None:
        if self._is_queued:
            self._is_queued, self.seconds_queued = False, self._now() - self._sent

    def heard(self, assembly: Assembly) -> None:
        """Some bytes have come, and their events are in the assembly. Raises `OutOfTime`."""
        now = self._now()
        if assembly.outputs > self._outputs:
            self._outputs, self._last_output = assembly.outputs, now
            self._tell_queue(now)
            if now - self._sent - self.seconds_queued > self._seconds_left and not assembly.is_finished:
                raise OutOfTime
        silence = min(self._patience, _LONGEST_PAUSE) if assembly.is_mid_text else self._patience
        deadline = min(now + silence, self._last_output + 2 * self._patience)
        if abs(deadline - (self._timeout.when() or 0.0)) > silence * _LEAST_SHIFT:
            self._timeout.reschedule(deadline)

    def expect_headers_soon(self) -> None:
        """The server begins its response before the model thinks. This holds until `heard`."""
        self.end_in(min(self._patience, _LONGEST_PAUSE))

    def end_in(self, seconds: float) -> None:
        self._timeout.reschedule(self._now() + seconds)

    def _tell_queue(self, now: float) -> None:
        if not self._queue or now - self._last_told_queue < self._patience * _BETWEEN_NEWS:
            return
        self._last_told_queue = now
        for later in self._queue[self._queue.index(self) + 1 :]:
            if later._is_queued and not later._timeout.expired():
                later._last_output = now
                later.end_in(self._patience)
