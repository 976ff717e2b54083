"""Putting a database back after a kill, an interrupt or a migration."""

import asyncio
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.bank import (
    PAY,
    SUITE,
    WRECK,
    running,
    wait_for_timers,
    write_task,
)
from tests.support.command import THINKINGBOX, eventually
from tests.support.endpoint import calls
from tests.support.suites import verdict_of
from tests.support.wires import WIRES
from thinkingbox import Episode, SyncEpisode, load_task
from thinkingbox.base.errors import InputError

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
SAMPLES = Path(__file__).parents[4] / "samples"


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


def test_a_trial_that_changes_the_schema_stops_the_run_and_its_rows_are_undone(sqlite_bank):
    with pytest.raises(InputError, match=r"The table extra of .* was created, altered or dropped during a trial"):
        verdict_of("pay", "bank", running(PAY, "CREATE TABLE extra (a)"))
    assert sqlite_bank.rows("SELECT count(*) FROM payment") == [(2,)]


def test_a_backup_of_format_1_is_put_back_and_a_later_format_is_left_alone(sqlite_bank, cli):
    os.environ["BANK_DB"] = "killed.db"
    with closing(sqlite3.connect("killed.db", isolation_level=None)) as database:
        database.executescript((SAMPLES / "database-backup-format-1.sql").read_text())
        database.execute("UPDATE thinkingbox_backup SET content = 2 WHERE part = 'format'")
        assert "another version of thinkingbox" in cli("restore", *SUITE, "--all", status=2).err
        database.execute("UPDATE thinkingbox_backup SET content = 1 WHERE part = 'format'")
        cli("restore", *SUITE)
        assert database.execute("SELECT * FROM scan").fetchall() == [(1, "Ada", b"\0\xff"), (2, "Bo", None)]


def test_a_backup_in_the_schema_of_another_role_is_named(postgres_bank, abandon, cli):
    abandon(PAY)
    postgres_bank.run("ALTER TABLE thinkingbox_backup SET SCHEMA logs")
    assert "an unfinished trial in logs.thinkingbox_backup" in cli("restore", *SUITE, status=2).err
