"""Draws a task from its slot and a seed."""

import json
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from random import Random

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.serialization import canonical
from thinkingbox.base.records.task import Setting, Solution, Task
from thinkingbox.domain.generation.domain import Domain, Slot
from thinkingbox.domain.generation.reference_solution import Missed, solve
from thinkingbox.domain.generation.scenario import World
from thinkingbox.domain.sandbox.policy import Terms
from thinkingbox.domain.sandbox.tables import Table

PUBLIC = "core"
MOST_RECORD_DRAWS = 25
MOST_FIGURE_DRAWS = 30
"""A variant that suits only half of all policies then fails for one seed in a billion."""
_CLOCK_DAYS = 180


@dataclass(frozen=True)
class Draw:
    """All that a task is made from."""

    id: str
    slot: Slot
    setting_seed: str = PUBLIC
    """Draws the policy figures and the background rows, which many tasks share."""
    seed: str = PUBLIC
    """Draws the task's own records, clock and wording."""

    @classmethod
    def of(cls, slot: Slot, fresh: str | int | None = None) -> "Draw":
        return cls(slot.id, slot) if fresh is None else cls(slot.id, slot, f"fresh/{fresh}", f"fresh/{fresh}")

    @property
    def key(self) -> str:
        """It holds the variant's name, because what an id stands for is up to a manifest and not to the code alone."""
        return canonical([self.id, self.slot.name, self.setting_seed, self.seed])


@dataclass(frozen=True)
class Backdrop:
    terms: Terms
    rows: list[Table]
    setting: Setting


@lru_cache(maxsize=32)
def backdrop(domain: Domain, seed: str) -> Backdrop:
    terms = domain.sandbox.terms
    if seed != PUBLIC:
        terms = terms.draw(Random(f"terms/{seed}/{domain.name}"))
    world = World(f"{seed}/{domain.name}", terms, domain.epoch)
    if domain.populate:
        domain.populate(world)
    return Backdrop(terms, world.planted, domain.sandbox.setting(terms, world.rows()))


def build(draw: Draw) -> Task:
    return as_stored(build_live(draw))


def build_unexplained(draw: Draw) -> Task:
    """Several times faster than `build`. The task gives the same findings, but no diagnosis, and has another hash."""
    return as_stored(unexplained(build_live(draw, explained=False)))


def unexplained(task: Task) -> Task:
    solution = task.solution.model_copy(update={"flips": [], "deciding_rules": {}})
    return task.replaced(solution=solution)


def as_stored(task: Task) -> Task:
    """The task just as it is when read from a store or a cache."""
    return Task.from_plain(json.loads(json.dumps(task.plain())), task.setting)


def build_live(draw: Draw, *, explained: bool = True) -> Task:
    """Redraw the records, and then the figures, until the task is what its variant declares.

    The facts of its brief are still Python values, so a procedure can run on it.
    """
    slot, public, name = draw.slot, draw.seed == PUBLIC, draw.slot.name
    misses: list[Exception] = []
    for figures in range(1 if public else MOST_FIGURE_DRAWS):
        shared = backdrop(slot.domain, f"{draw.setting_seed}/{figures}" if figures else draw.setting_seed)
        for records in range(MOST_RECORD_DRAWS):
            try:
                draft = _draft(draw, shared, f"{draw.seed}/{slot.domain.name}/{name}/{len(misses)}")
                return solve(slot, draft, shared.terms, explained=explained)
            except Exception as error:
                # A private seed must not fail on a freak draw. A public task's faults are for its author to see.
                if not public or isinstance(error, Missed):
                    misses.append(error)
                elif isinstance(error, AuthoringError):
                    raise AuthoringError(f"{draw.id} ({name}): {error}") from error
                else:
                    error.add_note(f"While building {draw.id} ({name}), draw {records}.")
                    raise
    why = misses[0] if isinstance(misses[0], AuthoringError) else repr(misses[0])
    raise Missed(f"{draw.id} ({name}) missed in {len(misses)} draws. {why}") from misses[0]


def _draft(draw: Draw, shared: Backdrop, seed: str) -> Task:
    slot, clock = draw.slot, Random(f"clock/{seed}")
    day = slot.domain.epoch + timedelta(days=clock.randrange(1, _CLOCK_DAYS))
    now = day.replace(hour=clock.randint(9, 17), minute=clock.randrange(60))
    world = World(seed, shared.terms, now, shared.rows, shared.setting.phrases)
    brief = slot.scenario.plant(world, **slot.variant.settings)
    return Task(
        id=draw.id,
        workflow=slot.scenario.workflow,
        variant=slot.variant.name,
        tags=slot.variant.tags,
        held_out=slot.held_out,
        setting=shared.setting,
        now=world.now,
        rows=world.rows(),
        brief=brief,
        faults=world.faults,
        checks=world.checks,
        solution=Solution(steps=[], effects=[]),
    )
