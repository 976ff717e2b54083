"""The files of a dataset. Their names follow `datasets`, so that its `push_to_hub` replaces the right ones."""

import json
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.base.records.serialization import Record

DATASET_FORMAT = 2
"""Format 2 has rows that a reader of format 1 would grade wrongly. A dataset with no such row is written as format 1."""
MANIFEST = "thinkingbox.json"
CARD = "README.md"
# Each config has a folder.
TASKS = "data"
DOMAINS = "domains"
POLICIES = "policies"
TEST = "test"
TRAIN = "train"
CANARY = "BENCHMARK DATA, NOT FOR TRAINING. thinkingbox canary 4f0c9d52-7be1-4a36-9c8e-1d27a65b03f9"
FILES = [MANIFEST, CARD, *(f"{config}/*.parquet" for config in (TASKS, DOMAINS, POLICIES))]
"""The only files that are ever read, downloaded or uploaded."""


class DatasetManifest(Record):
    """A dataset's manifest. No field can name a module, a command or a file, and unknown fields are refused."""

    format: int
    kind: Literal["data"]
    canary: str
    written_by: str


def file_of(folder: Path, config: str, split: str) -> Path:
    return folder / config / f"{split}-00000-of-00001.parquet"


def files_of(folder: Path, config: str) -> dict[str, list[Path]]:
    """Return a config's files by split. A file's name begins with its split."""
    splits: dict[str, list[Path]] = {}
    for file in sorted((folder / config).glob("[!.]*.parquet")):
        splits.setdefault(file.stem.partition("-")[0], []).append(file)
    return splits


def read_manifest(folder: Path, name: str) -> DatasetManifest:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{name} is not a thinkingbox dataset: it has no {MANIFEST}.")
    try:
        data = json.loads(read_text(folder / MANIFEST))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{MANIFEST} in {name} is damaged: {error}.") from None
    if isinstance(data, dict) and data.get("format", 1) not in (1, DATASET_FORMAT):
        raise InputError(
            f"{name} has the dataset format {data['format']!r}, and this thinkingbox reads up to {DATASET_FORMAT}. Upgrade it."
        )
    try:
        return DatasetManifest.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden" or field == "kind":
            raise InputError(
                f'A dataset is only data: its manifest says "kind": "data", and names nothing to run. '
                f"{MANIFEST} in {name} is refused for its field {field!r}."
            ) from None
        raise InputError(f"{MANIFEST} in {name} is damaged: {field}: {problem['msg']}.") from None
