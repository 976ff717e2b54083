"""A service's own database as the store, on a real PostgreSQL and on a SQLite file that stays open."""

import asyncio
import itertools
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from uuid import UUID

import psycopg
import pytest
import yaml

from tests.support.command import THINKINGBOX, eventually
from tests.support.endpoint import calls
from tests.support.postgres import postgres_program, running_postgres
from tests.support.rest_servers import ScriptedApi
from tests.support.suites import edit, messages, verdict_of, write
from tests.support.wires import WIRES
from thinkingbox import Episode, SyncEpisode, evaluate, load_task
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import canonical_json

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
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


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as folder:
        yield folder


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


@pytest.fixture(params=SCHEMAS)
def bank(request):
    with opened_bank(request, request.param) as opened:
        yield opened


@pytest.fixture
def sqlite_bank(request):
    with opened_bank(request, "sqlite") as opened:
        yield opened


@pytest.fixture
def postgres_bank(request):
    with opened_bank(request, "postgres") as opened:
        yield opened


def write_task(rows=""):
    write("bank/tasks/pay.yaml", f"brief: Pay.\nsteps: {{tool: sql, arguments: {{body: '{PAY}'}}}}\nrows:\n{rows}\n")


def running(*scripts):
    return lambda session: [session.call("sql", {"body": script}) for script in scripts]


def test_whatever_a_trial_does_is_graded_and_undone(bank):
    before = bank.dump()
    assert verdict_of("pay", "bank", running(PAY)).outcome == "pass"
    found = " ".join(messages(verdict_of("pay", "bank", running(PAY, WRECK))))
    assert all(table in found for table in ("account", "visit", "odd %s", "audit"))
    assert bank.dump() == before
    assert verdict_of("pay", "bank", running(PAY)).outcome == "pass"


def test_rows_take_their_types_and_order_from_the_schema_and_counters_follow(bank):
    own = {"sqlite": "code: c", "postgres": f"code: {'0' * 32}, mood: Cross, tags: [a, no], wait: 90 minutes"}[
        bank.kind
    ]
    write_task(
        "  payment: [{id: 40, account_id: 7, cents: 1}]\n  account: [{id: 7, name: no}]\n"
        f"  odd %s: {{{own}, price: 12.50, seen: '2020-03-01 12:00+02:00', data: {{a: [1]}}, ok: yes}}"
    )
    task = load_task("pay", suite="bank")
    [odd] = task.rows["odd %s"]
    assert (odd["price"], odd["twice"], odd["data"], odd["ok"]) == (12.5, 25, {"a": [1]}, True)
    assert odd["seen"].replace("T", " ").startswith("2020-03-01 10:00:00")
    if bank.kind == "postgres":
        assert (odd["mood"], odd["tags"], odd["wait"]) == ("cross", ["a", "no"], "01:30:00")
    assert [effect.key for effect in task.solution.effects] == ["41"]
    assert task.setting.shapes["payment"].references == {"account_id": "account"}


def test_a_random_id_from_a_setup_is_the_same_in_each_trial(postgres_bank):
    added = """INSERT INTO "odd %s" (code) VALUES (gen_random_uuid());
        INSERT INTO visit SELECT code FROM "odd %s" WHERE ok IS NULL"""
    setup = {"tool": "sql", "arguments": {"body": added}, "creates": "THE-ROW"}
    step = {"tool": "sql", "arguments": {"body": "DELETE FROM visit WHERE door = 'THE-ROW'"}}
    write("bank/tasks/leave.json", json.dumps({"setup": setup, "brief": "THE-ROW", "steps": step}))
    edit("bank/suite.yaml", "server:", "tables: {visit: {references: {door: odd %s}}}\nserver:")
    code = load_task("leave", suite="bank").opening
    assert UUID(code).version == 4
    assert verdict_of("leave", "bank", running(f"DELETE FROM visit WHERE door = '{code}'")).outcome == "pass"
    assert verdict_of("leave", "bank", running()).outcome == "fail"


@pytest.mark.parametrize("row", ["account: {id: 1, name: Twin}", "account: {login: x}", "payment: {account_id: 9}"])
def test_a_row_that_does_not_fit_is_refused_at_its_line(bank, row):
    before = bank.dump()
    write_task(f"  visit: {{door: south}}\n  {row}")
    with pytest.raises(InputError, match=r"pay.yaml, line 5: (This row does not fit|A row of payment points to)"):
        load_task("pay", suite="bank")
    assert bank.dump() == before


