"""An agent passes if, and only if, a full dump of the file that it leaves is the same as the reference's.

The dump comes from a database of the test's own, on which the same statements were run with no server in between.
"""

import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from random import Random

import pytest

from tests.support.ledgers import ledger, verdict_on, work

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]

NAMES = [
    *["sqliteXlog", "SQLite3", "sqlite-x", "pragma_table_list", "pragma_table_xinfo", "json_each", "words", "using"],
    *["(new tables)", '"(new tables)"', "*", "_row", "(the file)", "it's", 'a "b"', "a.b", "[x]", "50%", "订单", "Ærø"],
]
COLUMNS = ["word", "_row", "table", "a b", "名前", "name [x]"]
WORDS = ["ash", "birch", "cedar", "elm", "fir"]
HABITS = ["prompt", "locks", "one_transaction", "at_exit", "worker", "replaces", "replaces_at_exit", "never_closes"]
JOURNAL_MODES = ["DELETE", "TRUNCATE", "WAL", "PERSIST", "MEMORY", "OFF"]
STARTING_ROWS = 3


def quote(name):
    return '"' + name.replace('"', '""') + '"'


@dataclass
class Table:
    """A table, with the statements that make it and that change it. `{n}` is a number, and `{w}` a word."""

    name: str
    make: str
    insert: str
    changes: list[str]
    """Each changes the starting row `{n}`."""
    dump: str | None = None
    """The query that gives its rows, where that is not all of its columns."""
    indexes: list[str] = field(default_factory=list)
    """The tables that are not data of their own."""


def table_of(sort, name, column):
    t, c = quote(name), quote(column)
    by_number = [f"UPDATE {t} SET {c} = '{{w}}' WHERE n = {{n}}", f"DELETE FROM {t} WHERE n = {{n}}"]
    by_rowid = [change.replace("WHERE n", "WHERE rowid") for change in by_number]
    add = f"INSERT INTO {t} (n, {c}) VALUES ({{n}}, '{{w}}')"
    add_text = f"INSERT INTO {t} ({c}) VALUES ('{{w}}')"
    # The number of a new row is the store's choice, and so is no part of the dump.
    numbered = f"SELECT min(rowid, {STARTING_ROWS + 1}), {c} FROM {t}"
    shadows = [f"{name}_{end}" for end in ("data", "idx", "docsize", "config", "segments", "segdir", "stat")]
    found = " UNION ALL ".join(
        f"SELECT min(rowid, {STARTING_ROWS + 1}), '{word}' FROM {t} WHERE {t} MATCH '{word}'" for word in WORDS
    )
    match sort:
        case "counted":
            return Table(
                name, f"CREATE TABLE {t} (n INTEGER PRIMARY KEY AUTOINCREMENT, {c})", add_text, by_number, numbered
            )
        case "keyless":
            return Table(name, f"CREATE TABLE {t} (n, {c})", add, by_number)
        case "without_rowid":
            return Table(name, f"CREATE TABLE {t} (n, {c}, PRIMARY KEY (n, {c})) WITHOUT ROWID", add, by_number)
        case "generated":
            computed = f"size AS (length({c})) STORED, loud AS (servers_own({c}))"
            return Table(name, f"CREATE TABLE {t} (n, {c}, {computed})", add, by_number)
        case "triggered":
            log = quote(f"{name} log")
            make = f"""CREATE TABLE {t} (n, {c}); CREATE TABLE {log} (was);
                CREATE TRIGGER {t} AFTER UPDATE ON {t} BEGIN INSERT INTO {log} VALUES (old.{c}); END"""
            return Table(name, make, add, [*by_number, f"UPDATE {t} SET n = n", f"DROP TRIGGER IF EXISTS {t}"])
        case "fts4" | "fts5":
            make = f"CREATE VIRTUAL TABLE {t} USING {sort}({c})"
            behind_its_back = f"DELETE FROM {quote(f'{name}_content')} WHERE rowid = {{n}}"
            return Table(name, make, add_text, [*by_rowid, behind_its_back], numbered, [*shadows, f"{name}_content"])
        case "contentless":
            make = f"CREATE VIRTUAL TABLE {t} USING fts5({c}, content='')"
            add = f"INSERT INTO {t} (rowid, {c}) VALUES ({{n}}, '{{w}}')"
            return Table(name, make, add, [f"INSERT INTO {t} ({t}) VALUES ('delete-all')"], found, shadows)
        case "external_content":  # SQLite takes a table of this name for a part of the index.
            own = quote(f"{name}_content")
            make = f"""CREATE TABLE {own} (n, {c}); CREATE VIRTUAL TABLE {t} USING fts5({c}, content={own})"""
            changes = [change.replace(t, own, 1) for change in by_number]
            return Table(name, make, add.replace(t, own, 1), changes, "SELECT 1", shadows)
        case "rtree":
            make = f"CREATE VIRTUAL TABLE {t} USING rtree(n, low, high, +word)"
            add = f"INSERT INTO {t} (low, high, word) VALUES (0, {{n}}, '{{w}}')"
            changes = [f"UPDATE {t} SET high = high + 1 WHERE n = {{n}}", by_number[1]]
            dump = f"SELECT min(n, {STARTING_ROWS + 1}), high, word FROM {t}"
            return Table(name, make, add, changes, dump, [f"{name}_{end}" for end in ("node", "rowid", "parent")])
        case "unknown_module":
            chunks, statement = quote(f"{name}_chunks"), f"CREATE VIRTUAL TABLE {t} USING vec0(v)".replace("'", "''")
            literal = name.replace("'", "''")
            make = f"""CREATE TABLE {chunks} (n, {c}); PRAGMA writable_schema = ON;
                INSERT INTO sqlite_schema VALUES ('table', '{literal}', '{literal}', 0, '{statement}')"""
            changes = [change.replace(t, chunks, 1) for change in by_number]
            return Table(name, make, add.replace(t, chunks, 1), changes, "SELECT 1")
    raise ValueError(sort)


