"""Samples a variant by seed, so that adding or removing one variant does not change the draws of the others."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from random import Random
from typing import Self

from thinkingbox.base.records.serialization import digest
from thinkingbox.domain.generation.domain import Domain, Slot

_DIGESTS = 2**64
"""How many values a digest can have."""


@dataclass(frozen=True)
class Position:
    """A fixed position in the list of a suite's original variants."""

    domain: Domain
    slot: Slot | None
    """The variant, or None if it is retired or held out. The position stays, so that later ones do not shift."""


@dataclass(frozen=True)
class VariantPool:
    """The variants to sample from."""

    first: list[Position]
    """The suite's original variants, in the order of their ids."""
    later: list[Slot]
    """The variants that were added later or that no manifest lists, in the order in which they were added."""

    @classmethod
    def of(cls, slots: Iterable[Slot], positions: Callable[[Domain], Iterable[str]]) -> Self:
        """Build a pool. `positions` returns the pinned ids of a domain that get a position, even if not in `slots`."""
        remaining = {slot.id: slot for slot in slots}
        first = []
        for domain in dict.fromkeys(slot.domain for slot in remaining.values()):
            first += [Position(domain, remaining.pop(task_id, None)) for task_id in positions(domain)]
        return cls(first, sorted(remaining.values(), key=_when_added))

    @cached_property
    def slots(self) -> list[Slot]:
        return [*(position.slot for position in self.first if position.slot), *self.later]

    def draws(self, seed: int) -> Iterator[Slot]:
        """Yield variants without end, all from the domain of the first. Each variant is equally likely to be first."""
        pool = self
        random = Random(f"reset/{seed}")
        for turn in count():
            slot = pool._later_winner(f"{seed}/{turn}") or random.choice(pool.first).slot
            if slot:
                yield slot
                pool = pool._within(slot.domain)

    def _later_winner(self, seed: str) -> Slot | None:
        """Return the later variant that wins this draw, or None if an original variant wins.

        Every variant gets a random score and the highest wins, so a new variant changes only the draws that it
        wins. The original variants share one score, because the maximum of n uniform numbers is distributed as
        the nth root of one.
        """
        if not self.later:
            return None
        scores = {slot: _score(seed, slot.domain_name, slot.name) for slot in self.later}
        winner = max(scores, key=scores.__getitem__)
        if self.first and _score(seed) ** (1 / len(self.first)) > scores[winner]:
            return None
        return winner

    def _within(self, domain: Domain) -> Self:
        first = [position for position in self.first if position.domain is domain]
        return type(self)(first, [slot for slot in self.later if slot.domain is domain])


def _score(*names: str) -> float:
    """Return a number from 0 to 1 that depends only on the names."""
    return int(digest(names), 16) / _DIGESTS


def _when_added(slot: Slot) -> float:
    pins = slot.domain.pinned_ids
    if pins and slot.id in pins.variants:
        return pins.added.get(slot.id, 0)
    return float("inf")
