"""The version of somebody's agent: a digest of its program, and of the user's own code that the program uses."""

import dis
import hashlib
import inspect
import sys
import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from thinkingbox.agents.versioning.python_references import assignments_behind
from thinkingbox.agents.versioning.source_files import OwnCode
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.secret_detection import without_keys

_first_seen: dict[Path, tuple[object, str | None]] = {}
"""For each file of an agent that this process has imported: the module's spec, and what the file held at first sight."""


class Identity:
    """It says nothing of where the files are, so a copy in another folder or on another machine is the same agent."""

    def __init__(self, files: Collection[Path], sources: Collection[str] = (), *, in_process: bool = False) -> None:
        self._stamps = {file: _stamp(file) for file in files}
        self._hashes = {file: _hash(file) for file in files}
        parts = [*sources, *(f"{file.name} {self._hashes[file]}" for file in files)]
        for file, module in _imported(files).items() if in_process else ():
            del self._stamps[file]  # No edit reaches code that is already in memory.
            if file not in _first_seen or _first_seen[file][0] is not module.__spec__:
                _first_seen[file] = module.__spec__, self._hashes[file]
            if _first_seen[file][1] != self._hashes[file]:  # As in a notebook: what runs is not what the file holds.
                parts.append(f"imported as {_first_seen[file][1]}")
        self.version = digest(sorted(parts)) if parts else None

    def require_unchanged(self, version: str | None) -> None:
        """Stop the run if a trial could now meet other code than the `version` that the run began with."""
        if version is None:
            return
        advice = "One run holds one agent, so undo the edit or start a new run."
        if self.version != version:
            raise InputError(f"The agent's code was edited after the run began. {advice}")
        for file, stamp in self._stamps.items():
            if _stamp(file) != stamp and _hash(file) != self._hashes[file]:
                raise InputError(f"{file} is part of the agent, and was edited after the run began. {advice}")


def identity_of_command(command: str, directory: str) -> Identity:
    code = OwnCode(Path(directory).absolute())
    code.add_command(command)
    return Identity(code.files)


def identity_of_function(function: Callable[..., Any], name: str = "", directory: str | None = None) -> Identity:
    """`name` is the `module:function` or `file.py:function` that it was loaded by, from `directory`, if it was."""
    code, source = OwnCode(Path(directory or ".").absolute()), name.rpartition(":")[0]
    if directory and source.endswith(".py"):
        file = Path(directory, Path(source).expanduser())
        code.add_program(file, "__main__")
    elif directory and (loaded := getattr(sys.modules.get(source), "__file__", None)):
        code.add_program(Path(loaded), source)
    sources = _follow(function, code)
    if not code.files and not sources:  # It is from a library, and its own file is then all that can be told.
        with suppress(OSError, TypeError):
            sources.append(inspect.getsource(inspect.getmodule(function) or function))
    return Identity(code.files, sources, in_process=True)


def _follow(function: object, code: OwnCode) -> list[str]:
    """Add the files of all that the function is made of. Return the source of its parts in a script or a notebook.

    Such a file as a whole changes for other reasons, as when `resume=` is added to the call that starts the run.
    """
    sources: list[str] = []
    waiting, seen = [function], {}
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        waiting += _parts_of(value)
        if not (inspect.isfunction(value) or inspect.isclass(value) or inspect.ismodule(value)):
            continue
        module = inspect.getmodule(value)
        file = getattr(module, "__file__", None)
        if module and module.__name__ != "__main__":
            if file:
                code.add_file(Path(file))
        elif inspect.isclass(value):
            waiting += [*value.__bases__, *vars(value).values()]
            sources += _constants(vars(value))
        elif inspect.isfunction(value):
            used = {name: value.__globals__[name] for name in _names_in(value.__code__) if name in value.__globals__}
            waiting += [*used.values(), *_modules_that_hold(used)]
            sources += [*_definitions(used, value.__globals__.get("__file__")), *_source_of(value, code)]
    return sorted(set(sources))


def _source_of(function: FunctionType, code: OwnCode) -> list[str]:
    """Its imports go to `code`. So do those of its script, which may have built what the function uses."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
    except OSError:  # It was typed at a prompt.
        return []
    code.add_source(source.encode(), Path.cwd())
    if "__file__" in function.__globals__:
        script = Path(function.__globals__["__file__"]).resolve()
        with suppress(OSError):
            code.add_source(script.read_bytes(), script.parent)
    return [source]


def _modules_that_hold(variables: Mapping[str, object]) -> Iterator[ModuleType]:
    """After `from graph import app`, nothing in `app` need say where it was made."""
    objects = {name: value for name, value in variables.items() if not isinstance(value, ModuleType | int | None)}
    for module in list(sys.modules.values()):
        if type(module) is ModuleType and any(vars(module).get(name) is value for name, value in objects.items()):
            yield module


def _parts_of(value: object) -> list[object]:
    """What a wrapper, a closure or an object calls when it is called."""
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if not inspect.isfunction(value):
        return [] if inspect.isclass(value) else [type(value)]
    enclosed = []
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            enclosed.append(cell.cell_contents)
    return [part for part in [*enclosed, *(value.__defaults__ or ())] if callable(part) or inspect.ismodule(part)]


def _definitions(variables: Mapping[str, object], script: str | None) -> list[str]:
    """A variable of a script counts as it is written, since its value may be new at each start, as a log's name is."""
    written: dict[str, str] = {}
    if script:
        with suppress(OSError, SyntaxError):
            written = assignments_behind(variables, Path(script).read_bytes())
    others = {name: value for name, value in variables.items() if name not in written}
    return [*(without_keys(f"{name} = {source}") for name, source in written.items()), *_constants(others)]


def _constants(variables: Mapping[str, object]) -> list[str]:
    """The constants, such as a prompt, by value. A name in lower case may be a counter, and a new key is no new agent."""
    constants = {name: value for name, value in variables.items() if name.isupper() and isinstance(value, str | float)}
    return [without_keys(f"{name} = {value!r}") for name, value in constants.items()]


def _names_in(code: CodeType) -> Iterator[str]:
    """The global variables that the code reads."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _imported(files: Collection[Path]) -> dict[Path, ModuleType]:
    """The latest module of each of the files that this process has imported."""
    names, found = tuple({file.name for file in files}), {}
    for module in list(sys.modules.values()):
        name = vars(module).get("__file__") if type(module) is ModuleType else None
        if isinstance(name, str) and name.endswith(names) and "site-packages" not in name:
            found[Path(name).resolve()] = module
    return {file: found[file] for file in files if file in found}


def _stamp(file: Path) -> tuple[int, ...] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _hash(file: Path) -> str | None:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None
