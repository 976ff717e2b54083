"""Finds and selects tasks without building them, and builds them on demand."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice

from thinkingbox import plugins
from thinkingbox.errors import InputError, unknown
from thinkingbox.processes import spread
from thinkingbox.records.task import Task
from thinkingbox.suite.building import Draw, build
from thinkingbox.suite.cache import cached, folder_of, is_cached
from thinkingbox.suite.domain import Domain, Slot
from thinkingbox.suite.manifest import CORE as CORE
from thinkingbox.suite.manifest import manifest_of
from thinkingbox.suite.selection import matching, spread_out

TRAIN = "train"
TRAINING_SETTINGS = 4
"""Policies with different figures for each domain and seed. Each has its own background rows, and is kept in memory."""
_TRAINING_ID = re.compile(r"(?P<domain>.+)-train-(?P<seed>0|[1-9][0-9]{0,19})-(?P<number>[1-9][0-9]{0,29})")
_WORTH_WORKERS = 24
"""Below this many tasks to build, starting processes costs more than it saves."""


def domain_named(name: str) -> Domain:
    domain: Domain = plugins.load("domain", name)
    return domain


def all_domains() -> list[Domain]:
    return [domain_named(name) for name in plugins.installed("domain")]


def task_ids(patterns: Sequence[str], suite: str, domains: Sequence[str], limit: int | None, seed: int) -> list[str]:
    if patterns and all(map(_TRAINING_ID.fullmatch, patterns)):
        return [draw_of(task_id).id for task_id in dict.fromkeys(patterns)][:limit]
    names = list(domains or manifest_of(CORE if suite == TRAIN else suite).domains)
    is_open = suite in (CORE, TRAIN)  # The first is only the default, so another suite's domains and ids may be named.
    if not is_open and (strays := [name for name in names if name not in manifest_of(suite).domains]):
        raise InputError(f"In {suite}: {unknown('domain', strays[0], manifest_of(suite).domains)}")
    # Importing a domain takes time, so leave out those that the patterns rule out.
    known = dict.fromkeys([*names, *(plugins.installed("domain") if is_open and not domains else ())])
    named = [name for name in known if any(pattern.startswith(f"{name}-") for pattern in patterns)]
    if patterns and all(pattern.startswith(tuple(f"{name}-" for name in named)) for pattern in patterns):
        names = named
    chosen = [domain_named(name) for name in names]
    slots = [slot for domain in chosen for slot in domain.slots.values()]
    for pattern in patterns:
        if not matching(slots, [pattern]):
            raise InputError(_no_such_task(pattern, chosen))
    slots = matching(slots, patterns or ["*"])
    if suite == TRAIN:
        return _training_ids(slots, limit, seed)
    return [slot.id for slot in (slots if limit is None else spread_out(slots)[:limit])]


def draw_of(task_id: str, fresh: str | int | None = None) -> Draw:
    if training := _TRAINING_ID.fullmatch(task_id):
        if fresh is not None:
            raise InputError("Training tasks have no fresh twins. Draw others with another --seed.")
        slots = domain_named(training["domain"]).training_slots
        lap, place = divmod(int(training["number"]) - 1, len(slots))
        seed = f"train/{training['seed']}"
        return Draw(task_id, slots[place], f"{seed}/setting-{(lap + place) % TRAINING_SETTINGS}", f"{seed}/{lap}")
    name = task_id.rpartition("-")[0]
    if name not in plugins.installed("domain") or task_id not in domain_named(name).slots:
        raise InputError(_no_such_task(task_id, all_domains()))
    return Draw.of(domain_named(name).slots[task_id], fresh)


def load_task(task_id: str, *, fresh: str | int | None = None) -> Task:
    draw = draw_of(task_id, fresh)
    if not _worth_caching(draw):
        return build(draw)
    return cached(folder_of(draw.slot.domain), draw.key, lambda: build(draw))


def load_tasks(ids: Sequence[str], fresh: str | None = None, workers: int = 1) -> Iterator[Task]:
    missing = (d for d in (draw_of(i, fresh) for i in ids) if not is_cached(folder_of(d.slot.domain), d.key))
    many = len(list(islice(missing, _WORTH_WORKERS))) == _WORTH_WORKERS
    return spread(partial(load_task, fresh=fresh), ids, workers if many else 1)


def _worth_caching(draw: Draw) -> bool:
    """Training tasks have no end, and would fill the disk."""
    return draw.id == draw.slot.id


def _training_ids(slots: list[Slot], limit: int | None, seed: int) -> list[str]:
    """Lap after lap over the variants."""
    if limit is None or seed < 0:
        raise InputError("The suite train has no end: say how many tasks with -n, and give a --seed of 0 or more.")
    if not (slots := spread_out([slot for slot in slots if not slot.held_out])):
        raise InputError("Those workflows are held out, so training never draws them.")
    return list(islice((training_id(slot, seed, lap) for lap in count() for slot in slots), limit))


def training_id(slot: Slot, seed: int, lap: int) -> str:
    """Its number gives its variant and its lap."""
    slots = slot.domain.training_slots
    return f"{slot.domain.name}-train-{seed}-{lap * len(slots) + slots.index(slot) + 1}"


def _no_such_task(name: str, domains: list[Domain]) -> str:
    prefix, _, number = name.rpartition("-")
    ids = [task_id for domain in domains for task_id in domain.slots]
    if number.isdecimal() and (padded := f"{prefix.lower()}-{number.zfill(3)}") in ids:
        return f"Unknown task {name!r}. Did you mean {padded!r}?"
    for installed in plugins.installed("domain"):
        if installed == name or (installed == prefix and all(domain.name != prefix for domain in domains)):
            return f"Unknown task {name!r} in this selection. Did you mean --domain {installed}?"
    for other in (other for other in all_domains() if other not in domains):
        if any(scenario.workflow == name for scenario in other.scenarios):
            return f"Unknown task {name!r} in this selection. Did you mean --domain {other.name}?"
    workflows = [scenario.workflow for domain in domains for scenario in domain.scenarios]
    return unknown("task", name, [*ids, *workflows], "`thinkingbox tasks` lists them.")
