"""Writes that no call explains: a service's late log, and other users of the database."""

import json
import re
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.support.bank import MANIFEST, SUITE, wait_for_timers
from tests.support.suites import write
from thinkingbox import load_task
from thinkingbox.base.errors import InputError

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]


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
    saved = map(json.loads, file.read_text().splitlines())
    assert [each["row"]["door"] for each in saved if each["table"] == "visit"] == ["a customer"]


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
    write("bank/suite.yaml", MANIFEST + "tables: {audit: ignore, account: {ignore: name}}\n")
    assert watches_of("validate") == []


def test_a_suite_can_wait_for_late_writes_and_grade_them(bank, late_log):
    write("bank/suite.yaml", MANIFEST + "  wait: 0.9\n")
    assert {effect.table for effect in load_task("pay", suite="bank").solution.effects} == {"payment", "visit"}
