"""One trial's MCP server and database, on stdin and stdout.

The first line that it reads is the world. The rest is MCP, and each call's effects go back in the result's `_meta`.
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

from thinkingbox.base import plugins
from thinkingbox.base.importing import resolve
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Fault, Setting, Task
from thinkingbox.domain.sandbox.db_snapshot import starting_image
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.episode.backends.in_memory import mcp_tools
from thinkingbox.episode.mcp.sdk_versions import make_server

EFFECTS, CRASH = "thinkingbox/effects", "thinkingbox/crash"


def world_of(task: Task) -> bytes:
    """All that the server gets of a task: no brief, solution or check."""
    image = starting_image(plugins.load("sandbox", task.domain), task.setting, task.rows, task.hash)
    world = {
        "sandbox": plugins.address_of("sandbox", task.domain),
        "setting": task.setting.model_copy(update={"rows": {}}).plain(),
        "database": base64.b64encode(image).decode(),
        "now": task.now.isoformat(),
        "faults": [fault.plain() for fault in task.faults],
    }
    return json.dumps(world).encode() + b"\n"


def _system_of(world: Json) -> SandboxInstance:
    return SandboxInstance(
        resolve(world["sandbox"]),
        Setting.model_validate(world["setting"]),
        base64.b64decode(world["database"]),
        datetime.fromisoformat(world["now"]),
        [Fault.model_validate(fault) for fault in world["faults"]],
    )


def _server_over(system: SandboxInstance) -> Any:
    crashes: list[str] = []

    async def call(tool: str, arguments: Json) -> ToolResult:
        try:
            return system.call(tool, arguments)
        except Exception:
            crashes.append(traceback.format_exc())
            return ToolResult(text="Internal error.", error=True)

    def meta() -> Json:
        return {CRASH: crashes[-1]} if crashes else {EFFECTS: [effect.plain() for effect in system.take_effects()]}

    return make_server(system.sandbox.name, mcp_tools(system.sandbox), call, meta=meta)


async def _speak(server: Any, incoming: TextIO, outgoing: TextIO) -> None:
    async with stdio_server(anyio.wrap_file(incoming), anyio.wrap_file(outgoing)) as (read, write):
        await server.run(read, write, server.create_initialization_options())


def serve() -> None:
    """Until stdin ends. What a tool prints goes to stderr."""
    with os.fdopen(os.dup(0), encoding="utf-8") as incoming, os.fdopen(os.dup(1), "w", encoding="utf-8") as outgoing:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        if world := incoming.readline():
            with closing(_system_of(json.loads(world))) as system:
                asyncio.run(_speak(_server_over(system), incoming, outgoing))


def prepare(address: str) -> Callable[[], None]:
    """For `fork_server`."""
    with suppress(Exception):  # The child meets the same fault, and reports it.
        mcp_tools(resolve(address))
    return serve


if __name__ == "__main__":
    serve()
