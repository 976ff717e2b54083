"""Tokens that a suite's own server hands out stay out of the store, unless a replay needs them."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.suites import SUPPORT, write
from thinkingbox import evaluate
from thinkingbox.base.store.issued_tokens import without_unused_tokens
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.episode.backends.generated_ids import _ids_that_differ

TOKEN = "Zq8fT2xLw9Kd41bVn7Rs3Hy6"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2lnbmF0dXJlLTQy"
SERVER = """
import secrets, sys
sys.path.append(sys.argv[1])
from bare_mcp import serve
serve({"log_in": ({}, lambda: {"access_token": f"a1b2.{secrets.token_hex(16)}a1"})})
"""


def call(result, **more):
    return {"kind": "call", "text": json.dumps(result), **more}


def stored(*events):
    return without_unused_tokens({"events": list(events)})["events"]


def test_a_token_that_only_results_hold_is_masked_in_all_of_them():
    assert stored(call({"accessToken": TOKEN, "jwt": JWT}), call({"link": f"/in?t={TOKEN}"})) == [
        call({"accessToken": "secret-0", "jwt": "secret-0.secret-0.secret-0"}),
        call({"link": "/in?t=secret-0"}),
    ]


@pytest.mark.parametrize(
    "use",
    [
        call({}, arguments={"token": TOKEN}),
        call({}, effects=[{"after": {"token": TOKEN}}]),
        {"kind": "message", "text": f"Your key is {TOKEN}."},
    ],
)
def test_a_token_that_is_replayed_or_graded_stays(use):
    assert stored(call({"token": TOKEN}), use) == [call({"token": TOKEN}), use]


def test_a_jwt_is_masked_though_another_with_the_same_header_is_used():
    other = JWT.replace("0MiJ9", "1MyJ9")
    assert stored(call([JWT, other]), call({}, arguments={"refresh": other}))[0] == call(
        ["secret-0.secret-0.secret-0", other]
    )


def test_ids_and_words_are_not_tokens():
    result = call({"id": TOKEN, "next_page_token": TOKEN, "secret": "the cake is a chocolate one"})
    assert stored(result) == [result]


def test_a_replay_still_finds_the_new_id_beside_a_masked_token():
    [earlier] = stored(call({"id": "us_1a", "token": JWT}))
    assert _ids_that_differ(earlier["text"], json.dumps({"id": "us_2b", "token": JWT}))["us_1a"] == "us_2b"


@pytest.mark.heavy
@pytest.mark.usefixtures("no_wait_for_late_writes")
def test_a_run_holds_no_issued_token_and_is_regraded_without_a_warning(cli):
    write("door/server.py", SERVER)
    command = [sys.executable, "-S", str(Path("door/server.py").resolve()), str(SUPPORT), "{database}"]
    write("door/suite.yaml", json.dumps({"role": "You help.", "server": {"command": command, "database": "start.db"}}))
    with closing(sqlite3.connect("door/start.db")) as database:
        database.execute("CREATE TABLE visit (id INTEGER PRIMARY KEY)")
    write("door/tasks/refuse.yaml", "brief: Let me in.\ntags: no_change\nsteps: {say: 'No.'}")
    tokens = []

    def agent(session):
        tokens.append(json.loads(session.call("log_in", {}).text)["access_token"])
        return "No."

    assert evaluate(agent, suite="door", trials=1, output="run").passed == 1
    with RunStore.open(Path("run")) as store:
        trial = store.trial("refuse", 1).model_dump_json()
    assert "secret-0" in trial and tokens[0] not in trial
    regraded = cli("regrade", "run", "-o", "again", "--json")
    assert regraded.json["passed"] == 1 and "warning" not in regraded.err
