"""A store that an agent can also reach through another door, as it would a REST API beside the MCP server."""

import asyncio
import json
import sqlite3
import threading
from contextlib import closing
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.support.suites import edit, messages, verdict_of, write
from thinkingbox import evaluate, load_task
from thinkingbox.base.terminal.progress import ProgressDisplay

pytestmark = pytest.mark.usefixtures("no_wait_for_late_writes")
HOOKS = """
import sqlite3
from contextlib import closing

def reset(url, rows):
    with closing(sqlite3.connect("store.db")) as database:
        database.executescript("PRAGMA synchronous = OFF; DELETE FROM refund; DELETE FROM visit")

def snapshot(url):
    with closing(sqlite3.connect("store.db")) as database:
        database.row_factory = sqlite3.Row
        return {table: list(map(dict, database.execute(f"SELECT * FROM {table}"))) for table in ("refund", "visit")}
"""


def run(script):
    with closing(sqlite3.connect("store.db")) as database:
        database.executescript(f"PRAGMA synchronous = OFF; {script}")


def pay(cents):
    run(f"INSERT INTO refund VALUES ('re_' || lower(hex(randomblob(4))), {cents})")


class Payments(BaseHTTPRequestHandler):
    """An MCP server. What `queue` is asked to pay, it pays when the client ends its session."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "id" not in request:
            return self.answer(HTTPStatus.ACCEPTED)
        result = self.result_of(request["method"], request.get("params"))
        return self.answer(HTTPStatus.OK, json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}))

    def result_of(self, method, given):
        if method == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "payments", "version": "1"}}
            return {"protocolVersion": given["protocolVersion"], **about}
        if method == "tools/list":
            schema = {"type": "object", "properties": {"cents": {"type": "integer"}}}
            return {"tools": [{"name": name, "inputSchema": schema} for name in ("pay", "queue", "look")]}
        if given["name"] != "look":
            (pay if given["name"] == "pay" else self.server.queue.append)(given["arguments"]["cents"])
        return {"content": [{"type": "text", "text": "ok"}]}

    def do_DELETE(self):
        while self.server.queue:
            pay(self.server.queue.pop())
        self.answer(HTTPStatus.OK)

    def do_GET(self):
        self.answer(HTTPStatus.METHOD_NOT_ALLOWED)

    def answer(self, status, body=""):
        self.send_response(status)
        for header in {"Content-Type": "application/json", "Content-Length": len(body), "Mcp-Session-Id": 1}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def suite():
    run("CREATE TABLE refund (id, cents); CREATE TABLE visit (page)")
    with ThreadingHTTPServer(("127.0.0.1", 0), Payments) as server:
        server.queue = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/mcp"
        write(
            "shop/suite.yaml",
            f"role: You pay.\ncode: hooks.py\nserver: {{url: '{url}'}}\ntables:\n  visit: {{key: []}}",
        )
        write("shop/hooks.py", HOOKS)
        write("shop/tasks/pay.yaml", "brief: Refund 500 cents.\nsteps: {tool: pay, arguments: {cents: 500}}")
        write("shop/tasks/refuse.yaml", "brief: Refund 999999 cents.\ntags: no_change\nsteps: {say: 'No.'}")
        yield
        server.shutdown()


def test_a_wrong_payment_outside_mcp_fails():
    [message] = messages(verdict_of("refuse", "shop", lambda _: pay(999999)))
    assert message.endswith("should not have been created: cents=999999.")


def test_a_trial_that_waits_for_the_url_is_shown_as_queued_and_not_timed(cli, monkeypatch):
    """The clock moves only while the first trial holds the URL, so the second spends all of that time queueing."""
    clock = SimpleNamespace(monotonic=lambda: 0)
    for module in ("runner.execute.trial", "episode.server_queue"):
        monkeypatch.setattr(f"thinkingbox.{module}.time", clock)
    lines = []
    monkeypatch.setattr("thinkingbox.runner.execute.driver.SECONDS_BETWEEN_LOOKS", 0.01)
    monkeypatch.setattr(ProgressDisplay, "show_in_progress", lambda _, line: lines.append(line))

    async def agent(session):
        async with asyncio.timeout(10):
            while "1 running: 0 steps; 1 waiting for the server" not in lines:
                await asyncio.sleep(0.01)
        clock.monotonic = lambda: 100
        return "No."

    assert evaluate(agent, tasks="refuse", suite="shop", trials=2, concurrency=2, output="run").passed == 2
    assert sorted(row.get("seconds", 0) for row in cli("export", "run").lines) == [0, 100]


def test_a_right_payment_outside_mcp_passes():
    assert verdict_of("pay", "shop", lambda _: pay(500)).outcome == "pass"


def test_what_the_server_writes_as_the_session_ends_is_expected_and_graded():
    edit("shop/tasks/pay.yaml", "tool: pay", "tool: queue")
    assert [effect.row["cents"] for effect in load_task("pay", suite="shop").solution.effects] == [500]
    assert verdict_of("pay", "shop", lambda episode: episode.call("queue", {"cents": 500})).outcome == "pass"


@pytest.mark.parametrize("then_calls", [False, True])
def test_regrade_keeps_the_verdict_on_what_it_cannot_repeat(cli, then_calls):
    def agent(session):
        pay(999999)
        if then_calls:
            session.call("look", {})

    assert evaluate(agent, tasks="refuse", suite="shop", trials=1, output="run").failed == 1
    regraded = cli("regrade", "run", "-o", "again", "--json")
    assert regraded.json["failed"] == 1 and "1 trial changed the store in a way that no replay" in regraded.err


def test_regrade_counts_a_late_write_once(cli):
    def agent(session):
        session.call("queue", {"cents": 500})

    assert evaluate(agent, tasks="pay", suite="shop", trials=1, output="run").passed == 1
    regraded = cli("regrade", "run", "-o", "again", "--json")
    assert regraded.json["passed"] == 1 and "warning" not in regraded.err


def test_regrade_forgives_a_write_outside_mcp_to_a_table_that_is_now_ignored(cli):
    def agent(_):
        run("INSERT INTO visit VALUES ('home')")

    assert evaluate(agent, tasks="refuse", suite="shop", trials=1, output="run").failed == 1
    edit("shop/suite.yaml", "{key: []}", "ignore")
    assert cli("regrade", "run", "-o", "again", "--json").json["passed"] == 1
