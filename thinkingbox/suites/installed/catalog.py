"""Finds and selects the tasks of installed domains without building them, and builds them on demand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.processes import parallel_map
from thinkingbox.base.records.task import Task
from thinkingbox.base.token_estimates import TokenLength
from thinkingbox.domain.generation.build_task import Draw, build_from_draw
from thinkingbox.domain.generation.domain import Domain, Slot
from thinkingbox.domain.generation.manifest import CORE as CORE
from thinkingbox.domain.generation.manifest import is_in_subset, listings_of, load_manifest, whole_suite
from thinkingbox.domain.generation.task_ids import UNKNOWN_VARIANT
from thinkingbox.domain.generation.training_ids import TRAINING_ID, training_draw, training_id
from thinkingbox.suites.interface import TASKS_WORTH_WORKERS
from thinkingbox.suites.selection import in_balanced_order, note_positions, tasks_at_levels, tasks_matching
from thinkingbox.suites.task_cache import domain_cache_folder, is_cached, load_or_build

TRAIN = "train"
LIVE = "live"


def domain_named(name: str) -> Domain:
    domain: Domain = plugins.load("domain", name)
    return domain


def all_domains() -> list[Domain]:
    return [domain_named(name) for name in plugins.installed("domain")]


def task_ids(
    patterns: Sequence[str], suite: str, domains: Sequence[str], levels: Sequence[int], limit: int | None, seed: int
) -> list[str]:
    if patterns and all(map(TRAINING_ID.fullmatch, patterns)):
        draws = [draw_of(task_id) for task_id in dict.fromkeys(patterns)]
        at_levels = set(tasks_at_levels([draw.slot for draw in draws], levels, suite))
        return [draw.id for draw in draws if draw.slot in at_levels][:limit]
    if (
        suite == TRAIN and levels and not domains
    ):  # Only live tasks have levels, and `train` otherwise draws from `core`.
        domains = list(load_manifest(LIVE).domains)
    chosen = [domain_named(name) for name in _domains_to_search(patterns, suite, domains)]
    slots = [slot for domain in chosen for slot in domain.slots.values()]
    positions = {slot.id: slot.position for slot in slots if slot.position}
    patterns = list(map(_with_pinned_id, patterns))
    for pattern in patterns:
        if not tasks_matching(slots, [pattern], positions):
            raise InputError(_no_such_task(pattern, chosen))
    slots = _within_subset(slots, patterns, suite)
    note_positions(slots, patterns, positions)
    slots = tasks_at_levels(tasks_matching(slots, patterns or ["*"], positions), levels, suite)
    if suite == TRAIN:
        return _training_ids(slots, limit, seed)
    return [slot.id for slot in (slots if limit is None else in_balanced_order(slots)[:limit])]


def _within_subset(slots: list[Slot], patterns: Sequence[str], suite: str) -> list[Slot]:
    """Return the slots that the suite has, if it is a subset. Each pattern must still match one."""
    if whole_suite(suite) == suite:
        return slots
    within = [slot for slot in slots if is_in_subset(slot.id, suite)]
    if not within:
        raise InputError(f"{suite} has no task in {', '.join(sorted({slot.domain_name for slot in slots}))}.")
    for pattern in patterns:
        if not tasks_matching(within, [pattern], {}):
            raise InputError(f"{suite} has no task {pattern!r}. Did you mean --suite {whole_suite(suite)}?")
    return within


def _domains_to_search(patterns: Sequence[str], suite: str, domains: Sequence[str]) -> list[str]:
    """Return the domains that a selection can match. Importing one takes time, so the patterns rule out what they can."""
    names = list(domains or load_manifest(CORE if suite == TRAIN else suite).domains)
    known = dict.fromkeys(names)
    if suite not in (CORE, TRAIN):
        for name in names:
            if name not in load_manifest(suite).domains:
                raise InputError(f"In {suite}: {unknown_name_message('domain', name, load_manifest(suite).domains)}")
    elif not domains:  # `core` is only the default, so an id may name a domain of another suite.
        known |= dict.fromkeys(plugins.installed("domain"))
    named = [name for name in known if any(pattern.startswith(f"{name}-") for pattern in patterns)]
    prefixes = tuple(f"{name}-" for name in named)
    if patterns and all(pattern.startswith(prefixes) for pattern in patterns):
        return named
    return names


def _with_pinned_id(pattern: str) -> str:
    """Translate a derived id, which still names its variant after a manifest has given that a number."""
    slot = slot_named(pattern)
    return slot.id if slot and not slot.position else pattern


def draw_of(task_id: str, fresh: str | int | None = None) -> Draw:
    """Return what a task is generated from. The draw keeps the id that it was asked for by, even if that is a position."""
    if training := TRAINING_ID.fullmatch(task_id):
        if fresh is not None:
            raise InputError("Training tasks have no fresh twins. Draw others with another --seed.")
        return training_draw(domain_named(training["domain"]), training)
    slot = slot_named(task_id)
    if slot is None:
        raise InputError(_no_such_task(task_id, all_domains()))
    return replace(Draw.of(slot, fresh), id=task_id)


def slot_named(task_id: str) -> Slot | None:
    """Return the public task of an installed domain that has this id or position."""
    name = task_id.rpartition("-")[0]
    return domain_named(name).find_slot(task_id) if name in plugins.installed("domain") else None


def load_task(task_id: str, *, fresh: str | int | None = None) -> Task:
    draw = draw_of(task_id, fresh)
    folder = cache_folder(draw)
    return load_or_build(folder, draw.key, lambda: build_from_draw(draw)) if folder else build_from_draw(draw)


def load_tasks(ids: Sequence[str], fresh: str | None = None, workers: int = 1) -> Iterator[Task]:
    missing = (task_id for task_id in ids if not is_built(draw_of(task_id, fresh)))
    return parallel_map(partial(load_task, fresh=fresh), ids, workers_for(missing, workers))


def workers_for(slow: Iterable[str], workers: int) -> int:
    """Return how many workers to use, where only the `slow` tasks take any time."""
    return workers if len(list(islice(slow, TASKS_WORTH_WORKERS))) == TASKS_WORTH_WORKERS else 1


def listed_tokens(slot: Slot) -> TokenLength | None:
    """Return the length that a manifest lists for a variant's public task. Its other draws are about as long."""
    return next(filter(None, (listed.tokens_of(slot.id) for listed in listings_of(slot.domain_name))), None)


