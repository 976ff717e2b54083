"""Draws training tasks and demonstrates them, in worker processes, until there are enough rows."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, ValidationError, model_validator

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.errors import AuthoringError, InputError
from thinkingbox.base.processes import parallel_map
from thinkingbox.base.records.serialization import Json, Record
from thinkingbox.domain.generation.build_task import as_stored, build_unstored, without_flips
from thinkingbox.runner.demos.demonstration import demonstrate
from thinkingbox.runner.demos.player import NotDemonstrated
from thinkingbox.runner.demos.selection import draw_in, open_training_suite, training_slots, training_tasks
from thinkingbox.suites.installed.catalog import CORE
from thinkingbox.suites.interface import TASKS_WORTH_WORKERS, Suite

_FEWEST_DRAWS_IN_VAIN = 50
"""Drawing stops once this many draws in a row, and every variant twice, have been left out."""
_DEPTHS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_suites_of_worker: dict[str, Suite] = {}


def _as_list(given: object) -> object:
    return [given] if isinstance(given, str | int) else given


def _as_range(given: object) -> object:
    if isinstance(given, str) and (ends := _DEPTHS.fullmatch(given)):
        return [int(ends[1]), int(ends[2] or ends[1])]
    return [given, given] if isinstance(given, int) else given


class DemoOptions(Record):
    """Which demonstrations to make."""

    n: PositiveInt
    suite: str = CORE
    seed: Annotated[int, Field(ge=0, lt=2**64)] = 0
    workflows: Annotated[list[str], BeforeValidator(_as_list)] = []
    domains: Annotated[list[str], BeforeValidator(_as_list)] = []
    levels: Annotated[list[int], BeforeValidator(_as_list)] = []
    depth: Annotated[tuple[int, int] | None, BeforeValidator(_as_range)] = None
    max_tokens: PositiveInt | None = None
    workers: PositiveInt = 1

    @model_validator(mode="after")
    def _require_rising_depths(self) -> Self:
        if self.depth and not 0 <= self.depth[0] <= self.depth[1]:
            raise InputError(f"The depth must go from fewer writes to more, and is {self.depth[0]} to {self.depth[1]}.")
        return self

    @classmethod
    def read(cls, **given: object) -> Self:
        """Parse the options. One that is None counts as not given."""
        try:
            return cls.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            name, why = error.errors()[0]["loc"][0], error.errors()[0]["msg"]
            if name == "depth":
                why = "Give a number of writes, or a range such as 1-6"
            raise InputError(f"Invalid {name} {given[str(name)]!r}. {why}.") from None


@dataclass(frozen=True)
class Attempt:
    """What came of one draw."""

    task_id: str
    result: Literal["written", "failed", "too long", "other depth"]
    row: Json | None = None
    problem: str = ""


def demonstrations(
    n: int,
    *,
    suite: str | Path = CORE,
    seed: int = 0,
    workflows: Sequence[str] | str = (),
    domains: Sequence[str] | str = (),
    levels: Sequence[int] | int = (),
    depth: Sequence[int] | int | None = None,
    max_tokens: int | None = None,
    workers: int = 1,
) -> Iterator[Json]:
    """Yield `n` scripted demonstrations of training tasks as chat rows. The options are those of `thinkingbox demos`.

        rows = list(demonstrations(1000, domains="retail", depth=(1, 6)))

    A task that cannot be demonstrated raises an `InputError`.
    """
    place = str(suite.absolute()) if isinstance(suite, Path) else suite
    selection = {"suite": place, "seed": seed, "workflows": workflows, "domains": domains, "levels": levels}
    options = DemoOptions.read(n=n, depth=depth, max_tokens=max_tokens, workers=workers, **selection)
    return _rows(attempts(options))


def _rows(drawn: Iterator[Attempt]) -> Iterator[Json]:
    for attempt in drawn:
        if attempt.result == "failed":
            raise AuthoringError(f"{attempt.task_id} cannot be demonstrated. {attempt.problem}")
        if attempt.row:
            yield attempt.row


def attempts(options: DemoOptions) -> Iterator[Attempt]:
    """Check the selection, and return what comes of each draw until `n` have been written or have failed."""
    suite = open_training_suite(options.suite, options.domains, options.levels)
    slots = training_slots(suite, options.workflows, options.domains, options.levels)
    tasks = training_tasks(slots, options.seed)
    drawn: Iterator[Attempt]
    if options.workers == 1 or options.n < TASKS_WORTH_WORKERS:
        drawn = (_attempt(suite, options, task) for task in tasks)
    else:
        drawn = parallel_map(partial(_attempt_in_worker, options), tasks, options.workers)
    return _until_enough(drawn, options.n, max(_FEWEST_DRAWS_IN_VAIN, 2 * len(slots)))


def _until_enough(drawn: Iterator[Attempt], wanted: int, patience: int) -> Iterator[Attempt]:
    left_out = 0
    try:
        for attempt in drawn:
            yield attempt
            if attempt.result in ("written", "failed"):
                wanted, left_out = wanted - 1, 0
            else:
                left_out += 1
            if not wanted:
                return
            if left_out >= patience:
                raise InputError(f"None of {left_out} draws in a row fits. {attempt.problem}")
    finally:
        if isinstance(drawn, Generator):
            drawn.close()  # This stops the workers.


def _attempt_in_worker(options: DemoOptions, task: tuple[str, str]) -> Attempt:
    if options.suite not in _suites_of_worker:
        _suites_of_worker[options.suite] = open_training_suite(options.suite, options.domains, options.levels)
    return _attempt(_suites_of_worker[options.suite], options, task)


def _attempt(suite: Suite, options: DemoOptions, ids: tuple[str, str]) -> Attempt:
    draw = draw_in(suite, *ids)
    try:
        unstored = build_unstored(draw, explained=False)
        depth = unstored.solution.depth
        if options.depth and not options.depth[0] <= depth <= options.depth[1]:
            return Attempt(draw.id, "other depth", problem=f"The last has {depth} writes. Widen the depth.")
        task = suite.attach(suite.with_suite_settings(as_stored(without_flips(unstored))))
        row = run_sync(demonstrate(draw, task, unstored))
    except (NotDemonstrated, AuthoringError) as error:
        return Attempt(draw.id, "failed", problem=str(error))
    if options.max_tokens and row["tokens"] > options.max_tokens:
        return Attempt(draw.id, "too long", problem=f"The last has about {row['tokens']:,} tokens. Allow more.")
    return Attempt(draw.id, "written", row)
