"""Choosing among tasks by name, and spreading a limit over them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Protocol, TypeVar

from thinkingbox.errors import InputError, unknown
from thinkingbox.terminal.output import note


class Listed(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def domain_name(self) -> str: ...

    @property
    def workflow(self) -> str: ...

    @property
    def position(self) -> str:
        """The numbered id that also selects it, if it has one besides its own."""


@dataclass(frozen=True)
class Listing:
    id: str
    domain_name: str
    workflow: str
    position: str = ""


L = TypeVar("L", bound=Listed)
_MOST_NAMED = 3


def chosen(tasks: list[L], patterns: Sequence[str], domains: Sequence[str], limit: int | None, place: str) -> list[str]:
    for domain in domains:
        if domain not in (known := {task.domain_name for task in tasks}):
            raise InputError(f"In {place}: {unknown('domain', domain, known)}")
    tasks = [task for task in tasks if not domains or task.domain_name in domains]
    for pattern in patterns:
        if not matching(tasks, [pattern]):
            names = [name for task in tasks for name in (task.id, task.workflow)]
            raise InputError(f"In {place}: {unknown('task', pattern, names, ' ')}")
    note_positions(tasks, patterns)
    tasks = matching(tasks, patterns or ["*"])
    return [task.id for task in (tasks if limit is None else spread_out(tasks)[:limit])]


def matching(tasks: list[L], patterns: Iterable[str]) -> list[L]:
    """Those whose id, position or workflow matches any glob."""
    ids = {task.id for pattern in patterns for task in _matching_one(tasks, pattern)}
    return [task for task in tasks if task.id in ids]


def _matching_one(tasks: list[L], pattern: str) -> list[L]:
    """Positions are tried first, so that `shop-*1` does not also select the derived ids that happen to end in 1."""
    by_position = [task for task in tasks if _fits(pattern, task.position or task.id, task.workflow)]
    return by_position or _by_own_id(tasks, pattern)


def _by_own_id(tasks: list[L], pattern: str) -> list[L]:
    return [task for task in tasks if _fits(pattern, task.id, task.workflow)]


def _fits(pattern: str, *names: str) -> bool:
    return any(fnmatchcase(name, pattern) for name in names)


def note_positions(tasks: list[L], patterns: Iterable[str]) -> None:
    """Tell the user the stable ids of the tasks that a pattern selects by position."""
    for pattern in patterns:
        found = _matching_one(tasks, pattern)
        if found != _by_own_id(tasks, pattern):
            ids = ", ".join(task.id for task in found[:_MOST_NAMED]) + (" and more" if len(found) > _MOST_NAMED else "")
            note(f"{pattern} is now {ids}. Numbers shift when a variant is added or removed, and these ids do not.")


def spread_out(tasks: list[L]) -> list[L]:
    """An order that goes round the domains, and within each round its workflows."""
    by_domain = _groups(tasks, lambda task: task.domain_name)
    return _deal(_deal(_groups(group, lambda task: task.workflow)) for group in by_domain)


def _groups(tasks: Iterable[L], key: Callable[[L], str]) -> list[list[L]]:
    groups: dict[str, list[L]] = {}
    for task in tasks:
        groups.setdefault(key(task), []).append(task)
    return list(groups.values())


def _deal(piles: Iterable[list[L]]) -> list[L]:
    """One from each pile in turn."""
    return [item for layer in zip_longest(*piles) for item in layer if item is not None]