def test_seed_secrets_stay_out_of_a_task_and_a_change_to_one_is_graded(sqlite_bank):
    stored = canonical_json(load_task("pay", suite="bank").setting.plain())
    assert "Ada" in stored and not any(secret in stored for secret in (HASH, TOKEN, "hunter22"))
    verdict = verdict_of("pay", "bank", running(PAY, "UPDATE account SET password = 'hunter22'"))
    assert verdict.outcome == "fail" and HASH not in canonical_json(verdict.plain())


def test_what_the_team_changes_between_runs_is_the_new_start(bank):
    earlier = load_task("pay", suite="bank")
    bank.run("UPDATE account SET name = 'Bodil' WHERE id = 2")
    before = bank.dump()
    with pytest.raises(InputError, match="does not start as it did when it was built: account 2 has another name"):
        SyncEpisode(earlier).__enter__()
    assert verdict_of("pay", "bank", running(PAY)).outcome == "pass"
    assert bank.dump() == before


def kill_during_a_trial(*scripts):
    code = f"""if True:
        import os, signal
        from thinkingbox import SyncEpisode, load_task
        from thinkingbox.episode.backends.external import store_backend
        store_backend.SECONDS_FOR_A_LATE_WRITE = 0
        with SyncEpisode(load_task("pay", suite="bank")) as episode:
            for script in {scripts!r}:
                episode.call("sql", {{"body": script}})
            os.kill(os.getpid(), signal.SIGKILL)
    """
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == -signal.SIGKILL


def test_the_next_run_undoes_a_trial_that_was_killed(bank):
    before = bank.dump()
    write_task("  visit: {door: south}")
    kill_during_a_trial(WRECK)
    assert bank.rows("SELECT name FROM account") == [("Eve",)]
    assert len(load_task("pay", suite="bank").setting.rows["account"]) == 2
    assert bank.dump() == before


@pytest.mark.slow
def test_an_interrupt_gives_the_workers_time_to_put_the_database_back(sqlite_bank, endpoint):
    before = sqlite_bank.dump()
    thinking, interrupted = threading.Event(), threading.Event()

    def answer(request):
        if len(sqlite_bank.rows("SELECT * FROM visit")) == 3:
            thinking.set()
            interrupted.wait(60)
        return calls(("end_conversation", {}))

    endpoint.speak(next(iter(WIRES)))
    endpoint.answer = answer
    write_task("  visit: {door: south}")
    with subprocess.Popen([*THINKINGBOX, "eval", *SUITE, *endpoint.flags, "-k", "100", "--workers", "2"]) as run:
        eventually(lambda: thinking.is_set() or run.poll() is not None)
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
    interrupted.set()
    assert sqlite_bank.dump() == before


@pytest.fixture
def abandon(monkeypatch):
    """Leave a trial as a kill would, without the cost of a process."""

    def run(*scripts):
        task = load_task("pay", suite="bank")
        with monkeypatch.context() as patch:
            patch.setattr("thinkingbox.episode.backends.external.database.backup.Backup.restore", lambda *_: None)
            with SyncEpisode(task) as episode:
                running(*scripts)(episode)

    return run


def test_changes_made_after_a_kill_are_never_overwritten_unasked(bank, abandon, cli):
    abandon("DELETE FROM payment WHERE id = 1", PAY)
    bank.run("UPDATE account SET name = 'Bodil' WHERE id = 2")
    dirty = bank.dump()
    for command in (["eval", "--agent", "reference"], ["restore"]):
        assert "has changes that it did not see: account 2." in cli(*command, *SUITE, status=2).err
    assert bank.dump() == dirty
    assert "Undid the unfinished trial" in cli("restore", *SUITE, "--keep").out
    assert bank.rows("SELECT cents, name FROM payment JOIN account a ON a.id = account_id ORDER BY 1") == [
        (100, "Ada"),
        (200, "Bodil"),
    ]
    assert "holds no unfinished trial" in cli("restore", *SUITE).out


def test_a_write_that_the_killed_run_missed_can_be_undone_too(sqlite_bank, abandon, cli):
    before = sqlite_bank.dump()
    abandon("INSERT INTO account (name) VALUES ('Eve')")
    sqlite_bank.run("INSERT INTO payment (account_id) VALUES (3)")
    assert "a row of payment would point to a row of account" in cli("restore", *SUITE, "--keep", status=2).err
    cli("restore", *SUITE, "--all")
    assert sqlite_bank.dump() == before


