"""Loads the checks in a suite's own Python file, and digests the code behind each."""

import ast
import inspect
from collections.abc import Callable, Iterator
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from thinkingbox.base.records.serialization import digest
from thinkingbox.grading.check_lookup import OwnCheck

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class CheckFile:
    """The file that `check_file` names. Each function that it defines or imports from the suite is a check."""

    def __init__(self, module: ModuleType) -> None:
        self._file = Path(str(module.__file__))
        statements = _statements_in(self._file)
        self.files = [self._file, *_imported_files(statements, self._file, self._file.parent)]
        """The file, and the suite's other files that it imports."""
        self.checks = {
            name: OwnCheck(function, self._digest(name, statements), self._file.parent)
            for name, function in vars(module).items()
            if _is_public_function(name, function, str(module.__package__))
        }

    def _digest(self, name: str, statements: list[ast.stmt]) -> str:
        """Digest the statements that a check depends on. Comments, layout and the file's other checks make no difference."""
        needed = _statements_behind(name, statements)
        imported = _imported_files(needed, self._file, self._file.parent)
        sources = [needed, *map(_statements_in, imported)]
        return digest(_as_data(sources))


def _as_data(part: object) -> object:
    """Return part of a syntax tree as JSON data that is the same in every version of Python.

    `ast.unparse` and `ast.dump` are not: versions differ in their quotes, their empty fields and their f-strings.
    """
    if isinstance(part, list):
        return [_as_data(item) for item in part]
    if not isinstance(part, ast.AST):
        return ascii(part)
    fields = {name: value for name, value in ast.iter_fields(part) if name != "kind" and value not in (None, [])}
    if isinstance(part, ast.JoinedStr):
        fields["values"] = [each for each in part.values if not isinstance(each, ast.Constant) or each.value]
    return [type(part).__name__, {name: _as_data(value) for name, value in fields.items()}]


def _is_public_function(name: str, function: Callable[..., object], package: str) -> bool:
    if name.startswith("_") or not inspect.isfunction(inspect.unwrap(function)):
        return False
    return function.__module__.partition(".")[0] == package


def _statements_in(file: Path) -> list[ast.stmt]:
    """Return a file's top-level statements, without any docstring."""
    tree = ast.parse(decode_source(file.read_bytes()))
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, *_DEFINITIONS)) and ast.get_docstring(node) is not None:
            del node.body[0]
    return tree.body


def _statements_behind(name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements that define a name and all that it uses, and any statement that is no plain definition."""
    names = {name}
    needed: list[ast.stmt] = []
    while found := [each for each in statements if each not in needed and _may_define(each, names)]:
        needed += found
        names |= {node.id for each in found for node in ast.walk(each) if isinstance(node, ast.Name)}
    return [_without_unused_imports(each, names) for each in statements if each in needed]


def _may_define(statement: ast.stmt, names: set[str]) -> bool:
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name in names
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name in names
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return any(_is_used(alias, names) for alias in aliases)
    return True


def _without_unused_imports(statement: ast.stmt, names: set[str]) -> ast.stmt:
    match statement:
        case ast.Import(names=aliases):
            return ast.Import([alias for alias in aliases if _is_used(alias, names)])
        case ast.ImportFrom(module=module, names=aliases, level=level):
            return ast.ImportFrom(module, [alias for alias in aliases if _is_used(alias, names)], level)
    return statement


def _is_used(alias: ast.alias, names: set[str]) -> bool:
    return alias.name == "*" or (alias.asname or alias.name.partition(".")[0]) in names


def _imported_files(statements: list[ast.stmt], file: Path, folder: Path) -> list[Path]:
    """Return the files of the folder that these statements import, directly or not, and even inside a function."""
    found: list[Path] = []
    waiting = list(_relative_imports(statements, file))
    while waiting:
        other = waiting.pop(0)
        if other not in found and other != file and other.is_relative_to(folder):
            found.append(other)
            waiting += _relative_imports(_statements_in(other), other)
    return found


def _relative_imports(statements: list[ast.stmt], file: Path) -> Iterator[Path]:
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.ImportFrom) and 0 < node.level <= len(file.parents):
            module = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            places = [module] if node.module else []
            for place in [*places, *(module / alias.name for alias in node.names)]:
                yield from (each for each in (place.with_suffix(".py"), place / "__init__.py") if each.is_file())
