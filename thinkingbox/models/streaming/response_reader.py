"""Reads the body of a response, which may be a stream or one JSON document, whichever was asked for."""

import json
import re
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from typing import Any, cast

from pydantic_core import from_json

from thinkingbox.models.json_fields import value_at
from thinkingbox.models.providers.clients import OpenResponse, ServerEvent
from thinkingbox.models.streaming.assembler import Assembler
from thinkingbox.models.streaming.chat_chunks import ChatAssembler
from thinkingbox.models.streaming.message_events import MessagesAssembler
from thinkingbox.models.streaming.response_events import ResponsesAssembler
from thinkingbox.models.streaming.timeouts import AnswerClock

_ASSEMBLERS: dict[str, type[Assembler]] = {
    "chat": ChatAssembler,
    "responses": ResponsesAssembler,
    "messages": MessagesAssembler,
}
_BLANKS = b" \t\r\n\xef\xbb\xbf"
"""The white space that servers send to keep a connection open, and the bytes of a byte order mark."""
_SECONDS_TO_DRAIN = 0.25
_OUTSIDE_EVENTS = re.compile(r"^(?:error: ?|\[)?(\{.*)", re.MULTILINE | re.DOTALL)
_CHARACTERS_PER_TOKEN = 4


class ResponseReader:
    """Reads one response, and keeps what has arrived even if the reading ends in an exception."""

    def __init__(self, wire: str, on_tokens: Callable[[int], object]) -> None:
        self.assembler = _ASSEMBLERS[wire]()
        self._on_tokens = on_tokens
        self.events = 0
        self._document: list[bytes] = []
        self._last_chunks: deque[bytes] = deque(maxlen=4)

    @property
    def text(self) -> str:
        """The whole body if it is not a stream, and otherwise its last chunks."""
        return b"".join(self._document or self._last_chunks).decode(errors="replace")

    async def read(self, opened: OpenResponse, clock: AnswerClock) -> None:
        """Read the body. Its first byte tells whether it is a stream, as the content type may be wrong."""
        async with aclosing(cast(Any, opened.response.aiter_bytes())) as chunks:
            async for chunk in chunks:
                if first := chunk.lstrip(_BLANKS):
                    break
                clock.note_bytes(self.assembler)
            else:
                return
            if first.startswith((b"{", b"[", b"<")):
                self._document = [first, *[chunk async for chunk in chunks]]
                return
            async with aclosing(cast(Any, opened.decode(self._timed_chunks(first, chunks, clock)))) as events:
                async for event in events:
                    self._add_event(event, clock)

    async def _timed_chunks(self, chunk: bytes, rest: AsyncIterator[bytes], clock: AnswerClock) -> AsyncIterator[bytes]:
        """Yield the chunks to the decoder, and update the clock once each chunk's events have been added."""
        assembler = self.assembler
        while chunk:
            self._last_chunks.append(chunk)
            yield chunk
            if assembler.is_closed or assembler.error:
                clock.end_in(_SECONDS_TO_DRAIN)
                async for _ in rest:  # A connection is used again only if its response was read to the end.
                    pass
                return
            # Each piece of output is at least one token, however short it is.
            self._on_tokens(max(assembler.outputs, assembler.characters // _CHARACTERS_PER_TOKEN))
            clock.note_bytes(assembler)
            chunk = await anext(rest, b"")
        yield b"\n\n"  # The last event may lack its blank line.
        if not assembler.is_finished and not assembler.error:
            assembler.error = _error_outside_events(self.text)

    def _add_event(self, event: ServerEvent, clock: AnswerClock) -> None:
        assembler = self.assembler
        text = event.data
        if assembler.is_closed or assembler.error or not text:
            return
        self.events += 1
        if text.startswith("[DONE]"):
            assembler.is_closed = True
            return
        try:
            data = _parse_json(text)
        except ValueError:
            if text.startswith("{"):  # Part of the answer is lost.
                raise
            data = text
        if event.event == "error":
            assembler.error = value_at(data, "error") or data
        elif isinstance(data, dict) and event.event != "ping":
            clock.note_event()
            assembler.add(data)


def _parse_json(text: str) -> Any:
    """Parse JSON. The fast parser refuses very deep nesting, and a surrogate pair split across events."""
    try:
        return from_json(text)
    except ValueError:
        return json.loads(text)


def _error_outside_events(text: str) -> object:
    """Find an error that a server wrote in mid-stream as bare JSON, or in an `error` field, which SSE lacks."""
    if found := _OUTSIDE_EVENTS.search(text):
        with suppress(ValueError, RecursionError):
            sent, _ = json.JSONDecoder().raw_decode(found[1])
            return sent.get("error") or (sent if "message" in sent else None)
    return None
