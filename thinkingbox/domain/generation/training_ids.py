"""The ids of training tasks, which cycle through the variants with new records in each round.

In `retail-train-0-12`, 0 is the seed, and 12 counts through the variants that the manifest pinned first, round
after round. A variant that was added later is named by its code: `retail-train-0-3-v3fa9c2e1` is that variant's
third round.
"""

import re

from thinkingbox.base.errors import InputError
from thinkingbox.domain.generation.build_task import Draw
from thinkingbox.domain.generation.domain import Domain, Slot
from thinkingbox.domain.generation.task_ids import VARIANT_CODE, variant_code

TRAINING_SETTINGS = 4
"""How many sets of policy parameters each domain and seed has. Each has background rows, which are kept in memory."""
TRAINING_ID = re.compile(
    rf"(?P<domain>.+)-train-(?P<seed>0|[1-9][0-9]{{0,19}})-(?P<number>[1-9][0-9]{{0,29}})(-(?P<code>{VARIANT_CODE}))?"
)


def training_id(slot: Slot, seed: int, round_number: int) -> str:
    """Return the id of a variant's training task in a round, which is counted from 0."""
    cycle = slot.domain.pinned_ids.training if slot.domain.pinned_ids else []
    start = f"{slot.domain_name}-train-{seed}"
    if slot.id in cycle:
        return f"{start}-{round_number * len(cycle) + cycle.index(slot.id) + 1}"
    return f"{start}-{round_number + 1}-{variant_code(slot.name)}"


def training_draw(domain: Domain, parts: re.Match[str]) -> Draw:
    """Return the draw that a training id stands for. `parts` is the id's match of `TRAINING_ID`."""
    task_id = parts[0]
    number = int(parts["number"]) - 1
    if code := parts["code"]:
        round_number = number
        position = int(code.removeprefix("v"), 16)
        public_id = f"{domain.name}-{code}"
    elif cycle := domain.numbers.training:
        round_number, position = divmod(number, len(cycle))
        public_id = cycle[position]
    else:
        raise InputError(f"Unknown task {task_id!r}: {domain.name} has no numbered training tasks.")
    slot = domain.find_slot(public_id)
    if slot is None:
        raise InputError(f"{task_id} is a draw of {public_id}, and {domain.name} does not have that variant now.")
    if slot.held_out:
        raise InputError(f"{task_id} is a draw of {slot.id}, which is held out from training.")
    seed = f"train/{parts['seed']}"
    return Draw(
        task_id, slot, f"{seed}/setting-{(round_number + position) % TRAINING_SETTINGS}", f"{seed}/{round_number}"
    )