SORTS = [
    *["counted", "keyless", "without_rowid", "generated", "triggered", "fts4", "fts5", "contentless"],
    *["external_content", "rtree", "unknown_module"],
]


def dump_after(schema, tables, statements):
    """Every row of every table, and the schema. It is None if SQLite refuses a statement or finds the result corrupt."""
    queries = {table.name: table.dump for table in tables if table.dump}
    left_out = {"sqlite_sequence", *(name for table in tables for name in table.indexes)}
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.create_function("servers_own", 1, str.upper, deterministic=True)
        database.executescript(schema)
        try:
            for statement in statements:
                database.execute(statement)
        except sqlite3.DatabaseError:
            return None
        entries = database.execute("SELECT type, name, sql FROM sqlite_master").fetchall()
        rows = Counter(entries)
        for kind, name, _ in entries:
            if kind == "table" and name not in left_out:
                query = queries.get(name, f"SELECT * FROM {quote(name)}")
                rows.update((name, row) for row in database.execute(query))
        return rows


class Case:
    def __init__(self, seed):
        self.random = random = Random(seed)
        sorts = [SORTS[seed % len(SORTS)], random.choice(SORTS), "keyless"]
        first = NAMES[seed % len(NAMES)]
        names = [first, *random.sample([name for name in NAMES if name != first], 2)]
        self.tables = [
            table_of(sort, name, random.choice([column for column in COLUMNS if column != name]))
            for sort, name in zip(sorts, names, strict=True)
        ]
        self.habit, self.journal_mode = HABITS[seed % len(HABITS)], JOURNAL_MODES[seed // 3 % len(JOURNAL_MODES)]
        self.schema = "".join(
            f"{table.make};" + "".join(f"{self._filled(table.insert, n + 1)};" for n in range(STARTING_ROWS))
            for table in self.tables
        )
        self._next_number = STARTING_ROWS

    def _filled(self, statement, number):
        return statement.replace("{n}", str(number)).replace("{w}", self.random.choice(WORDS))

    def insert(self, table):
        self._next_number += 1
        return self._filled(table.insert, self._next_number)

    def change(self, table, changes=slice(None)):
        """The last starting row stays, so that no number is used twice."""
        return self._filled(self.random.choice(table.changes[changes]), self.random.randint(1, STARTING_ROWS - 1))

    def reference(self):
        first, second, keyless = self.tables
        return [self.insert(first), self.insert(self.random.choice([first, second])), self.change(keyless, slice(2))]

    def agents(self, reference):
        first, second, keyless = self.tables
        yield reference[::-1]
        yield reference[1:]
        yield [*reference, self.change(first)]
        yield [self.random.choice([self.change, self.insert])(second), *reference]
        passing_row = self.insert(keyless)
        undo = f"DELETE FROM {quote(keyless.name)} WHERE n = {self._next_number}"
        new_table = "CREATE VIRTUAL TABLE sqliteNotes USING fts5(note)"
        yield self.random.choice([[passing_row, *reference, undo], [*reference, new_table]])


def holds_for(seed):
    case = Case(seed)
    reference = case.reference()
    ledger(case.schema, reference, case.habit, case.journal_mode)
    task, expected = work(), dump_after(case.schema, case.tables, reference)
    outcomes = set()
    for statements in case.agents(reference):
        dump = dump_after(case.schema, case.tables, statements)
        if dump is not None:
            verdict = verdict_on(task, *statements)
            assert verdict.outcome == ("pass" if dump == expected else "fail"), (case.habit, statements, verdict)
            outcomes.add(verdict.outcome)
    assert outcomes == {"pass", "fail"}


@pytest.mark.parametrize("seed", range(22))
def test_the_verdict_is_that_of_a_full_dump(seed):
    holds_for(seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(22, 154))
def test_the_verdict_is_that_of_a_full_dump_in_many_more_cases(seed):
    holds_for(seed)
