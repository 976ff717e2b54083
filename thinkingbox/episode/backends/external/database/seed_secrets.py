"""Keeps the passwords and tokens that a database holds at first out of tasks, and so out of stored runs."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from thinkingbox.base.records.effects import map_texts
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.episode.backends.external.snapshots import TableLayout
from thinkingbox.episode.backends.external.tool_connection import SHORTEST_SECRET_IN_A_PROMPT

MASK = "(secret)"
_SECRET_COLUMN = re.compile(
    r"passw(or)?d|passphrase|secret|credential|(^|_)(pwd|salt|rands|otp|totp|hash|digest|token|jwt)($|_(?!type|id))"
    r"|(api|access|private|signing|encryption|session)_?key"
)
_SECRET_TABLE = re.compile(r"token|api_?key|session|secret|credential")
_PASSWORD_HASH = re.compile(
    r"\$(2[abxy]|argon2\w*|scrypt|pbkdf2[\w-]*)\$|^\$[156y]\$|^(pbkdf2|scrypt|argon2|bcrypt)\w*[$:]|PRIVATE KEY-----"
)
_LONG_WORD = re.compile(rf"""[^\s"']{{{SHORTEST_SECRET_IN_A_PROMPT},}}""")


class SeedSecrets:
    """Masks a secret cell for as long as it keeps its first value, and a copy that is a whole cell or word.

    Any other value is shown, so a change is graded.
    """

    def __init__(self, layouts: Mapping[str, TableLayout], credentials: Iterable[str]) -> None:
        self._layouts = layouts
        self._credentials = [value for value in credentials if len(value) >= SHORTEST_SECRET_IN_A_PROMPT]
        self._known: dict[str, dict[str, dict[str, tuple[Any, str]]]] = {}
        """The first value and the mask of each secret cell, by table, row and column."""
        self._copies: dict[str, str] = {}
        """The mask of each long secret in any other cell, such as one that a trigger fills."""

    def learn(self, tables: Rows) -> None:
        for table, rows in tables.items():
            for number, row in enumerate(rows, 1):
                self._learn_row(table, number, row)

    def masked(self, table: str, rows: list[Json]) -> list[Json]:
        if not (self._known or self._credentials):
            return rows
        known, ids = self._known.get(table), self._ids(table)
        shown = []
        for row in rows:
            cells = known.get(self._identity(table, row), {}) if known else {}
            masks = {column: mask for column, (cell, mask) in cells.items() if row[column] == cell}
            others = {column: map_texts(row[column], self._without_copies) for column in row.keys() - ids}
            shown.append(row | others | masks)
        return shown

    def _learn_row(self, table: str, number: int, row: Json) -> None:
        ids = self._ids(table)
        for column, cell in row.items():
            if column in ids or not cell or not self._is_secret(table, column, cell):
                continue
            mask = f"(secret {number})" if column in self._layouts[table].key else MASK
            self._known.setdefault(table, {}).setdefault(self._identity(table, row), {})[column] = cell, mask
            if isinstance(cell, str) and len(cell) >= SHORTEST_SECRET_IN_A_PROMPT:
                self._copies.setdefault(cell, f"(the secret {column} of {table} {number})")

    def _without_copies(self, text: str) -> str:
        if text in self._copies:
            return self._copies[text]
        text = _LONG_WORD.sub(lambda word: self._copies.get(word[0], word[0]), text)
        for credential in self._credentials:
            text = text.replace(credential, "(a credential from `headers`)")
        return text

    def _ids(self, table: str) -> set[str]:
        layout = self._layouts[table]
        return {*layout.references, *(layout.key if layout.generated else ())}

    def _identity(self, table: str, row: Json) -> str:
        layout = self._layouts[table]
        return repr([row[column] for column in layout.key or row if layout.key or column not in layout.ignore])

    def _is_secret(self, table: str, column: str, cell: Any) -> bool:
        if not isinstance(cell, str | bytes | dict | list):
            return False
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).lower()
        if _SECRET_COLUMN.search(name) or (name in ("key", "value", "data") and _SECRET_TABLE.search(table.lower())):
            return True
        text = str(cell)
        return bool(_PASSWORD_HASH.search(text)) or any(value in text for value in self._credentials)
