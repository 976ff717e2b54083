"""The tables of a run's store, and how its formats differ."""

import sqlite3
from contextlib import closing

from thinkingbox.base.records.plan import Plan

STORE_FORMAT = 2
"""Format 2 adds the table `provisional`, rows of `task` with no hash for tasks that have yet to be built, and records
that a reader of format 1 would take for damage."""
APPLICATION_ID = int.from_bytes(b"TkBx")

_ADDED_IN_FORMAT_2 = """
CREATE TABLE provisional (
    task TEXT NOT NULL, trial INTEGER NOT NULL, body TEXT NOT NULL, events BLOB NOT NULL, output BLOB,
    agent_acted INTEGER NOT NULL, PRIMARY KEY (task, trial)
)"""
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {STORE_FORMAT};
CREATE TABLE plan (body TEXT NOT NULL);
CREATE TABLE setting (hash TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE task (
    id TEXT PRIMARY KEY, domain TEXT NOT NULL, workflow TEXT NOT NULL, tags TEXT NOT NULL, held_out INTEGER NOT NULL,
    rules TEXT NOT NULL, length INTEGER NOT NULL, hash TEXT NOT NULL, setting TEXT NOT NULL, body BLOB NOT NULL
);
CREATE TABLE trial (
    number INTEGER PRIMARY KEY, task TEXT NOT NULL, trial INTEGER NOT NULL, attempt INTEGER NOT NULL,
    body TEXT NOT NULL, UNIQUE (task, trial, attempt)
);
CREATE TABLE transcript (number INTEGER PRIMARY KEY, events BLOB NOT NULL);
CREATE TABLE output (number INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE tab (id TEXT PRIMARY KEY, usage TEXT NOT NULL);
CREATE TABLE unfinished (task TEXT NOT NULL, events BLOB NOT NULL);
{_ADDED_IN_FORMAT_2};
"""
BEGIN_UPGRADE_FROM_FORMAT_1 = f"BEGIN; {_ADDED_IN_FORMAT_2}; PRAGMA user_version = 2;"
"""SQL that upgrades the format in an open transaction, so that it is committed only with the write that follows."""


def new_store(plan: Plan) -> bytes:
    """Return the bytes of a store that holds only its plan."""
    with closing(sqlite3.connect(":memory:")) as blank:
        blank.executescript(_SCHEMA)
        blank.execute("INSERT INTO plan VALUES (?)", [plan.model_dump_json()])
        blank.commit()
        return blank.serialize()
