"""Builds a task from a variant and a seed."""

import json
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from random import Random

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.garbage_collection import rare_collections
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.solution import Solution
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.generation.domain import Domain, Slot
from thinkingbox.domain.generation.reference_solution import VariantMissed, solve
from thinkingbox.domain.generation.scenario import World
from thinkingbox.domain.live.build import build_live_task
from thinkingbox.domain.live.planting import Planting, plant
from thinkingbox.domain.sandbox.policy import Terms
from thinkingbox.domain.sandbox.tables import Table

PUBLIC_SEED = "core"
"""The seed of the public tasks."""
MAX_RECORD_DRAWS = 25
MAX_TERMS_DRAWS = 30
"""With this many draws, a variant that suits only half of all policies fails for one seed in a billion."""
_CLOCK_DAYS = 180


@dataclass(frozen=True)
class Draw:
    """The variant and the seeds that a task is built from."""

    id: str
    slot: Slot
    setting_seed: str = PUBLIC_SEED
    """The seed of the policy parameters and the background rows, which many tasks share."""
    seed: str = PUBLIC_SEED
    """The seed of the task's own records, clock and wording."""

    @classmethod
    def of(cls, slot: Slot, fresh: str | int | None = None) -> "Draw":
        """Return the draw of a slot's public task, or with a `fresh` seed that of its private twin."""
        if fresh is None:
            return cls(slot.id, slot)
        return cls(slot.id, slot, f"fresh/{fresh}", f"fresh/{fresh}")

    @property
    def is_training(self) -> bool:
        return self.seed.startswith("train/")

    @property
    def key(self) -> str:
        """The cache key. It includes the variant's name, because a manifest decides which variant an id stands for."""
        return canonical_json([self.id, self.slot.name, self.setting_seed, self.seed])


@dataclass(frozen=True)
class Background:
    """The policy parameters and the rows that the tasks with one setting seed share."""

    terms: Terms
    rows: list[Table]
    setting: Setting


@lru_cache(maxsize=32)
def build_background(domain: Domain, seed: str) -> Background:
    terms = domain.sandbox.terms
    if seed != PUBLIC_SEED:
        terms = terms.draw(Random(f"terms/{seed}/{domain.name}"))
    world = World(f"{seed}/{domain.name}", terms, domain.epoch)
    if domain.populate:
        domain.populate(world)
    return Background(terms, world.planted, domain.sandbox.setting(terms, world.rows()))


@rare_collections()
def build_from_draw(draw: Draw) -> Task:
    return as_stored(build_unstored(draw))


@rare_collections()
def build_without_flips(draw: Draw) -> Task:
    """Build a task without its flipped rules, which is faster than `build_from_draw`.

    The task gives the same findings, but no diagnosis, and has another hash.
    """
    return as_stored(without_flips(build_unstored(draw, explained=False)))


def without_flips(task: Task) -> Task:
    """Return the task without its flipped rules and deciding rules."""
    solution = task.solution.model_copy(update={"flips": [], "deciding_rules": {}})
    return task.replaced(solution=solution)


def as_stored(task: Task) -> Task:
    """Return the task as it would be read back from a store or a cache."""
    return Task.from_plain(json.loads(json.dumps(task.plain())), task.setting)


def build_unstored(draw: Draw, *, explained: bool = True) -> Task:
    """Build a task, redrawing its records and then its policy parameters until it is what its variant declares.

    The facts of its brief are still Python values and not JSON, so a procedure can run on it.
    """
    slot = draw.slot
    name = slot.name
    if slot.level:
        return _build_live(draw)
    public = draw.seed == PUBLIC_SEED
    misses: list[Exception] = []
    for terms_draw in range(1 if public else MAX_TERMS_DRAWS):
        setting_seed = f"{draw.setting_seed}/{terms_draw}" if terms_draw else draw.setting_seed
        background = build_background(slot.domain, setting_seed)
        for records_draw in range(MAX_RECORD_DRAWS):
            try:
                draft = _draft(draw, background, f"{draw.seed}/{slot.domain.name}/{name}/{len(misses)}")
                return solve(slot, draft, background.terms, explained=explained)
            except Exception as error:
                # A private seed must not fail on one unlucky draw, but an author must see every error in a public task.
                if not public or isinstance(error, VariantMissed):
                    misses.append(error)
                elif isinstance(error, AuthoringError):
                    raise AuthoringError(f"{draw.id} ({name}): {error}") from error
                else:
                    error.add_note(f"While building {draw.id} ({name}), draw {records_draw}.")
                    raise
    why = misses[0] if isinstance(misses[0], AuthoringError) else repr(misses[0])
    raise VariantMissed(f"{draw.id} ({name}) missed in {len(misses)} draws. {why}") from misses[0]


def plant_live(draw: Draw, *, disarmed: str = "") -> Planting:
    """Plant a live task. It is never redrawn, since a redraw would quietly drop the hazards that do not fit together."""
    slot = draw.slot
    background = build_background(slot.domain, draw.setting_seed)
    return plant(slot, draw.seed, background.terms, background.rows, training=draw.is_training, disarmed=disarmed)


def _build_live(draw: Draw) -> Task:
    setting = build_background(draw.slot.domain, draw.setting_seed).setting
    try:
        return build_live_task(draw.id, draw.slot, setting, plant_live(draw))
    except AuthoringError as error:
        raise AuthoringError(f"{draw.id} ({draw.slot.name}): {error}") from error


def _draft(draw: Draw, background: Background, seed: str) -> Task:
    """Run the scenario, and return a task that has no solution yet."""
    slot = draw.slot
    clock = Random(f"clock/{seed}")
    day = slot.domain.epoch + timedelta(days=clock.randrange(1, _CLOCK_DAYS))
    now = day.replace(hour=clock.randint(9, 17), minute=clock.randrange(60))
    world = World(seed, background.terms, now, background.rows, background.setting.phrases)
    brief = slot.scenario.plant(world, **slot.variant.settings)
    return Task(
        id=draw.id,
        workflow=slot.scenario.workflow,
        variant=slot.variant.name,
        tags=slot.variant.tags,
        held_out=slot.held_out,
        setting=background.setting,
        now=world.now,
        rows=world.rows(),
        brief=brief,
        faults=world.faults,
        checks=world.checks,
        solution=Solution(steps=[], effects=[]),
    )
