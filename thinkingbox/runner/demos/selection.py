"""Chooses the training tasks to demonstrate. A public task or a held-out workflow is never among them."""

from collections.abc import Iterator, Sequence
from itertools import count

from thinkingbox.base.errors import InputError
from thinkingbox.domain.generation.build_task import Draw
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.generation.training_ids import TRAINING_ID, training_draw, training_id
from thinkingbox.suites.installed.catalog import CORE, LIVE, TRAIN
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import open_suite, select_tasks
from thinkingbox.suites.selection import in_balanced_order


def open_training_suite(reference: str, domains: Sequence[str], levels: Sequence[int]) -> Suite:
    """Open the suite whose domains are drawn from. As in the suite `train`, a level alone means the live domains."""
    if reference in (CORE, TRAIN):
        reference = LIVE if levels and not domains else CORE
    return open_suite(reference)


def training_slots(suite: Suite, workflows: Sequence[str], domains: Sequence[str], levels: Sequence[int]) -> list[Slot]:
    """Return the selected variants that training may draw, spread over the workflows."""
    for name in workflows:
        if TRAINING_ID.fullmatch(name):
            raise InputError(f"{name} names a training task. Give workflows, and choose their tasks with the seed.")
    draws = map(suite.draw, select_tasks(suite, workflows, domains, levels, None, 0))
    generated = [draw.slot for draw in draws if draw]
    if not generated:
        raise InputError(
            f"No scenario generates these tasks of {suite.name}, so they have no training split to demonstrate. "
            "To train on a run's trials, use `thinkingbox export --format chat`."
        )
    slots = [slot for slot in generated if not slot.held_out]
    if not slots:
        raise InputError("Those workflows are held out, so training never draws them.")
    return in_balanced_order(slots)


def training_tasks(slots: Sequence[Slot], seed: int) -> Iterator[tuple[str, str]]:
    """Yield each variant's id with that of a training task of it, round after round and without end."""
    for round_number in count():
        for slot in slots:
            yield slot.id, training_id(slot, seed, round_number)


def draw_in(suite: Suite, slot_id: str, task_id: str) -> Draw:
    """Return what a training task of one of a suite's variants is generated from."""
    public, parts = suite.draw(slot_id), TRAINING_ID.fullmatch(task_id)
    assert public and parts
    return training_draw(public.slot.domain, parts)
