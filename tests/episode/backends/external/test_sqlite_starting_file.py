"""SQLite files whose schema uses collations and functions that only the server has."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.shops import TAKE, shop
from tests.support.suites import write
from thinkingbox import InputError, SyncEpisode

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
PREPARE = """
def prepare(database):
    database.create_collation("backwards", lambda left, right: (left < right) - (left > right))
    database.create_function("shout", 1, str.upper, deterministic=True)
"""
TWIST = f"{PREPARE}prepare(database)"
ROWS = [{"name": name, "stock": 40} for name in ("bolts", "rivets", "washers", "nails")]


def bins(name="", more="", after=""):
    return f"CREATE TABLE bin (name TEXT {name}, stock INTEGER {more}) {after};"


FREE_OF_THE_SERVER = [
    bins("COLLATE backwards"),
    bins("COLLATE backwards", after="; CREATE INDEX by_name ON bin (name)"),
    bins(after='; CREATE INDEX by_name ON bin (name COLLATE "BACKWARDS"); CREATE INDEX by_stock ON bin (stock)'),
    bins(after="; CREATE INDEX by_shout ON bin (shout(name))"),
    bins(more=", loud AS (shout(name))", after="; CREATE INDEX by_loud ON bin (loud)"),
    bins("CHECK (shout(name) = upper(name))"),
    bins(after="; CREATE VIEW loud AS SELECT shout(name) FROM bin ORDER BY name COLLATE backwards"),
    bins(
        after="; CREATE TABLE log (x); CREATE TRIGGER t AFTER UPDATE ON bin BEGIN INSERT INTO log SELECT shout(new.name); END"
    ),
]
BOUND_TO_THE_SERVER = [
    bins("COLLATE backwards UNIQUE"),
    bins("COLLATE backwards PRIMARY KEY", after="WITHOUT ROWID"),
    bins(after="; CREATE UNIQUE INDEX by_shout ON bin (shout(name))"),
    bins(more=", loud AS (shout(name)) STORED"),
    bins(
        after="; CREATE TRIGGER t AFTER INSERT ON bin WHEN shout(new.name) = 'NAILS' BEGIN UPDATE bin SET stock = 41; END"
    ),
]


def built(schema, rows_in, **suite):
    inserts = "".join(f"INSERT INTO bin (name, stock) VALUES ('{row['name']}', 40);" for row in ROWS)
    if rows_in == "script":
        return shop(TWIST, schema + inserts, suite=suite)
    file, names = write("shop/shop.db", b""), {}
    exec(PREPARE, names)
    with closing(sqlite3.connect(file)) as database:
        names["prepare"](database)
        database.executescript("PRAGMA synchronous = OFF;" + schema + (inserts if rows_in == "file" else ""))
    return shop(TWIST, server={"database": "shop.db"}, suite=suite, rows={"bin": ROWS} if rows_in == "task" else {})


def assert_works(task):
    assert len(task.start["bin"]) == len(ROWS)
    for count, outcome in [(10, "pass"), (9, "fail")]:
        with SyncEpisode(task) as episode:
            assert episode.call("sql", {"text": "PRAGMA integrity_check"}).text == '[["ok"]]'
            episode.call("take", TAKE | {"count": count})
            assert episode.finish().outcome == outcome


@pytest.mark.parametrize("rows_in", ["script", "file", "task"])
@pytest.mark.parametrize("schema", FREE_OF_THE_SERVER)
def test_a_file_that_can_be_made_without_the_servers_code_works(schema, rows_in):
    assert_works(built(schema, rows_in))


@pytest.mark.parametrize("schema", BOUND_TO_THE_SERVER)
def test_any_file_that_the_server_made_works(schema):
    assert_works(built(schema, "file"))


@pytest.mark.parametrize("rows_in", ["script", "task"])
@pytest.mark.parametrize("schema", BOUND_TO_THE_SERVER)
def test_rows_that_depend_on_the_servers_code_need_it(schema, rows_in):
    with pytest.raises(InputError, match=r"depends on (backwards|shout),.*prepare\(database\)"):
        built(schema, rows_in)
    write("shop/own.py", PREPARE)
    assert_works(built(schema, rows_in, code="own.py"))
