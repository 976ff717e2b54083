"""Speaks both styles of MCP: a handshake and session up to 2025-11-25, and stateless requests from 2026-07-28."""

import asyncio
import base64
import json
import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.mcp.client.options import HANDSHAKE_VERSION, STATELESS_VERSION
from thinkingbox.episode.mcp.client.rpc import RequestHandler, RpcClient, RpcError

_UNSUPPORTED_VERSION = -32022
_META = "io.modelcontextprotocol/"
_MAX_ROUNDS = 20
"""How many times one call may ask for more input."""
_SECONDS_BETWEEN_POLLS = 0.1


class McpClient:
    """Sends MCP requests in whichever protocol version the server accepts."""

    def __init__(self, rpc: RpcClient, handler: RequestHandler, capabilities: Json) -> None:
        self._rpc, self._handler, self._capabilities = rpc, handler, capabilities
        self._client_info = {"name": "thinkingbox", "version": version("thinkingbox")}
        self._version: str | None = None
        self._is_stateless = False

    async def start(self, wanted: str | None) -> Json:
        """Agree on a protocol version, and return the server's description of itself.

        The handshake is tried first, because an older server may ignore an unknown method or crash on it.
        """
        refusal = None
        if wanted != STATELESS_VERSION:
            try:
                return await self._shake_hands()
            except RpcError as error:
                if wanted:
                    raise
                refusal = error
        self._version = STATELESS_VERSION
        self._is_stateless = True
        try:
            about = await self.request("server/discover", {})
        except RpcError as error:
            if refusal and error.error.get("code") != _UNSUPPORTED_VERSION:
                raise refusal from None
            raise
        versions = about.get("supportedVersions") or [STATELESS_VERSION]
        if STATELESS_VERSION not in versions:
            raise RpcError(
                f"It supports MCP {json.dumps(versions)}, and thinkingbox supports none after {STATELESS_VERSION}"
            )
        return about

    async def request(self, method: str, params: Json, schema: Json | None = None) -> Json:
        """Return a request's result, under `content` if it is not an object. `schema` is a tool's input schema."""
        headers = {"MCP-Protocol-Version": self._version} if self._version else {}
        if self._is_stateless:
            meta = {
                "protocolVersion": STATELESS_VERSION,
                "clientInfo": self._client_info,
                "clientCapabilities": self._capabilities,
            }
            params = params | {"_meta": {_META + name: value for name, value in meta.items()}}
            headers["Mcp-Method"] = method
            if method == "tools/call":
                headers["Mcp-Name"] = _header_value(params["name"])
                headers.update(_argument_headers(schema, params["arguments"]))
        result = await self._rpc.request(method, params, headers)
        return result if isinstance(result, dict) else {"content": result}

    async def call(self, tool: str, arguments: Json, schema: Json | None) -> Json:
        """Call a tool. If a stateless server's result asks for input, repeat the call with the answers."""
        follow_up: Json = {}
        for _ in range(_MAX_ROUNDS):
            result = await self.request("tools/call", {"name": tool, "arguments": arguments, **follow_up}, schema)
            if result.get("resultType") != "input_required":
                return result
            follow_up = {} if result.get("requestState") is None else {"requestState": result["requestState"]}
            if requests := result.get("inputRequests"):
                follow_up["inputResponses"] = {
                    key: self._handler(asked["method"], asked.get("params") or {}) for key, asked in requests.items()
                }
            else:
                await asyncio.sleep(_SECONDS_BETWEEN_POLLS)
        raise RpcError(f"The server asked for more input {_MAX_ROUNDS} times, and never finished the call.")

    async def _shake_hands(self) -> Json:
        offer = {
            "protocolVersion": HANDSHAKE_VERSION,
            "capabilities": self._capabilities,
            "clientInfo": self._client_info,
        }
        about = await self.request("initialize", offer)
        self._version = str(about.get("protocolVersion") or HANDSHAKE_VERSION)
        await self._rpc.send({"method": "notifications/initialized"}, {"MCP-Protocol-Version": self._version})
        return about


def _argument_headers(schema: Any, value: Any) -> Iterator[tuple[str, str]]:
    """Yield the arguments that the schema wants repeated as HTTP headers, so that a gateway can route by them."""
    if not isinstance(schema, dict) or value is None:
        return
    name = schema.get("x-mcp-header")
    if isinstance(name, str) and re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        if isinstance(value, str | int | float):
            yield f"Mcp-Param-{name}", _header_value(value if isinstance(value, str) else json.dumps(value))
    elif isinstance(value, dict) and isinstance(schema.get("properties"), dict):
        for key, part in schema["properties"].items():
            yield from _argument_headers(part, value.get(key))


def _header_value(text: str) -> str:
    if text.isascii() and text.isprintable() and text == text.strip() and not text.startswith("=?base64?"):
        return text
    return f"=?base64?{base64.b64encode(text.encode()).decode()}?="
