"""Computes a custom agent's version: a digest of its program and of the user's code that the program uses."""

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
from thinkingbox.agents.versioning.source_files import SourceFinder
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.secret_detection import redact_possible_keys

_first_seen: dict[Path, tuple[object, str | None]] = {}
"""For each imported file of an agent: the module's spec, and the file's hash when it was first seen."""


class AgentCode:
    """An agent's code, and its `version`. Folders do not count, so a copy on another machine has the same version."""

    def __init__(self, files: Collection[Path], sources: Collection[str] = (), *, in_process: bool = False) -> None:
        self._stamps = {file: _stamp(file) for file in files}
        self._hashes = {file: _hash(file) for file in files}
        parts = [*sources, *(f"{file.name} {self._hashes[file]}" for file in files)]
        imported = _imported_modules(files) if in_process else {}
        for file, module in imported.items():
            del self._stamps[file]  # No edit reaches code that is already in memory.
            if file not in _first_seen or _first_seen[file][0] is not module.__spec__:
                _first_seen[file] = module.__spec__, self._hashes[file]
            if _first_seen[file][1] != self._hashes[file]:  # As in a notebook: what runs is not what the file holds.
                parts.append(f"imported as {_first_seen[file][1]}")
        self.version = digest(sorted(parts)) if parts else None

    def require_unchanged(self, version: str | None) -> None:
        """Raise `InputError` if the code is no longer the `version` that the run began with."""
        if version is None:
            return
        advice = "One run holds one agent, so undo the edit or start a new run."
        if self.version != version:
            raise InputError(f"The agent's code was edited after the run began. {advice}")
        for file, stamp in self._stamps.items():
            if _stamp(file) != stamp and _hash(file) != self._hashes[file]:
                raise InputError(f"{file} is part of the agent, and was edited after the run began. {advice}")


def code_of_command(command: str, directory: str) -> AgentCode:
    finder = SourceFinder(Path(directory).absolute())
    finder.add_command(command)
    return AgentCode(finder.files)


def code_of_function(function: Callable[..., Any], name: str = "", directory: str | None = None) -> AgentCode:
    """Collect a function's code. `name` and `directory` are what `load_function` was given, if it was used."""
    finder = SourceFinder(Path(directory or ".").absolute())
    source = name.rpartition(":")[0]
    module_file = getattr(sys.modules.get(source), "__file__", None)
    if directory and source.endswith(".py"):
        finder.add_program(Path(directory, Path(source).expanduser()), "__main__")
    elif directory and module_file:
        finder.add_program(Path(module_file), source)
    sources = _add_function(function, finder)
    if not finder.files and not sources:  # The function is from a library, so only its module is known.
        with suppress(OSError, TypeError):
            sources.append(inspect.getsource(inspect.getmodule(function) or function))
    return AgentCode(finder.files, sources, in_process=True)


def _add_function(function: object, finder: SourceFinder) -> list[str]:
    """Add the files that a function uses, and return the source of its parts that are in a script or a notebook.

    Such a file does not count as a whole, since it changes for other reasons, as when `resume=` is added to a call.
    """
    sources: list[str] = []
    waiting = [function]
    seen = {}
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        waiting += _callees(value)
        if not (inspect.isfunction(value) or inspect.isclass(value) or inspect.ismodule(value)):
            continue
        module = inspect.getmodule(value)
        file = getattr(module, "__file__", None)
        if module and module.__name__ != "__main__":
            if file:
                finder.add_file(Path(file))
        elif inspect.isclass(value):
            waiting += [*value.__bases__, *vars(value).values()]
            sources += _constants(vars(value))
        elif inspect.isfunction(value):
            variables = value.__globals__
            used = {name: variables[name] for name in _globals_read_by(value.__code__) if name in variables}
            waiting += [*used.values(), *_modules_defining(used)]
            sources += [*_definitions(used, variables.get("__file__")), *_source_of(value, finder)]
    return sorted(set(sources))


def _source_of(function: FunctionType, finder: SourceFinder) -> list[str]:
    """Return a function's source. Add its imports, and those of its script, which may have built what it uses."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
    except OSError:  # It was typed at a prompt.
        return []
    finder.add_source(source.encode(), Path.cwd())
    if "__file__" in function.__globals__:
        script = Path(function.__globals__["__file__"]).resolve()
        with suppress(OSError):
            finder.add_source(script.read_bytes(), script.parent)
    return [source]


def _modules_defining(variables: Mapping[str, object]) -> Iterator[ModuleType]:
    """Yield the modules that hold these variables. After `from graph import app`, `app` may not name its module."""
    objects = {name: value for name, value in variables.items() if not isinstance(value, ModuleType | int | None)}
    for module in list(sys.modules.values()):
        if type(module) is ModuleType and any(vars(module).get(name) is value for name, value in objects.items()):
            yield module


def _callees(value: object) -> list[object]:
    """Return what a wrapper, a closure or an object may call when it is called."""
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
    """Return the source of a script's variables. Their values may differ at each start, as a log's name does."""
    written: dict[str, str] = {}
    if script:
        with suppress(OSError, SyntaxError):
            written = assignments_behind(variables, Path(script).read_bytes())
    others = {name: value for name, value in variables.items() if name not in written}
    return [*(redact_possible_keys(f"{name} = {source}") for name, source in written.items()), *_constants(others)]


def _constants(variables: Mapping[str, object]) -> list[str]:
    """Return the constants, such as a prompt, with their values.

    Names in lower case are left out, since they may be counters. API keys are too, since a new key is not a new agent.
    """
    constants = {name: value for name, value in variables.items() if name.isupper() and isinstance(value, str | float)}
    return [redact_possible_keys(f"{name} = {value!r}") for name, value in constants.items()]


def _globals_read_by(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read_by(constant)


def _imported_modules(files: Collection[Path]) -> dict[Path, ModuleType]:
    """Return the latest module of each of the files that this process has imported."""
    names = tuple({file.name for file in files})
    found = {}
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
