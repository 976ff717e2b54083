"""Databases that cannot serve as a store are refused with the cause."""

import os
from pathlib import Path

import pytest

from tests.support.bank import PAY, SUITE, running
from tests.support.suites import edit, verdict_of, write
from thinkingbox import load_task
from thinkingbox.base.errors import InputError

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]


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
