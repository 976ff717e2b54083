"""Draws a variant by seed, in such a way that adding or removing one leaves the draws of the others as they were."""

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
class Place:
    domain: Domain
    slot: Slot | None
    """None if its variant is retired, or is now held out. The place stays, so that those after it do not shift."""


@dataclass(frozen=True)
class Pool:
    first: list[Place]
    """The variants that a suite began with, in the order of their ids."""
    later: list[Slot]
    """Those that were added since, or that no manifest lists, in the order in which they were added."""

    @classmethod
    def of(cls, slots: Iterable[Slot], places: Callable[[Domain], Iterable[str]]) -> Self:
        """`places` gives the pinned ids of a domain that are to have a place, whether or not they are among the slots."""
        remaining = {slot.id: slot for slot in slots}
        first = []
        for domain in dict.fromkeys(slot.domain for slot in remaining.values()):
            first += [Place(domain, remaining.pop(task_id, None)) for task_id in places(domain)]
        return cls(first, sorted(remaining.values(), key=_when_added))

    @cached_property
    def slots(self) -> list[Slot]:
        return [*(place.slot for place in self.first if place.slot), *self.later]

    def draws(self, seed: int) -> Iterator[Slot]:
        """Endless draws, all from the domain of the first. Each variant is as likely to be first as any other."""
        pool, random = self, Random(f"reset/{seed}")
        for turn in count():
            slot = pool._later_winner(f"{seed}/{turn}") or random.choice(pool.first).slot
            if slot:
                yield slot
                pool = pool._within(slot.domain)

    def _later_winner(self, seed: str) -> Slot | None:
        """Every variant draws a lot, and the highest wins. None means that it is one of the first variants.

        A new variant thus changes only the draws that it wins. The first variants draw together: the highest of n
        lots is distributed as the nth root of one.
        """
        if not self.later:
            return None
        lots = {slot: _lot(seed, slot.domain_name, slot.name) for slot in self.later}
        winner = max(lots, key=lots.__getitem__)
        if self.first and _lot(seed) ** (1 / len(self.first)) > lots[winner]:
            return None
        return winner

    def _within(self, domain: Domain) -> Self:
        first = [place for place in self.first if place.domain is domain]
        return type(self)(first, [slot for slot in self.later if slot.domain is domain])


def _lot(*names: str) -> float:
    """A number from 0 to 1 that follows from the names alone."""
    return int(digest(names), 16) / _DIGESTS


def _when_added(slot: Slot) -> float:
    pins = slot.domain.pins
    if pins and slot.id in pins.variants:
        return pins.added.get(slot.id, 0)
    return float("inf")
