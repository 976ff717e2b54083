"""Serves one trial's sandbox over MCP, on stdin and stdout.

The first line of input is the sandbox's starting state. The rest is MCP, and each call's effects are returned in
the result's `_meta`.
"""

import asyncio
import base64
import json
import os
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from typing import Any, TextIO

import anyio
from mcp.server.stdio import stdio_server

from thinkingbox.base.importing import import_from_address
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.live import Race
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Fault, Setting, Task
from thinkingbox.domain.sandbox.db_snapshot import starting_snapshot
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.episode.backends.in_memory import mcp_tools
from thinkingbox.episode.host import host_of
from thinkingbox.episode.mcp.sdk_versions import make_server

EFFECTS = "thinkingbox/effects"
CRASH = "thinkingbox/crash"


def starting_message(task: Task) -> bytes:
    """Return the server's first line of input. It holds nothing of the task's brief, solution or checks."""
    image = starting_snapshot(task.sandbox, task.setting, task.rows, task.hash)
    start = {
        "sandbox": host_of(task).sandbox_address(task.domain),
        "setting": task.setting.model_copy(update={"rows": {}}).plain(),
        "database": base64.b64encode(image).decode(),
        "now": task.now.isoformat(),
        "faults": [fault.plain() for fault in task.faults],
        "races": [race.plain() for race in task.races],
    }
    return json.dumps(start).encode() + b"\n"


def _instance_from(start: Json) -> SandboxInstance:
    return SandboxInstance(
        import_from_address(start["sandbox"]),
        Setting.model_validate(start["setting"]),
        base64.b64decode(start["database"]),
        datetime.fromisoformat(start["now"]),
        [Fault.model_validate(fault) for fault in start["faults"]],
        [Race.model_validate(race) for race in start["races"]],
    )


def _server_for(instance: SandboxInstance) -> Any:
    crashes: list[str] = []

    async def call(tool: str, arguments: Json) -> ToolResult:
        try:
            return instance.call(tool, arguments)
        except Exception:
            crashes.append(traceback.format_exc())
            return ToolResult(text="Internal error.", error=True)

    def meta() -> Json:
        return {CRASH: crashes[-1]} if crashes else {EFFECTS: [effect.plain() for effect in instance.take_effects()]}

    return make_server(instance.sandbox.name, mcp_tools(instance.sandbox), call, meta=meta)


async def _run(server: Any, incoming: TextIO, outgoing: TextIO) -> None:
    async with stdio_server(anyio.wrap_file(incoming), anyio.wrap_file(outgoing)) as (read, write):
        await server.run(read, write, server.create_initialization_options())


def serve() -> None:
    """Serve until stdin ends. Anything that a tool prints goes to stderr."""
    with os.fdopen(os.dup(0), encoding="utf-8") as incoming, os.fdopen(os.dup(1), "w", encoding="utf-8") as outgoing:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        if start := incoming.readline():
            with closing(_instance_from(json.loads(start))) as instance:
                asyncio.run(_run(_server_for(instance), incoming, outgoing))


def prepare(address: str) -> Callable[[], None]:
    """Import a sandbox in `fork_server`, and return the function that its children run."""
    with suppress(Exception):  # The child hits the same error, and reports it.
        mcp_tools(import_from_address(address))
    return serve


if __name__ == "__main__":
    serve()
