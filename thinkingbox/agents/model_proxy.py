"""The way from an untrusted agent to the model that the owner named. The key is added here, and never reaches the agent."""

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
from thinkingbox.models.providers.clients import Clients, OpenResponse
from thinkingbox.models.streaming.timeouts import PATIENCE

LARGEST_REQUEST = 16 * 2**20
_PATHS = {
    "chat": ["/chat/completions"],
    "responses": ["/responses", "/chat/completions"],
    "messages": ["/v1/messages", "/v1/messages/count_tokens"],
}
"""The same key may also open files, fine-tuning and billing."""
_SENT_ON = ("accept", "anthropic-version", "anthropic-beta")
_SENT_BACK = ("content-type", "retry-after", "retry-after-ms")
_FIELDS = re.compile(
    r"model|messages|input|system|instructions|tools|tool_choice|parallel_tool_calls|functions|function_call"
    r"|temperature|top_[pk]|min_p|seed|n|stop|stop_sequences|(frequency|presence|repetition)_penalty|logit_bias"
    r"|max_(completion_|output_)?tokens|(top_)?logprobs|reasoning|reasoning_effort|thinking|chat_template_kwargs"
    r"|response_format|text|verbosity|output_config|include|truncation|context_management|stream|stream_options"
    r"|store|user|metadata|safety_identifier|cache_control|prompt_cache_(key|retention)|service_tier"
)
"""Others have the provider reach the web, another model, or what the account has stored."""
_PARTS = re.compile(
    r"message|(input_|output_|reasoning_)?text|refusal|reasoning|(redacted_)?thinking|tool_use|tool_result"
    r"|(function|custom_tool|local_shell|apply_patch)_call(_output)?"
)
"""A picture or a file may be given by an address, which the provider would fetch."""
_OWN_TOOLS = re.compile(r"function|custom|local_shell|apply_patch|(bash|text_editor)_\d+")
_PLACEHOLDER = "added-by-thinkingbox"


class _Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.response = JSONResponse({"type": "error", "error": {"type": "refused", "message": message}}, status)