def test_a_backup_from_before_a_migration_is_kept(sqlite_bank, abandon, cli):
    abandon(PAY)
    sqlite_bank.run("ALTER TABLE payment ADD note TEXT")
    dirty = sqlite_bank.dump()
    assert "the columns of payment have changed" in cli("restore", *SUITE, "--all", status=2).err
    assert sqlite_bank.dump() == dirty


def test_a_running_trial_is_not_taken_for_a_killed_one(bank, cli):
    with SyncEpisode(load_task("pay", suite="bank")) as episode:
        running(PAY)(episode)
        assert "A trial is using" in cli("restore", *SUITE, "--all", status=2).err
        assert episode.finish().outcome == "pass"


def test_a_call_that_is_under_way_at_an_interrupt_is_undone_too(sqlite_bank):
    task, before = load_task("pay", suite="bank"), sqlite_bank.dump()

    async def trial():
        async with Episode(task) as episode:
            sqlite_bank._turn.acquire()
            threading.Timer(0.5, sqlite_bank._turn.release).start()
            asyncio.get_running_loop().call_later(0.1, asyncio.current_task().cancel)
            await episode.call("sql", {"body": PAY})

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(trial())
    sqlite_bank.run("SELECT 1")
    assert sqlite_bank.dump() == before


@pytest.fixture
def late_log(bank, monkeypatch):
    """The bank logs a visit 0.6 seconds after each call, which is later than a trial waits."""
    monkeypatch.setattr("thinkingbox.episode.backends.external.store_backend.SECONDS_FOR_A_LATE_WRITE", 0)
    for module in ("late_writes", "store", "trial"):
        monkeypatch.setattr(f"thinkingbox.episode.backends.external.database.{module}.seconds_to_watch", lambda: 1.2)

    def answer(request):
        threading.Timer(0.6, bank.run, ["INSERT INTO visit VALUES ('late')"]).start()
        return bank.answer(request)

    bank.api.answer = answer
    yield
    wait_for_timers()


def wait_for_timers():
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.join()


def test_a_late_log_and_a_random_column_are_named_in_one_block_and_leave_nothing_behind(bank, late_log, cli):
    before = bank.dump()
    code = "gen_random_uuid()" if bank.kind == "postgres" else "hex(randomblob(16))"
    step = {"tool": "sql", "arguments": {"body": f"UPDATE account SET name = 'Bodil', login = {code} WHERE id = 2"}}
    write("bank/tasks/code.json", json.dumps({"brief": "A new code.", "steps": step}))
    block = cli("validate", *SUITE, status=2).err.partition("suite.yaml:\n")[2]
    assert yaml.safe_load(block) == {"tables": {"visit": "ignore", "account": {"ignore": ["login"]}}}
    wait_for_timers()
    assert bank.dump() == before
    write("bank/suite.yaml", MANIFEST + block)
    assert cli("eval", *SUITE, "--agent", "reference", "-k", 2, "--json").json["passed"] == 4
    wait_for_timers()
    assert bank.dump() == before


@pytest.fixture
def watches(monkeypatch):
    """Records each watch of a database, and calls `during[kind]` in the next watch of that kind."""
    seen = SimpleNamespace(kinds=[], during={})
    for module, kind in (("trial", "before"), ("store", "after")):

        def seconds(kind=kind):
            if sys._getframe(1).f_code.co_name != "_put_back":
                seen.kinds.append(kind)
                seen.during.pop(kind, lambda: None)()
            return 0

        monkeypatch.setattr(f"thinkingbox.episode.backends.external.database.{module}.seconds_to_watch", seconds)
    return seen


def test_a_database_in_use_is_refused_before_anything_is_written(bank, watches):
    watches.during["before"] = lambda: bank.run("INSERT INTO visit VALUES ('a customer')")
    with pytest.raises(InputError, match="seems to be in use: visit changed while no trial was running"):
        load_task("pay", suite="bank")
    assert not bank.api.requests and len(bank.rows("SELECT * FROM visit")) == 3


def test_rows_that_come_after_a_trial_are_saved_and_the_suite_stays_refused(sqlite_bank, watches):
    watches.during["after"] = lambda: sqlite_bank.run("INSERT INTO visit VALUES ('a customer')")
    for _ in range(2):
        with pytest.raises(InputError, match="visit changed seconds after the last call") as refusal:
            load_task("pay", suite="bank")
    wait_for_timers()
    file = Path(re.search(r"back from (\S+\.jsonl)", str(refusal.value))[1])
    assert [json.loads(line)["row"]["door"] for line in file.read_text().splitlines()] == ["a customer"]


