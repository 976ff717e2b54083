"""Finds the files that make up an agent: its program, and the user's own code that this imports or starts.

Only source is read, so the same files are found before a run, after it, and on another machine. Installed libraries are
left out, and so is anything that is not code, such as a log.
"""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from thinkingbox.agents.versioning.python_references import scan_python
from thinkingbox.agents.versioning.shell_references import scan_shell

_JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_IMPORTS_BY_PATH = (*_JAVASCRIPT, ".rb", ".php", ".pl", ".lua")
_CODE_SUFFIXES = (
    *_IMPORTS_BY_PATH,
    ".py",
    ".sh",
    ".bash",
    ".zsh",
    ".go",
    ".java",
    ".jar",
    ".pyz",
    ".ps1",
    ".bat",
    ".exe",
)
_EXECUTABLE_HEADERS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "node_modules"}
_SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/opt/homebrew", "/nix/store", "/dev", "/proc")
_ENGINE = Path(__file__).resolve().parents[2]
_INTERPRETER = re.compile(r"(python|pypy|node|deno|bun|ruby|perl|java|uv|(ba|da|z)?sh)[\d.]*(\.exe)?")
_USE_OF_A_PATH = re.compile(r"\b(?:from|import|require\w*|include|load|fork|spawn\w*|exec\w*|system)\b[^\n;]*")
_QUOTED = re.compile(r"""["'`]([^"'`\n]+)["'`]""")


