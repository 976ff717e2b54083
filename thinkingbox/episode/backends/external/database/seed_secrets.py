"""Keeps the passwords and tokens that a database holds at first out of tasks, and so out of stored runs."""

import re
from collections.abc import Collection, Iterable, Mapping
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
    r"\$(2[abxy]|argon2\w*|scrypt|pbkdf2[\w-]*|[156y])\$|(pbkdf2|scrypt|argon2|bcrypt)\w*[$:]|-----BEGIN"
)


class SeedSecrets:
    """Masks the secret cells that were there before the trial. A new value is shown, so a change is still graded."""

    def __init__(self, layouts: Mapping[str, TableLayout], variables: Iterable[str]) -> None:
        self._layouts = layouts
        self._variables = [value for value in variables if len(value) >= SHORTEST_SECRET_IN_A_PROMPT]
        self._known: dict[tuple[str, str], set[Any]] = {}

    def learn(self, table: str, rows: Iterable[Json]) -> None:
        layout = self._layouts[table]
        ids: Collection[str] = {*layout.references, *(layout.key if layout.generated else ())}
        for row in rows:
            for column, cell in row.items():
                if column not in ids and cell and self._is_secret(table, column, cell):
                    self._known.setdefault((table, column), set()).add(repr(cell))

    def masked(self, table: str, rows: list[Json]) -> list[Json]:
        known = {column: cells for (name, column), cells in self._known.items() if name == table}
        if not known:
            return rows
        return [row | {column: MASK for column in known if repr(row[column]) in known[column]} for row in rows]

    def _is_secret(self, table: str, column: str, cell: Any) -> bool:
        if not isinstance(cell, str | bytes | dict | list):
            return False
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).lower()
        if _SECRET_COLUMN.search(name) or (name in ("key", "value", "data") and _SECRET_TABLE.search(table.lower())):
            return True
        text = str(cell)
        return bool(_PASSWORD_HASH.match(text)) or any(value in text for value in self._variables)
