"""The proxy through which an untrusted agent reaches its model. The key is added here, so the agent never sees it."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

import httpx2
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.models.providers.clients import OpenResponse, SdkClients
from thinkingbox.models.streaming.timeouts import PATIENCE

MAX_REQUEST_BYTES = 16 * 2**20
_ALLOWED_PATHS = {
    "chat": ["/chat/completions"],
    "responses": ["/responses", "/chat/completions"],
    "messages": ["/v1/messages", "/v1/messages/count_tokens"],
}
"""The paths for each wire format. The same key may also give access to files, fine-tuning and billing."""
_REQUEST_HEADERS = ("accept", "anthropic-version", "anthropic-beta")
_RESPONSE_HEADERS = ("content-type", "retry-after", "retry-after-ms")
_ALLOWED_FIELDS = re.compile(
    r"model|messages|input|system|instructions|tools|tool_choice|parallel_tool_calls|functions|function_call"
    r"|temperature|top_[pk]|min_p|seed|n|stop|stop_sequences|(frequency|presence|repetition)_penalty|logit_bias"
    r"|max_(completion_|output_)?tokens|(top_)?logprobs|reasoning|reasoning_effort|thinking|chat_template_kwargs"
    r"|response_format|text|verbosity|output_config|include|truncation|context_management|stream|stream_options"
    r"|store|user|metadata|safety_identifier|cache_control|prompt_cache_(key|retention)|service_tier"
)
"""Other fields could make the provider reach the web, another model, or what the account has stored."""
_ALLOWED_PARTS = re.compile(
    r"message|(input_|output_|reasoning_)?text|refusal|reasoning|(redacted_)?thinking|tool_use|tool_result"
    r"|(function|custom_tool|local_shell|apply_patch)_call(_output)?"
)
"""Pictures and files are left out, since they may be given by a URL that the provider would fetch."""
_ALLOWED_TOOLS = re.compile(r"function|custom|local_shell|apply_patch|(bash|text_editor)_\d+")
_PLACEHOLDER_KEY = "added-by-thinkingbox"


class _Forbidden(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.response = JSONResponse({"type": "error", "error": {"type": "refused", "message": message}}, status)


class ModelProxy:
    """An ASGI app that checks one trial's requests, and forwards them to the provider."""

    def __init__(self, clients: SdkClients, max_requests: int) -> None:
        self._clients = clients
        self._provider = clients.provider
        self._requests_left = max_requests
        self._paths = _ALLOWED_PATHS[self._provider.wire]
        if self._provider.name == "bedrock":  # Bedrock has a different API for counting tokens.
            self._paths = ["/v1/messages"]
        self.outage: str | None = None
        """How the provider failed on the latest request, if that was not the agent's doing."""
        self.rejected = False
        """Whether the provider refused the latest request."""

    def variables(self, url: str) -> dict[str, str]:
        """Return the environment variables that point the agent's SDK at this proxy, which is served at `url`."""
        sdk = "ANTHROPIC" if self._provider.wire == "messages" else "OPENAI"
        return {"THINKINGBOX_MODEL": self._clients.name, f"{sdk}_BASE_URL": url, f"{sdk}_API_KEY": _PLACEHOLDER_KEY}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        path = scope["path"].removeprefix(scope["root_path"])
        try:
            body = await self._read_allowed_body(request, path)
        except _Forbidden as refused:
            await refused.response(scope, receive, send)
            return
        except ClientDisconnect:
            return
        # A request that the agent has given up, or that has outlasted its trial, must stop costing.
        forwarding = asyncio.ensure_future(self._forward(request, path, body, send))
        disconnected = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([forwarding, disconnected], return_when=asyncio.FIRST_COMPLETED)
        finally:
            forwarding.cancel()
            disconnected.cancel()
            with suppress(asyncio.CancelledError, ClientDisconnect):
                await forwarding

    async def _forward(self, request: Request, path: str, body: Json, send: Send) -> None:
        headers = {name: request.headers[name] for name in _REQUEST_HEADERS if name in request.headers}
        timeout = httpx2.Timeout(PATIENCE, connect=10)
        sdk = self._clients.sdk
        try:
            async with self._clients.open(path, self._clients.encode(body), headers=headers, timeout=timeout) as opened:
                self.outage = None
                self.rejected = False
                try:
                    await _relay(opened)(request.scope, request.receive, send)
                except (httpx2.HTTPError, sdk.APIConnectionError) as error:
                    self.outage = f"The answer from {self._clients.url} broke off ({type(error).__name__})."
            return
        except sdk.APIStatusError as error:
            failure = self._relay_error(error.response)
        except sdk.APIConnectionError as error:
            self.outage = f"Nothing answered at {self._clients.url}: {self._clients.connection_failure(error)[0]}"
            failure = _Forbidden(502, "The model's endpoint did not answer.").response
        except InputError as error:
            self.outage = str(error)
            self.rejected = True
            failure = _Forbidden(401, "The owner's credentials do not work.").response
        await failure(request.scope, request.receive, send)

    async def _read_allowed_body(self, request: Request, path: str) -> Json:
        if request.method != "POST" or path not in self._paths:
            raise _Forbidden(404, f"Only POST to {' or '.join(self._paths)} is passed on.")
        if self._requests_left <= 0:
            raise _Forbidden(403, "This trial has made all the requests that it may.")
        self._requests_left -= 1
        data = bytearray()
        async for chunk in request.stream():
            data += chunk
            if len(data) > MAX_REQUEST_BYTES:
                raise _Forbidden(413, f"A request may have {MAX_REQUEST_BYTES:,} bytes.")
        try:
            body: Json = json.loads(data) | {"model": self._clients.name}
            forbidden = next(_forbidden_in(body), None)
            json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise _Forbidden(400, "The request is not a JSON object with lists of messages and tools.") from None
        if forbidden is not None:
            raise _Forbidden(400, f"{forbidden} is not allowed: send only text, and tools that the agent runs itself.")
        return body

    def _relay_error(self, answer: httpx2.Response) -> Response:
        status = answer.status_code
        self.outage = f"{self._clients.url} answered HTTP {status}." if status in (408, 429) or status >= 500 else None
        self.rejected = answer.is_client_error
        if status == 401 or (status == 403 and self._provider.cloud):  # The body may show part of the key.
            return _Forbidden(status, "The model's endpoint refused the owner's key.").response
        return Response(self._clients.without_secrets(answer.text), status, _headers_of(answer))


