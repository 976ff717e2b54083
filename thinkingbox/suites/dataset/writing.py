"""Writes tasks as a dataset. The same tasks give the same bytes, under one version of pyarrow."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import pyarrow
import pyarrow.parquet

from thinkingbox.base import plugins
from thinkingbox.base.atomic_write import new_folder
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.suites.dataset import layout, rows
from thinkingbox.suites.dataset.card import card
from thinkingbox.suites.dataset.reading import Dataset
from thinkingbox.suites.installed.summaries import summary_of
from thinkingbox.suites.task_length import task_tokens

_ROW_GROUP_SIZE = 25
"""The rows in a Parquet row group. It is small because a reader unpacks a whole group to get one row."""


def write_dataset(
    folder: Path, splits: Mapping[str, Iterable[Task]], origin: str, *, own_name: str = ""
) -> Counter[str]:
    """Write a dataset, and return the size of each split. `origin` says in the card where the test tasks come from.

    `own_name` is the name of the user's suite, if the tasks are theirs.
    """
    formats = {1}
    hashes: dict[str, str] = {}
    sizes = Counter[str]()
    domains: dict[str, Json] = {}
    policies: dict[str, dict[str, Json]] = {}

    def task_rows(split: str) -> Iterator[Json]:
        for task in splits[split]:
            sandbox = plugins.load("sandbox", task.domain)
            tokens = task_tokens(task) if task.host else summary_of(task).tokens
            row = rows.task_row(task, sandbox, None if split == layout.TRAIN else layout.CANARY, tokens)
            formats.add(rows.format_for(task))
            hashes[task.id] = task.hash
            if task.domain not in domains:
                domains[task.domain] = rows.domain_row(sandbox, task.setting.shapes)
            if row["policy"] not in policies.setdefault(split, {}):
                policies[split][row["policy"]] = rows.policy_row(task.setting)
            sizes[split] += 1
            yield row

    with new_folder(folder) as draft:
        for split in splits:
            _write(layout.file_of(draft, layout.TASKS, split), task_rows(split), rows.TASK_COLUMNS)
            _write(layout.file_of(draft, layout.POLICIES, split), policies[split].values(), rows.POLICY_COLUMNS)
        _write(layout.file_of(draft, layout.DOMAINS, layout.TEST), domains.values(), rows.DOMAIN_COLUMNS)
        manifest = layout.DatasetManifest(
            format=max(formats),
            kind="data",
            canary=layout.CANARY,
            written_by=f"thinkingbox {version('thinkingbox')}",
        )
        (draft / layout.MANIFEST).write_bytes(f"{manifest.model_dump_json(indent=2)}\n".encode())
        (draft / layout.CARD).write_bytes(card(sizes, list(domains.values()), origin, own_name).encode())
        if own_name:
            _require_same_tasks(Dataset(draft, "the export"), hashes)
    return sizes


def _require_same_tasks(dataset: Dataset, hashes: Mapping[str, str]) -> None:
    """Read each row back, so that a task which the columns cannot hold is never exported as a slightly different one."""
    for task_id, exported in hashes.items():
        if dataset.task(task_id, checked=False).hash != exported:
            raise InputError(f"{task_id} has something that a dataset's row cannot hold, so nothing was written.")


def _write(file: Path, content: Iterable[Json], columns: rows.Columns) -> None:
    file.parent.mkdir(exist_ok=True)
    schema = rows.schema_of(columns)
    remaining = (rows.encoded(row, columns) for row in content)
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer:
        while batch := list(islice(remaining, _ROW_GROUP_SIZE)):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))
