"""A dataset's rows as tasks. The rows are what runs, so an edited or filtered dataset runs as it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet
from pydantic import ValidationError

from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.suites.dataset import layout, rows
from thinkingbox.suites.dataset.consistency import require_own_answer
from thinkingbox.suites.dataset.untrusted_input import installed_sandbox, vet_setting, vet_task

_LISTED = ["id", "domain", "workflow"]


@dataclass(frozen=True)
class _Place:
    id: str
    domain_name: str
    workflow: str
    split: str
    file: Path
    group: int
    offset: int


class Dataset:
    def __init__(self, folder: Path, name: str) -> None:
        """`name` is what messages call it."""
        self.folder, self.name = folder, name
        layout.read_manifest(folder, name)
        self.edited: set[str] = set()
        """The tasks read so far that do not match their hash."""
        self._group = lru_cache(maxsize=2)(self._read_group)
        self._setting = lru_cache(maxsize=64)(self._read_setting)

    @property
    def ids(self) -> list[str]:
        return list(self._places)

    def rows_of(self, split: str) -> list[_Place]:
        splits = list(dict.fromkeys(place.split for place in self._places.values()))
        if split not in splits:
            raise InputError(
                f"{self.name} has no rows in the split {split!r}. It has: {', '.join(splits)}. Name one after #."
            )
        return [place for place in self._places.values() if place.split == split]

    def task(self, task_id: str, *, checked: bool = True) -> Task:
        """If `checked`, a row that is not as it was exported must still lead to its own answer."""
        if not (place := self._places.get(task_id)):
            raise InputError(f"In {self.name}: {unknown('task', task_id, self._places, ' ')}")
        with self._blaming(place.file):
            [cells] = self._group(place.file, place.group).slice(place.offset, 1).to_pylist()
        with self._blaming(place.file, f"the row {task_id}"):
            row = rows.decoded(cells, rows.TASK_COLUMNS, but="shared_rows")
            sandbox = installed_sandbox(row["domain"], row["sandbox_version"])
            task = rows.task_from(row, self._setting(sandbox, row["policy"], row["shared_rows"]))
            vet_task(task, sandbox)
            if checked and task.hash != row.get("hash"):
                require_own_answer(task)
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
        vet_setting(setting, sandbox)
        return setting

    @cached_property
    def _places(self) -> dict[str, _Place]:
        places: dict[str, _Place] = {}
        for split, files in self._files(layout.TASKS).items():
            for file in files:
                for place in self._list(split, file):
                    if (first := places.setdefault(place.id, place)) is not place:
                        where = " and ".join(dict.fromkeys([first.file.name, file.name]))
                        raise InputError(f"{self.name} has the id {place.id!r} twice, in {where}.")
        if not places:
            raise InputError(f"{self.name} has no rows.")
        return places

    def _list(self, split: str, file: Path) -> Iterator[_Place]:
        with self._opened(file, rows.TASK_COLUMNS) as parquet:
            for group in range(parquet.num_row_groups):
                for offset, row in enumerate(parquet.read_row_group(group, _LISTED).to_pylist()):
                    if bad := [name for name in _LISTED if not isinstance(row[name], str)]:
                        raise ValueError(f"a row's {bad[0]} is not text")
                    yield _Place(row["id"], row["domain"], row["workflow"], split, file, group, offset)

    @cached_property
    def _domains(self) -> dict[str, Json]:
        return self._whole(layout.DOMAINS, rows.DOMAIN_COLUMNS, "domain")

    @cached_property
    def _policies(self) -> dict[str, Json]:
        return self._whole(layout.POLICIES, rows.POLICY_COLUMNS, "id")

    def _whole(self, config: str, columns: rows.Columns, key: str) -> dict[str, Json]:
        found: dict[str, Json] = {}
        for file in (file for files in self._files(config).values() for file in files):
            with self._opened(file, columns) as parquet:
                for row in (rows.decoded(cells, columns) for cells in parquet.read().to_pylist()):
                    if found.setdefault(row[key], row) != row:
                        raise ValueError(f"{row[key]} is there twice, with different cells")
        return found

    def _read_group(self, file: Path, group: int) -> Any:
        with self._opened(file, rows.TASK_COLUMNS) as parquet:
            return parquet.read_row_group(group)

    def _files(self, config: str) -> dict[str, list[Path]]:
        if not (files := layout.files_of(self.folder, config)):
            raise InputError(f"{self.name} has no Parquet files in {config}/.")
        return files

    @contextmanager
    def _opened(self, file: Path, columns: rows.Columns) -> Iterator[Any]:
        with self._blaming(file), pyarrow.parquet.ParquetFile(file, page_checksum_verification=True) as parquet:
            if missing := [name for name in rows.required(columns) if name not in parquet.schema_arrow.names]:
                raise ValueError(f"the column {missing[0]} is missing")
            yield parquet

    @contextmanager
    def _blaming(self, file: Path, part: str = "") -> Iterator[None]:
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
