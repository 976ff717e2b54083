"""Starts the benchmark's servers inside `fork_server`, under the benchmark's own interpreter.

This file imports nothing from thinkingbox, and keeps to Python 3.10.
"""

import asyncio
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

CHANGED_TABLES = "__reserved__changed_tables"
"""A tool of our own. Their `geteffects` also gives the state, but replays the golden calls each time that it is asked."""
_IMPORTED_AT_FIRST_USE = ("httpcore", "encodings.idna", "fastmcp.server.tasks.routing")
"""Modules that FastMCP or the Typesense client would otherwise import again in every trial."""


def prepare(request: str) -> Callable[[], object]:
    """Load a server once, which takes two seconds. This process calls none of its tools, so each child starts unused."""
    action, module = request.split()
    with suppress(Exception):  # The child hits the same error, and reports it.
        _load(module)
    if action == "describe":
        return lambda: _describe(module)
    return lambda: asyncio.run(_load(module).serve(lists_tools=action == "list"))


class _Server:
    """Answers one trial's MCP requests on stdio with a module's FastMCP tools.

    FastMCP's own stdio server costs several times what the tools do, since it passes each message through three threads.
    """

    def __init__(self, module: str) -> None:
        self._module = import_module(module)
        for name in _IMPORTED_AT_FIRST_USE:
            with suppress(ImportError):
                import_module(name)
        listed = asyncio.run(self._module.mcp.list_tools())
        self._tools = [_plain(tool.to_mcp_tool(name=tool.name)) for tool in listed]
        self._sent: dict[str, Any] = {}

    async def serve(self, *, lists_tools: bool) -> None:
        if not lists_tools:
            self._tools = []
        for line in sys.stdin.buffer:
            request = json.loads(line)
            if "id" in request:
                result = await self._answer(request["method"], request.get("params") or {})
                print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)

    async def _answer(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        if method == "initialize":
            return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}}
        if method == "tools/list":
            return {"tools": self._tools}
        if params["name"] == CHANGED_TABLES:
            return {"content": [{"type": "text", "text": json.dumps(self._changed_tables())}]}
        try:
            result = await self._module.mcp.call_tool(params["name"], params["arguments"])
        except Exception as error:  # The MCP SDK's server makes a tool error of any exception.
            return {"content": [{"type": "text", "text": str(error)}], "isError": True}
        return {"content": list(map(_plain, result.content)), "structuredContent": result.structured_content}

    def _changed_tables(self) -> dict[str, str]:
        """Return, as JSON text, each table that has changed since the last call. The first call returns every table."""
        tables = self._module.sandbox_system.db.to_state_dict()
        changed = {name: json.dumps(rows) for name, rows in tables.items() if rows != self._sent.get(name)}
        self._sent = tables
        return changed


_load = cache(_Server)


def _plain(model: Any) -> Any:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def _describe(module: str) -> None:
    """Print each table's columns, and those that the benchmark's hash ignores. Only its models record these."""
    tables = {
        table: {
            "columns": list(model.model_fields),
            "unstable": [
                name
                for name, field in model.model_fields.items()
                if any(type(mark).__name__ == "UnstableField" for mark in field.metadata)
            ],
            "drops_extras": getattr(model, "unstable_extra_fields", False) is True,
        }
        for model, table in import_module(module).sandbox_system.db._model_cls_to_stem.items()
    }
    print(json.dumps(tables), flush=True)
