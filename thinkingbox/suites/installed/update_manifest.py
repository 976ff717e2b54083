"""Builds a suite's next manifest from its present one. Every id keeps its variant, and new variants get new ids."""

from collections.abc import Collection, Sequence

from thinkingbox.base.errors import InputError
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.generation.manifest import MANIFEST_FORMAT, DomainHashes, Manifest, load_manifest, whole_suite
from thinkingbox.domain.generation.task_ids import UNKNOWN_VARIANT, NumberedIds
from thinkingbox.suites.installed.catalog import domain_named, load_tasks
from thinkingbox.suites.task_length import task_tokens


def next_manifest(
    suite: str, version: str, *, new_domains: Sequence[str] = (), retired: Collection[str] = (), workers: int = 1
) -> Manifest:
    """Build the manifest. `retired` must name exactly the ids whose variants are gone, so a rename retires none by accident."""
    if whole_suite(suite) != suite:
        raise InputError(f"{suite} is a subset, and has no manifest of its own. Update that of {whole_suite(suite)}.")
    present = load_manifest(suite)
    if version in present.earlier:
        raise InputError(f"{version} is an earlier version of {suite}, which is now at {present.version}.")
    domains = [domain_named(name) for name in dict.fromkeys([*present.domains, *new_domains])]
    _require_retired(present, domains, retired)
    additions = [number for part in present.domains.values() if part.ids for number in part.ids.added.values()]
    addition = max(additions, default=0) + 1
    parts = {domain.name: _listing(domain, _pins(domain, present, addition), workers) for domain in domains}
    if present.format == 1:
        _require_same_depths(present, parts)
    earlier = dict(present.earlier)
    if version != present.version and present.hashes:
        earlier[present.version] = present.hashes
    return Manifest(format=MANIFEST_FORMAT, version=version, domains=parts, earlier=earlier, subsets=present.subsets)


def _pins(domain: Domain, present: Manifest, addition: int) -> NumberedIds:
    pins = domain.numbers.extended(domain.name, domain.variants, addition)
    if present.domains and domain.name not in present.domains:
        pins = pins.model_copy(update={"added": dict.fromkeys(pins.variants, addition)})
    return pins.sealed()


def _listing(domain: Domain, pins: NumberedIds, workers: int) -> DomainHashes:
    """Hash a domain's tasks. Each is built under the id that it has now, and hashed under the one that it is getting."""
    pinned_ids = {name: task_id for task_id, name in pins.variants.items()}
    hashes = {}
    depths = {}
    lengths = {}
    for slot, task in zip(domain.slots.values(), load_tasks(list(domain.slots), workers=workers), strict=True):
        task_id = pinned_ids[slot.name]
        hashes[task_id] = task.replaced(id=task_id).hash
        depths[task_id] = task.solution.depth
        length = task_tokens(task)
        if length:
            lengths[task_id] = length
    order = [task_id for task_id in pins.variants if task_id in hashes]
    return DomainHashes(
        tools=domain.sandbox.tools_hash,
        ids=pins,
        tasks={task_id: hashes[task_id] for task_id in order},
        depths={task_id: depths[task_id] for task_id in order},
        prompt_tokens={task_id: lengths[task_id].prompt for task_id in order if task_id in lengths},
        completion_tokens={task_id: lengths[task_id].completion for task_id in order if task_id in lengths},
    )


def _require_retired(present: Manifest, domains: Sequence[Domain], retired: Collection[str]) -> None:
    gone: dict[str, str] = {}
    for domain in domains:
        if UNKNOWN_VARIANT in domain.numbers.variants.values():
            raise _changed_before_upgrade(f"{domain.name} no longer has as many variants as it lists")
        for task_id, name in domain.numbers.variants.items():
            if name not in domain.variants and present.hash_of(domain.name, task_id):
                gone[task_id] = name
    for task_id in retired:
        if task_id not in gone:
            raise InputError(f"Cannot retire {task_id}: it is not a listed task whose variant has been removed.")
    for task_id, name in gone.items():
        if task_id not in retired:
            raise InputError(
                f"{task_id} is the variant {name}, which is gone. A name is its task's seed, so a renamed variant is "
                f"another task and gets another id. Restore the name, or give the id up with --retire {task_id}."
            )


def _require_same_depths(present: Manifest, parts: dict[str, DomainHashes]) -> None:
    """Detect swapped variants in a manifest of format 1. It names no variant, so only the tasks' depths can show that."""
    for name, listed in present.domains.items():
        for task_id, depth in listed.depths.items():
            if parts[name].depths.get(task_id) != depth:
                raise _changed_before_upgrade(f"{task_id} no longer takes the {depth} writes that it lists")


def _changed_before_upgrade(sign: str) -> InputError:
    return InputError(
        f"The manifest has format 1, which numbers tasks by position, and {sign}, so ids could move. "
        "Run this once on the variants as they were when it was written, and change them afterwards."
    )
