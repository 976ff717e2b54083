"""Imports a suite's code from its folder, with no install.

Each folder becomes a package, so two suites cannot clash.
"""

import hashlib
import sys
import traceback
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from thinkingbox.base.errors import AuthoringError, InputError
from thinkingbox.base.parsing.syntax_tree import Node

FOLDER_PACKAGE = "thinkingbox_suite_"


def python_file(node: Node) -> Path:
    """Return the Python file that a value in a suite's manifest names."""
    file = node.path()
    if file.suffix != ".py" or not file.stem.isidentifier():
        raise node.refuse(f"{file.name} must be a Python file whose name has only letters, digits and _.")
    return file


def import_file(file: Path, *, purpose: str = "") -> ModuleType:
    """Import a file afresh, in a package whose name follows from its folder and the Python files there.

    Each `purpose` has a package of its own, so that importing a suite's checks does not unload its tools.
    """
    folder = file.parent.resolve()
    sources = [bytes(folder), *(source.read_bytes() for source in sorted(folder.glob("*.py")))]
    package = FOLDER_PACKAGE + hashlib.sha256(b"\0".join(sources)).hexdigest()[:12] + purpose
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]
    _add_package(package, folder)
    # Python detects stale bytecode by the size and a time in whole seconds, and so can miss a quick edit.
    setting_before = sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        return import_module(f"{package}.{file.stem}")
    except Exception as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        beside = missing and (folder / f"{missing}.py").exists()
        hint = f" For a file of the suite, write `from . import {missing}`." if beside else ""
        raise AuthoringError(f"{describe_error_in(error, folder)}{hint}") from error
    finally:
        sys.dont_write_bytecode = setting_before


def describe_error_in(error: BaseException, folder: Path) -> str:
    """Describe an error, starting with the last line in the folder's code that led to it."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
        message = error.msg
    if not isinstance(error, InputError):
        message = f"{type(error).__name__}: {message}"
    for file, line in reversed(frames):
        if _is_within(Path(file), folder):
            return f"{file}, line {line}: {message}"
    return message


def _is_within(file: Path, folder: Path) -> bool:
    return file.is_relative_to(folder) and "site-packages" not in file.relative_to(folder).parts


def import_address(module: ModuleType, name: str) -> str:
    """Return an address by which another process can import a name from a folder's module."""
    return f"{module.__name__}:{name}@{Path(str(module.__file__)).parent}"


def import_from_address(address: str) -> Any:
    """Import what an address names: `module:name`, or an address from `import_address`.

    In a container the folder's package is already installed under its name, so the folder is not needed.
    """
    name, _, folder = address.partition("@")
    package = name.partition(".")[0]
    if folder and not find_spec(package):
        _add_package(package, Path(folder))
    return resolve_name(name)


def imported_files(package: str) -> list[Path]:
    """Return the files of a package's modules that have been imported."""
    modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] == package]
    files = [getattr(module, "__file__", None) for module in modules]
    return [Path(file) for file in files if file]


def _add_package(package: str, folder: Path) -> None:
    spec = ModuleSpec(package, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[package] = module_from_spec(spec)
    invalidate_caches()
