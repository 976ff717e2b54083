"""The history of a live domain's records, which is as ordinary on the rows that matter as on those that do not."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from thinkingbox import Table, World

_ON_ANY_RECORD = (
    "Checked in the quarterly data review.",
    "Cost centre corrected.",
    "Typo fixed.",
    "Exported for the auditors.",
    "Merged with a duplicate entry.",
    "Owner field updated after the reorganisation.",
)
_DAYS_OF_HISTORY = 20


def add_histories(world: World[Any], staff: Sequence[str], lines: Mapping[type[Table], Sequence[str]]) -> None:
    """Date and sign what each planted row has in its column `history`, among a few ordinary `lines` for its table.

    The result follows from the row's id alone, so a hazard and its twin differ only where they were planted to.
    """
    for row in world.planted:
        if "history" in type(row).model_fields:
            random = Random(row.id)
            ordinary = random.sample([*lines.get(type(row), ()), *_ON_ANY_RECORD], random.randint(1, 3))
            entries = [*vars(row)["history"], *ordinary]
            random.shuffle(entries)
            ages = sorted((random.randint(1, _DAYS_OF_HISTORY) for _ in entries), reverse=True)
            vars(row)["history"] = [
                f"{world.day(-age)} {random.choice(staff)}: {entry}" for age, entry in zip(ages, entries, strict=True)
            ]
