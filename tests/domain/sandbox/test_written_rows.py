"""The effects of raw SQL, and the cost of many writes."""

import sqlite3
from contextlib import closing, suppress
from random import Random

import pytest

from tests.support.pantry import open_pantry, sql
from thinkingbox.domain.sandbox.tables import assignment_logs
from thinkingbox.domain.sandbox.transaction import Transaction

_STATEMENTS = [
    "INSERT OR IGNORE INTO shelf VALUES ('SHELF-C', 'C', 'red'), ('SHELF-A', 'A', 'red')",
    "INSERT OR FAIL INTO shelf VALUES ('SHELF-D', 'D', 'red'), ('SHELF-E', 'B', 'red')",
    "INSERT INTO shelf VALUES ('SHELF-F', 'F', 'red'), ('SHELF-G', 'B', 'red')",
    "REPLACE INTO shelf VALUES ('SHELF-H', 'A', 'blue')",
    "REPLACE INTO shelf VALUES ('SHELF-A', 'A', 'green')",
    "INSERT INTO shelf VALUES ('SHELF-B', 'B', 'red') ON CONFLICT DO UPDATE SET colour = colour || '!'",
    "INSERT OR IGNORE INTO jar SELECT 'JAR-' || code, id, colour FROM shelf",
    "INSERT OR IGNORE INTO label SELECT 'LABEL-' || id, id FROM jar RETURNING id",
    "UPDATE OR REPLACE shelf SET code = 'B' WHERE code = 'C'",
    "UPDATE label SET id = id || '+'",
    "UPDATE jar SET colour = 'red'",
    "DELETE FROM shelf WHERE code = 'A'",
    "DELETE FROM jar",
]


def rows_of(instance):
    tables = ("shelf", "jar", "label")
    return {row[0]: row for table in tables for row in instance.sqlite.execute(f"SELECT * FROM {table}")}


@pytest.mark.parametrize("seed", range(5))
def test_the_effects_of_a_statement_are_the_rows_that_differ_even_if_it_fails(seed):
    with closing(open_pantry()) as instance:
        for statement in Random(seed).sample(_STATEMENTS * 2, 2 * len(_STATEMENTS)):
            with Transaction(instance.sqlite, instance.sandbox.tables) as work:
                before = rows_of(instance)
                with suppress(sqlite3.IntegrityError):
                    work.execute(statement, [])
                after = rows_of(instance)
                found = {e.key: [row and tuple(row.values()) for row in (e.before, e.after)] for e in work.effects()}
                both = {key: [before.get(key), after.get(key)] for key in before | after}
                assert found == {key: rows for key, rows in both.items() if rows[0] != rows[1]}, statement
                work.commit()


def test_an_insert_in_sql_costs_sqlite_no_more_in_a_large_table():
    def steps_with(jars):
        steps = []
        with closing(open_pantry()) as instance:
            instance.invoke("add_jars", {"shelf_id": "SHELF-A", "count": jars})
            instance.sqlite.set_progress_handler(lambda: steps.append(None), 1)
            instance.invoke(*sql("INSERT INTO jar VALUES ('JAR-2', 'SHELF-B', 'red')"))
        return len(steps)

    assert steps_with(100) == steps_with(1)


def test_a_call_that_inserts_many_rows_compares_each_only_a_few_times(monkeypatch):
    compared = []
    write_changed = Transaction._write_changed
    monkeypatch.setattr(
        Transaction, "_write_changed", lambda self, keys: compared.extend(keys) or write_changed(self, keys)
    )
    with closing(open_pantry()) as instance:
        instance.invoke("add_jars", {"shelf_id": "SHELF-A", "count": 100})
        assert [effect.after["colour"] for effect in instance.take_effects()] == ["blue"] * 100
    assert len(compared) < 400
    assert not assignment_logs
