"""A server that runs any SQL on its file, with one of the habits of writing that real servers have.

Its arguments are the file, the habit and the journal mode. `{id}` in a statement is a new random id, which is the answer.
`{number}` is one of digits alone.
"""

import os
import secrets
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Timer

from bare_mcp import serve

file, habit, journal_mode = sys.argv[1:]
held_back = []
worker = ThreadPoolExecutor(1)


def connect(path=file):
    database = sqlite3.connect(path, isolation_level=None)
    database.execute("PRAGMA synchronous = OFF")
    database.execute(f"PRAGMA journal_mode = {journal_mode}")
    database.create_function("servers_own", 1, str.upper, deterministic=True)
    return database


def write_apart(statements, seconds=0.0):
    time.sleep(seconds)
    with closing(connect()) as database:
        for statement in statements:
            database.execute(statement)


def replace_file(statements):
    with closing(connect()) as old, closing(connect(f"{file}.new")) as new:
        old.backup(new)
        for statement in statements:
            new.execute(statement)
    Path(f"{file}.new").replace(file)


def sql(statement):
    ids = {"{id}": "re_" + secrets.token_hex(5), "{number}": str(10**8 + secrets.randbelow(10**8))}
    drawn = None
    for placeholder, new in ids.items():
        if placeholder in statement:
            statement, drawn = statement.replace(placeholder, new), new
    if statement.endswith("crash"):
        own.execute(statement.removesuffix("crash"))
        os._exit(1)
    if statement == "delete the file":
        Path(file).unlink()
    elif statement == "garble the file":
        Path(file).write_text("This is no database. " * 50)
    elif habit in ("at_exit", "replaces_at_exit"):
        held_back.append(statement)
    elif habit == "worker":
        worker.submit(write_apart, [statement], 0.01)
    elif habit == "timer":  # It is lost if the server is stopped first. What comes before a ; is written at once.
        *at_once, later = statement.split(";")
        write_apart(at_once)
        timer = Timer(0.1, write_apart, [[later]])
        timer.daemon = True
        timer.start()
    elif habit == "replaces":
        replace_file([statement])
    else:
        try:
            own.execute(statement)
        except sqlite3.Error as error:
            return f"Database error: {error}"
    return drawn or "ok"


if habit in ("prompt", "locks", "one_transaction", "never_closes"):
    own = connect()
    if habit == "locks":
        own.execute("PRAGMA locking_mode = EXCLUSIVE")
        own.executescript("BEGIN EXCLUSIVE; COMMIT")
    if habit == "one_transaction":
        own.execute("BEGIN EXCLUSIVE")
serve({"sql": ({"statement": {"type": "string"}}, sql)})
worker.shutdown()
if habit == "one_transaction":
    own.execute("COMMIT")
if habit == "never_closes":  # Its write-ahead log is left behind.
    os._exit(0)
if habit == "at_exit":
    write_apart(held_back)
if habit == "replaces_at_exit":
    replace_file(held_back)
