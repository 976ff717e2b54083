"""The ids of training tasks. Each names a variant, a seed and a lap, and every lap has new records.

`retail-train-0-12` has the seed 0. Its number counts through the cycle of variants that the manifest pinned first, lap
after lap. A variant outside that cycle is named outright, as in `retail-train-0-3-v3fa9c2e1`, which is its third lap.
"""

import re

from thinkingbox.base.errors import InputError
from thinkingbox.domain.generation.build_task import Draw
from thinkingbox.domain.generation.domain import Domain, Slot
from thinkingbox.domain.generation.task_ids import CODE, code_of

TRAINING_SETTINGS = 4
"""Policies with different figures for each domain and seed. Each has its own background rows, and is kept in memory."""
TRAINING_ID = re.compile(
    rf"(?P<domain>.+)-train-(?P<seed>0|[1-9][0-9]{{0,19}})-(?P<number>[1-9][0-9]{{0,29}})(-(?P<code>{CODE}))?"
)


def training_id(slot: Slot, seed: int, lap: int) -> str:
    """The id of a variant's task in a lap, which is counted from 0."""
    cycle = slot.domain.pins.training if slot.domain.pins else []
    start = f"{slot.domain_name}-train-{seed}"
    if slot.id in cycle:
        return f"{start}-{lap * len(cycle) + cycle.index(slot.id) + 1}"
    return f"{start}-{lap + 1}-{code_of(slot.name)}"


def training_draw(domain: Domain, parts: re.Match[str]) -> Draw:
    """The draw that an id stands for. `parts` is its match of `TRAINING_ID`."""
    task_id, number, code = parts[0], int(parts["number"]) - 1, parts["code"]
    if code:
        lap, place = number, int(code.removeprefix("v"), 16)
        public_id = f"{domain.name}-{code}"
    elif cycle := domain.numbers.training:
        lap, place = divmod(number, len(cycle))
        public_id = cycle[place]
    else:
        raise InputError(f"Unknown task {task_id!r}: {domain.name} has no numbered training tasks.")
    slot = domain.slot_named(public_id)
    if slot is None:
        raise InputError(f"{task_id} is a draw of {public_id}, and {domain.name} does not have that variant now.")
    if slot.held_out:
        raise InputError(f"{task_id} is a draw of {slot.id}, which is held out from training.")
    seed = f"train/{parts['seed']}"
    return Draw(task_id, slot, f"{seed}/setting-{(lap + place) % TRAINING_SETTINGS}", f"{seed}/{lap}")
