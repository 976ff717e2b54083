"""Answers a well-formed tool call over HTTP without the MCP SDK, whose dispatch costs more than most tools do.

Nothing is refused here. Any other request, and any call that is at all unusual, is left to the SDK.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.mcp.client.options import HANDSHAKE_VERSION, STATELESS_VERSION
from thinkingbox.episode.mcp.sdk_versions import ToolServer, plain_result, stateless_result_fields

_JSON = "application/json"
_HANDSHAKE_VERSIONS = (None, "2024-11-05", "2025-03-26", "2025-06-18", HANDSHAKE_VERSION)
"""The values of `MCP-Protocol-Version` under which a call needs no other header, and its result no other field."""


class _Exact(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Parameters(_Exact):
    name: str
    arguments: Json | None = None
    meta: Json | None = Field(None, alias="_meta")


class _Call(_Exact):
    jsonrpc: Literal["2.0"]
    id: int | str
    method: Literal["tools/call"]
    params: _Parameters


def answering_calls(server: ToolServer, sdk: ASGIApp) -> ASGIApp:
    """Return an app that gives tool calls to the server's handler, and other requests to `sdk`."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        unread = [await receive()]
        headers = Headers(scope=scope)
        call = _call_in(headers, unread[0])
        more_fields = _more_result_fields(server, call, headers) if call else None
        if call is None or more_fields is None:
            await sdk(scope, receive_again, send)
            return
        result = plain_result(await server.handler(call.params.name, call.params.arguments or {}))
        answer = to_json({"jsonrpc": "2.0", "id": call.id, "result": result | more_fields})
        await Response(answer, media_type=_JSON)(scope, receive, send)

    return app


def _call_in(headers: Headers, message: Message) -> _Call | None:
    if (
        _media_types(headers.get("content-type", "")) != [_JSON]
        or _JSON not in _media_types(headers.get("accept", ""))
        or message.get("more_body")
    ):
        return None
    try:
        return _Call.model_validate_json(message.get("body", b""))
    except ValidationError:
        return None


def _more_result_fields(server: ToolServer, call: _Call, headers: Headers) -> Json | None:
    """Return the fields that the call's protocol version adds to a result, or None to leave the call to the SDK."""
    version = headers.get("mcp-protocol-version")
    if version in _HANDSHAKE_VERSIONS:
        return {}
    if version == STATELESS_VERSION:
        return stateless_result_fields(server, call.model_dump(by_alias=True), headers)
    return None


def _media_types(header: str) -> list[str]:
    return [entry.partition(";")[0].strip() for entry in header.split(",")]
