"""Saves each change before it is undone, so that a write by someone other than the trial can be got back.

A database does not say who wrote a row, and a service writes for its other users just as it does for the agent. So
the trial's own changes are saved too.
"""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.errors import InputError
from thinkingbox.episode.backends.external.database.address import DatabaseAddress
from thinkingbox.episode.backends.external.database.comparing import changes
from thinkingbox.episode.backends.external.database.engine import BACKUP_TABLE, Contents
from thinkingbox.episode.backends.external.database.tables import Table

DAYS_KEPT = 14
_FORMAT = 1


def undone_folder() -> Path:
    return cache_root() / "undone"


class UndoneRows:
    """The undone changes of one database, in a file for each day. Only the holder of its lock may save any."""

    def __init__(self, address: DatabaseAddress) -> None:
        self._address = address
        self._is_tidy = False

    @cached_property
    def file(self) -> Path:
        """A command keeps to one file, even past midnight, so that its messages can name it."""
        return undone_folder() / f"{datetime.now(UTC):%Y-%m-%d}-{self._address.fingerprint[:12]}.jsonl"

    def save(self, tables: Iterable[Table], wanted: Contents, now: Contents) -> None:
        """Save what making these tables as `wanted` would undo. After an error, they must be left as they are."""
        moment = datetime.now(UTC).isoformat(timespec="seconds")
        about = {"format": _FORMAT, "time": moment, "database": str(self._address)}
        records = [
            about | {"table": table.name, "change": change, "row": dict(zip(table.columns, row, strict=True))}
            for table in tables
            for change, row in changes(table, wanted, now)
        ]
        if not records:
            return
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            self.file.touch(mode=0o600)  # Rows may hold secrets.
            with self.file.open("a", encoding="utf-8") as out:
                out.writelines(json.dumps(each, default=bytes.hex, ensure_ascii=False) + "\n" for each in records)
        except OSError as error:
            raise InputError(
                f"Cannot write {self.file}: {error.strerror}. Changes are saved there before they are undone, so "
                f"{self._address} still holds the trial's, and the table {BACKUP_TABLE}. Once the file can be written, "
                "the next run or `thinkingbox restore` puts it back."
            ) from None
        if not self._is_tidy:
            self._is_tidy = True
            _delete_old_files()


def _delete_old_files() -> None:
    oldest = time.time() - timedelta(days=DAYS_KEPT).total_seconds()
    for file in undone_folder().glob("????-??-??-*.jsonl"):
        with suppress(OSError):  # Another run may be deleting it too.
            if file.stat().st_mtime < oldest:
                file.unlink()
