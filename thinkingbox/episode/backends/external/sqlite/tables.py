"""Finds and reads the tables of a SQLite database that hold application data, including virtual tables.

Pragmas are run as statements, because a table called `pragma_table_list` would hide the function of that name.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.sql_names import quoted

ROWID = "rowid"
_SQLITES_OWN = re.compile(r"sqlite_(schema|master|sequence|stat\d)")
_COMMENTS_AND_QUOTES = re.compile(r"""--[^\n]*|/\*.*?\*/|('[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\])""", re.DOTALL)
_TOKEN = re.compile(r"""(?:'[^']*')+|(?:"[^"]*")+|(?:`[^`]*`)+|\[[^\]]*\]|\w+|\S""")
_SEARCH_MODULES = {"fts3", "fts4", "fts5"}
_SPATIAL_MODULES = {"rtree", "rtree_i32"}
_VIEW_MODULES = {"fts5vocab", "fts4aux", "fts3tokenize", "dbstat"}
"""Modules whose tables store nothing, and only show what other tables hold."""
_OPTIONAL_SHADOWS = {"docsize": [["id", "sz"], ["docid", "size"]], "stat": [["id", "value"]]}
"""The first columns of the shadow tables that a search table may lack, whose names an ordinary table can then take."""
_HIDDEN, _COMPUTED_ON_READ = 1, 2
"""Values of `hidden` in `PRAGMA table_xinfo`."""

TableSource = Literal["itself", "index", "other_tables", "elsewhere"]
"""Where a table's data is read from.

A search table that keeps no text has only its index. A virtual table may draw on other tables, which are then
read instead of it, or on something outside the file.
"""


@dataclass(frozen=True)
class SqliteColumn:
    name: str
    type: str
    not_null: bool
    place_in_key: int
    is_stored: bool


@dataclass(frozen=True)
class SqliteTable:
    name: str
    columns: Sequence[SqliteColumn]
    """The columns. This is empty if Python's SQLite lacks the table's module or tokenizer."""
    module: str = ""
    source: TableSource = "itself"
    has_rowid: bool = True
    owner: str | None = None
    """The virtual table for which this shadow table is read instead."""

    @property
    def numbered_by(self) -> str | None:
        """The column that holds a virtual table's row number, if it has one."""
        if not self.columns:
            return None
        if self.module in _SPATIAL_MODULES:
            return self.columns[0].name
        if self.module == "fts5" or (self.module in _SEARCH_MODULES and self.source != "index"):
            return ROWID
        return None


def schema_of(database: sqlite3.Connection) -> list[Json]:
    """Return the name and the CREATE statement of each table, index, view and trigger."""
    entries = _rows(database, "SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL")
    return [entry for entry in entries if not _SQLITES_OWN.fullmatch(entry["name"])]


def collations_in(sql: str) -> set[str]:
    return {name.strip("'\"`[]") for word, name in pairwise(_tokens(sql)) if word == "collate"}


def functions_in(sql: str) -> set[str]:
    """Return the names that come before a parenthesis. These include some table names and keywords."""
    return {name for name, sign in pairwise(_tokens(sql)) if sign == "(" and name.isidentifier()}


def allow_any_collation(database: sqlite3.Connection) -> None:
    """Register a stub for each unknown collation. SQLite may refuse to scan a table without it, though no scan uses it."""
    for entry in schema_of(database):
        for name in collations_in(entry["sql"]) - {"binary", "nocase", "rtrim"}:
            database.create_collation(name, lambda left, right: (left > right) - (left < right))


def tables_in(database: sqlite3.Connection) -> dict[str, SqliteTable]:
    """Return every table by name, except SQLite's internal tables and those that hold a virtual table's index."""
    statements = dict(database.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'table'"))
    tables: dict[str, SqliteTable] = {}
    shadows = []
    for _, name, kind, _, without_rowid, *_ in database.execute("PRAGMA main.table_list").fetchall():
        if kind == "virtual":
            tables[name] = _virtual_table(database, name, statements)
        elif kind != "view" and not _SQLITES_OWN.fullmatch(name):
            table = SqliteTable(name, _columns(database, name), has_rowid=not without_rowid)
            if kind == "shadow":
                shadows.append(table)
            else:
                tables[name] = table
    for shadow in shadows:
        owner = _owner_of(shadow, tables)
        if owner is None or _only_looks_like_a_shadow(shadow, statements[owner.name]):
            tables[shadow.name] = shadow
        elif not owner.columns and _holds_the_data(shadow, statements[owner.name]):
            tables[shadow.name] = replace(shadow, owner=owner.name)
    return dict(sorted(tables.items()))


def rows_of(database: sqlite3.Connection, table: SqliteTable) -> list[Json]:
    if table.source == "index":
        return _indexed_words(database, table)
    if table.module in _SEARCH_MODULES:
        return _rows(database, f"SELECT _rowid_ AS {ROWID}, * FROM main.{quoted(table.name)}")
    try:
        return _rows(database, f"SELECT * FROM main.{quoted(table.name)}")
    except sqlite3.OperationalError:
        # A generated column may call a function that only the server has. Its value follows from the other columns.
        stored = ", ".join(quoted(column.name) for column in table.columns if column.is_stored)
        return _rows(database, f"SELECT {stored} FROM main.{quoted(table.name)}")


def is_read_in_order_of_insertion(database: sqlite3.Connection, table: SqliteTable) -> bool:
    """Whether a scan returns the rows in insertion order. Otherwise they come sorted by a key, which may be random."""
    key = [column for column in table.columns if column.place_in_key]
    if table.module or not table.has_rowid or [column.type for column in key] == ["INTEGER"]:
        return False
    stored = ", ".join(quoted(column.name) for column in table.columns if column.is_stored)
    plan = database.execute(f"EXPLAIN QUERY PLAN SELECT {stored} FROM main.{quoted(table.name)} AS scanned")
    return not any("INDEX" in step[-1] for step in plan)


def has_consistent_index(database: sqlite3.Connection, table: SqliteTable) -> bool:
    """Whether a search or spatial index agrees with its rows. The database must be writable."""
    name = quoted(table.name)
    try:
        if table.module == "fts5":
            database.execute(f"INSERT INTO main.{name} ({name}, rank) VALUES ('integrity-check', 1)")
        elif table.module in _SEARCH_MODULES and table.source != "index":
            database.execute(f"INSERT INTO main.{name} ({name}) VALUES ('integrity-check')")
        elif table.module in _SPATIAL_MODULES:
            return database.execute("SELECT rtreecheck(?)", [table.name]).fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False
    return True


def operators_in(statement: str) -> str:
    """Return the operators in a statement. They change its meaning, but a comparison of its words ignores them."""
    bare = _COMMENTS_AND_QUOTES.sub(" ", statement).replace("<>", "!=").replace("==", "=")
    return "".join(re.findall(r"[-+*/%<>=!|&~]", bare))


def _virtual_table(database: sqlite3.Connection, name: str, statements: dict[str, str]) -> SqliteTable:
    module = _module_of(statements[name])
    content = _content_option(statements[name])
    try:
        columns = _columns(database, name)
    except sqlite3.DatabaseError:
        columns = []
    source: TableSource = "itself"
    if module in _VIEW_MODULES or (module in _SEARCH_MODULES and content):
        source = "other_tables"
    elif not columns:
        has_shadows = any(other.lower().startswith(f"{name.lower()}_") for other in statements)
        source = "other_tables" if has_shadows else "elsewhere"
    elif module in _SEARCH_MODULES and content == "":
        source = "index"
    return SqliteTable(name, columns, module, source)


def _tokens(statement: str) -> list[str]:
    return _TOKEN.findall(_COMMENTS_AND_QUOTES.sub(lambda found: found[1] or " ", statement).lower())


def _module_of(statement: str) -> str:
    tokens = _tokens(statement)
    return tokens[tokens.index("using") + 1].strip("'\"`[]")


def _content_option(statement: str) -> str | None:
    """Return a search table's `content` option: a table's name, "" if it keeps no text, or None if it keeps its own."""
    tokens = _tokens(statement)
    for name, sign, value in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if (name, sign) == ("content", "="):
            return "" if value in ",)" else value.strip("'\"`[]")
    return None


def _owner_of(shadow: SqliteTable, tables: dict[str, SqliteTable]) -> SqliteTable | None:
    name = shadow.name.rpartition("_")[0].lower()
    return next((table for table in tables.values() if table.module and table.name.lower() == name), None)


def _only_looks_like_a_shadow(table: SqliteTable, owners_statement: str) -> bool:
    """Whether an ordinary table merely has a shadow table's name.

    SQLite goes by the name alone, so with `content=notes_content` it takes `notes_content` for a part of `notes`.
    """
    suffix = table.name.rpartition("_")[2].lower()
    if suffix == "content":
        return _content_option(owners_statement) is not None
    first_columns = [column.name for column in table.columns[:2]]
    return suffix in _OPTIONAL_SHADOWS and first_columns not in _OPTIONAL_SHADOWS[suffix]


def _holds_the_data(shadow: SqliteTable, owners_statement: str) -> bool:
    """Whether a shadow table is graded in place of its owner.

    The bytes of a search index depend on the order of the writes, so they are read only if no text is kept.
    """
    if _module_of(owners_statement) in _SEARCH_MODULES and _content_option(owners_statement) != "":
        return shadow.name.lower().endswith("_content")
    return True


def _columns(database: sqlite3.Connection, table: str) -> list[SqliteColumn]:
    described = database.execute(f"PRAGMA main.table_xinfo({quoted(table)})")
    return [
        SqliteColumn(name, kind.upper(), bool(not_null), place_in_key, is_stored=hidden != _COMPUTED_ON_READ)
        for _, name, kind, not_null, _, place_in_key, hidden in described
        if hidden != _HIDDEN
    ]


def _indexed_words(database: sqlite3.Connection, table: SqliteTable) -> list[Json]:
    """Return the rows of a search table that keeps no text. FTS5 gives each row's words, and FTS4 only word counts."""
    database.execute("DROP TABLE IF EXISTS temp.words")
    if table.module != "fts5":
        database.execute(f"CREATE VIRTUAL TABLE temp.words USING fts4aux(main, {quoted(table.name)})")
        return _rows(database, "SELECT term, col, documents, occurrences FROM temp.words WHERE col != '*'")
    database.execute(f"CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, {quoted(table.name)}, instance)")
    documents: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for number, column, word in database.execute("SELECT doc, col, term FROM temp.words ORDER BY doc, offset, term"):
        documents[number][column or table.columns[0].name].append(word)
    return [
        {ROWID: number} | {column.name: " ".join(words[column.name]) for column in table.columns}
        for number, words in documents.items()
    ]


def _rows(database: sqlite3.Connection, query: str) -> list[Json]:
    cursor = database.execute(query)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]
