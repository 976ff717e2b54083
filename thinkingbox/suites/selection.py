"""Selects tasks by pattern, domain and level, and spreads a limit evenly over them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Protocol, TypeVar

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.terminal.output import print_note


class ListedTask(Protocol):
    """What selection needs to know of a task, which a suite can tell without building it."""

    @property
    def id(self) -> str: ...

    @property
    def domain_name(self) -> str: ...

    @property
    def workflow(self) -> str: ...

    @property
    def level(self) -> int | None: ...


@dataclass(frozen=True)
class TaskListing:
    id: str
    domain_name: str
    workflow: str
    level: int | None = None


L = TypeVar("L", bound=ListedTask)
Positions = Mapping[str, str]
"""The position, such as `shop-001`, of each task id that no manifest numbers. A position selects its task too."""
_MAX_NAMED = 3


def select_ids(
    tasks: list[L],
    patterns: Sequence[str],
    domains: Sequence[str],
    levels: Sequence[int],
    limit: int | None,
    place: str,
    positions: Positions,
) -> list[str]:
    """Return the ids of the selected tasks. `place` names the suite in errors."""
    known = {task.domain_name for task in tasks}
    for domain in domains:
        if domain not in known:
            raise InputError(f"In {place}: {unknown_name_message('domain', domain, known)}")
    tasks = [task for task in tasks if not domains or task.domain_name in domains]
    for pattern in patterns:
        if not tasks_matching(tasks, [pattern], positions):
            names = [name for task in tasks for name in (positions.get(task.id, task.id), task.workflow)]
            raise InputError(f"In {place}: {unknown_name_message('task', pattern, names, ' ')}")
    note_positions(tasks, patterns, positions)
    tasks = tasks_at_levels(tasks_matching(tasks, patterns or ["*"], positions), levels, place)
    return [task.id for task in (tasks if limit is None else in_balanced_order(tasks)[:limit])]


def tasks_at_levels(tasks: list[L], levels: Sequence[int], place: str) -> list[L]:
    """Return the tasks that have one of the levels, or all if none is given. Each level must have a task."""
    if not levels:
        return tasks
    known = sorted({task.level for task in tasks if task.level is not None})
    if not known:
        raise InputError(
            f"In {place}: these tasks have no levels. Only live tasks do, such as those of the suite live."
        )
    for level in levels:
        if level not in known:
            raise InputError(
                f"In {place}: none of these tasks has level {level}. They have {', '.join(map(str, known))}."
            )
    return [task for task in tasks if task.level in levels]


def tasks_matching(tasks: list[L], patterns: Iterable[str], positions: Positions) -> list[L]:
    """Return the tasks whose position, id or workflow matches any glob.

    Positions are tried first, so that `shop-*1` does not also select the derived ids that happen to end in 1.
    """
    ids: set[str] = set()
    for pattern in patterns:
        ids.update(_ids_matching(tasks, pattern, positions) or _ids_matching(tasks, pattern, {}))
    return [task for task in tasks if task.id in ids]


def _ids_matching(tasks: list[L], pattern: str, positions: Positions) -> list[str]:
    return [
        task.id
        for task in tasks
        if fnmatchcase(positions.get(task.id, task.id), pattern) or fnmatchcase(task.workflow, pattern)
    ]


def note_positions(tasks: list[L], patterns: Iterable[str], positions: Positions) -> None:
    """Tell the user the stable ids of the tasks that a pattern selects by position."""
    if not positions:
        return
    for pattern in patterns:
        ids = _ids_matching(tasks, pattern, positions)
        if ids and ids != _ids_matching(tasks, pattern, {}):
            named = ", ".join(ids[:_MAX_NAMED]) + (" and more" if len(ids) > _MAX_NAMED else "")
            print_note(
                f"{pattern} is now {named}. Numbers shift when a variant is added or removed, and these ids do not."
            )


def in_balanced_order(tasks: list[L]) -> list[L]:
    """Order the tasks so that any prefix is balanced over the domains, and over the workflows of each."""
    by_domain = _groups(tasks, lambda task: task.domain_name)
    return _interleave(_interleave(_groups(group, lambda task: task.workflow)) for group in by_domain)


def _groups(tasks: Iterable[L], key: Callable[[L], str]) -> list[list[L]]:
    groups: dict[str, list[L]] = {}
    for task in tasks:
        groups.setdefault(key(task), []).append(task)
    return list(groups.values())


def _interleave(piles: Iterable[list[L]]) -> list[L]:
    """Take one item from each pile in turn."""
    return [item for layer in zip_longest(*piles) for item in layer if item is not None]
