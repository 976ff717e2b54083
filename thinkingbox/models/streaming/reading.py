"""Reads the body of a response, which may be a stream or one JSON document, whatever was asked for."""

import json
import re
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from typing import Any, cast

from pydantic_core import from_json

from thinkingbox.models.providers.clients import OpenResponse, ServerEvent
from thinkingbox.models.streaming.assembly import Assembly
from thinkingbox.models.streaming.chat_chunks import ChatChunks
from thinkingbox.models.streaming.message_events import MessageEvents
from thinkingbox.models.streaming.response_events import ResponseEvents
from thinkingbox.models.streaming.timeouts import AnswerClock

_ASSEMBLIES: dict[str, type[Assembly]] = {"chat": ChatChunks, "responses": ResponseEvents, "messages": MessageEvents}
_BLANKS = b" \t\r\n\xef\xbb\xbf"
"""These are the white space that keeps a connection open, and the bytes of a byte order mark."""
_SECONDS_TO_DRAIN = 0.25
_OUTSIDE_EVENTS = re.compile(r"^(?:error: ?|\[)?(\{.*)", re.MULTILINE | re.DOTALL)
_CHARACTERS_A_TOKEN = 4


class Body:
    """What has come of a response. That is kept here since the reading may end in any exception."""

    def __init__(self, wire: str, on_tokens: Callable[[int], object]) -> None:
        self.assembly, self._on_tokens = _ASSEMBLIES[wire](), on_tokens
        self.events = 0
        self._document: list[bytes] = []
        self._last_chunks: deque[bytes] = deque(maxlen=4)

    @property
    def text(self) -> str:
        """All of a body that is no stream, or the end of one that is."""
        return b"".join(self._document or self._last_chunks).decode(errors="replace")

    async def read(self, opened: OpenResponse, clock: AnswerClock) -> None:
        """The first byte says whether it is a stream, since gateways get the content type wrong."""
        async with aclosing(cast(Any, opened.response.aiter_bytes())) as chunks:
            async for chunk in chunks:
                if first := chunk.lstrip(_BLANKS):
                    break
                clock.heard(self.assembly)
            else:
                return
            if first.startswith((b"{", b"[", b"<")):
                self._document = [first, *[chunk async for chunk in chunks]]
                return
            async with aclosing(cast(Any, opened.decode(self._watched(first, chunks, clock)))) as events:
                async for event in events:
                    self._add(event, clock)

    async def _watched(self, chunk: bytes, rest: AsyncIterator[bytes], clock: AnswerClock) -> AsyncIterator[bytes]:
        """The decoder asks for a chunk when the events of the last one have been added."""
        assembly = self.assembly
        while chunk:
            self._last_chunks.append(chunk)
            yield chunk
            if assembly.is_closed or assembly.error:
                clock.end_in(_SECONDS_TO_DRAIN)
                async for _ in rest:  # A connection is used again only if its response was read to the end.
                    pass
                return
            # Each piece of output is a token at least, however short it is.
            self._on_tokens(max(assembly.outputs, assembly.characters // _CHARACTERS_A_TOKEN))
            clock.heard(assembly)
            chunk = await anext(rest, b"")
        yield b"\n\n"  # The last event may lack its blank line.
        if not assembly.is_finished:
            assembly.error = assembly.error or _error_outside_events(self.text)

    def _add(self, event: ServerEvent, clock: AnswerClock) -> None:
        assembly, text = self.assembly, event.data
        if assembly.is_closed or assembly.error or not text:
            return
        self.events += 1
        if text.startswith("[DONE]"):
            assembly.is_closed = True
            return
        try:
            data = _parsed(text)
        except ValueError:
            if text.startswith("{"):  # Part of the answer is lost.
                raise
            data = text
        if event.event == "error":
            assembly.error = (data.get("error") or data) if isinstance(data, dict) else data
        elif isinstance(data, dict) and event.event != "ping":
            clock.note_event()
            assembly.add(data)


def _parsed(text: str) -> Any:
    """The quicker parser refuses half a surrogate pair, which the next event may complete, and very deep nesting."""
    try:
        return from_json(text)
    except ValueError:
        return json.loads(text)


def _error_outside_events(text: str) -> object:
    """A server that fails in mid-stream may write its error as bare JSON, or in a field `error` that SSE lacks."""
    if found := _OUTSIDE_EVENTS.search(text):
        with suppress(ValueError, RecursionError):
            sent, _ = json.JSONDecoder().raw_decode(found[1])
            return sent.get("error") or (sent if "message" in sent else None)
    return None
