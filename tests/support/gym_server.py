"""An external server over a SQLite file, with random ids and the real clock."""

import os
import sqlite3
import sys
import time
from uuid import uuid4

from bare_mcp import Refused, serve

database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.row_factory = sqlite3.Row
TEXT, WHOLE = {"type": "string"}, {"anyOf": [{"type": "integer"}, {"type": "null"}]}


def sql(statement, *values):
    try:
        return [dict(row) for row in database.execute(statement, values)]
    except sqlite3.Error as error:
        raise ValueError(error) from None


def book(card, room, note=""):
    if not sql("SELECT 1 FROM member WHERE card = ?", card):
        raise Refused("No such member.")
    sql("INSERT INTO booking VALUES (?, ?, ?, ?, datetime())", new := str(uuid4()), card, room, note)
    return new


def charge(booking_id, cents):
    sql("INSERT INTO charge (booking_id, cents) VALUES (?, ?)", booking_id, cents)
    return sql("SELECT id FROM booking WHERE id = ?", booking_id)[0]


def misbehave(how):
    if how == "exit":
        sys.exit("The fuse has blown.")
    time.sleep(600 * (how == "hang"))
    return {
        "pid": os.getpid(),
        "file": sys.argv[1],
        "real_file": sys.argv[1].encode().hex(),
        "variables": dict(os.environ),
    }


serve(
    {
        "members": ({}, lambda: sql("SELECT * FROM member")),
        "book": ({"card": TEXT, "room": TEXT, "note": TEXT}, book),
        "charge": ({"booking_id": TEXT, "cents": WHOLE}, charge),
        "sql": ({"statement": TEXT}, sql),
        "misbehave": ({"how": TEXT}, misbehave),
    }
)