def is_built(draw: Draw) -> bool:
    """Tell whether the cache has the task."""
    folder = cache_folder(draw)
    return folder is not None and is_cached(folder, draw.key)


def cache_folder(draw: Draw) -> Path | None:
    """Return where the task is cached. Training tasks are not, since they have no end and would fill the disk."""
    return domain_cache_folder(draw.slot.domain) if draw.id == draw.slot.id else None


def _training_ids(slots: list[Slot], limit: int | None, seed: int) -> list[str]:
    """Return training ids. They cycle through the variants, with new records in each round."""
    if limit is None or seed < 0:
        raise InputError("The suite train has no end: say how many tasks with -n, and give a --seed of 0 or more.")
    slots = in_balanced_order([slot for slot in slots if not slot.held_out])
    if not slots:
        raise InputError("Those workflows are held out, so training never draws them.")
    return list(islice((training_id(slot, seed, lap) for lap in count() for slot in slots), limit))


def _no_such_task(name: str, domains: list[Domain]) -> str:
    """Explain why a name selects no task, and suggest what was meant."""
    prefix, _, number = name.rpartition("-")
    for domain in domains:
        variant = domain.numbers.variants.get(name)
        if variant == UNKNOWN_VARIANT:
            return (
                f"{name} is a position in a manifest of format 1, and the variants of {domain.name} have changed since "
                "that was written. `thinkingbox tasks` lists the ids that they have now."
            )
        if variant:
            return f"{name} is retired: {domain.name} no longer has its variant, and no other task takes its id."
    ids = [slot.position or slot.id for domain in domains for slot in domain.slots.values()]
    padded = f"{prefix.lower()}-{number.zfill(3)}"
    if number.isdecimal() and padded in ids:
        return f"Unknown task {name!r}. Did you mean {padded!r}?"
    for installed in plugins.installed("domain"):
        if installed == name or (installed == prefix and all(domain.name != prefix for domain in domains)):
            return f"Unknown task {name!r} in this selection. Did you mean --domain {installed}?"
    for other in all_domains():
        if other not in domains and any(scenario.workflow == name for scenario in other.scenarios):
            return f"Unknown task {name!r} in this selection. Did you mean --domain {other.name}?"
    workflows = [scenario.workflow for domain in domains for scenario in domain.scenarios]
    return unknown_name_message("task", name, [*ids, *workflows], "`thinkingbox tasks` lists them.")
