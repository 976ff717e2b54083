"""The little that differs between `mcp` 1.30 and 2.x."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import cache
from importlib import import_module
from typing import Any

import mcp
from mcp import types
from mcp.server import Server
from pydantic import TypeAdapter

from thinkingbox.records.data import Json
from thinkingbox.records.events import ToolResult, ToolSpec

_MODERN = hasattr(mcp, "Client")

ProtocolError: type[Exception] = getattr(mcp, "MCPError" if _MODERN else "McpError")
Handler = Callable[[str, Json], Awaitable[ToolResult]]


def to_mcp(spec: ToolSpec) -> types.Tool:
    described = {"name": spec.name, "description": spec.description, "inputSchema": spec.input_schema}
    return types.Tool.model_validate(described | {"annotations": {"readOnlyHint": not spec.writes}})


def from_mcp(tool: Any) -> ToolSpec:
    schema, hint = ("input_schema", "read_only_hint") if _MODERN else ("inputSchema", "readOnlyHint")
    return ToolSpec(
        name=tool.name,
        description=tool.description or "",
        input_schema=getattr(tool, schema),
        writes=not getattr(tool.annotations, hint, False),
    )


def result_of(result: Any) -> ToolResult:
    text = "\n".join(block.text for block in result.content if block.type == "text")
    return ToolResult(text=text, error=result.is_error if _MODERN else result.isError)


def to_line(message: Any) -> bytes:
    line: str = message.model_dump_json(by_alias=True, exclude_unset=_MODERN, exclude_none=not _MODERN)
    return f"{line}\n".encode()


def from_line(line: bytes) -> Any:
    return _messages().validate_json(line)


@cache
def _messages() -> TypeAdapter[Any]:
    return TypeAdapter(types.JSONRPCMessage)


def make_server(
    name: str,
    tools: list[types.Tool],
    handler: Handler,
    prompt: str | None = None,
    meta: Callable[[], Json] | None = None,
) -> Any:
    """A low-level server that leaves all checking of arguments to the handler.

    `prompt` is given as the server's instructions, and also as a prompt named `task`, since some clients show only one.
    `meta` gives the `_meta` of the call that has just been handled.
    """

    async def call(tool: str, arguments: Json | None) -> types.CallToolResult:
        result = await handler(tool, arguments or {})
        answer = {"content": [{"type": "text", "text": result.text}], "isError": result.error}
        return types.CallToolResult.model_validate(answer | {"_meta": meta()} if meta else answer)

    async def list_tools() -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def list_prompts() -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[types.Prompt(name="task", description="The job to do.")])

    async def get_prompt(*_: object) -> types.GetPromptResult:
        message = {"role": "user", "content": {"type": "text", "text": prompt}}
        return types.GetPromptResult.model_validate({"messages": [message]})

    server_class: Any = Server
    if _MODERN:
        prompts = {"on_list_prompts": lambda _context, _params: list_prompts(), "on_get_prompt": get_prompt}
        return server_class(
            name,
            instructions=prompt,
            on_list_tools=lambda _context, _params: list_tools(),
            on_call_tool=lambda _context, params: call(params.name, params.arguments),
            **prompts if prompt else {},
        )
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
) -> AsyncIterator[Any]:
    """`on_status` hears each message's HTTP status and its name, which the SDK leaves out of its errors."""
    from mcp.client.streamable_http import streamable_http_client

    async def tell(response: Any) -> None:
        if response.request.method == "POST":
            on_status(response.status_code, http.codes.get_reason_phrase(response.status_code))

    http = import_module("httpx2" if _MODERN else "httpx")
    async with (
        http.AsyncClient(
            headers=headers, timeout=http.Timeout(30, read=None), event_hooks={"response": [tell]}
        ) as client,
        streamable_http_client(url, http_client=client) as streams,
    ):
        yield streams


def connect(server: Any) -> AbstractAsyncContextManager[Any]:
    """The SDK's own in-memory client, with `list_tools` and `call_tool`."""
    module, name = ("mcp", "Client") if _MODERN else ("mcp.shared.memory", "create_connected_server_and_client_session")
    client: AbstractAsyncContextManager[Any] = getattr(import_module(module), name)(server)
    return client
