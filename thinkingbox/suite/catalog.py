"""Finds and selects tasks without building them, and builds them on demand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import TypeVar

from thinkingbox import plugins
from thinkingbox.errors import InputError, unknown
from thinkingbox.processes import spread
from thinkingbox.records.task import Task
from thinkingbox.suite.building import PUBLIC, build
from thinkingbox.suite.cache import cached, is_cached
from thinkingbox.suite.domain import Domain, Slot

T = TypeVar("T")

SUITES = ("core",)
_WORTH_WORKERS = 24
"""Below this many tasks to build, starting processes costs more than it saves."""


def domain_named(name: str) -> Domain:
    domain: Domain = plugins.load("domain", name)
    return domain


def all_domains() -> list[Domain]:
    return [domain_named(name) for name in plugins.installed("domain")]


def slot_of(task_id: str) -> Slot:
    name = task_id.rpartition("-")[0]
    if name in plugins.installed("domain") and task_id in domain_named(name).slots:
        return domain_named(name).slots[task_id]
    raise InputError(_no_such_task(task_id, all_domains()))


def task_ids(
    patterns: Sequence[str] = (), *, domains: Sequence[str] = (), limit: int | None = None, suite: str = "core"
) -> list[str]:
    """The tasks whose id or workflow matches any glob. `limit` takes the first of an order that spreads over domains,
    and within each over workflows."""
    if suite not in SUITES:
        raise InputError(unknown("suite", suite, SUITES))
    chosen = [domain_named(name) for name in dict.fromkeys(domains)] or all_domains()
    slots = [slot for domain in chosen for slot in domain.slots.values()]
    for pattern in patterns:
        if not any(_matches(slot, pattern) for slot in slots):
            raise InputError(_no_such_task(pattern, chosen))
    slots = [slot for slot in slots if not patterns or any(_matches(slot, pattern) for pattern in patterns)]
    if limit is not None:
        by_domain = _groups(slots, lambda slot: slot.domain.name)
        slots = _deal(_deal(_groups(group, lambda slot: slot.scenario.workflow)) for group in by_domain)[:limit]
    return [slot.id for slot in slots]


def load_task(task_id: str) -> Task:
    """A task by its id, such as `retail-017`."""
    slot = slot_of(task_id)
    return cached(slot.domain, f"{PUBLIC}/{task_id}", lambda: build(slot))


def load_tasks(ids: Sequence[str], workers: int = 1) -> Iterator[Task]:
    missing = [task_id for task_id in ids if not is_cached(slot_of(task_id).domain, f"{PUBLIC}/{task_id}")]
    if workers == 1 or len(missing) < _WORTH_WORKERS:
        return map(load_task, ids)
    return spread(load_task, ids, workers)


def _matches(slot: Slot, pattern: str) -> bool:
    return fnmatchcase(slot.id, pattern) or fnmatchcase(slot.scenario.workflow, pattern)


def _no_such_task(name: str, domains: list[Domain]) -> str:
    prefix, _, number = name.rpartition("-")
    ids = [task_id for domain in domains for task_id in domain.slots]
    if number.isdecimal() and (padded := f"{prefix.lower()}-{number.zfill(3)}") in ids:
        return f"Unknown task {name!r}. Did you mean {padded!r}?"
    if any(name == domain.name for domain in domains):
        return f"Unknown task {name!r}. Did you mean --domain {name}?"
    workflows = [scenario.workflow for domain in domains for scenario in domain.scenarios]
    return unknown("task", name, [*ids, *workflows], "`thinkingbox tasks` lists them.")


def _groups(slots: Iterable[Slot], key: Callable[[Slot], str]) -> list[list[Slot]]:
    groups: dict[str, list[Slot]] = {}
    for slot in slots:
        groups.setdefault(key(slot), []).append(slot)
    return list(groups.values())


def _deal(piles: Iterable[list[T]]) -> list[T]:
    """One from each pile in turn."""
    return [item for layer in zip_longest(*piles) for item in layer if item is not None]