class ModelProxy:
    """Serves one trial."""

    def __init__(self, clients: Clients, most_requests: int) -> None:
        self._clients, self._requests_left = clients, most_requests
        self._url, self._provider, self._name = clients.url, clients.provider, clients.name
        self._paths = _PATHS[self._provider.wire]
        if self._provider.name == "bedrock":  # It counts tokens in a form of its own.
            self._paths = ["/v1/messages"]
        self.outage: str | None = None
        """What the provider did to the latest request, if that was no fault of the agent's."""
        self.rejected = False
        """It refused the latest request."""

    def variables(self, url: str) -> dict[str, str]:
        """For the agent, if this is served at `url`. The provider's SDK reads the last two."""
        sdk = "ANTHROPIC" if self._provider.wire == "messages" else "OPENAI"
        return {"THINKINGBOX_MODEL": self._name, f"{sdk}_BASE_URL": url, f"{sdk}_API_KEY": _PLACEHOLDER}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, path = Request(scope, receive), scope["path"].removeprefix(scope["root_path"])
        try:
            body = await self._admit(request, path)
        except _Refused as refused:
            await refused.response(scope, receive, send)
            return
        except ClientDisconnect:
            return
        # A request that the agent has given up, or that has outlasted its trial, must stop costing.
        passing = asyncio.ensure_future(self._pass_on(request, path, body, send))
        hung_up = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([passing, hung_up], return_when=asyncio.FIRST_COMPLETED)
        finally:
            passing.cancel()
            hung_up.cancel()
            with suppress(asyncio.CancelledError, ClientDisconnect):
                await passing

    async def _pass_on(self, request: Request, path: str, body: Json, send: Send) -> None:
        scope, receive = request.scope, request.receive
        headers = {name: request.headers[name] for name in _SENT_ON if name in request.headers}
        timeout, sdk = httpx2.Timeout(PATIENCE, connect=10), self._clients.sdk
        try:
            async with self._clients.open(path, self._clients.encode(body), headers=headers, timeout=timeout) as opened:
                self.outage, self.rejected = None, False
                try:
                    await _passed_back(opened)(scope, receive, send)
                except (httpx2.HTTPError, sdk.APIConnectionError) as error:
                    self.outage = f"The answer from {self._url} broke off ({type(error).__name__})."
            return
        except sdk.APIStatusError as error:
            failure = self._error_passed_back(error.response)
        except sdk.APIConnectionError as error:
            self.outage = f"Nothing answered at {self._url}: {self._clients.connection_failure(error)[0]}"
            failure = _Refused(502, "The model's endpoint did not answer.").response
        except InputError as error:
            self.outage, self.rejected = str(error), True
            failure = _Refused(401, "The owner's credentials do not work.").response
        await failure(scope, receive, send)

    async def _admit(self, request: Request, path: str) -> Json:
        if request.method != "POST" or path not in self._paths:
            raise _Refused(404, f"Only POST to {' or '.join(self._paths)} is passed on.")
        if self._requests_left <= 0:
            raise _Refused(403, "This trial has made all the requests that it may.")
        self._requests_left -= 1
        data = bytearray()
        async for chunk in request.stream():
            data += chunk
            if len(data) > LARGEST_REQUEST:
                raise _Refused(413, f"A request may have {LARGEST_REQUEST:,} bytes.")
        try:
            body: Json = json.loads(data) | {"model": self._name}
            forbidden = next(_forbidden_in(body), None)
            json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise _Refused(400, "The request is not a JSON object with lists of messages and tools.") from None
        if forbidden is not None:
            raise _Refused(400, f"{forbidden} is not allowed: send only text, and tools that the agent runs itself.")
        return body

    def _error_passed_back(self, answer: httpx2.Response) -> Response:
        status = answer.status_code
        self.outage = f"{self._url} answered HTTP {status}." if status in (408, 429) or status >= 500 else None
        self.rejected = answer.is_client_error
        if status == 401 or (status == 403 and self._provider.cloud):  # Its text may show a part of the key.
            return _Refused(status, "The model's endpoint refused the owner's key.").response
        return Response(self._clients.without_secrets(answer.text), status, _headers_of(answer))


def _passed_back(opened: OpenResponse) -> Response:
    answer = opened.response
    if "amazon.eventstream" in answer.headers.get("content-type", ""):
        return StreamingResponse(_as_sse(opened), media_type="text/event-stream")
    return StreamingResponse(answer.aiter_bytes(), answer.status_code, _headers_of(answer))


async def _as_sse(opened: OpenResponse) -> AsyncIterator[str]:
    """The agent has Anthropic's plain client, which cannot read Bedrock's frames."""
    async for event in opened.decode(opened.response.aiter_bytes()):
        data = event.data.replace("\n", "\ndata: ")
        yield f"event: {event.event}\ndata: {data}\n\n"


def _headers_of(answer: httpx2.Response) -> dict[str, str]:
    return {name: answer.headers[name] for name in _SENT_BACK if name in answer.headers}


def _forbidden_in(body: Json) -> Iterator[str]:
    yield from (name for name, value in body.items() if value is not None and not _FIELDS.fullmatch(name))
    tools = (str(tool.get("type") or "function") for tool in body.get("tools") or [])
    yield from (kind for kind in tools if not _OWN_TOOLS.fullmatch(kind))
    for name in ("messages", "input", "system", "instructions"):
        yield from (kind for kind in _kinds_in(body.get(name), top=True) if not _PARTS.fullmatch(kind))


def _kinds_in(parts: Any, *, top: bool) -> Iterator[str]:
    for part in [parts] if isinstance(parts, dict) else parts if isinstance(parts, list) else []:
        if not isinstance(part, str):
            yield str(part.get("type") or ("message" if top and "role" in part else "a part with no type"))
            for name in ("content", "output"):
                yield from _kinds_in(part.get(name), top=False)
