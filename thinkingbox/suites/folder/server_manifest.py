"""Reads the section `server` of a suite's `suite.yaml`."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from urllib.parse import urlsplit

from thinkingbox.base.error_lists import ErrorCollector, read_each
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.text_files import load_env_file, read_text
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.episode.backends.external.database.address import DatabaseAddress
from thinkingbox.episode.backends.external.database.store import DatabaseStore
from thinkingbox.episode.backends.external.hooked_store import FolderStore, Hooks, UrlStore
from thinkingbox.episode.backends.external.rest.api import RestApi
from thinkingbox.episode.backends.external.rest.connection import RestServer
from thinkingbox.episode.backends.external.rest.document import download_description, is_url, read_description
from thinkingbox.episode.backends.external.sqlite.store import SqliteStore
from thinkingbox.episode.backends.external.stdio_server import DATABASE, FOLDER, NOW, StdioServer
from thinkingbox.episode.backends.external.store_interface import Store
from thinkingbox.episode.backends.external.url_server import Connect, UrlServer, connect_over_mcp
from thinkingbox.episode.mcp.client.options import HANDSHAKE_VERSION, STATELESS_VERSION, TRIAL_FOLDER, ConnectionOptions
from thinkingbox.suites.folder.toolsets.tool_selection import apply_to_api

_OF_ANY_SERVER = ("tools", "instructions", "answers", "sampling", "roots", "protocol")
SERVER_KEYS = ("command", "database", "env", "cwd", "url", "headers", "openapi", "wait", *_OF_ANY_SERVER)
_LONGEST_WAIT = 60
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_QUOTED = re.compile(r"""'[^']*'|"(?!\\\\\w)(?:[^"\\]|\\.)*\"""")


def read_store(node: Node, code: ModuleType | None, tables: Node | None) -> Store:
    """Return the kind of store that the section describes: a URL, a SQLite file or a folder."""
    errors = ErrorCollector()
    server = node.fields(*SERVER_KEYS, errors=errors)
    if not any(node.misspells(name, SERVER_KEYS) for name in ("command", "database", "url", "env", "cwd", "openapi")):
        with errors:
            store = _store(replace(node, value=server), server, code, tables)
    errors.raise_any()
    return store


def _store(node: Node, server: Mapping[str, Node], code: ModuleType | None, tables: Node | None) -> Store:
    options = _options(node, server)
    if "url" in server:
        node.fields("headers", "openapi", "database", "wait", *_OF_ANY_SERVER, required=["url"])
        return _store_at_url(server, options, code, tables)
    if "openapi" in server:
        raise node.refuse("'url' is missing. Give your test server's address, which is never taken from `openapi`.")
    node.fields("database", "env", "cwd", *_OF_ANY_SERVER, required=["command"])
    program = _program(node, server, options)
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


def _program(node: Node, server: Mapping[str, Node], options: ConnectionOptions) -> StdioServer:
    errors = ErrorCollector()
    with errors:
        command = _command(server["command"])
    with errors:
        environment = _variables(server.get("env"))
    with errors:
        start_in = _folder(server["cwd"], FOLDER) if "cwd" in server else str(node.file.parent)
    if "database" in server:
        with errors:
            server["database"].path()
    errors.raise_any()
    return StdioServer(command, environment, start_in, options)


def _store_at_url(
    server: Mapping[str, Node], options: ConnectionOptions, code: ModuleType | None, tables: Node | None
) -> Store:
    errors = ErrorCollector()
    with errors:
        urls = list(dict.fromkeys(_expanded(url) for url in server["url"].items()))
        if not urls or not all(map(_is_address, urls)):
            raise server["url"].refuse("this must begin with http:// or https://.")
        if "openapi" in server and any(re.search(r"[?#]|://[^/]*@", url) for url in urls):
            raise server["url"].refuse("a REST API's address has no ?, # or password. Put credentials in `headers`.")
    with errors:
        headers = _variables(server.get("headers"))
        for name, value in headers.items():
            if not (
                re.fullmatch(r"[\w.!#$%&'*+^`|~-]+", name, re.ASCII) and value.isascii() and value.strip().isprintable()
            ):
                raise server["headers"].refuse(f"{name} may hold only printable ASCII characters.")
        headers = {name: value.strip() for name, value in headers.items()}
    with errors:
        databases = [_database(each) for each in server["database"].items()] if "database" in server else []
    errors.raise_any()
    connect: Connect = _rest_server(server, urls, headers).connect if "openapi" in server else connect_over_mcp
    at_url = UrlServer(urls, headers, options, connect)
    if not databases:
        if not code:
            raise server["url"].error(
                "A server at a URL needs `database`, the address of its PostgreSQL or SQLite database. Any other store "
                "needs `code: FILE.py`, which defines reset and snapshot."
            )
        return _waiting(UrlStore(at_url, Hooks(code, "url"), tables), server.get("wait"))
    if code and (hasattr(code, "reset") or hasattr(code, "snapshot")):
        raise server["database"].error("A server has a `database` or the hooks reset and snapshot, and not both.")
    if len(databases) != len(urls):
        raise server["database"].refuse(f"list one database for each `url`, of which there are {len(urls)}.")
    return _waiting(DatabaseStore(at_url, dict(zip(urls, databases, strict=True)), tables), server.get("wait"))


def _waiting(store: Store, node: Node | None) -> Store:
    if node:
        store.pause = ValueReader().read(node, {"type": "number"})
        if not 0 <= store.pause <= _LONGEST_WAIT:
            raise node.refuse(f"this must be from 0 to {_LONGEST_WAIT} seconds.")
    return store


def _is_address(text: str) -> bool:
    try:
        return is_url(text) and bool(urlsplit(text).hostname) and urlsplit(text).port != 0
    except ValueError:
        return False


def _database(node: Node) -> DatabaseAddress:
    """A relative path in a variable starts from the current folder, as it does for the service that shares it."""
    text = _expanded(node)
    try:
        return DatabaseAddress.parse(text, node.file.parent if text == node.text() else Path.cwd())
    except ValueError as error:
        raise node.refuse(str(error)) from None


def _rest_server(server: Mapping[str, Node], urls: list[str], headers: dict[str, str]) -> RestServer:
    node = server["openapi"]
    errors = ErrorCollector()
    for key in server.keys() & {"answers", "sampling", "roots", "protocol"}:
        errors.add(server[key].error(f"{key} is for an MCP server, and not for a REST API."))
    with errors:
        place = _expanded(node)
        description = None if is_url(place) else read_description(replace(node, value=place).path())
    errors.raise_any()

    def load_api() -> RestApi:
        """Only the test server is sent the suite's headers."""
        is_test_server = any(urlsplit(url)[:2] == urlsplit(place)[:2] for url in urls)
        sent = {name: value for name, value in headers.items() if is_test_server and NOW not in value}
        try:
            found = description or download_description(place, sent, node.text())
        except InputError as error:
            raise node.error(str(error)) from None
        api = RestApi(found, headers)
        apply_to_api(server.get("tools"), api)
        return api

    return RestServer(load_api)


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
    entries = node.entries() if node else {}
    return dict(zip(entries, read_each(_expanded, entries.values()), strict=True))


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

    # To YAML, {name} is a mapping.
    if isinstance(node.value, dict) and list(node.value) in (["database"], ["folder"], ["now"]):
        return f"{{{next(iter(node.value))}}}"
    return _VARIABLE.sub(value, node.text() if text is None else text)
