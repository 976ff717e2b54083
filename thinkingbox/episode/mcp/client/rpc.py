"""JSON-RPC over the streams of an SDK transport, with recovery of messages that the SDK cannot parse."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from contextvars import ContextVar
from itertools import count
from typing import Any

import anyio
from pydantic import ValidationError

from thinkingbox.base.records.serialization import Json, sanitize_json
from thinkingbox.episode.mcp.sdk_versions import Streams, from_plain, to_plain

STRAY_OUTPUT_WARNING = (
    "The server sent text that is not an MCP message, which was skipped. A stdio server should print to stderr, "
    "and never to stdout."
)
METHOD_NOT_FOUND = -32601
_SECONDS_TO_CANCEL = 0.25
_TRANSPORT_LOGGERS = ("mcp.client.stdio", "mcp.client.streamable_http")
_START_OF_A_MESSAGE = re.compile(r'\{\s*"(?:jsonrpc|id|result|error|method|params)"\s*:')
_current_client: ContextVar["RpcClient | None"] = ContextVar("rpc_client", default=None)

RequestHandler = Callable[[str, Json], Json]
"""Answers a request or notification from the server, given its method and parameters. It may raise `RpcError`."""


class RpcError(Exception):
    """A JSON-RPC error."""

    def __init__(self, error: Any) -> None:
        self.error: Json = error if isinstance(error, dict) else {"message": error}
        message, data = self.error.get("message") or "", self.error.get("data")
        details = "" if data in (None, "", {}, [], message) else json.dumps(data, ensure_ascii=False)
        super().__init__(f"{message} {details}".strip())


class RpcClient:
    """Exchanges JSON-RPC messages with one server."""

    def __init__(self, handler: RequestHandler, warnings: set[str]) -> None:
        self._handler, self._warnings = handler, warnings
        self._ids = count()
        self._waiting: dict[str, asyncio.Future[Json]] = {}
        self._unsent: asyncio.Queue[Json] = asyncio.Queue()
        self._last_unreadable: BaseException | None = None
        self._has_closed = False
        self._has_cancelled = False
        self._may_answer_a_notification = False
        """Whether an error with no id may be the reply to a notification. Many stdio servers send such replies."""

    @asynccontextmanager
    async def open(self, transport: AbstractAsyncContextManager[Any]) -> AsyncIterator[None]:
        """Open the transport. Enter this in a task of its own, so that only the transport's tasks inherit `_current_client`."""
        _current_client.set(self)
        for name in _TRANSPORT_LOGGERS:
            logging.getLogger(name).addFilter(_is_from_another_client)
        # The tasks outlive the transport: if nothing reads, `mcp` 1 kills a server that prints while shutting down.
        async with AsyncExitStack() as closing, anyio.create_task_group() as tasks:
            async with transport as streams:
                self._streams = Streams(*streams)
                closing.push_async_callback(self._streams.incoming.aclose)
                closing.push_async_callback(self._streams.outgoing.aclose)
                tasks.start_soon(self._receive)
                tasks.start_soon(self._send_unsent)
                yield
                if self._has_cancelled:  # No transport says when a notification has gone out.
                    await asyncio.sleep(_SECONDS_TO_CANCEL)
            tasks.cancel_scope.cancel()

    async def request(self, method: str, params: Json, headers: Mapping[str, str]) -> Any:
        """Return the result, which may be any JSON value, or raise `RpcError`."""
        number = next(self._ids)
        answer = self._waiting[str(number)] = asyncio.get_running_loop().create_future()
        try:
            request: Json = {"id": number, "method": method}
            if params:
                request["params"] = params
            await self.send(request, headers)
            message = await answer
        except asyncio.CancelledError:
            # A call left running could write to the store later. Over HTTP, MCP 2026-07-28 cancels by disconnecting.
            if method == "tools/call" and not (self._streams.set_headers and "Mcp-Method" in headers):
                self._unsent.put_nowait({"method": "notifications/cancelled", "params": {"requestId": number}})
                self._has_cancelled = True
            raise
        finally:
            del self._waiting[str(number)]
        if message.get("error") is not None:
            raise RpcError(message["error"])
        return message.get("result")

    async def send(self, message: Json, headers: Mapping[str, str] | None = None) -> None:
        """Send one message. Over HTTP, `headers` apply to this message and to those that follow."""
        if self._has_closed:
            raise ConnectionError("Connection closed")
        if headers is not None and self._streams.set_headers:
            self._streams.set_headers(headers)
        if "id" not in message and not self._streams.set_headers:
            self._may_answer_a_notification = True
        _current_client.set(self)  # Version 2 of the SDK handles an HTTP answer in the context of the task that asked.
        await self._streams.outgoing.send(from_plain({"jsonrpc": "2.0", **message}))

    def salvage(self, error: BaseException | None) -> None:
        """Recover the messages that the SDK failed to parse. It may report one error twice: logged and raised."""
        if not isinstance(error, ValidationError) or error is self._last_unreadable:
            return
        self._last_unreadable = error
        unread = min(error.errors(), key=lambda problem: (problem["type"] != "missing", len(problem["loc"])))["input"]
        for message in _messages_in(unread):
            if message is None:
                self._warnings.add(STRAY_OUTPUT_WARNING)
            else:
                self._dispatch(message)

    async def _receive(self) -> None:
        with suppress(anyio.ClosedResourceError):
            async for item in self._streams.incoming:
                if isinstance(item, Exception):
                    self.salvage(item)
                else:
                    self._dispatch(to_plain(item))
        self._has_closed = True
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(ConnectionError("Connection closed"))

    async def _send_unsent(self) -> None:
        while True:
            message = await self._unsent.get()
            with suppress(ConnectionError, anyio.BrokenResourceError, anyio.ClosedResourceError):
                await self.send(message)

    def _dispatch(self, message: Json) -> None:
        message = sanitize_json(message)
        number = message.get("id")
        if "method" in message:
            params = message.get("params")
            try:
                reply = {"result": self._handler(str(message["method"]), params if isinstance(params, dict) else {})}
            except RpcError as refusal:
                reply = {"error": refusal.error}
            if isinstance(number, int | str):
                self._unsent.put_nowait({"id": number, **reply})
            return
        if message.get("error") and not str(number).isdecimal() and not self._may_answer_a_notification:
            number = next(iter(self._waiting), None)  # The server did not read the request's id, and only one is open.
        self._may_answer_a_notification = False
        answer = self._waiting.get(str(number))
        if answer and not answer.done():
            answer.set_result(message)


