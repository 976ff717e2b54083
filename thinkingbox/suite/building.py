"""Draws a task from its slot and a seed."""

import json
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from random import Random

from thinkingbox.errors import AuthoringError
from thinkingbox.records.task import Setting, Solution, Task
from thinkingbox.suite.domain import Domain, Slot
from thinkingbox.suite.scenario import World
from thinkingbox.suite.solving import Missed, solve
from thinkingbox.world.policy import Terms
from thinkingbox.world.tables import Table

PUBLIC = "core"
MOST_DRAWS = 25
_CLOCK_DAYS = 180


@dataclass(frozen=True)
class Backdrop:
    terms: Terms
    rows: list[Table]
    setting: Setting


@lru_cache(maxsize=16)
def backdrop(domain: Domain, terms: Terms, seed: str) -> Backdrop:
    world = World(f"{seed}/{domain.name}", terms, domain.epoch)
    domain.populate(world)
    return Backdrop(terms, world.planted, domain.sandbox.setting(terms, world.rows()))


def build(slot: Slot, seed: str = PUBLIC, terms: Terms | None = None) -> Task:
    """Redraw the records until the task is what its variant declares."""
    shared = backdrop(slot.domain, terms or slot.domain.sandbox.terms, seed)
    name = f"{slot.scenario.workflow}/{slot.variant.name}"
    misses = []
    for attempt in range(MOST_DRAWS):
        try:
            task = solve(slot, _draft(slot, shared, f"{seed}/{slot.domain.name}/{name}/{attempt}"), shared.terms)
        except Missed as miss:
            misses.append(miss)
        except AuthoringError as error:
            raise AuthoringError(f"{slot.id} ({name}): {error}") from error
        except Exception as error:
            error.add_note(f"While building {slot.id} ({name}).")
            raise
        else:
            # A round trip makes the task just what it is when read from a store or a cache.
            return Task.from_plain(json.loads(json.dumps(task.plain())), shared.setting)
    raise Missed(f"{slot.id} ({name}) missed in {MOST_DRAWS} draws. {misses[0]}")


def _draft(slot: Slot, shared: Backdrop, seed: str) -> Task:
    clock = Random(f"clock/{seed}")
    day = slot.domain.epoch + timedelta(days=clock.randrange(1, _CLOCK_DAYS))
    now = day.replace(hour=clock.randint(9, 17), minute=clock.randrange(60))
    world = World(seed, shared.terms, now, shared.rows)
    brief = slot.scenario.plant(world, **slot.variant.settings)
    return Task(
        id=slot.id,
        workflow=slot.scenario.workflow,
        variant=slot.variant.name,
        tags=slot.variant.tags,
        setting=shared.setting,
        now=world.now,
        rows=world.rows(),
        brief=brief,
        faults=world.faults,
        checks=world.checks,
        solution=Solution(steps=[], effects=[]),
    )
