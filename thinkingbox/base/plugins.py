"""Finds sandboxes, domains, checks and suites through entry points: ours in the same way as anyone else's.

A suite that is not installed mounts what it brings, in each process that opens it.
"""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from thinkingbox.base.errors import InputError, unknown

Kind = Literal["sandbox", "domain", "check", "suite", "server"]

_GROUPS = {
    "sandbox": "thinkingbox.sandboxes",
    "domain": "thinkingbox.domains",
    "check": "thinkingbox.checks",
    "suite": "thinkingbox.suites",
}
_mounted: dict[tuple[Kind, str], tuple[Any, str]] = {}


@cache
def installed(kind: Kind) -> dict[str, EntryPoint]:
    points = entry_points(group=_GROUPS[kind]) if kind in _GROUPS else ()
    return {point.name: point for point in sorted(points, key=lambda point: point.name)}


def mount(kind: Kind, name: str, value: object, address: str = "") -> None:
    """It takes the place of whatever was mounted under that name."""
    _mounted.pop(("sandbox", name), None)
    _mounted[kind, name] = value, address


def has(kind: Kind, name: str) -> bool:
    return (kind, name) in _mounted or name in installed(kind)


def load(kind: Kind, name: str) -> Any:
    return _mounted[kind, name][0] if (kind, name) in _mounted else _load(kind, name)


def address_of(kind: Kind, name: str) -> str:
    """By which `importing.resolve` finds it in another process."""
    return _mounted[kind, name][1] if (kind, name) in _mounted else installed(kind)[name].value


@cache
def _load(kind: Kind, name: str) -> Any:
    if name not in installed(kind):
        raise InputError(unknown(kind, name, installed(kind)))
    return installed(kind)[name].load()
