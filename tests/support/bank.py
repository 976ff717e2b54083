"""A REST service with a database of its own, and a suite that tests it."""

import itertools
import os
import sqlite3
import subprocess
import threading
from contextlib import closing, contextmanager

import psycopg

from tests.support.postgres import postgres_program
from tests.support.rest_servers import ScriptedApi
from tests.support.suites import write

SUITE = ("--suite", "bank")
HASH = "$2b$12$Qm9yaW5nQnV0U2VjcmV0"
TOKEN = "q7Xw2Lk9Zp4Rt8Vb1"
SEED = f"""
INSERT INTO account (name, login, password) VALUES ('Ada', '{TOKEN}', '{HASH}'), ('Bo', 'bo', 'hunter22');
INSERT INTO payment (account_id, cents) VALUES (1, 100), (2, 200);
INSERT INTO visit VALUES ('north'), ('north');
"""
SCHEMAS = {
    "sqlite": """
        PRAGMA journal_mode = WAL;
        CREATE TABLE account (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, login TEXT, password TEXT);
        CREATE TABLE payment (
            id INTEGER PRIMARY KEY AUTOINCREMENT, account_id INTEGER REFERENCES account ON DELETE CASCADE, cents INTEGER
        );
        CREATE TABLE visit (door TEXT);
        CREATE TABLE audit (what TEXT);
        CREATE TABLE "odd %s" (
            code TEXT PRIMARY KEY, price DECIMAL, seen DATETIME, data JSON, scan BLOB, ok BOOLEAN, twice AS (price * 2)
        ) WITHOUT ROWID;
        CREATE VIRTUAL TABLE search USING fts5(name);
        CREATE TRIGGER indexed AFTER INSERT ON account BEGIN INSERT INTO search VALUES (new.name); END;
        CREATE TRIGGER audited AFTER DELETE ON payment BEGIN INSERT INTO audit VALUES ('deleted'); END;
        INSERT INTO "odd %s" VALUES ('a', 0.1 + 0.2, '2027-01-04T10:00Z', '{"b":  1}', x'00ff', 1), ('b', 9e999, 1, 'x', '', 7);
    """,
    "postgres": """
        CREATE TABLE account (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text NOT NULL, login text, password text);
        CREATE TABLE payment (id serial PRIMARY KEY, account_id int REFERENCES account ON DELETE CASCADE, cents int);
        CREATE TABLE visit (door text) PARTITION BY LIST (door);
        CREATE TABLE any_visit PARTITION OF visit DEFAULT;
        CREATE SCHEMA logs;
        CREATE TABLE logs.audit (what text);
        CREATE TYPE mood AS ENUM ('calm', 'cross');
        CREATE TABLE "odd %s" (
            code uuid PRIMARY KEY, price numeric, seen timestamptz, data json, scan bytea, ok bool, mood mood, tags text[],
            wait interval, span int4range, ratio float8, twice numeric GENERATED ALWAYS AS (price * 2) STORED
        );
        CREATE FUNCTION audited() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN INSERT INTO logs.audit VALUES ('deleted'); RETURN old; END $$;
        CREATE TRIGGER audited AFTER DELETE ON payment FOR EACH ROW EXECUTE FUNCTION audited();
        INSERT INTO "odd %s" VALUES (
            gen_random_uuid(), 12345678901234567890.10, 'infinity', '{"b":  1}', '\\x00ff', true, 'calm', '{a,NULL,"c,d"}',
            '1 mon -2 days', '[1,5)', 0.1::float8 + 0.2
        );
    """,
}
API = """
openapi: 3.1.0
paths:
  /sql: {post: {operationId: sql, requestBody: {content: {text/plain: {}}}}}
"""
MANIFEST = """
role: You keep the books.
server:
  openapi: api.yaml
  url: ${BANK_URL}
  database: ${BANK_DB}
  headers: {X-Key: "${BANK_KEY}"}
"""
PAY = "INSERT INTO payment (account_id, cents) VALUES (1, 5)"
WRECK = """DELETE FROM account; DELETE FROM visit; DELETE FROM "odd %s"; INSERT INTO account (name) VALUES ('Eve')"""
_numbers = itertools.count()


class Bank:
    """A service that holds one connection open, and runs the SQL that is posted to it."""

    def __init__(self, kind, connection, url):
        self.kind, self.connection, self.url = kind, connection, url
        self._turn = threading.Lock()

    def run(self, script):
        with self._turn:
            (self.connection.executescript if self.kind == "sqlite" else self.connection.execute)(script)

    def rows(self, query):
        return self.connection.execute(query).fetchall()

    def answer(self, request):
        self.run(request.content.decode())
        return 200, {}

    def dump(self):
        """Return everything in the database, as its own tools write it."""
        if self.kind == "sqlite":
            return sorted(self.connection.iterdump()), self.rows("SELECT rowid, * FROM visit")
        text = subprocess.check_output([postgres_program("pg_dump"), self.url], text=True)
        return sorted(line for line in text.splitlines() if "restrict" not in line)


@contextmanager
def opened_bank(request, kind):
    if kind == "sqlite":
        url = "sqlite+aiosqlite:///bank.db"
        connection = sqlite3.connect("bank.db", isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA foreign_keys = ON")
    else:
        folder, name = request.getfixturevalue("postgres"), f"bank{next(_numbers)}"
        with psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
        url = f"postgres://test@/{name}?host={folder}"
        connection = psycopg.connect(url, autocommit=True)
    bank = Bank(kind, connection, url)
    with closing(connection), ScriptedApi(bank.answer) as api:
        bank.run(SCHEMAS[kind] + SEED)
        os.environ.update(BANK_URL=api.url, BANK_DB=url, BANK_KEY=TOKEN)
        write("bank/api.yaml", API)
        write("bank/suite.yaml", MANIFEST)
        write_task()
        bank.api = api
        yield bank


def write_task(rows=""):
    write("bank/tasks/pay.yaml", f"brief: Pay.\nsteps: {{tool: sql, arguments: {{body: '{PAY}'}}}}\nrows:\n{rows}\n")


def running(*scripts):
    return lambda session: [session.call("sql", {"body": script}) for script in scripts]


def wait_for_timers():
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.join()
