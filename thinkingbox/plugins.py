"""Finds sandboxes, domains, checks and suites through entry points: ours in the same way as anyone else's."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from thinkingbox.errors import InputError, unknown

Kind = Literal["sandbox", "domain", "check", "suite"]

_GROUPS = {
    "sandbox": "thinkingbox.sandboxes",
    "domain": "thinkingbox.domains",
    "check": "thinkingbox.checks",
    "suite": "thinkingbox.suites",
}


@cache
def installed(kind: Kind) -> dict[str, EntryPoint]:
    return {point.name: point for point in sorted(entry_points(group=_GROUPS[kind]), key=lambda point: point.name)}


@cache
def load(kind: Kind, name: str) -> Any:
    if name not in installed(kind):
        raise InputError(unknown(kind, name, installed(kind)))
    return installed(kind)[name].load()
