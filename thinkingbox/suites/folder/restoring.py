"""Puts back the database of a suite's test server after a run was killed."""

from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.episode.backends.external.database.backup import Undo
from thinkingbox.episode.backends.external.database.store import DatabaseStore
from thinkingbox.suites.folder.manifest import read_manifest
from thinkingbox.suites.folder.toolsets.server import ServerToolset


def restore_databases(folder: str, undo: Undo | None) -> dict[str, bool]:
    """Return each database's name, with whether it held an unfinished trial. The server need not be running."""
    place = Path(folder).expanduser()
    toolset = read_manifest((place if place.is_file() else place / "suite.yaml").resolve())
    if not (isinstance(toolset, ServerToolset) and isinstance(toolset.store, DatabaseStore)):
        raise InputError(f"{folder} has no `database` beside a `url`, so thinkingbox has saved nothing to put back.")
    return toolset.store.recover(undo)
