"""Finds what installed packages provide through entry points. The built-in domains and checks are found the same way."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from thinkingbox.base.errors import InputError, unknown_name_message

Kind = Literal["sandbox", "domain", "check", "suite", "suite kind"]

_GROUPS = {
    "sandbox": "thinkingbox.sandboxes",
    "domain": "thinkingbox.domains",
    "check": "thinkingbox.checks",
    "suite": "thinkingbox.suites",
    "suite kind": "thinkingbox.suite_kinds",
}


@cache
def installed(kind: Kind) -> dict[str, EntryPoint]:
    """Return the entry points of one kind by name, without importing them."""
    return {point.name: point for point in sorted(entry_points(group=_GROUPS[kind]), key=lambda point: point.name)}


@cache
def load(kind: Kind, name: str) -> Any:
    if name not in installed(kind):
        raise InputError(unknown_name_message(kind, name, installed(kind)))
    return installed(kind)[name].load()


def find(kind: Kind, name: str) -> Any:
    """Load an entry point, or return None if none has that name."""
    return load(kind, name) if name in installed(kind) else None
