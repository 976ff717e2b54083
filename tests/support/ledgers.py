"""One-task suites over `habit_server`, whose reference and agents are lists of SQL statements."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from tests.support.suites import SUPPORT, write
from thinkingbox import SyncEpisode, load_task

REFUNDS = "CREATE TABLE refund (id TEXT PRIMARY KEY, cents INTEGER); INSERT INTO refund VALUES ('old', 1);"
PAY = "INSERT INTO refund VALUES ('{id}', 500)"


def step(statement, **more):
    return {"tool": "sql", "arguments": {"statement": statement}, **more}


def ledger(schema, steps, habit="prompt", journal_mode="DELETE", tables=None, **task):
    """Write the suite `ledger`, whose task is `work`. A step is a statement, or what `step` returns."""
    command = [sys.executable, "-S", str(SUPPORT / "habit_server.py"), "{database}", habit, journal_mode]
    suite = {"role": "You keep the books.", "server": {"command": command, "database": "start.db"}, "tables": tables}
    write("ledger/suite.yaml", json.dumps(suite, ensure_ascii=False))
    Path("ledger/start.db").unlink(missing_ok=True)
    with closing(sqlite3.connect("ledger/start.db")) as database:
        database.create_function("servers_own", 1, str.upper, deterministic=True)
        database.executescript(f"PRAGMA synchronous = OFF; {schema}")
    steps = [step(each) if isinstance(each, str) else each for each in steps]
    said = " ".join(each["arguments"]["statement"] for each in steps)
    write("ledger/tasks/work.json", json.dumps({"brief": f"Please do this: {said}", "steps": steps, **task}))


def work():
    return load_task("work", suite="ledger")


def verdict_on(task, *statements):
    """Grade an agent that runs these statements. `{last}` in one stands for the id that the server last returned."""
    with SyncEpisode(task) as episode:
        last = ""
        for statement in statements:
            answer = episode.call("sql", {"statement": statement.replace("{last}", last)}).text.strip('"')
            last = answer if answer.startswith("re_") else last
        return episode.finish()
