"""One-task suites over `shop_server`, and bare connections to it."""

import asyncio
import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.suites import SUPPORT, write
from thinkingbox import load_task
from thinkingbox.episode.backends.external.connection import connected
from thinkingbox.episode.backends.external.stdio_server import StdioServer
from thinkingbox.episode.mcp.client.options import ConnectionOptions
from thinkingbox.episode.mcp.sdk_versions import http_transport

COMMAND = [sys.executable, "-S", str(SUPPORT / "shop_server.py")]
BINS = """
CREATE TABLE bin (id INTEGER PRIMARY KEY, name TEXT, stock INTEGER);
INSERT INTO bin VALUES (1, 'rivets', 40), (2, 'wing nuts', 40);
"""
TAKE = {"name": "rivets", "count": 10, "why": "They were asked for"}
STATELESS = "stateless_versions = ['2026-07-28']\n"


def shop(twist="", schema=BINS, server=None, suite=None, **task):
    """Write the suite `shop`, and return its task `take`."""
    server = {"command": [*COMMAND, "{database}"], "database": "shop.sql", **(server or {})}
    write("shop/suite.yaml", json.dumps({"role": "You keep the stock.", "server": server, **(suite or {})}))
    write("shop/shop.sql", schema)
    write("shop/twist.py", twist)
    steps = [{"tool": "take", "arguments": TAKE}]
    write("shop/tasks/take.yaml", json.dumps({"brief": "Take 10 rivets out of stock.", "steps": steps, **task}))
    return load_task("take", suite="shop")


@contextmanager
def listening(command):
    """Run a server that prints its port, and yield its URL."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/mcp"
        finally:
            server.kill()


def talk(command, transport, talking, **options):
    """Run `talking(connection)`, and return its result and the connection."""

    async def run(opening):
        async with opening as connection:
            return await talking(connection), connection

    if transport == "stdio":
        return asyncio.run(run(StdioServer(command, {}, ".", ConnectionOptions(**options)).running(Path.cwd())))
    with listening([*command, "http"]) as url:
        return asyncio.run(run(connected(http_transport(url, {}, lambda *_: None), str, ConnectionOptions(**options))))


def called(twist, transport="stdio", statement="SELECT 7"):
    """Return the result of one call of `sql`, and the connection."""
    write("twist.py", twist)
    return talk([*COMMAND, ":memory:"], transport, lambda connection: connection.call("sql", {"text": statement}))
