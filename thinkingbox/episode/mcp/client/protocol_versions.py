"""The two eras of MCP: a handshake and a session until 2025-11-25, and requests that stand alone from 2026-07-28."""

import asyncio
import base64
import json
import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.mcp.client.options import HANDSHAKE, STATELESS
from thinkingbox.episode.mcp.client.rpc import Handler, Peer, Refusal

_UNSUPPORTED_VERSION = -32022
_META = "io.modelcontextprotocol/"
_MOST_ROUNDS = 20
"""How often one call may ask for input."""
_SECONDS_BETWEEN_POLLS = 0.1


class Protocol:
    def __init__(self, peer: Peer, handler: Handler, capabilities: Json) -> None:
        self._peer, self._handler, self._capabilities = peer, handler, capabilities
        self._client = {"name": "thinkingbox", "version": version("thinkingbox")}
        self._version: str | None = None
        self._is_stateless = False

    async def start(self, wanted: str | None) -> Json:
        """Return what the server says of itself.

        The handshake is tried first, since an older server may ignore an unknown method, or die of it.
        """
        refusal = None
        if wanted != STATELESS:
            try:
                return await self._shake_hands()
            except Refusal as error:
                if wanted:
                    raise
                refusal = error
        self._version, self._is_stateless = STATELESS, True
        try:
            about = await self.request("server/discover", {})
        except Refusal as error:
            if refusal and error.error.get("code") != _UNSUPPORTED_VERSION:
                raise refusal from None
            raise
        versions = about.get("supportedVersions") or [STATELESS]
        if STATELESS not in versions:
            raise Refusal(f"It speaks MCP {json.dumps(versions)}, and we speak none later than {STATELESS}")
        return about

    async def request(self, method: str, params: Json, schema: Json | None = None) -> Json:
        """`schema` is that of a call's arguments. A result that is no object comes back as its `content`."""
        headers = {"MCP-Protocol-Version": self._version} if self._version else {}
        if self._is_stateless:
            meta = {"protocolVersion": STATELESS, "clientInfo": self._client, "clientCapabilities": self._capabilities}
            params = params | {"_meta": {_META + name: value for name, value in meta.items()}}
            headers["Mcp-Method"] = method
            if method == "tools/call":
                headers["Mcp-Name"] = _header_value(params["name"])
                headers.update(_argument_headers(schema, params["arguments"]))
        result = await self._peer.request(method, params, headers)
        return result if isinstance(result, dict) else {"content": result}

    async def call(self, tool: str, arguments: Json, schema: Json | None) -> Json:
        """A stateless server asks for input in its result, and the call is then made again with the answers."""
        given: Json = {}
        for _ in range(_MOST_ROUNDS):
            result = await self.request("tools/call", {"name": tool, "arguments": arguments, **given}, schema)
            if result.get("resultType") != "input_required":
                return result
            given = {} if result.get("requestState") is None else {"requestState": result["requestState"]}
            if requests := result.get("inputRequests"):
                given["inputResponses"] = {
                    key: self._handler(asked["method"], asked.get("params") or {}) for key, asked in requests.items()
                }
            else:
                await asyncio.sleep(_SECONDS_BETWEEN_POLLS)
        raise Refusal(f"The server asked for more input {_MOST_ROUNDS} times, and never finished the call.")

    async def _shake_hands(self) -> Json:
        offer = {"protocolVersion": HANDSHAKE, "capabilities": self._capabilities, "clientInfo": self._client}
        about = await self.request("initialize", offer)
        self._version = str(about.get("protocolVersion") or HANDSHAKE)
        await self._peer.send({"method": "notifications/initialized"}, {"MCP-Protocol-Version": self._version})
        return about


def _argument_headers(schema: Any, value: Any) -> Iterator[tuple[str, str]]:
    """A schema may ask for an argument to be repeated in a header, for a gateway to route by."""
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
