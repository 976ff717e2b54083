"""Reads a suite's `suite.yaml`. It runs the code that the manifest declares, and no other."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from thinkingbox.base import plugins
from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.importing import import_address, import_file, python_file
from thinkingbox.base.parsing.markdown import without_comments
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.base.parsing.values import read_texts, require_format
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.suites.folder.clocks import SuiteClock, read_suite_clock
from thinkingbox.suites.folder.suite_rules import CHECK_FILE, CHECK_KEYS, SuiteRules, read_suite_rules
from thinkingbox.suites.folder.toolsets.sandbox import SandboxToolset

if TYPE_CHECKING:
    from thinkingbox.suites.folder.toolsets.server import ServerToolset

SUITE_FORMAT = 1
NAME_PATTERN = re.compile(r"\w[\w.-]{0,99}")
_SERVER_ONLY_KEYS = ("name", "role", "policy", "tables")
_KEYS = (
    "format",
    "code",
    "domain",
    "server",
    "now",
    "rows",
    "rubrics",
    "truthful",
    *CHECK_KEYS,
    CHECK_FILE,
    *_SERVER_ONLY_KEYS,
)


@dataclass
class ManifestParts:
    """What could be read of a manifest. A part is None only if the manifest has an error."""

    toolset: "SandboxToolset | ServerToolset | None" = None
    rules: SuiteRules | None = None

    def complete_toolset(self) -> "SandboxToolset | ServerToolset":
        assert self.toolset is not None
        assert self.rules is not None
        self.toolset.rules = self.rules
        return self.toolset


def read_manifest(file: Path) -> "SandboxToolset | ServerToolset":
    errors = ErrorCollector()
    found = read_manifest_parts(file, None, errors)
    errors.raise_any()
    return found.complete_toolset()


def read_manifest_parts(file: Path, today: date | None, errors: ErrorCollector) -> ManifestParts:
    """`today` is the day that relative dates count from, if that is not the real one."""
    found = ManifestParts()
    try:
        document = read_document(file)
        require_format(document, SUITE_FORMAT)
        parts = document.fields(*_KEYS, errors=errors)
    except InputError as error:
        errors.add(error)
        return found
    clock = read_suite_clock(None, today)
    with errors:
        clock = read_suite_clock(parts.get("now"), today)
    if not any(document.misspells(name, _KEYS) for name in ("code", "domain", "server", "role", "policy")):
        with errors:
            found.toolset = _toolset(document, parts, clock, errors)
    if not document.misspells(CHECK_FILE, _KEYS):
        with errors:
            found.rules = read_suite_rules(parts)
    return found


def data_files_of(manifest: Path) -> list[Path]:
    """Return the places of a valid manifest's policy, rows and API description, which may lie outside its folder."""
    parts = read_document(manifest).fields(*_KEYS)
    nodes = []
    if "rows" in parts and isinstance(parts["rows"].value, dict):
        nodes += [item for table in parts["rows"].value.values() for item in table.items()]
    if "policy" in parts:
        nodes.append(parts["policy"])
    if "server" in parts:
        nodes += [node for key, node in parts["server"].entries().items() if match_name(key, ["openapi"])]
    return [node.place() for node in nodes if isinstance(node.value, str)]


def _toolset(
    document: Node, parts: Mapping[str, Node], clock: SuiteClock, errors: ErrorCollector
) -> "SandboxToolset | ServerToolset":
    other = parts.get("code") or parts.get("server")
    if "domain" in parts and other:
        raise other.error(f"A suite has an installed domain or {other.name}, and not both.")
    if "server" in parts:
        return _server_toolset(document, parts, clock)
    for name in parts.keys() & _SERVER_ONLY_KEYS:
        errors.add(parts[name].error(f"{name} goes with `server`. A domain has its own."))
    if "domain" in parts:
        name = parts["domain"].text()
        if name not in plugins.installed("domain"):
            raise parts["domain"].error(unknown_name_message("domain", name, plugins.installed("domain")))
        domain: Domain = plugins.load("domain", name)
        return SandboxToolset(domain.sandbox, domain, parts.get("rows"), clock)
    if "code" not in parts:
        raise document.error("It must name its tools: `code: FILE.py`, `domain: NAME` or a `server`.")
    return _code_toolset(parts, clock)


def _import_code(node: Node) -> ModuleType:
    return import_file(python_file(node))


def _code_toolset(parts: Mapping[str, Node], clock: SuiteClock) -> SandboxToolset:
    module = _import_code(parts["code"])
    domain = getattr(module, "domain", None)
    sandbox = getattr(module, "sandbox", None)
    if isinstance(domain, Domain):
        sandbox = domain.sandbox
        name = "domain.sandbox"
    elif isinstance(sandbox, Sandbox):
        domain = None
        name = "sandbox"
    else:
        raise parts["code"].refuse("it must define `sandbox`, a Sandbox, or `domain`, a Domain.")
    _require_unused_name(sandbox.name, parts["code"])
    return SandboxToolset(sandbox, domain, parts.get("rows"), clock, import_address(module, name))


def _require_unused_name(name: str, node: Node) -> None:
    if not NAME_PATTERN.fullmatch(name):
        raise node.error(f"{name!r} cannot be a domain's name. Use letters, digits, dots, dashes and underscores.")
    if name in plugins.installed("sandbox"):
        raise node.error(
            f"An installed domain is called {name}. Choose another name, or use that one: `domain: {name}`."
        )


def _server_toolset(document: Node, parts: Mapping[str, Node], clock: SuiteClock) -> "ServerToolset":
    from thinkingbox.suites.folder.server_manifest import SERVER_KEYS, read_store
    from thinkingbox.suites.folder.toolsets.server import ServerToolset  # The MCP SDK takes a second to import.

    errors = ErrorCollector()
    with errors:
        name = parts["name"].text() if "name" in parts else re.sub(r"[^\w.-]+", "_", document.file.parent.name)
        _require_unused_name(name, parts.get("name", document))
    with errors:
        role = _instructions(parts)
        if not role:
            raise document.error("A server's suite needs a `role` or a `policy`, which make the system prompt.")
    with errors:
        code = _import_code(parts["code"]) if "code" in parts else None
        store = read_store(parts["server"], code, parts.get("tables"))
        if store.is_told_the_time and "now" not in parts:
            raise parts["server"].error("To pass the time to the server, give `now` in the suite.")
    errors.raise_any()
    return ServerToolset(name, role, store, parts["server"].fields(*SERVER_KEYS), parts.get("rows"), clock)


def _instructions(parts: Mapping[str, Node]) -> list[str]:
    """Return the role and the policy as the agent gets them, without their author's comments."""
    written = [(f"{parts['role'].file}, role", text) for text in read_texts(parts.get("role"))]
    if "policy" in parts:
        file = parts["policy"].path()
        written.append((str(file), read_text(file)))
    paragraphs = []
    for place, text in written:
        try:
            paragraphs.append(without_comments(text).strip())
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
    return [paragraph for paragraph in paragraphs if paragraph]