def _is_from_another_client(record: logging.LogRecord) -> bool:
    """Keep our transports' tracebacks off the terminal. Other users of the SDK in this process keep their logs."""
    client = _current_client.get()
    if client and record.exc_info:
        client.salvage(record.exc_info[1])
    return client is None


def _messages_in(unread: Any) -> Iterator[Json | None]:
    """Yield each message in a line or a JSON value, and None for each part that is not a message."""
    if isinstance(unread, bytes):
        unread = unread.decode(errors="replace")
    if isinstance(unread, str):
        yield from _messages_in_text(unread)
    elif isinstance(unread, list) and unread:
        for item in unread:
            yield item if _is_message(item) else None
    else:
        yield unread if _is_message(unread) else None


def _messages_in_text(line: str) -> Iterator[Json | None]:
    """Split a line into messages and other text. Output with no newline shares a line with the next message."""
    decoder = json.JSONDecoder(strict=False)
    read = 0
    for start in (found.start() for found in _START_OF_A_MESSAGE.finditer(line)):
        if start < read:
            continue
        with suppress(ValueError, RecursionError):
            value, end = decoder.raw_decode(line, start)
            if _is_message(value):
                if line[read:start].strip():
                    yield None
                yield value
                read = end
    if line[read:].strip():
        yield None


def _is_message(value: Any) -> bool:
    """Whether a value is a JSON-RPC message. A line of a JSON log may also have an `id`, `method` or `error`."""
    if not isinstance(value, dict):
        return False
    if "jsonrpc" in value:
        return not value.keys().isdisjoint({"method", "result", "error"})
    return value.keys() in ({"id", "result"}, {"id", "error"}, {"id", "result", "error"})
