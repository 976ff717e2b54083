"""Defines the splits `train` and `test`, and resolves a reset's arguments to task ids without building any task."""

import secrets
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.records.serialization import Json, Record
from thinkingbox.domain.generation.domain import Domain, Slot
from thinkingbox.domain.generation.manifest import is_in_subset, load_manifest
from thinkingbox.domain.generation.training_ids import TRAINING_ID, training_id
from thinkingbox.integrations.rl.variant_sampling import VariantPool
from thinkingbox.suites.installed.catalog import CORE, domain_named, draw_of
from thinkingbox.suites.selection import tasks_at_levels

Split = Literal["train", "test"]
SPLITS: tuple[Split, ...] = ("train", "test")
TRAIN_SIZE = 2**53
"""The nominal size of the endless split `train`. Every JSON reader holds seeds up to this size exactly."""
MAX_DRAWS = 40

_Names = Annotated[tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
_Whole = Annotated[int, Field(ge=0, lt=2**64)]
_Levels = Annotated[tuple[int, ...], BeforeValidator(lambda levels: [levels] if isinstance(levels, int) else levels)]
_Range = Annotated[tuple[_Whole, _Whole], BeforeValidator(lambda ends: [ends, ends] if isinstance(ends, int) else ends)]


class TaskFilter(Record):
    """Restricts which tasks are drawn. A task must match one of the names in each field that is not empty."""

    domain: _Names = ()
    workflow: _Names = ()
    tag: _Names = ()
    level: _Levels = ()
    depth: _Range | None = None
    """The minimum and maximum number of writes in the reference solution."""

    def matches(self, workflow: str, tags: Collection[str]) -> bool:
        return (not self.workflow or workflow in self.workflow) and (
            not self.tag or any(tag in tags for tag in self.tag)
        )

    def allows(self, depth: int) -> bool:
        return self.depth is None or self.depth[0] <= depth <= self.depth[1]


class ResetArguments(TaskFilter):
    """The arguments of a reset."""

    task_id: str | None = None
    split: Split = "train"
    index: _Whole | None = None
    seed: _Whole | None = None

    @classmethod
    def read(cls, arguments: Mapping[str, Any]) -> Self:
        """Parse a reset's arguments. An argument that is None counts as not given."""
        given = {name: value for name, value in arguments.items() if value is not None}
        if unexpected := given.keys() - cls.model_fields.keys():
            raise InputError(unknown_name_message("argument of reset", min(unexpected), cls.model_fields))
        try:
            request = cls.model_validate(given)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            why = "give a number of writes, or [fewest, most]" if name == "depth" else error.errors()[0]["msg"]
            raise InputError(f"The argument {name} of reset: {why}.") from None
        picking = [name for name in ("task_id", "index") if name in given]
        if picking:
            others = given.keys() - {picking[0], "seed", "split"}
            if others:
                raise InputError(f"{picking[0]} names one task, so reset cannot also take {min(others)}.")
        return request

    @property
    def task_filter(self) -> TaskFilter:
        return TaskFilter(domain=self.domain, workflow=self.workflow, tag=self.tag, level=self.level, depth=self.depth)


def candidates(request: ResetArguments, train_seed: int, suite: str = CORE) -> Iterator[str]:
    """Yield a seed's task ids, from one domain. There are several, since a task may not have its variant's depth."""
    if request.task_id is not None:
        if "split" in request.model_fields_set and request.split != split_of(request.task_id):
            raise InputError(f"{request.task_id} is not in the split {request.split}.")
        yield request.task_id
    elif request.index is not None:
        yield id_at(request.split, request.index, train_seed, suite)
    else:
        seed = secrets.randbelow(TRAIN_SIZE) if request.seed is None else request.seed
        draws = pool_of(request.split, request.task_filter, suite).draws(seed)
        for number, slot in enumerate(islice(draws, MAX_DRAWS)):
            yield slot.id if request.split == "test" else training_id(slot, train_seed, round_of(seed, number))


def round_of(seed: int, draw: int) -> int:
    """Return the round of a seed's nth draw. The step is larger than any seed, and changes the policy parameters."""
    return seed + draw * (2**64 + 1)


def require_index(split: Split, index: int, size: int) -> None:
    if not 0 <= index < size:
        raise InputError(f"The split {split} has the indexes 0 to {size - 1:,}, and not {index}.")


def require_known(what: str, given: Collection[str], known: Collection[str]) -> None:
    if unexpected := set(given).difference(known):
        raise InputError(unknown_name_message(what, min(unexpected), known))


def split_of(task_id: str) -> Split:
    return "train" if TRAINING_ID.fullmatch(draw_of(task_id).id) else "test"


def parse_split(name: str) -> Split:
    for split in SPLITS:
        if split == name:
            return split
    raise InputError(unknown_name_message("split", name, SPLITS))


def size_of(split: Split, suite: str = CORE) -> int:
    return TRAIN_SIZE if split == "train" else len(pool_of(split, TaskFilter(), suite).slots)


def id_at(split: Split, index: int, train_seed: int, suite: str = CORE) -> str:
    """Return the id of the task at an index of a split. In `train`, the index is a seed."""
    require_index(split, index, size_of(split, suite))
    if split == "test":
        return pool_of(split, TaskFilter(), suite).slots[index].id
    return next(candidates(ResetArguments(seed=index), train_seed, suite))


def describe(split: Split, index: int, train_seed: int, suite: str = CORE) -> Json:
    """Return a task's listing. Its variant, tags and depth are left out, because they hint at the solution."""
    task_id = id_at(split, index, train_seed, suite)
    slot = draw_of(task_id).slot
    return {"id": task_id, "split": split, "index": index, "domain": slot.domain_name, "workflow": slot.workflow}


@lru_cache(maxsize=256)
def pool_of(split: Split, task_filter: TaskFilter, suite: str = CORE) -> VariantPool:
    """Return the variants that a reset may draw from."""
    slots = _slots_in(split, task_filter, suite)
    fitting = {slot.id for slot in slots}

    def would_fit(name: str) -> bool:
        """Whether a retired variant would pass the filter. Only its workflow is still known."""
        if task_filter.tag or task_filter.level or task_filter.depth:
            return False
        return not task_filter.workflow or name.partition("/")[0] in task_filter.workflow

    def positions(domain: Domain) -> list[str]:
        pins = domain.pinned_ids
        if pins is None:
            return []
        pinned = pins.training if split == "train" else pins.variants
        ids = [task_id for task_id in pinned if task_id not in pins.added]
        return [task_id for task_id in ids if task_id in fitting or would_fit(pins.variants[task_id])]

    return VariantPool.of(slots, positions)


def _slots_in(split: Split, task_filter: TaskFilter, suite: str) -> Sequence[Slot]:
    """Return the slots that pass the filter. They come from the suite's domains, unless the filter names others."""
    listed = {name: part for home in plugins.installed("suite") for name, part in load_manifest(home).domains.items()}
    names = sorted(set(task_filter.domain or load_manifest(suite).domains))
    every = [slot for name in names for slot in domain_named(name).slots.values()]
    require_known("workflow", task_filter.workflow, {slot.workflow for slot in every})
    require_known("tag", task_filter.tag, {tag for slot in every for tag in slot.variant.tags})

    def is_deep_enough(slot: Slot) -> bool:
        depths = listed[slot.domain_name].depths if slot.domain_name in listed else {}
        return slot.id not in depths or task_filter.allows(depths[slot.id])

    fitting = [
        slot
        for slot in tasks_at_levels(every, task_filter.level, ", ".join(task_filter.domain) or suite)
        if task_filter.matches(slot.workflow, slot.variant.tags) and is_deep_enough(slot)
    ]
    slots = [slot for slot in fitting if (is_in_subset(slot.id, suite) if split == "test" else not slot.held_out)]
    if not slots:
        held_out = " Those that do are held out from training." if fitting and split == "train" else ""
        raise InputError(f"No task of the split {split} has all of {task_filter.plain()}.{held_out}")
    return slots
