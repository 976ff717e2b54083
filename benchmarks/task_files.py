"""Measures how building task files scales with their number and rows, and what the cache saves on a server, in CPU time."""

import json
import os
import shutil
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from thinkingbox.cli.main import run
from thinkingbox.suites.folder import suite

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


def command(*arguments: str) -> float:
    """Run a command, and return the CPU seconds that it took, with those of the servers that it started."""
    before = sum(os.times()[:4])
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()) as errors:
        status = run(arguments)
    if status:
        sys.exit(errors.getvalue())
    return sum(os.times()[:4]) - before


def build(folder: str) -> float:
    suite._opened.clear()  # A new command opens the suite, and starts its server, again.
    return command("tasks", "copy-*", "--suite", folder, "--workers", "1")


def shop_with(count: int, shared_rows: int = 0) -> str:
    folder = Path(f"shop{count}-{shared_rows}")
    command("new", str(folder))
    if shared_rows:
        orders = [f"ORD-{300_000 + number},Lamp,4900,2027-03-01\n" for number in range(shared_rows)]
        (folder / "orders.csv").write_text("".join(["id,item,price_cents,delivered_on\n", *orders]))
        (folder / "suite.yaml").write_text("code: domain.py\nrows: {order: orders.csv}\n")
    for number in range(count):
        shutil.copy(folder / "tasks/wrong-order-number.yaml", folder / f"tasks/copy-{number}.yaml")
    return str(folder)


def server_suite() -> str:
    Path("desk/tasks").mkdir(parents=True)
    Path("desk/server.py").write_text(_SERVER)
    Path("desk/schema.sql").write_text("CREATE TABLE ticket (id TEXT PRIMARY KEY, subject TEXT);")
    server = {"command": [sys.executable, "server.py", "{database}"], "database": "schema.sql"}
    Path("desk/suite.json").write_text(json.dumps({"role": "You file tickets.", "server": server}))
    for number in range(_SERVER_TASKS):
        steps = [{"tool": "file_ticket", "arguments": {"subject": "Lamp"}}]
        Path(f"desk/tasks/copy-{number}.json").write_text(json.dumps({"brief": "File one: Lamp.", "steps": steps}))
    return "desk"


def main() -> None:
    with TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["THINKINGBOX_CACHE"] = str(Path("cache").absolute())
        build(shop_with(1))  # Importing is not what is measured.
        few, many = build(shop_with(200)), build(shop_with(2_000))
        over_rows = build(shop_with(2_000, shared_rows=5_000))
        desk = server_suite()
        on_server, on_server_cached = build(desk), build(desk)
    print(f"2,000 task files take {many / few:.1f} times as long as 200.")
    print(f"Over 5,000 shared rows, they take {over_rows / many:.1f} times as long as over none.")
    print(f"Without the cache, a server's task files take {on_server / on_server_cached:.1f} times as long.")


if __name__ == "__main__":
    main()
