"""Finds the modules that Python source imports and the programs that it starts, without running it."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

_IMPORTERS = ("import_module", "__import__", "run_module", "resolve_name")
_PROGRAM_STARTERS = (
    *("run", "call", "check_call", "check_output", "Popen", "getoutput", "system", "popen", "exec", "spawn"),
    *("execl", "execlp", "execv", "execve", "execvp", "create_subprocess_exec", "create_subprocess_shell"),
    *("run_path", "spec_from_file_location", "SourceFileLoader", "StdioServerParameters"),
)
_WRITERS = ("write_text", "write_bytes")


@dataclass
class PythonReferences:
    imports: list[str] = field(default_factory=list)
    """Dotted names, with leading dots if they are relative. The last part may be a name within the module."""
    computed_packages: list[str] = field(default_factory=list)
    """The package of each import whose name is computed, or "" if the package is not known."""
    commands: list[list[str]] = field(default_factory=list)
    """The text in the arguments of each call that starts a program."""
    search_paths: list[list[str]] = field(default_factory=list)
    """The text in the arguments of each call that adds to `sys.path`."""


@lru_cache(maxsize=512)
def scan_python(source: bytes) -> PythonReferences | None:
    """Return what the source refers to, even inside functions, or None if this Python cannot parse it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return None
    found = PythonReferences()
    values = _assigned_values(nodes)
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    written = set(_strings_in(filter(None, map(_file_written_by, calls)), values))
    for node in nodes:
        if isinstance(node, ast.Import):
            found.imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = "." * node.level + (f"{node.module}." if node.module else "")
            found.imports += [package + alias.name for alias in node.names]
    for call in calls:
        arguments = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg in ("args", "command"))]
        if _name_of(call) in _IMPORTERS and call.args:
            _add_import(found, call.args[0], values)
        elif _name_of(call) in _PROGRAM_STARTERS:
            found.commands.append([text for text in _strings_in(arguments, values) if text not in written])
        elif _name_of(call) in ("insert", "append", "extend") and ast.unparse(call.func).startswith("sys.path."):
            found.search_paths.append(_strings_in(arguments, values))
    return found


def assignments_behind(names: Iterable[str], source: bytes) -> dict[str, str]:
    """Return the source that a script's top level assigns to these variables, and to those that they are made from."""
    with warnings.catch_warnings(action="ignore"):
        values = _assigned_values(ast.parse(source).body)
    found: dict[str, str] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name in values and name not in found:
            found[name] = "; ".join(map(ast.unparse, values[name]))
            waiting += [node.id for value in values[name] for node in ast.walk(value) if isinstance(node, ast.Name)]
    return found


def _add_import(found: PythonReferences, name: ast.expr, values: dict[str, list[ast.expr]]) -> None:
    texts = _strings_in([name], values)
    if isinstance(name, ast.Constant):
        found.imports += [text.partition(":")[0] for text in texts]
        return
    packages = [text.removesuffix(".") for text in texts if text.endswith(".")]
    found.computed_packages += packages or [""]


def _name_of(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _file_written_by(call: ast.Call) -> ast.expr | None:
    """Return the file that a call writes, if any. A script that the program writes and then runs is not its source."""
    if _name_of(call) in _WRITERS:
        return call.func
    if _name_of(call) != "open":
        return None
    is_method = isinstance(call.func, ast.Attribute)
    modes = call.args[:] if is_method else call.args[1:]
    modes += [keyword.value for keyword in call.keywords if keyword.arg == "mode"]
    if modes and isinstance(modes[0], ast.Constant) and str(modes[0].value).startswith(("w", "a", "x")):
        return call.func if is_method else next(iter(call.args), None)
    return None


def _assigned_values(nodes: Iterable[ast.AST]) -> dict[str, list[ast.expr]]:
    values = defaultdict(list)
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            for target in targets:
                if isinstance(target, ast.Name):
                    values[target.id].append(node.value)
    return values


def _strings_in(expressions: Iterable[ast.AST], values: dict[str, list[ast.expr]]) -> list[str]:
    """Return the strings in the expressions in order, including those in the values of their variables."""
    texts: list[str] = []
    followed: set[str] = set()
    waiting = list(expressions)[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.append(node.value)
        elif isinstance(node, ast.Name) and node.id not in followed:
            followed.add(node.id)
            waiting += reversed(values.get(node.id, []))
        else:
            waiting += reversed(list(ast.iter_child_nodes(node)))
    return texts
