"""Reads a dataset's rows as tasks. Nothing is regenerated, so an edited or filtered dataset runs as it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet
from pydantic import ValidationError

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.suites.dataset import layout, rows
from thinkingbox.suites.dataset.consistency import require_consistent
from thinkingbox.suites.dataset.untrusted_input import check_setting, check_task, installed_sandbox

_LISTED = ["id", "domain", "workflow"]


@dataclass(frozen=True)
class _RowEntry:
    """A task's listing, and where its row is stored."""

    id: str
    domain_name: str
    workflow: str
    level: int | None
    split: str
    file: Path
    group: int
    offset: int


class Dataset:
    """A dataset in a local folder. Messages refer to it as `name`."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        self.format = layout.read_manifest(folder, name).format
        self.edited: set[str] = set()
        """The tasks read so far that do not match their hash."""
        self._group = lru_cache(maxsize=2)(self._read_group)
        self._setting = lru_cache(maxsize=64)(self._read_setting)

    @property
    def ids(self) -> list[str]:
        return list(self._entries)

    def rows_of(self, split: str) -> list[_RowEntry]:
        splits = list(dict.fromkeys(entry.split for entry in self._entries.values()))
        if split not in splits:
            raise InputError(
                f"{self.name} has no rows in the split {split!r}. It has: {', '.join(splits)}. Name one after #."
            )
        return [entry for entry in self._entries.values() if entry.split == split]

    def task(self, task_id: str, *, checked: bool = True) -> Task:
        """Load a task. If `checked`, the steps of an edited row must still reach its expected state."""
        entry = self._entries.get(task_id)
        if not entry:
            raise InputError(f"In {self.name}: {unknown_name_message('task', task_id, self._entries, ' ')}")
        with self._reporting_errors(entry.file):
            [cells] = self._group(entry.file, entry.group).slice(entry.offset, 1).to_pylist()
        with self._reporting_errors(entry.file, f"the row {task_id}"):
            row = rows.decoded(cells, rows.TASK_COLUMNS, keep_text="shared_rows")
            sandbox = installed_sandbox(row["domain"], row["sandbox_version"])
            task = rows.task_from(row, self._setting(sandbox, row["policy"], row["shared_rows"]))
            check_task(task, sandbox)
            if checked and task.hash != row.get("hash"):
                for answer in task.right_answers():
                    require_consistent(answer)
        if task.hash != row.get("hash", task.hash):
            self.edited.add(task_id)
        return task

    def _read_setting(self, sandbox: Sandbox, policy_id: str, shared_rows: str) -> Setting:
        if sandbox.name not in self._domains:
            raise ValueError(f"the config `domains` has no row for {sandbox.name}")
        if policy_id not in self._policies:
            raise ValueError(f"the config `policies` has no row {policy_id!r}")
        background = rows.parsed("shared_rows", shared_rows)
        setting = rows.setting_from(self._domains[sandbox.name], self._policies[policy_id], background)
        check_setting(setting, sandbox)
        return setting

    @cached_property
    def _entries(self) -> dict[str, _RowEntry]:
        entries: dict[str, _RowEntry] = {}
        for split, files in self._files(layout.TASKS).items():
            for file in files:
                for entry in self._list(split, file):
                    first = entries.setdefault(entry.id, entry)
                    if first is not entry:
                        where = " and ".join(dict.fromkeys([first.file.name, file.name]))
                        raise InputError(f"{self.name} has the id {entry.id!r} twice, in {where}.")
        if not entries:
            raise InputError(f"{self.name} has no rows.")
        return entries

    def _list(self, split: str, file: Path) -> Iterator[_RowEntry]:
        with self._opened(file, rows.TASK_COLUMNS) as parquet:
            columns = [name for name in (*_LISTED, "level") if name in parquet.schema_arrow.names]
            for group in range(parquet.num_row_groups):
                for offset, row in enumerate(parquet.read_row_group(group, columns).to_pylist()):
                    if bad := [name for name in _LISTED if not isinstance(row[name], str)]:
                        raise ValueError(f"a row's {bad[0]} is not text")
                    level = row.get("level")
                    if isinstance(level, float) and level.is_integer():  # pandas writes a column with gaps as floats.
                        level = int(level)
                    if level is not None and not (isinstance(level, int) and level >= 1):
                        raise ValueError("a row's level is not a whole number from 1 up")
                    yield _RowEntry(row["id"], row["domain"], row["workflow"], level, split, file, group, offset)

    @cached_property
    def _domains(self) -> dict[str, Json]:
        return self._read_config(layout.DOMAINS, rows.DOMAIN_COLUMNS, "domain")

    @cached_property
    def _policies(self) -> dict[str, Json]:
        return self._read_config(layout.POLICIES, rows.POLICY_COLUMNS, "id")

    def _read_config(self, config: str, columns: rows.Columns, key: str) -> dict[str, Json]:
        found: dict[str, Json] = {}
        for file in chain.from_iterable(self._files(config).values()):
            with self._opened(file, columns) as parquet:
                for row in (rows.decoded(cells, columns) for cells in parquet.read().to_pylist()):
                    if found.setdefault(row[key], row) != row:
                        raise ValueError(f"{row[key]} is there twice, with different cells")
        return found

    def _read_group(self, file: Path, group: int) -> Any:
        with self._opened(file, rows.TASK_COLUMNS) as parquet:
            return parquet.read_row_group(group)

    def _files(self, config: str) -> dict[str, list[Path]]:
        files = layout.files_of(self.folder, config)
        if not files:
            raise InputError(f"{self.name} has no Parquet files in {config}/.")
        return files

    @contextmanager
    def _opened(self, file: Path, columns: rows.Columns) -> Iterator[Any]:
        with (
            self._reporting_errors(file),
            pyarrow.parquet.ParquetFile(file, page_checksum_verification=True) as parquet,
        ):
            if missing := [name for name in rows.required(columns) if name not in parquet.schema_arrow.names]:
                raise ValueError(f"the column {missing[0]} is missing")
            yield parquet

    @contextmanager
    def _reporting_errors(self, file: Path, part: str = "") -> Iterator[None]:
        where = f"{file.parent.name}/{file.name} in {self.name}"
        try:
            yield
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise InputError(f"{where} is damaged: {error}") from None
        except ValueError as error:
            raise InputError(f"Cannot use {part + ' of ' if part else ''}{where}: {_reason(error)}.") from None


def _reason(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error).rstrip(". ")
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
