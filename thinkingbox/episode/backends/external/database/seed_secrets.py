"""Keeps the passwords and tokens that a database holds at first out of tasks, and so out of stored runs."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from thinkingbox.base.records.serialization import Json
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


class SeedSecrets:
    """Masks a secret cell for as long as it keeps its first value. Any other value is shown, so a change is graded."""

    def __init__(self, layouts: Mapping[str, TableLayout], credentials: Iterable[str]) -> None:
        self._layouts = layouts
        self._credentials = [value for value in credentials if len(value) >= SHORTEST_SECRET_IN_A_PROMPT]
        self._known: dict[str, dict[str, dict[str, tuple[Any, str]]]] = {}
        """The first value and the mask of each secret cell, by table, row and column."""

    def learn(self, table: str, rows: Iterable[Json]) -> None:
        layout = self._layouts[table]
        ids = {*layout.references, *(layout.key if layout.generated else ())}
        for number, row in enumerate(rows, 1):
            cells = {
                column: (cell, f"(secret {number})" if column in layout.key else MASK)
                for column, cell in row.items()
                if column not in ids and cell and self._is_secret(table, column, cell)
            }
            if cells:
                self._known.setdefault(table, {})[self._identity(table, row)] = cells

    def masked(self, table: str, rows: list[Json]) -> list[Json]:
        if table not in self._known:
            return rows
        shown = []
        for row in rows:
            cells = self._known[table].get(self._identity(table, row), {})
            shown.append(row | {column: mask for column, (cell, mask) in cells.items() if row[column] == cell})
        return shown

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
