"""Decides how long to wait for an answer, and whether the model or the server is to blame when the wait ends."""

import asyncio
from typing import Any

from thinkingbox.models.streaming.assembler import Assembler

PATIENCE = 1800.0
"""The seconds that a server may stay silent, if `--timeout` is not set."""
_MAX_PAUSE = 600.0
"""The seconds that a server may stay silent at a point where the model cannot be thinking."""
_MIN_RESCHEDULE = 0.001
"""The timer moves only by more than this fraction of its wait, or each token would cost a new timer."""
_QUEUE_UPDATE_INTERVAL = 0.1
"""Queued requests have their deadlines extended at most once in this fraction of the patience."""


class OutOfTime(Exception):
    """The model was still writing when its time was up."""


class AnswerClock:
    """Times one answer, and tells a slow model from a stalled server.

    Silence is normal before an answer and between its parts, while a prompt is queued or read or the model thinks in
    private. It is not normal in the middle of a text. Pings show that the server is up, but not that the model is
    working, so they can at most double the wait.

    The model is out of time only if it writes something after its time is up. Until then it looks like a stall,
    which is not its fault.
    """

    def __init__(self, patience: float, seconds_left: float, queue: "list[AnswerClock] | None") -> None:
        """`queue` holds the requests in flight, oldest first, if the server may take them one at a time.

        The model's time then starts at its first event, and waiting for that is no stall while an older answer streams.
        """
        self._patience = patience
        self._seconds_left = seconds_left
        self._queue = queue
        self._timeout = asyncio.timeout(None)
        self._now = asyncio.get_running_loop().time
        self._sent = self._last_output = self._last_extended = self._now()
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
            self._is_queued = False
            self.seconds_queued = self._now() - self._sent

    def note_bytes(self, assembler: Assembler) -> None:
        """Move the deadline after bytes have arrived and been added to the assembler. Raises `OutOfTime`."""
        now = self._now()
        if assembler.outputs > self._outputs:
            self._outputs = assembler.outputs
            self._last_output = now
            self._extend_queued(now)
            if now - self._sent - self.seconds_queued > self._seconds_left and not assembler.is_finished:
                raise OutOfTime
        silence = min(self._patience, _MAX_PAUSE) if assembler.is_mid_text else self._patience
        deadline = min(now + silence, self._last_output + 2 * self._patience)
        if abs(deadline - (self._timeout.when() or 0.0)) > silence * _MIN_RESCHEDULE:
            self._timeout.reschedule(deadline)

    def expect_headers_soon(self) -> None:
        """Shorten the wait until `note_bytes`, for a server that sends its headers before the model thinks."""
        self.end_in(min(self._patience, _MAX_PAUSE))

    def end_in(self, seconds: float) -> None:
        self._timeout.reschedule(self._now() + seconds)

    def _extend_queued(self, now: float) -> None:
        if not self._queue or now - self._last_extended < self._patience * _QUEUE_UPDATE_INTERVAL:
            return
        self._last_extended = now
        for later in self._queue[self._queue.index(self) + 1 :]:
            if later._is_queued and not later._timeout.expired():
                later._last_output = now
                later.end_in(self._patience)
