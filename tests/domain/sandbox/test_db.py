"""What a tool may count on within its transaction."""

import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from types import ModuleType
from typing import Literal

import pytest
from sqlalchemy.orm import registry
from sqlmodel import Field, Relationship

import kiosk
from kiosk import Member, Pass, Payout
from tests.support.attempts import kiosk_task
from thinkingbox import Db, Table
from thinkingbox.base.errors import AuthoringError
from thinkingbox.domain.sandbox.db_snapshot import starting_snapshot
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.transaction import Transaction


@pytest.fixture
def system():
    with closing(SandboxInstance.of(kiosk_task("plain"))) as system:
        yield system


@pytest.fixture
def db(system):
    task = kiosk_task("plain")
    with Transaction(system.sqlite, system.sandbox.tables) as work:
        yield Db(work, task.now, task.setting)


def test_a_row_is_one_object_however_it_is_found(db):
    first = db.find(Pass)[0]
    member = db.require(Member, first.member_id)
    routes = [db.get(Pass, first.id), db.among(Pass, "member_id", [member])[0], db.search(Pass, "id", first.id)[0]]
    assert all(row is first for row in routes)


def test_a_query_sees_what_was_assigned_before_it_even_inside_a_list(db):
    first = db.find(Pass)[0]
    first.cents, first.expires_on = 31_337, first.expires_on + timedelta(days=9000)
    first.zones.append("moon")
    assert db.find(Pass, cents=31_337, expires_on=first.expires_on) == [first]
    assert db.sql("SELECT id FROM pass WHERE zones LIKE ?", "%moon%") == [(first.id,)]


def test_a_new_row_can_be_found_by_its_time_changed_and_deleted(db):
    payout = db.insert(Payout(member_id=db.find(Member)[0].id, cents=1, at=db.now))
    payout.cents = 2
    assert db.find(Payout, at=db.now, cents=2) == [payout]
    assert db.sql("SELECT cents FROM payout WHERE at = ?", db.now) == [(2,)]
    db.delete(payout)
    assert db.get(Payout, payout.id) is None


def test_rows_in_use_follow_a_write_in_sql(db):
    first, second, *_ = db.find(Pass)
    db.sql("UPDATE pass SET cents = 7 WHERE id = ?", first.id)
    db.sql("DELETE FROM pass WHERE id = ?", second.id)
    assert (first.cents, db.get(Pass, second.id)) == (7, None)


def test_any_write_that_is_not_committed_is_undone(system):
    before = system.sqlite.execute("SELECT * FROM pass").fetchall()
    with Transaction(system.sqlite, system.sandbox.tables) as work:
        work.execute("WITH one AS (SELECT 1) UPDATE pass SET cents = 0", [])
    assert before and system.sqlite.execute("SELECT * FROM pass").fetchall() == before


def test_the_rows_that_a_delete_takes_with_it_are_effects_each_time():
    class Base(Table, registry=registry()):
        pass

    class Shelf(Base, table=True):
        pass

    class Jar(Base, table=True):
        shelf_id: str = Field(foreign_key="shelf.id", ondelete="CASCADE")

    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(
            "PRAGMA foreign_keys = ON; CREATE TABLE shelf (id PRIMARY KEY);"
            "CREATE TABLE jar (id PRIMARY KEY, shelf_id REFERENCES shelf ON DELETE CASCADE);"
            "INSERT INTO shelf VALUES ('S1'), ('S2'); INSERT INTO jar VALUES ('J1', 'S1'), ('J2', 'S2');"
        )
        with Transaction(database, [Shelf, Jar]) as work:
            for shelf in ("S1", "S2"):
                work.execute("DELETE FROM shelf WHERE id = ?", [shelf])
            assert [(e.key, e.action) for e in work.effects()] == [(k, "delete") for k in ("S1", "J1", "S2", "J2")]


def test_a_wrong_value_column_or_id_is_an_error(db):
    first = db.find(Pass)[0]
    with pytest.raises(ValueError, match="status"):
        first.status = "lost"
    with pytest.raises(AttributeError, match="Pass has no column 'cent'"):
        db.find(Pass, cent="cent")
    first.id = "PASS-1"
    with pytest.raises(ValueError, match="cannot change"):
        db.find(Pass)


