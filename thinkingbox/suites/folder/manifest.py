"""Reads a suite's `suite.yaml`. It runs the code that the manifest declares, and no other."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from types import ModuleType

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.importing import address_in, import_file
from thinkingbox.base.parsing.markdown import without_comments
from thinkingbox.base.parsing.nodes import Node
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.base.parsing.values import Typing, require_format, texts
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.suites.folder.hosts.interface import TaskHost
from thinkingbox.suites.folder.hosts.sandbox_host import SandboxHost

SUITE_FORMAT = 1
NAME = re.compile(r"\w[\w.-]{0,99}")
_OF_A_SERVER = ("name", "role", "policy", "tables")


def read_manifest(file: Path) -> TaskHost:
    document = read_document(file)
    require_format(document, SUITE_FORMAT)
    parts = document.fields("format", "code", "domain", "server", "now", "rows", *_OF_A_SERVER)
    now = moment_in(parts["now"], None) if "now" in parts else None
    if "domain" in parts and (other := parts.get("code") or parts.get("server")):
        raise other.error(f"A suite has an installed domain or {other.name}, and not both.")
    if "server" in parts:
        return _server_ground(document, parts, now)
    for name in parts.keys() & _OF_A_SERVER:
        raise parts[name].error(f"{name} goes with `server`. A domain has its own.")
    if "domain" in parts:
        if (name := parts["domain"].text()) not in plugins.installed("domain"):
            raise parts["domain"].error(unknown("domain", name, plugins.installed("domain")))
        domain: Domain = plugins.load("domain", name)
        return SandboxHost(domain.sandbox, domain, parts.get("rows"), now)
    if "code" not in parts:
        raise document.error("It must name its tools: `code: FILE.py`, `domain: NAME` or a `server`.")
    return _code_ground(parts, now)


def moment_in(node: Node, like: datetime | None) -> datetime:
    """With no zone of its own, it has that of `like`, or else UTC."""
    written = Typing(like.tzinfo if like else UTC).read(node, {"type": "string", "format": "date-time"})
    return datetime.fromisoformat(written)


def _code(node: Node) -> ModuleType:
    file = node.path()
    if file.suffix != ".py" or not file.stem.isidentifier():
        raise node.refuse(f"{file.name} must be a Python file whose name has only letters, digits and _.")
    return import_file(file)


def _code_ground(parts: Mapping[str, Node], now: datetime | None) -> SandboxHost:
    module = _code(parts["code"])
    domain, name = getattr(module, "domain", None), "domain.sandbox"
    if isinstance(domain, Domain):
        sandbox = domain.sandbox
    elif isinstance(found := getattr(module, "sandbox", None), Sandbox):
        sandbox, domain, name = found, None, "sandbox"
    else:
        raise parts["code"].refuse("it must define `sandbox`, a Sandbox, or `domain`, a Domain.")
    _require_new(sandbox.name, parts["code"])
    return SandboxHost(sandbox, domain, parts.get("rows"), now, address_in(module, name))


def _require_new(name: str, node: Node) -> None:
    if not NAME.fullmatch(name):
        raise node.error(f"{name!r} cannot be a domain's name. Use letters, digits, dots, dashes and underscores.")
    if name in plugins.installed("sandbox"):
        raise node.error(
            f"An installed domain is called {name}. Choose another name, or use that one: `domain: {name}`."
        )


def _server_ground(document: Node, parts: Mapping[str, Node], now: datetime | None) -> TaskHost:
    from thinkingbox.suites.folder.hosts.server_host import ServerHost  # The MCP SDK takes a second to import.
    from thinkingbox.suites.folder.server_manifest import SERVER_KEYS, read_store

    name = parts["name"].text() if "name" in parts else re.sub(r"[^\w.-]+", "_", document.file.parent.name)
    _require_new(name, parts.get("name", document))
    role = _instructions(parts)
    if not role:
        raise document.error("A server's suite needs a `role` or a `policy`, which make the system prompt.")
    store = read_store(parts["server"], _code(parts["code"]) if "code" in parts else None, parts.get("tables"))
    return ServerHost(name, role, store, parts["server"].fields(*SERVER_KEYS), parts.get("rows"), now)


def _instructions(parts: Mapping[str, Node]) -> list[str]:
    """The role and the policy as the agent gets them, without their author's comments."""
    written = [(f"{parts['role'].file}, role", text) for text in texts(parts.get("role"))]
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