def test_a_database_is_watched_again_only_if_something_is_new(sqlite_bank, watches, cli):
    def watches_of(command):
        watches.kinds.clear()
        write("bank/suite.yaml", Path("bank/suite.yaml").read_text() + "\n")  # The suite is opened anew.
        cli(command, "void", *SUITE) if command == "validate" else cli(command, *SUITE)
        return watches.kinds

    assert watches_of("tasks") == ["before", "after"]
    assert watches_of("tasks") == []
    write("bank/tasks/void.yaml", "brief: Void.\nsteps: {tool: sql, arguments: {body: DELETE FROM visit}}")
    assert watches_of("tasks") == []
    assert watches_of("validate") == ["after"]
    sqlite_bank.run("UPDATE account SET name = 'Bodil' WHERE id = 2")
    assert watches_of("tasks") == ["before"]


def test_a_migration_during_a_trial_keeps_its_own_rows_and_counters(bank):
    with pytest.raises(InputError, match="during a trial"):
        migration = f"ALTER TABLE payment ADD note TEXT; INSERT INTO visit VALUES ('version 2'); {PAY}"
        verdict_of("pay", "bank", running("UPDATE account SET name = 'Eve'", migration))
    bank.run(PAY)
    assert bank.rows("SELECT name FROM account ORDER BY id") == [("Ada",), ("Bo",)]
    assert ("version 2",) in bank.rows("SELECT * FROM visit")
    assert bank.rows("SELECT max(id) FROM payment") == [(4,)]


def test_a_write_that_is_not_yet_committed_is_waited_for_and_undone(postgres_bank):
    task, before = load_task("pay", suite="bank"), postgres_bank.dump()
    with SyncEpisode(task) as episode:
        running(PAY)(episode)
        episode.finish()
        postgres_bank.run(f"BEGIN; {PAY}")
        threading.Timer(0.5, postgres_bank.run, ["COMMIT"]).start()
    wait_for_timers()
    assert postgres_bank.dump() == before


def test_a_secret_that_a_trial_copies_stays_out_of_its_verdict(sqlite_bank):
    edit("bank/suite.yaml", "${BANK_KEY}", f"Token {TOKEN}")
    copies = "INSERT INTO audit SELECT password FROM account; INSERT INTO visit SELECT 'by ' || login FROM account"
    stored = canonical_json(verdict_of("pay", "bank", running(PAY, copies)).plain())
    assert "the secret password of account 1" in stored and HASH not in stored and TOKEN not in stored


def test_a_suite_can_wait_for_late_writes_and_grade_them(bank, late_log):
    write("bank/suite.yaml", MANIFEST + "  wait: 0.9\n")
    assert {effect.table for effect in load_task("pay", suite="bank").solution.effects} == {"payment", "visit"}


@pytest.mark.parametrize(("has_written", "requests", "outcome"), [(False, 2, "pass"), (True, 1, "error")])
@pytest.mark.parametrize("status", [500, 503])
def test_a_busy_server_is_asked_again_unless_it_has_written(sqlite_bank, status, has_written, requests, outcome):
    task = load_task("pay", suite="bank")
    sqlite_bank.api.requests.clear()

    def busy_once(request):
        sqlite_bank.api.answer = sqlite_bank.answer
        if has_written:
            sqlite_bank.answer(request)
        return status, b"database is locked"

    sqlite_bank.api.answer = busy_once
    with SyncEpisode(task) as episode:
        running(PAY)(episode)
        assert (episode.finish().outcome, len(sqlite_bank.api.requests)) == (outcome, requests)
        assert (": database is locked" in episode.events[-1].text) == has_written


def test_an_outage_in_a_baseline_is_named_and_so_is_a_task_that_it_leaves_unguarded(sqlite_bank, cli):
    write("bank/tasks/again.yaml", Path("bank/tasks/pay.yaml").read_text().replace("Pay.", "Again."))
    statuses = {"Pay.": 502, "Again.": 500}

    def agent(session):
        status = statuses.pop(session.opening, None)
        sqlite_bank.api.answer = (lambda request: (status, b"away")) if status else sqlite_bank.answer
        session.call("sql", {"body": PAY})

    for run in ("a", "b"):
        evaluate(agent, suite="bank", trials=5, output=run, concurrency=1)
    report = " ".join(cli("report", "a").out.split())
    assert 'In pay, the attempt ended with: "The server failed during the call of sql. It answered HTTP 502' in report
    [gate] = cli("compare", "a", "b", "--fail-on-task-regression", "--json").json["gates"]
    assert "1 of 2 tasks passed every trial. The gate does not guard again." in gate["message"]


