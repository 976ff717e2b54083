"""What earlier commands have learned about a database by watching it, so that later ones need not wait again."""

import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json, digest
from thinkingbox.episode.backends.external.database.address import DatabaseAddress


class DatabaseNotes:
    """Notes in the cache. Only the trial that holds the database's lock may set them."""

    def __init__(self, address: DatabaseAddress) -> None:
        self._name = digest(address.url.render_as_string(hide_password=True))
        self._notes: Json = {}
        """The notes of this process, which are all that there is if the cache cannot be written."""

    def get(self, name: str, default: Any = None) -> Any:
        with suppress(OSError, ValueError, TypeError):
            self._notes |= json.loads(self._file("notes.json").read_bytes())
        return self._notes.get(name, default)

    def set(self, name: str, value: Any) -> None:
        self._notes[name] = value
        with suppress(OSError, InputError):
            write_file(self._file("notes.json"), json.dumps(self._notes).encode(), replace=True)

    @cached_property
    def undone_rows(self) -> Path:
        """The file that `keep_rows` adds to."""
        return self._file(f"undone-{datetime.now(UTC):%Y%m%d-%H%M%S}.jsonl")

    def keep_rows(self, table: str, rows: Iterable[Json]) -> None:
        """Save rows that are about to be undone, and may be someone's work."""
        with self.undone_rows.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps({"table": table, "row": row}, default=bytes.hex) + "\n" for row in rows)

    def _file(self, name: str) -> Path:
        folder = cache_root() / "databases"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Undone rows may hold secrets.
        return folder / f"{self._name}-{name}"
