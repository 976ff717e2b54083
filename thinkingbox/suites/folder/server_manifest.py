"""Reads the section `server` of a suite's `suite.yaml`."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.text_files import load_env_file, read_text
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.episode.backends.external.hooked_store import FolderStore, Hooks, UrlStore
from thinkingbox.episode.backends.external.sqlite.store import SqliteStore
from thinkingbox.episode.backends.external.stdio_server import DATABASE, FOLDER, StdioServer
from thinkingbox.episode.backends.external.store_interface import Store
from thinkingbox.episode.mcp.client.options import HANDSHAKE_VERSION, STATELESS_VERSION, TRIAL_FOLDER, ConnectionOptions

_OF_ANY_SERVER = ("tools", "instructions", "answers", "sampling", "roots", "protocol")
SERVER_KEYS = ("command", "database", "env", "cwd", "url", "headers", *_OF_ANY_SERVER)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_QUOTED = re.compile(r"""'[^']*'|"(?!\\\\\w)(?:[^"\\]|\\.)*\"""")


def read_store(node: Node, code: ModuleType | None, tables: Node | None) -> Store:
    """Return the kind of store that the section describes: a URL, a SQLite file or a folder."""
    server = node.fields(*SERVER_KEYS)
    options = _options(node, server)
    if "url" in server:
        node.fields("headers", *_OF_ANY_SERVER, required=["url"])
        if not code:
            raise server["url"].error("A server at a URL needs `code: FILE.py`, which defines reset and snapshot.")
        urls = list(dict.fromkeys(_expanded(url) for url in server["url"].items()))
        if not urls or not all(re.match(r"https?://\S+$", url) for url in urls):
            raise server["url"].refuse("this must begin with http:// or https://.")
        return UrlStore(urls, _variables(server.get("headers")), options, Hooks(code, "url"), tables)
    node.fields("database", "env", "cwd", *_OF_ANY_SERVER, required=["command"])
    start_in = _folder(server["cwd"], FOLDER) if "cwd" in server else str(node.file.parent)
    program = StdioServer(_command(server["command"]), _variables(server.get("env")), start_in, options)
    if "database" in server:
        if not program.mentions(DATABASE):
            raise server["command"].refuse(
                f"it or its `env` must hold {DATABASE}, which stands for the trial's own file."
            )
        return SqliteStore(program, server["database"].path(), code, tables)
    if not code or program.mentions(DATABASE):
        raise node.refuse("'database' is missing. Over other files, give `code: FILE.py` with reset and snapshot.")
    if not program.mentions(FOLDER):
        raise server["command"].refuse(
            f"it, `env` or `cwd` must hold {FOLDER}, which stands for the trial's own folder."
        )
    return FolderStore(program, Hooks(code, "folder"), tables)


def _options(node: Node, server: Mapping[str, Node]) -> ConnectionOptions:
    names = _VARIABLE.findall(read_text(node.file))
    protocol = None
    if "protocol" in server:
        protocol = ValueReader().read(server["protocol"], {"enum": [HANDSHAKE_VERSION, STATELESS_VERSION]})
    return ConnectionOptions(
        secrets={name: _variable(name) or "" for name in names},
        protocol=protocol,
        sampling=server["sampling"].text() if "sampling" in server else None,
        roots=[_root(root, "url" in server) for root in server["roots"].items()] if "roots" in server else [],
    )


def _root(node: Node, is_at_url: bool) -> str:
    folder = _folder(node, TRIAL_FOLDER)
    if is_at_url and folder.startswith(TRIAL_FOLDER):
        raise node.refuse(f"a server at a URL has no {FOLDER}.")
    return folder


def _folder(node: Node, trials_own: str) -> str:
    text = _expanded(node).replace("\\", "/")
    if text.startswith(FOLDER):
        return trials_own + text.removeprefix(FOLDER)
    return str(node.file.parent / Path(text).expanduser())


def _command(node: Node) -> list[str]:
    """Return the words of a server's command. No shell is involved, and a variable's value is never split."""
    if isinstance(node.value, list):
        words = [_expanded(word) for word in node.value]
    else:
        try:
            words = [_expanded(node, word) for word in split_command(node.text())]
        except ValueError as error:
            raise node.refuse(f"{error}.") from None
    if not words:
        raise node.refuse("this must name a program.")
    return _with_program_found(words, node.file.parent)


def split_command(text: str) -> list[str]:
    """Split a command as a POSIX shell does. If it contains a Windows path, backslashes are not escapes."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if re.search(r"\\[\w.{]", _QUOTED.sub("", text)):
        lexer.escape = ""
    return list(lexer)


def _with_program_found(words: list[str], folder: Path) -> list[str]:
    """Resolve the program's path against the suite's folder, on every system. The path may contain unquoted spaces."""
    if Path(words[0]).name == words[0] and shutil.which(words[0]):
        return words
    for length in range(1, len(words) + 1):
        written = " ".join(words[:length])
        for path in (written, written.replace("\\", "/")):
            if Path(path).name != path and os.path.isfile(folder / path):  # noqa: PTH113 (`Path.is_file` raises on a very long name)
                return [str(folder / path), *words[length:]]
    return words


def _variables(node: Node | None) -> dict[str, str]:
    return {name: _expanded(value) for name, value in node.entries().items()} if node else {}


def _variable(name: str) -> str | None:
    if name not in os.environ:
        load_env_file()
    return os.environ.get(name)


def _expanded(node: Node, text: str | None = None) -> str:
    """Return `text`, or else the node's text, with each `${VARIABLE}` replaced by its value."""

    def value(found: re.Match[str]) -> str:
        value = _variable(found[1])
        if value is None:
            raise node.error(f"The variable {found[1]} is not set.")
        return value

    if isinstance(node.value, dict) and list(node.value) in (
        ["database"],
        ["folder"],
        ["now"],
    ):  # To YAML, {name} is a mapping.
        return f"{{{next(iter(node.value))}}}"
    return _VARIABLE.sub(value, node.text() if text is None else text)
