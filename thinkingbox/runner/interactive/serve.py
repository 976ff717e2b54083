"""Serves one attempt to an MCP client that the user has started, for `thinkingbox serve`."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from mcp.server.stdio import stdio_server

from thinkingbox.agents.session import Session
from thinkingbox.agents.tool_only_episode import mcp_server_for
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.episode.episode import Episode
from thinkingbox.episode.mcp.http_gateway import open_gateway
from thinkingbox.episode.mcp.sdk_versions import ToolServer
from thinkingbox.runner.interactive.play import finish_trial, store_trial

Report = Callable[[Trial | None], object]
"""Takes the trial, or None if the client never acted, as when a desktop application is only opened and closed."""
_SECONDS_TO_HANG_UP = 2


@asynccontextmanager
async def _open_attempt_server(
    task: Task, plan: Plan, folder: Path | None, report: Report
) -> AsyncIterator[tuple[ToolServer, "asyncio.Task[None]", asyncio.Event]]:
    """Yield the MCP server, a task that ends with the verdict, and an event that ends the attempt, as Ctrl-C does."""
    leave = asyncio.Event()
    for sent in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows has no signal handlers in the event loop.
            asyncio.get_running_loop().add_signal_handler(sent, leave.set)

    async def grade() -> None:
        await _first_of(episode.ending(), leave.wait())
        if len(episode.events) == 1:
            report(None)
        else:
            trial = await finish_trial(episode)
            report(store_trial(folder, task, trial) if folder else trial)

    async with Episode(task, limits=plan.limits, hints=plan.hints) as episode:
        graded = asyncio.create_task(grade())
        try:
            yield mcp_server_for(Session(episode, await episode.tools())), graded, leave
        finally:
            leave.set()
            await graded


async def serve_over_http(
    task: Task, plan: Plan, folder: Path | None, report: Report, host: str, port: int, announce: Callable[[str], object]
) -> None:
    """Serve the task until it is graded. `announce` is given the URL."""
    async with (
        open_gateway(host, port) as gateway,
        _open_attempt_server(task, plan, folder, report) as (server, graded, leave),
        gateway.route(server) as url,
    ):
        announce(url)
        await graded
        await _first_of(leave.wait(), asyncio.sleep(_SECONDS_TO_HANG_UP))


def serve_over_stdio(task: Task, plan: Plan, folder: Path | None, report: Report) -> None:
    """Serve the task until the client leaves, even after the verdict, since the client would otherwise report a crash."""

    async def talk(server: Any) -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def serve() -> None:
        async with _open_attempt_server(task, plan, folder, report) as (server, _, leave):
            talking = asyncio.create_task(talk(server.sdk))
            await _first_of(asyncio.shield(talking), leave.wait())
        if not talking.done():  # A signal came. The SDK reads stdin in a thread that nothing can interrupt.
            sys.stderr.flush()
            os._exit(0)
        talking.result()

    asyncio.run(serve())


async def _first_of(*waits: Any) -> None:
    futures = [asyncio.ensure_future(wait) for wait in waits]
    try:
        await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for future in futures:
            future.cancel()
