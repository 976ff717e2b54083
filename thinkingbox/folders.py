"""Writes a folder whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from thinkingbox.errors import InputError


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A draft to fill, whose files move to `folder` at the end. What is there may have been edited, so it must be empty."""
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder. Name a new one.")
    draft = folder / f".draft-{uuid4().hex}"
    draft.mkdir(parents=True)
    try:
        yield draft
    except BaseException:
        shutil.rmtree(draft if existed else folder)
        raise
    for entry in list(draft.iterdir()):
        entry.rename(folder / entry.name)
    draft.rmdir()
