"""How thinkingbox resets the store and reads it. With several servers, `url` would pick the database."""

import os
from typing import Any

import psycopg
from psycopg.rows import dict_row
from psycopg.sql import SQL, Identifier, Placeholder

Rows = dict[str, list[dict[str, Any]]]
TABLES = ["account", "outage", "credit", "receipt"]  # Parents first.


def reset(url: str, rows: Rows) -> None:
    with psycopg.connect(os.environ["CREDITS_DB"]) as database:
        database.execute(SQL("TRUNCATE {} RESTART IDENTITY").format(SQL(",").join(map(Identifier, TABLES))))
        for table in TABLES:
            for row in rows.get(table, []):
                columns, marks = SQL(",").join(map(Identifier, row)), SQL(",").join(Placeholder() * len(row))
                insert = SQL("INSERT INTO {} ({}) VALUES ({})").format(Identifier(table), columns, marks)
                database.execute(insert, list(row.values()))


def snapshot(url: str) -> Rows:
    with psycopg.connect(os.environ["CREDITS_DB"], row_factory=dict_row) as database:
        return {table: database.execute(SQL("TABLE {}").format(Identifier(table))).fetchall() for table in TABLES}
