"""What earlier commands have learned about a database by watching it, so that later ones need not wait again."""

import json
from contextlib import suppress
from typing import Any

from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.database.address import DatabaseAddress


class DatabaseNotes:
    """Notes in the cache. Only the trial that holds the database's lock may set them."""

    def __init__(self, address: DatabaseAddress) -> None:
        self._file = cache_root() / "databases" / f"{address.fingerprint}-notes.json"
        self._notes: Json = {}
        """The notes of this process, which are all that there is if the cache cannot be written."""

    def get(self, name: str, default: Any = None) -> Any:
        with suppress(OSError, ValueError, TypeError):
            self._notes |= json.loads(self._file.read_bytes())
        return self._notes.get(name, default)

    def set(self, name: str, value: Any) -> None:
        self._notes[name] = value
        with suppress(OSError, InputError):
            write_file(self._file, json.dumps(self._notes).encode(), replace=True)
