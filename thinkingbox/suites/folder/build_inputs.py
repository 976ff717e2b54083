"""Finds what, besides its own files, can change a task of a folder suite: code, data, variables and packages.

It errs towards too much. A needless input costs a rebuild, and a missed one would give a stale answer.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

from thinkingbox.agents.versioning.source_files import SourceFinder
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.store.run_store import RUN_FILE_NAME

if TYPE_CHECKING:
    from thinkingbox.episode.backends.external.stdio_server import StdioServer

MAX_FILES = 5_000
"""With more files than this in one folder, looking at them all would cost more than the cache saves."""
Stamps = dict[str, tuple[int, int, int]]
"""The size of each file, and when its content and its status last changed."""

_QUOTED = re.compile(r"""["']([^"'\n]{1,300})["']""")
_REMOTE = re.compile(r"\b(?!sqlite|duckdb|file)[a-z][\w+]*://")
_PYTHON = re.compile(r"python[\d.]*(\.exe)?", re.IGNORECASE)
_NEVER_READ = (".log", ".pyc", "-shm")
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")


@dataclass
class BuildInputs:
    places: set[Path] = field(default_factory=set)
    """Files, and folders with all that they hold."""
    libraries: set[Path] = field(default_factory=set)
    """Folders of installed packages. An installer replaces their entries, so only those are looked at."""
    imported: set[Path] = field(default_factory=set)
    """The user's code that runs in this process."""
    words: set[str] = field(default_factory=set)
    """The words of that code, in upper case. It may read a variable of any such name."""
    is_complete: bool = True
    """False if the tools may change with no sign of it here, as a container or a remote service may."""

    def variables(self) -> dict[str, str]:
        prefixes = tuple(word for word in self.words if word.endswith("_") and word.strip("_"))
        return {
            name: value
            for name, value in os.environ.items()
            if name != "_" and (name.upper() in self.words or name.upper().startswith(prefixes))
        }

    def stamps(self, left_out: Collection[Path]) -> tuple[Stamps, bool]:
        """Return the stamps of the files, and whether those are all of them."""
        skipped = {*map(str, left_out), str(cache_root())}
        files: set[str] = set()
        is_whole = True
        for place in self.places:
            found = list(islice(_files_in(str(place), skipped), MAX_FILES + 1))
            if len(found) > MAX_FILES:
                is_whole = False
            else:
                files.update(filter(None, found))
        for folder in self.libraries:
            with suppress(OSError):
                files.update(str(entry) for entry in folder.iterdir() if entry.name != "__pycache__")
        stamps = {}
        for file in files:
            with suppress(OSError):
                status = os.stat(file)  # noqa: PTH116 (a `Path` for each file would double the time)
                # A package's folder changes when Python first compiles it, and its `.dist-info` when it is replaced.
                is_package = os.path.isdir(file) and not file.endswith("-info")  # noqa: PTH112
                stamps[file] = (0, 0, 0) if is_package else (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return stamps, is_whole


def find_inputs(folder: Path, imported: Iterable[Path], program: "StdioServer | None") -> BuildInputs:
    """Return the inputs of the suite in `folder`, which has imported these files and starts this server."""
    inputs = BuildInputs(places={folder})
    finder = SourceFinder(folder)
    for file in imported:
        finder.add_file(file)
    inputs.imported = set(finder.files)
    inputs.words = set(re.findall(r"\w+", _add_code(inputs, finder.files, folder).upper()))
    _add_packages(inputs, sys.path)
    if program:
        _add_server(inputs, program, folder)
    else:
        inputs.is_complete = True  # An address in a domain's code is text for the agent.
    return inputs


def _add_server(inputs: BuildInputs, program: "StdioServer", folder: Path) -> None:
    """Add a server's code and packages. They can be found only for a Python program."""
    start_in = Path(program.start_in) if Path(program.start_in).is_dir() else folder
    finder = SourceFinder(start_in)
    finder.add_command(shlex.join(program.command))
    inputs.places.add(start_in)
    _add_code(inputs, finder.files, start_in)
    settings = [*program.command[1:], *program.environment.values()]
    _add_named(inputs, [part for text in settings for part in [text, *re.split(f"[={os.pathsep}]", text)]], [start_in])
    found = shutil.which(program.command[0])
    python = _interpreter_of(Path(found)) if found else None
    search_path = _search_path_of(python) if python else None
    if found is None or search_path is None:
        inputs.is_complete = False
        return
    inputs.places.add(Path(found))
    _add_packages(inputs, search_path)
    launcher = "" if found == python else Path(found).read_text(encoding="utf-8", errors="replace")
    started = re.findall(r"(?:^from|^import| -m) (\w+)", f"{launcher}\n{' '.join(program.command)}", re.MULTILINE)
    for library in inputs.libraries:  # An installed server is the one package that people edit in place.
        inputs.places.update(place for name in started if (place := library / name).is_dir())


def _add_code(inputs: BuildInputs, files: Sequence[Path], start_in: Path) -> str:
    """Add source files, with what is beside them and what they name. Return their text."""
    sources = []
    for file in files:
        inputs.places.update([file, file.parent])
        if file.suffix == ".py":
            sources.append(file.read_text(encoding="utf-8", errors="replace"))
            _add_named(inputs, _QUOTED.findall(sources[-1]), [start_in, Path.cwd(), *file.parents[:3]])
    return "\n".join(sources)


def _add_named(inputs: BuildInputs, texts: Iterable[str], folders: Sequence[Path]) -> None:
    """Add the files and folders that these texts may name. One that is an address makes the inputs incomplete."""
    for text in set(texts):
        if _REMOTE.search(text):
            inputs.is_complete = False
        elif re.search(r"\w", text):
            paths = {folder / os.path.expanduser(text) for folder in folders}  # noqa: PTH111 (it never raises)
            inputs.places.update(path.resolve() for path in paths if os.path.exists(path))  # noqa: PTH110


def _add_packages(inputs: BuildInputs, search_path: Iterable[str]) -> None:
    """Add the installed packages. Those from `pip install -e` change in place, so their source is added too."""
    for folder in map(Path, search_path):
        if folder.name not in _LIBRARY_FOLDERS:
            continue
        inputs.libraries.add(folder)
        for note in folder.glob("*.dist-info/direct_url.json"):
            with suppress(OSError, ValueError, KeyError):
                origin = json.loads(note.read_bytes())
                if origin["dir_info"]["editable"] and not note.parent.name.startswith("thinkingbox-"):
                    inputs.places.add(Path(url2pathname(urlsplit(origin["url"]).path)))


def _interpreter_of(program: Path) -> str | None:
    """Return the Python that a program is, or that its first line names."""
    if _PYTHON.fullmatch(program.name):
        return str(program)
    with suppress(OSError), program.open("rb") as file:
        first_line = os.fsdecode(file.readline(300))
        for word in first_line[2:].split() if first_line.startswith("#!") else ():
            if _PYTHON.fullmatch(Path(word).name):
                return shutil.which(word)
    return None


@cache
def _search_path_of(python: str) -> Sequence[str] | None:
    if python == sys.executable:
        return sys.path
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        command = [python, "-E", "-c", "import json, sys; print(json.dumps(sys.path))"]
        return list(json.loads(subprocess.run(command, capture_output=True, check=True, timeout=10).stdout))
    return None


def _files_in(place: str, skipped: Collection[str]) -> Iterator[str]:
    """Yield a file, or those below a folder. Runs, environments, logs and hidden folders are left out."""
    if os.path.isfile(place) and not place.endswith(_NEVER_READ):  # noqa: PTH113
        yield place
    for folder, folders, names in os.walk(place, followlinks=True):
        if folder in skipped or RUN_FILE_NAME in names or "pyvenv.cfg" in names:
            folders.clear()
            continue
        yield ""  # A folder counts towards the limit too, so that links cannot lead on for ever.
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        yield from (f"{folder}{os.sep}{name}" for name in sorted(names) if not name.endswith(_NEVER_READ))
