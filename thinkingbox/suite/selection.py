"""Choosing among tasks by name, and spreading a limit over them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Protocol, TypeVar

from thinkingbox.errors import InputError, unknown


class Listed(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def domain_name(self) -> str: ...

    @property
    def workflow(self) -> str: ...


@dataclass(frozen=True)
class Listing:
    id: str
    domain_name: str
    workflow: str


L = TypeVar("L", bound=Listed)


def chosen(tasks: list[L], patterns: Sequence[str], domains: Sequence[str], limit: int | None, place: str) -> list[str]:
    for domain in domains:
        if domain not in (known := {task.domain_name for task in tasks}):
            raise InputError(f"In {place}: {unknown('domain', domain, known)}")
    tasks = [task for task in tasks if not domains or task.domain_name in domains]
    for pattern in patterns:
        if not matching(tasks, [pattern]):
            names = [name for task in tasks for name in (task.id, task.workflow)]
            raise InputError(f"In {place}: {unknown('task', pattern, names, ' ')}")
    tasks = matching(tasks, patterns or ["*"])
    return [task.id for task in (tasks if limit is None else spread_out(tasks)[:limit])]


def matching(tasks: list[L], patterns: Iterable[str]) -> list[L]:
    """Those whose id or workflow matches any glob."""
    return [task for task in tasks if any(fnmatchcase(task.id, p) or fnmatchcase(task.workflow, p) for p in patterns)]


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