def test_a_trial_that_changes_the_schema_stops_the_run_and_its_rows_are_undone(sqlite_bank):
    with pytest.raises(InputError, match=r"The table extra of .* was created, altered or dropped during a trial"):
        verdict_of("pay", "bank", running(PAY, "CREATE TABLE extra (a)"))
    assert sqlite_bank.rows("SELECT count(*) FROM payment") == [(2,)]


def test_a_file_that_could_not_be_put_back_is_refused_untouched(sqlite_bank):
    sqlite_bank.connection.create_function("slug", 1, str.lower, deterministic=True)
    sqlite_bank.run("CREATE UNIQUE INDEX slugs ON account (slug(name))")
    before = sqlite_bank.dump()
    with pytest.raises(InputError, match="so it has changed nothing: unknown function: slug"):
        load_task("pay", suite="bank")
    assert sqlite_bank.dump() == before


def test_a_role_without_the_rights_is_told_what_to_grant(postgres_bank):
    postgres_bank.run("CREATE ROLE plain LOGIN; GRANT pg_read_all_data, pg_write_all_data TO plain")
    postgres_bank.run("GRANT CREATE ON SCHEMA public TO plain")
    os.environ["BANK_DB"] = postgres_bank.url.replace("test@", "plain:Zp4Rt8Vb1@")
    with pytest.raises(InputError, match="GRANT SET ON PARAMETER session_replication_role TO plain"):
        load_task("pay", suite="bank")
    postgres_bank.run("GRANT SET ON PARAMETER session_replication_role TO plain")
    assert verdict_of("pay", "bank", running(PAY)).outcome == "pass"


def test_a_large_database_is_refused_untouched(postgres_bank):
    postgres_bank.run("INSERT INTO visit SELECT 'west' FROM generate_series(1, 100000)")
    with pytest.raises(InputError, match="more than the limit of 100,000 rows"):
        load_task("pay", suite="bank")
    assert postgres_bank.rows("SELECT to_regclass('thinkingbox_backup')") == [(None,)]


def test_a_database_that_is_not_the_servers_is_noticed(sqlite_bank):
    sqlite_bank.run("VACUUM INTO 'copy.db'")
    os.environ["BANK_DB"] = "copy.db"
    with pytest.raises(InputError, match="check that the suite's database is the one that the server uses"):
        load_task("pay", suite="bank")


@pytest.mark.parametrize("key", ["steps", "setup"])
def test_no_more_tasks_are_played_on_a_server_whose_database_may_be_another(sqlite_bank, cli, key):
    sqlite_bank.run("VACUUM INTO 'copy.db'")
    os.environ["BANK_DB"] = "copy.db"
    edit("bank/tasks/pay.yaml", "steps:", f"{key}:")
    write("bank/tasks/void.yaml", "brief: Void.\nsteps: {tool: sql, arguments: {body: DELETE FROM visit}}")
    said = cli("validate", *SUITE, status=2).err
    assert "void.yaml, line 1: This was not played, since the writes of pay.yaml did not show." in said
    assert len(sqlite_bank.rows("SELECT * FROM visit")) == 2


@pytest.mark.parametrize(
    ("database", "message"),
    [
        ("mysql://ada:Zp4Rt8Vb1@127.0.0.1/bank", "For mysql, write hooks"),
        ("postgresql://ada:Zp4Rt8Vb1@/bank?host=/no/such/folder", "The database bank failed: "),
        ("postgresql://ada:a@Zp4Rt8Vb1@127.0.0.1/bank", "write an @ in the password as %40"),
        ("postgresql://ada:Zp4Rt8Vb1/bank", "this cannot be read"),
        ("host=127.0.0.1 password=Zp4Rt8Vb1", "this names no file"),
        ("sqlite:///gone.db", "there is no SQLite file"),
        ("bank/api.yaml", "file is not a database"),
    ],
)
def test_a_bad_address_is_refused_without_its_password(sqlite_bank, cli, database, message):
    os.environ["BANK_DB"] = database
    said = cli("eval", *SUITE, status=2).err
    assert message in said and "Zp4Rt8Vb1" not in said and not Path("gone.db").exists()


def test_each_url_needs_its_own_database(sqlite_bank, cli):
    edit("bank/suite.yaml", "${BANK_URL}", '["${BANK_URL}/a", "${BANK_URL}/b"]')
    assert "list one database for each `url`" in cli("eval", *SUITE, status=2).err