@pytest.mark.parametrize("statement", ["COMMIT", "SAVEPOINT one", "DROP TABLE payout", "PRAGMA foreign_keys = OFF"])
def test_sql_cannot_get_round_the_transaction(db, statement):
    with pytest.raises(ValueError, match="only read and write rows"):
        db.sql(statement)


def test_a_copy_is_validated_and_shares_nothing_once_it_is_inserted(db):
    first = db.find(Pass)[0]
    db.insert(first.model_copy()).zones.append("moon")
    assert len(db.sql("SELECT id FROM pass WHERE zones LIKE '%moon%'")) == 1
    with pytest.raises(ValueError, match="cents"):
        db.insert(first.model_copy(update={"cents": "many"}))


def test_search_knows_the_cases_of_any_letter(db):
    first = db.find(Pass)[0]
    first.holder = "Émile Øster"
    assert db.search(Pass, "holder", "øSTER éMILE") == db.search(Pass, "holder", "MILE ster") == [first]


class Gym(Table, registry=registry()):
    pass


class Peg(Gym, table=True):
    tag: str | None = Field(None, unique=True, index=True)
    tier: Literal[1, 2] = 1
    sizes: list[int] = Field(default_factory=list)
    weight: float = 0.1
    free: bool | None = None


@pytest.fixture
def pegs():
    module = ModuleType(Peg.__module__)
    module.Peg = Peg
    sandbox = replace(kiosk.sandbox, modules=[module])
    rows = {"peg": [Peg(id="A").plain(), Peg(id="B", tag="x", tier=2, sizes=[3], free=True).plain()]}
    setting, now = sandbox.setting(sandbox.terms, rows), kiosk_task().now
    image = starting_snapshot(sandbox, setting, {}, "pegs")
    with (
        closing(SandboxInstance(sandbox, setting, image, now, [])) as system,
        Transaction(system.sqlite, [Peg]) as work,
    ):
        yield Db(work, now, setting), work, rows["peg"]


def test_every_kind_of_column_reads_the_same_in_a_row_and_in_an_effect(pegs):
    db, work, start = pegs
    assert [peg.plain() for peg in db.find(Peg)] == start
    db.find(Peg, tier=2, free=True)[0].weight = 0.1 + 0.2
    work.flush()
    assert repr([(e.before, e.after) for e in work.effects()]) == repr([(start[1], start[1] | {"weight": 0.1 + 0.2})])


def test_a_unique_value_can_be_handed_over_and_not_shared(pegs):
    a, b = pegs[0].find(Peg)
    b.tag, a.tag = None, "x"
    assert pegs[0].find(Peg, tag="x") == [a]
    b.tag = "x"
    with pytest.raises(sqlite3.IntegrityError, match="UNIQUE"):
        pegs[0].find(Peg)


@pytest.mark.parametrize(
    "kind", [bytes, set[str], list[date], dict[str, Decimal], dict[int, str], int | str, Literal[1, "a"]], ids=str
)
def test_a_type_that_would_not_survive_storing_is_refused_when_the_table_is_declared(kind):
    with pytest.raises(AuthoringError, match=r"Odd\.value cannot be"):
        type(Gym)("Odd", (Gym,), {"__annotations__": {"value": kind}, "__module__": __name__}, table=True)


def test_a_relationship_is_refused_when_the_table_is_declared():
    class Base(Table, registry=registry()):
        pass

    with pytest.raises(AuthoringError, match=r"Locker\.owner.*db\.find"):

        class Locker(Base, table=True):
            owner: Member = Relationship()


def test_rows_are_read_in_a_process_that_has_never_made_one():
    read = (
        "import pickle, sys; from thinkingbox.domain.sandbox.instance import SandboxInstance;"
        "task = pickle.load(sys.stdin.buffer); step = task.solution.steps[0];"
        "print(SandboxInstance.of(task).call(step.tool, step.arguments).text)"
    )
    task = kiosk_task("plain")
    done = subprocess.run([sys.executable, "-c", read], input=pickle.dumps(task), capture_output=True, check=False)
    assert task.solution.steps[0].arguments["pass_id"] in done.stdout.decode(), done.stderr
