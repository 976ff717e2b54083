"""The example, against a real PostgreSQL and a real HTTP server."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psycopg
import pytest

from tests.support.command import eventually, free_port
from tests.support.postgres import running_postgres
from tests.support.suites import ROOT, edit, messages, verdict_of
from thinkingbox import evaluate

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
EXAMPLE = ROOT / "examples/postgres"
SUITE = ("--suite", "credits")


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def services():
    python = ROOT / ".venv/bin/python"  # The example's server needs mcp 2, whichever the client has.
    with ExitStack() as stack:
        folder = stack.enter_context(running_postgres())
        port, address = free_port(), f"host={folder} user=test dbname=postgres"
        with psycopg.connect(address) as database:
            database.execute((EXAMPLE / "schema.sql").read_text())
        variables = {"CREDITS_DB": address, "CREDITS_URL": f"http://127.0.0.1:{port}/mcp"}
        command = [python if python.exists() else sys.executable, EXAMPLE / "server.py", str(port)]
        server = stack.enter_context(subprocess.Popen(command, env=os.environ | variables))
        stack.callback(server.kill)
        eventually(lambda: answers(port))
        yield variables


@pytest.fixture(autouse=True)
def suite(services):
    os.environ.update(services)
    shutil.copytree(EXAMPLE, "credits")


def crediting(amount):
    def agent(session):
        credit = session.call("add_credit", {"account": "004417", "amount": amount, "reason": "Sorry"})
        session.call("send_receipt", {"credit_id": json.loads(credit.text)[0]["id"]})
        session.say("You get $7.50.")

    return agent


def test_trials_take_turns_and_are_graded_on_the_database(cli):
    assert cli("eval", *SUITE, "--agent", "reference", "-k", 4, "--json").json["passed"] == 8
    assert evaluate(crediting(7.5), tasks="three-days", suite="credits", trials=3).passed == 3
    found = messages(verdict_of("three-days", "credits", crediting(8.33)))
    assert len(found) == 2 and found[0] == "account 004417: balance is 8.33 and should be 7.5."


def test_the_database_can_take_the_place_of_the_hooks(services):
    with psycopg.connect(services["CREDITS_DB"]) as database:
        database.execute("TRUNCATE account, outage, credit, receipt")
        host = database.info.host
    edit("credits/suite.yaml", "code: hooks.py\n", "")
    edit("credits/suite.yaml", "server:\n", f"server:\n  database: postgresql://test@/postgres?host={host}\n")
    assert evaluate(crediting(7.5), tasks="three-days", suite="credits", trials=2).passed == 2
    assert verdict_of("three-days", "credits", crediting(8.33)).outcome == "fail"
    with psycopg.connect(services["CREDITS_DB"]) as database:
        assert database.execute("TABLE account").fetchall() == []


def test_the_example_is_sound(cli):
    assert cli("validate", "three-days", *SUITE, "--json").json["wrong_caught"] >= 7


def test_a_reset_that_leaves_something_behind_stops_the_run(capfd):
    def agent(session):
        crediting(7.5)(session)
        Path("forget").touch()

    edit("credits/hooks.py", "-> None:\n", "-> None:\n    if os.path.exists('forget'):\n        return\n")
    summary = evaluate(agent, tasks="three-days", suite="credits", trials=3, concurrency=1)
    assert (summary.passed, summary.failed, summary.complete) == (1, 0, False)
    assert "three-days does not start as it did when it was built: account 004417" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("hooks.py", "def reset(url: str, rows", "def reset(rows", "must define reset(url, rows)"),
        ("hooks.py", "TABLE {}", "TABEL {}", "hooks.py, line 26: SyntaxError"),
        ("hooks.py", ".fetchall()", "", "snapshot must return each table's name with a list of dicts"),
        ("suite.yaml", "    key: number\n", "", "A row of account has no id"),
        ("suite.yaml", "name: Ines Okoro", "nane: Ines Okoro", "The hook reset failed"),
        ("suite.yaml", "${CREDITS_URL}", "${CREDITS_URL}/wrong", "It answered HTTP 404 Not Found."),
        ("suite.yaml", "${CREDITS_URL}", "http://127.0.0.1:PORT/mcp", "The server failed during its start"),
        ("suite.yaml", "code: hooks.py\n", "", "needs `code: FILE.py`"),
    ],
)
def test_a_mistake_is_one_line(cli, file, old, new, message):
    edit(f"credits/{file}", old, new.replace("PORT", str(free_port())))
    assert message in cli("eval", *SUITE, status=2).err.splitlines()[-1]


@pytest.mark.parametrize("status", [HTTPStatus.UNAUTHORIZED, HTTPStatus.BAD_GATEWAY])
def test_a_server_that_turns_us_away_is_named_by_its_status(cli, status):
    class TurnsAway(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(status)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), TurnsAway) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        edit("credits/suite.yaml", "${CREDITS_URL}", f"http://127.0.0.1:{server.server_port}/mcp")
        said = cli("eval", *SUITE, status=2).err
        server.shutdown()
    assert said.endswith(f"It answered HTTP {status.value} {status.phrase}.\n"), said