def _relay(opened: OpenResponse) -> Response:
    answer = opened.response
    if "amazon.eventstream" in answer.headers.get("content-type", ""):
        return StreamingResponse(_as_sse(opened), media_type="text/event-stream")
    return StreamingResponse(answer.aiter_bytes(), answer.status_code, _headers_of(answer))


async def _as_sse(opened: OpenResponse) -> AsyncIterator[str]:
    """Turn Bedrock's frames into server-sent events, since the agent has Anthropic's plain client."""
    async for event in opened.decode(opened.response.aiter_bytes()):
        data = event.data.replace("\n", "\ndata: ")
        yield f"event: {event.event}\ndata: {data}\n\n"


def _headers_of(answer: httpx2.Response) -> dict[str, str]:
    return {name: answer.headers[name] for name in _RESPONSE_HEADERS if name in answer.headers}


def _forbidden_in(body: Json) -> Iterator[str]:
    """Yield the name of each field, tool type or part type in a request that is not allowed."""
    yield from (name for name, value in body.items() if value is not None and not _ALLOWED_FIELDS.fullmatch(name))
    tools = (str(tool.get("type") or "function") for tool in body.get("tools") or [])
    yield from (kind for kind in tools if not _ALLOWED_TOOLS.fullmatch(kind))
    for name in ("messages", "input", "system", "instructions"):
        yield from (kind for kind in _part_types(body.get(name), top=True) if not _ALLOWED_PARTS.fullmatch(kind))


def _part_types(parts: Any, *, top: bool) -> Iterator[str]:
    if isinstance(parts, dict):
        parts = [parts]
    if not isinstance(parts, list):
        return
    for part in parts:
        if not isinstance(part, str):
            yield str(part.get("type") or ("message" if top and "role" in part else "a part with no type"))
            for name in ("content", "output"):
                yield from _part_types(part.get(name), top=False)
