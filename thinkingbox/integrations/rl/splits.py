"""The splits `test` and `train`, and which task a reset asks for. Nothing is built here."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.records.serialization import Json, Record
from thinkingbox.domain.generation.domain import Domain, Slot
from thinkingbox.domain.generation.manifest import manifest_of
from thinkingbox.domain.generation.training_ids import TRAINING_ID, training_id
from thinkingbox.integrations.rl.variant_sampling import Pool
from thinkingbox.suites.installed.catalog import CORE, domain_named, draw_of

Split = Literal["train", "test"]
SPLITS: tuple[Split, ...] = ("train", "test")
TRAIN_SIZE = 2**53
"""The split has no end. This many of its seeds are numbers that any JSON reader holds exactly."""
_MOST_DRAWS = 40

_Names = Annotated[tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
_Whole = Annotated[int, Field(ge=0, lt=2**64)]
_Range = Annotated[tuple[_Whole, _Whole], BeforeValidator(lambda ends: [ends, ends] if isinstance(ends, int) else ends)]


class Narrowing(Record):
    """A task must have one of the names in each field that has any."""

    domain: _Names = ()
    workflow: _Names = ()
    tag: _Names = ()
    depth: _Range | None = None
    """The fewest and the most writes in its reference solution."""

    def allows(self, depth: int) -> bool:
        return self.depth is None or self.depth[0] <= depth <= self.depth[1]


class Choice(Narrowing):
    """The arguments of a reset."""

    task_id: str | None = None
    split: Split = "train"
    index: _Whole | None = None
    seed: _Whole | None = None

    @classmethod
    def read(cls, arguments: Mapping[str, Any]) -> Self:
        """None means not given."""
        given = {name: value for name, value in arguments.items() if value is not None}
        for name in given.keys() - cls.model_fields.keys():
            raise InputError(unknown("argument of reset", name, cls.model_fields))
        try:
            choice = cls.model_validate(given)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            why = "give a number of writes, or [fewest, most]" if name == "depth" else error.errors()[0]["msg"]
            raise InputError(f"The argument {name} of reset: {why}.") from None
        picking = [name for name in ("task_id", "index") if name in given]
        if picking and (others := sorted(given.keys() - {picking[0], "seed", "split"})):
            raise InputError(f"{picking[0]} names one task, so reset cannot also take {others[0]}.")
        return choice

    @property
    def narrowing(self) -> Narrowing:
        return Narrowing(domain=self.domain, workflow=self.workflow, tag=self.tag, depth=self.depth)


def candidates(choice: Choice, train_seed: int, suite: str = CORE) -> Iterator[str]:
    """Ids of one domain, the same for the same seed. There are several, since a draw may not have its variant's depth."""
    if choice.task_id is not None:
        if "split" in choice.model_fields_set and choice.split != split_of(choice.task_id):
            raise InputError(f"{choice.task_id} is not in the split {choice.split}.")
        yield choice.task_id
    elif choice.index is not None:
        yield id_at(choice.split, choice.index, train_seed, suite)
    else:
        seed = secrets.randbelow(TRAIN_SIZE) if choice.seed is None else choice.seed
        draws = pool_of(choice.split, choice.narrowing, suite).draws(seed)
        for attempt, slot in enumerate(islice(draws, _MOST_DRAWS)):
            lap = seed + attempt * (2**64 + 1)  # Beyond any seed, and under other policy figures.
            yield slot.id if choice.split == "test" else training_id(slot, train_seed, lap)


def split_of(task_id: str) -> Split:
    return "train" if TRAINING_ID.fullmatch(draw_of(task_id).id) else "test"


def split_named(name: str) -> Split:
    for split in SPLITS:
        if split == name:
            return split
    raise InputError(unknown("split", name, SPLITS))


def size_of(split: Split, suite: str = CORE) -> int:
    return TRAIN_SIZE if split == "train" else len(pool_of(split, Narrowing(), suite).slots)


def id_at(split: Split, index: int, train_seed: int, suite: str = CORE) -> str:
    """In `train`, an index is a seed."""
    if not 0 <= index < size_of(split, suite):
        raise InputError(f"The split {split} has the indexes 0 to {size_of(split, suite) - 1:,}, and not {index}.")
    if split == "test":
        return pool_of(split, Narrowing(), suite).slots[index].id
    return next(candidates(Choice(seed=index), train_seed, suite))


def describe(split: Split, index: int, train_seed: int, suite: str = CORE) -> Json:
    """A variant, its tags and its depth all hint at the answer, and are left out."""
    slot = draw_of(task_id := id_at(split, index, train_seed, suite)).slot
    return {"id": task_id, "split": split, "index": index, "domain": slot.domain_name, "workflow": slot.workflow}


@lru_cache(maxsize=256)
def pool_of(split: Split, narrowing: Narrowing, suite: str = CORE) -> Pool:
    """What a reset may draw."""
    slots = _slots_in(split, narrowing, suite)
    fitting = {slot.id for slot in slots}

    def would_fit(name: str) -> bool:
        """Of a variant that has gone, only the workflow is still known."""
        workflow = name.partition("/")[0]
        return not narrowing.tag and not narrowing.depth and workflow in (narrowing.workflow or [workflow])

    def places(domain: Domain) -> list[str]:
        pins = domain.pins
        if pins is None:
            return []
        ids = [
            task_id for task_id in (pins.training if split == "train" else pins.variants) if task_id not in pins.added
        ]
        return [task_id for task_id in ids if task_id in fitting or would_fit(pins.variants[task_id])]

    return Pool.of(slots, places)


def _slots_in(split: Split, narrowing: Narrowing, suite: str) -> Sequence[Slot]:
    """The slots are of the suite's domains, unless others are named."""
    listed = {name: part for home in plugins.installed("suite") for name, part in manifest_of(home).domains.items()}
    names = sorted(set(narrowing.domain or manifest_of(suite).domains))
    every = [slot for name in names for slot in domain_named(name).slots.values()]
    for what, given, known in (
        ("workflow", narrowing.workflow, {slot.workflow for slot in every}),
        ("tag", narrowing.tag, {tag for slot in every for tag in slot.variant.tags}),
    ):
        for name in sorted(set(given) - known):
            raise InputError(unknown(what, name, known))

    def is_deep_enough(slot: Slot) -> bool:
        depths = listed[slot.domain_name].depths if slot.domain_name in listed else {}
        return slot.id not in depths or narrowing.allows(depths[slot.id])

    fitting = [
        slot
        for slot in every
        if slot.workflow in (narrowing.workflow or [slot.workflow])
        and (not narrowing.tag or set(narrowing.tag) & set(slot.variant.tags))
        and is_deep_enough(slot)
    ]
    if not (slots := [slot for slot in fitting if split == "test" or not slot.held_out]):
        held_out = " Those that do are held out from training." * bool(fitting)
        raise InputError(f"No task of the split {split} has all of {narrowing.plain()}.{held_out}")
    return slots
