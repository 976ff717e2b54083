"""Chooses a live task's requests, and the hazards and twins of each."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random

from thinkingbox.base.errors import AuthoringError
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.live.domain import LiveDomain
from thinkingbox.domain.live.units import Hazard, Request


@dataclass
class Choice:
    kind: type[Request]
    hazards: dict[Hazard, bool] = field(default_factory=dict)
    """Whether each kind is real, or a twin."""


def task_seed(slot: Slot, draw_seed: str) -> str:
    return f"{draw_seed}/{slot.domain.name}/{slot.name}"


def choose(domain: LiveDomain, slot: Slot, draw_seed: str, *, training: bool) -> list[Choice]:
    """Return a task's requests. Outside training, the tasks of one seed have every kind of hazard between them."""
    if training:
        return _draw(domain, slot, draw_seed, training=True)
    choices = _draw_all(domain, draw_seed)[slot.name]
    level = domain.level_of(slot.variant)
    wanted = domain.levels[level - 1].hazards
    drawn = sum(real for choice in choices for real in choice.hazards.values())
    if drawn < wanted:
        raise AuthoringError(f"Level {level} takes {wanted} hazards, and its requests have room for only {drawn}.")
    return choices


@lru_cache(maxsize=32)
def _draw_all(domain: LiveDomain, draw_seed: str) -> dict[str, list[Choice]]:
    """Draw every task. A kind that chance has left out then takes a common kind's place, at the lowest level it can."""
    slots = sorted(domain.slots.values(), key=lambda slot: (domain.level_of(slot.variant), slot.name))
    drawn = {slot.name: _draw(domain, slot, draw_seed, training=False) for slot in slots}
    used = Counter(unit for task in drawn.values() for choice in task for unit, real in choice.hazards.items() if real)
    for unit in domain.hazards:
        if used[unit]:
            continue
        places = (
            (choice, other)
            for slot in slots
            if unit.lowest_level <= domain.level_of(slot.variant)
            for choice in drawn[slot.name]
            if choice.kind is unit.request
            for other, real in choice.hazards.items()
            if real and used[other] > 1 and all(unit.fits_with(kept) for kept in choice.hazards if kept is not other)
        )
        place = next(places, None)
        if place:
            choice, other = place
            del choice.hazards[other]
            used[other] -= 1
            choice.hazards[unit] = True
    return drawn


def _draw(domain: LiveDomain, slot: Slot, draw_seed: str, *, training: bool) -> list[Choice]:
    """Choose the requests, and spread hazards and twins over them.

    No kind is repeated while another is unused. Any kind may be a twin, and the hazards are the hardest of the rest.
    """
    random = Random(f"choice/{task_seed(slot, draw_seed)}")
    level_number = domain.level_of(slot.variant)
    level = domain.levels[level_number - 1]
    first = domain.requests[int(slot.variant.name) % len(domain.requests)]
    others = random.sample([kind for kind in domain.requests if kind is not first], len(domain.requests) - 1)
    kinds = [first, *others]
    choices = [Choice(kinds[number % len(kinds)]) for number in range(level.requests)]
    random.shuffle(choices)
    pool = [unit for unit in domain.hazards if unit.lowest_level <= level_number and not (training and unit.held_out)]
    used = Counter[Hazard]()

    def spread(count: int, *, real: bool) -> int:
        """Add up to `count` hazards or twins, each to a request that has the fewest, and return how many were added."""
        for added in range(count):
            options = [
                (choice, unit)
                for choice in choices
                for unit in pool
                if unit.request is choice.kind and all(map(unit.fits_with, choice.hazards))
            ]
            if not options:
                return added
            random.shuffle(options)
            if real:
                options.sort(key=lambda pair: -pair[1].lowest_level)
            choice, unit = min(options, key=lambda pair: (list(pair[0].hazards.values()).count(real), used[pair[1]]))
            choice.hazards[unit] = real
            used[unit] += 1
        return count

    twins = spread(min(level.requests, level.twins), real=False)
    spread(level.hazards, real=True)
    spread(level.twins - twins, real=False)
    return choices
