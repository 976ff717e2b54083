"""Hides the differences between versions 1.30 and 2.x of the `mcp` SDK."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import cache
from importlib import import_module
from inspect import signature
from typing import Any, NamedTuple

import mcp
from mcp import types
from mcp.server import Server
from mcp.shared.message import SessionMessage
from pydantic import TypeAdapter

from thinkingbox.base.network import client_options
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json

_IS_VERSION_2 = hasattr(mcp, "Client")
_NOT_SERVED = (429, 502, 503, 504)

ToolHandler = Callable[[str, Json], Awaitable[ToolResult]]


class ToolServer(NamedTuple):
    """A server from `make_server`, with its handler and its tools."""

    sdk: Any
    handler: ToolHandler
    tools: list[ToolSpec]


class Streams(NamedTuple):
    """The message streams of a client transport."""

    incoming: Any
    outgoing: Any
    set_headers: Callable[[Mapping[str, str]], None] | None = None
    """Sets the HTTP headers of the messages that follow, which `mcp` 1 cannot pass with a message. None for stdio."""


def to_mcp(spec: ToolSpec) -> types.Tool:
    described = {"name": spec.name, "description": spec.description, "inputSchema": spec.input_schema}
    return types.Tool.model_validate(described | {"annotations": {"readOnlyHint": not spec.writes}})


def from_mcp(tool: Any) -> ToolSpec:
    schema, hint = ("input_schema", "read_only_hint") if _IS_VERSION_2 else ("inputSchema", "readOnlyHint")
    return ToolSpec(
        name=tool.name,
        description=tool.description or "",
        input_schema=getattr(tool, schema),
        writes=not getattr(tool.annotations, hint, False),
    )


def from_mcp_result(result: Any) -> ToolResult:
    text = "\n".join(block.text for block in result.content if block.type == "text")
    return ToolResult(text=text, error=result.is_error if _IS_VERSION_2 else result.isError)


def plain_result(result: ToolResult) -> Json:
    """Return the result of a `tools/call` request as the protocol writes it."""
    return {"content": [{"type": "text", "text": result.text}], "isError": result.error}


def stateless_result_fields(server: ToolServer, call: Json, headers: Any) -> Json | None:
    """Return what MCP 2026-07-28 adds to a call's result, or None unless the SDK finds the call and its headers valid."""
    if not _IS_VERSION_2:
        return None
    inbound = import_module("mcp.shared.inbound")
    params = call["params"]
    schema = next((tool.input_schema for tool in server.tools if tool.name == params["name"]), {})
    if (
        inbound.find_duplicated_routing_header(headers.items())
        or isinstance(inbound.classify_inbound_request(call, headers=headers), inbound.InboundLadderRejection)
        or inbound.validate_mcp_param_headers(schema, params.get("arguments") or {}, headers)
    ):
        return None
    return {"resultType": "complete", "_meta": {"io.modelcontextprotocol/serverInfo": server.sdk.server_info_stamp}}


def to_line(message: Any) -> bytes:
    line: str = message.model_dump_json(by_alias=True, exclude_unset=_IS_VERSION_2, exclude_none=not _IS_VERSION_2)
    return f"{line}\n".encode()


def from_line(line: bytes) -> Any:
    return _messages().validate_json(line)


def to_plain(item: SessionMessage) -> Json:
    plain: Json = item.message.model_dump(by_alias=True, exclude_unset=True)
    return plain


def from_plain(message: Json) -> SessionMessage:
    return SessionMessage(_messages().validate_python(message))


@cache
def _messages() -> TypeAdapter[Any]:
    return TypeAdapter(types.JSONRPCMessage)


def make_server(
    name: str,
    tools: list[types.Tool],
    handler: ToolHandler,
    prompt: str | None = None,
    meta: Callable[[], Json] | None = None,
) -> Any:
    """Return a low-level MCP server that leaves all checking of arguments to the handler.

    `prompt` is served both as the server's instructions and as a prompt named `task`, because some clients show
    only one of them. `meta` returns the `_meta` of the call that has just been handled.
    """

    async def call(tool: str, arguments: Json | None) -> types.CallToolResult:
        answer = plain_result(await handler(tool, arguments or {}))
        if meta:
            answer["_meta"] = meta()
        return types.CallToolResult.model_validate(answer)

    async def list_tools() -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def list_prompts() -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[types.Prompt(name="task", description="The job to do.")])

    async def get_prompt(*_: object) -> types.GetPromptResult:
        message = {"role": "user", "content": {"type": "text", "text": prompt}}
        return types.GetPromptResult.model_validate({"messages": [message]})

    server_class: Any = Server
    if _IS_VERSION_2:
        handlers: dict[str, Any] = {
            "on_list_tools": lambda _context, _params: list_tools(),
            "on_call_tool": lambda _context, params: call(params.name, params.arguments),
        }
        if prompt:
            handlers |= {"on_list_prompts": lambda _context, _params: list_prompts(), "on_get_prompt": get_prompt}
        return server_class(name, instructions=prompt, **handlers)
    server = server_class(name, instructions=prompt)
    if prompt:
        server.list_prompts()(list_prompts)
        server.get_prompt()(get_prompt)
    server.list_tools()(list_tools)
    server.call_tool(validate_input=False)(call)
    return server


@asynccontextmanager
async def http_transport(
    url: str, headers: Mapping[str, str], on_status: Callable[[int, str], None]
) -> AsyncIterator[Streams]:
    """Open an HTTP transport. `on_status` gets each status code and reason, which the SDK omits from its errors."""
    from mcp.client.streamable_http import streamable_http_client

    async def tell(response: Any) -> None:
        if response.request.method != "POST":
            return
        on_status(response.status_code, http.codes.get_reason_phrase(response.status_code))
        if response.status_code in _NOT_SERVED and b'"jsonrpc"' not in await response.aread():
            raise ConnectionError("The request was not served")  # Version 2 would report this as a tool error.
        if not _IS_VERSION_2 and response.status_code in (400, 404) and b'"jsonrpc"' in await response.aread():
            response.status_code = 200  # MCP 2026-07-28 sends errors with these codes, on which `mcp` 1 disconnects.

    def set_headers(more: Mapping[str, str]) -> None:
        client.headers = usual
        client.headers.update(more)

    http = import_module("httpx2" if _IS_VERSION_2 else "httpx")
    # Later versions of the SDK refuse a result of over 1 MB unless they are told otherwise.
    has_limit = "max_sse_event_size" in signature(streamable_http_client).parameters
    unlimited: dict[str, Any] = {"max_sse_event_size": None} if has_limit else {}
    async with (
        http.AsyncClient(
            headers=headers,
            timeout=http.Timeout(30, read=None),
            event_hooks={"response": [tell]},
            **client_options(url),
        ) as client,
        streamable_http_client(url, http_client=client, **unlimited) as streams,
    ):
        usual = client.headers.copy()
        yield Streams(streams[0], streams[1], set_headers)


def connect(server: Any) -> AbstractAsyncContextManager[Any]:
    """Return the SDK's in-memory client for a server. It has `list_tools` and `call_tool`."""
    module, name = (
        ("mcp", "Client") if _IS_VERSION_2 else ("mcp.shared.memory", "create_connected_server_and_client_session")
    )
    client: AbstractAsyncContextManager[Any] = getattr(import_module(module), name)(server)
    return client
