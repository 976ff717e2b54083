"""Measures how building task files scales with their shared rows, and what the cache saves on a server, in CPU time."""

import json
import os
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.task_files import build, shop_with

_SERVER = """
import sqlite3, sys, uuid
try:
    from mcp.server.mcpserver import MCPServer
except ImportError:
    from mcp.server.fastmcp import FastMCP as MCPServer
server = MCPServer("desk")
@server.tool()
def file_ticket(subject: str) -> str:
    with sqlite3.connect(sys.argv[1]) as database:
        database.execute("INSERT INTO ticket VALUES (?, ?)", (new := uuid.uuid4().hex[:8], subject))
    return new
server.run()
"""
_SERVER_TASKS = 5


def server_suite() -> Path:
    Path("desk/tasks").mkdir(parents=True)
    Path("desk/server.py").write_text(_SERVER)
    Path("desk/schema.sql").write_text("CREATE TABLE ticket (id TEXT PRIMARY KEY, subject TEXT);")
    server = {"command": [sys.executable, "server.py", "{database}"], "database": "schema.sql"}
    Path("desk/suite.json").write_text(json.dumps({"role": "You file tickets.", "server": server}))
    for number in range(_SERVER_TASKS):
        steps = [{"tool": "file_ticket", "arguments": {"subject": "Lamp"}}]
        Path(f"desk/tasks/copy-{number}.json").write_text(json.dumps({"brief": "File one: Lamp.", "steps": steps}))
    return Path("desk")


def main() -> None:
    with TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["THINKINGBOX_CACHE"] = str(Path("cache").absolute())
        build(shop_with(1, Path(scratch)))  # Importing is not what is measured.
        many = build(shop_with(2_000, Path(scratch)))
        over_rows = build(shop_with(2_000, Path(scratch), shared_rows=5_000))
        desk = server_suite()
        on_server, on_server_cached = build(desk), build(desk)
    print(f"Over 5,000 shared rows, 2,000 task files take {over_rows / many:.1f} times as long as over none.")
    print(f"Without the cache, a server's task files take {on_server / on_server_cached:.1f} times as long.")


if __name__ == "__main__":
    main()