class SourceFinder:
    """Collects an agent's `files`, starting from a command or a module. `directory` is where the agent runs."""

    def __init__(self, directory: Path) -> None:
        self.files: list[Path] = []
        self._folders = [directory]
        python_path = [directory / entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        self._import_roots = [directory, *python_path, directory / "src"]
        self._packages: list[Path] = []
        self._seen: set[Path] = set()
        self._waiting: list[tuple[Path, Path | None]] = []

    def add_command(self, command: str) -> None:
        self._read_shell(command, self._folders[0], None)
        self._read_waiting()

    def add_program(self, file: Path, module: str) -> None:
        """Add the file of a function's module. Its package counts as the agent's code, even if it is installed."""
        depth = module.count(".") + (1 if file.stem == "__init__" else 0)
        self._packages.append(file.resolve().parents[depth - 1] if depth else file.resolve())
        self._add_module(module, file.parents[depth])
        self._add(file, file.parents[depth])
        self._read_waiting()

    def add_file(self, file: Path) -> None:
        self._add(file, None)
        self._read_waiting()

    def add_source(self, source: bytes, folder: Path) -> None:
        """Add the files that a piece of Python uses, such as a function from a notebook."""
        self._read_python(source, folder, folder)
        self._read_waiting()

    def _add(self, file: Path, root: Path | None) -> None:
        """Add a file unless it is a library's. `root` is the importing script's folder, where Python looks first."""
        file = file.resolve()
        if file in self._seen or not _is_file(file):
            return
        self._seen.add(file)
        if not _is_installed(file) or any(map(file.is_relative_to, self._packages)):
            self.files.append(file)
            self._waiting.append((file, root))

    def _read_waiting(self) -> None:
        while self._waiting:
            self._read(*self._waiting.pop(0))

    def _read(self, file: Path, root: Path | None) -> None:
        start = _first_bytes(file)
        if b"\0" in start or not start:
            return
        source = file.read_bytes()
        interpreter = start.partition(b"\n")[0] if start.startswith(b"#!") else b""
        text = source.decode(errors="replace")
        if file.suffix == ".py" or b"python" in interpreter or b"uv run" in interpreter:
            self._read_python(source, file.parent, root or file.parent)
        elif file.suffix in _IMPORTS_BY_PATH or re.search(rb"node|ruby|deno|bun|tsx", interpreter):
            self._read_paths(text, file.parent)
        else:
            self._read_shell(text, file.parent, file.parent)

    def _read_python(self, source: bytes, folder: Path, root: Path) -> None:
        found = scan_python(source)
        if found is None:  # The source may need a newer Python. The patterns for `python -c` find its plain imports.
            self._read_shell(source.decode(errors="replace"), folder, root)
            return
        for parts in found.search_paths:
            bases = [self._folders[0], folder, *folder.parents[:2]]
            self._import_roots += [base.joinpath(*parts) for base in bases]
        for name in found.imports:
            self._add_module(name, root, folder)
        for package in found.computed_packages:  # Any module there may be the one.
            for place in self._locate(package, root, folder)[-1:] if package else [folder]:
                for file in sorted((place.parent if place.suffix == ".py" else place).glob("*.py")):
                    self._add(file, root)
        for texts in found.commands:
            self._read_shell(f"{shlex.join(texts)}\n{' '.join(texts)}", folder, root)
            # As in `HERE / "tools" / "helper.py"`.
            self._add_if_code(["/".join(texts[start : start + 2]) for start in range(len(texts) - 1)], folder)

    def _read_paths(self, source: str, folder: Path) -> None:
        """Follow the imports of JavaScript, Ruby and the like, which name a file's path and may omit its suffix."""
        for use in _USE_OF_A_PATH.findall(source):
            for path in _QUOTED.findall(use):
                self._add_if_code(path.split(), folder)
                if path.startswith(".") or use.startswith("require_relative"):
                    stems = [re.sub(r"\.[cm]?js$", "", path), f"{path}/index"]
                    self._add_if_code([stem + suffix for stem, suffix in product(stems, _IMPORTS_BY_PATH)], folder)

    def _read_shell(self, script: str, folder: Path, root: Path | None) -> None:
        found = scan_shell(script)
        for word in found.folders:
            places = [place for place in self._possible_paths(word, folder) if _is_folder(place)]
            self._folders += [place for place in places if place not in self._folders]
            self._import_roots += places
        for word in found.programs:
            if "/" not in word:
                self._add_from_search_path(word)
        for word in [*found.scripts, *(word for word in found.programs if "/" in word)]:
            for file in self._possible_paths(word, folder):
                self._add_executed(file / "__main__.py" if _is_folder(file) else file)
        self._add_if_code(found.words, folder)
        for module in found.modules:
            self._add_module(f"{module}.__main__", root or folder)

    def _add_if_code(self, words: Iterable[str], folder: Path) -> None:
        """Add the files that these words name, if they are code. A word may also name a log or data."""
        for file in (file for word in words for file in self._possible_paths(word, folder)):
            if _is_file(file) and (file.suffix in _CODE_SUFFIXES or _first_bytes(file).startswith(_EXECUTABLE_HEADERS)):
                self._add_executed(file)

    def _add_from_search_path(self, name: str) -> None:
        """Add a script from `PATH`. Compiled programs, and any in a folder such as ~/.local, may update themselves."""
        found = None if "\0" in name else shutil.which(name)
        if found and _first_bytes(Path(found)).startswith(b"#!"):
            file = Path(found).resolve()
            is_hidden = any(part.startswith(".") for part in file.parts)
            if _is_launcher(file) or not is_hidden:
                self._add_executed(file)

    def _add_executed(self, file: Path) -> None:
        if _INTERPRETER.fullmatch(file.name) or not _is_file(file):
            return
        if not _is_launcher(file.resolve()):
            self._add(file, None)
        elif file not in self._seen and b"python" in _first_bytes(file):
            self._seen.add(file)  # pip wrote this launcher, which may start a package from `pip install -e`.
            self._read_python(file.read_bytes(), file.parent, file.parent)

    def _possible_paths(self, word: str, folder: Path) -> Iterator[Path]:
        """Yield the paths that a word may mean. A leading variable that is not set here means the script's folder."""
        word = re.sub(r"^\$\{?(PWD|HERE)\b\}?/?", "./", word)
        word = re.sub(r"^\$\{?\w+\}?/", "", os.path.expandvars(word))
        with suppress(RuntimeError):  # `~name` names no user.
            yield from dict.fromkeys(base / Path(word).expanduser() for base in [*self._folders, folder])

    def _add_module(self, name: str, root: Path, folder: Path | None = None) -> None:
        for file in self._locate(name, root, folder or root):
            self._add(file, root)

    def _locate(self, name: str, root: Path, folder: Path) -> list[Path]:
        """Return the file of each part of a dotted name that is a module. A namespace package gives its folder."""
        parts = name.lstrip(".").split(".")
        level = len(name) - len(name.lstrip("."))
        if level:
            package = [folder, *folder.parents][min(level - 1, len(folder.parents))]
            return [package / "__init__.py", *_modules_in(package, parts)]
        found = [_modules_in(place, parts) for place in dict.fromkeys([root, *self._import_roots])]
        if parts[0] not in sys.stdlib_module_names and not any(_has_file(files) for files in found):
            found += [_modules_in(place, parts) for place in _places_known_to_python(parts[0])]
        return next(filter(_has_file, found), None) or next(filter(None, found), [])


def _modules_in(folder: Path, parts: list[str]) -> list[Path]:
    found = []
    for part in parts:
        module = folder / f"{part}.py"
        folder = folder / part
        if _is_file(folder / "__init__.py"):
            found.append(folder / "__init__.py")
        elif _is_file(module):
            return [*found, module]
        elif part and _is_folder(folder):
            found.append(folder)
        else:
            break
    return found


def _has_file(modules: list[Path]) -> bool:
    return any(module.suffix == ".py" for module in modules)


def _places_known_to_python(package: str) -> list[Path]:
    """Return the folders that hold a top-level package, as after `pip install -e`. Nothing is imported."""
    try:
        spec = find_spec(package)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    places = spec.submodule_search_locations or [spec.origin or ""]
    return [Path(place).parent for place in places if place]


def _is_installed(file: Path) -> bool:
    libraries = [_ENGINE, Path(sysconfig.get_path("stdlib")).resolve(), *map(Path, _SYSTEM_FOLDERS)]
    return not _LIBRARY_FOLDERS.isdisjoint(file.parts) or any(map(file.is_relative_to, libraries)) or _is_launcher(file)


def _is_launcher(file: Path) -> bool:
    """Return whether a file is beside an environment's Python, where installers put the commands of packages."""
    is_in_venv = file.parent.name in ("bin", "Scripts") and _is_file(file.parent.parent / "pyvenv.cfg")
    return is_in_venv or file.parent == Path(sysconfig.get_path("scripts")).resolve()


def _first_bytes(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(256)
    except OSError:
        return b""


def _is_file(path: Path) -> bool:
    """Like `Path.is_file`, but takes any text, even a word that is too long to be a file's name."""
    return os.path.isfile(path)  # noqa: PTH113


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112
