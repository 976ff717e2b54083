"""Decides which parts of a conversation are folded away. An event that a finding is about is never among them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.reports.analysis.side_by_side import AlignedRow

FoldKind = Literal["reads", "repeats", "agreement"]
_FEWEST_FOLDED: dict[FoldKind, int] = {"reads": 4, "repeats": 1, "agreement": 2}
_Role = Literal["folds", "filler", "shown"]
"""The part that an item has in a fold: it folds, it folds only between two items that do, or it stays in sight."""


@dataclass(frozen=True)
class Stretch:
    """The indices of consecutive events or rows, and the reason why they are folded away, if they are."""

    indices: Sequence[int]
    fold: FoldKind | None = None


@dataclass(frozen=True)
class Transcript:
    events: Sequence[Event]
    pinned: Collection[int] = ()
    """The indices of the events that must stay in sight."""


def earlier_twins(events: Sequence[Event]) -> dict[int, int]:
    """Return, for each call that repeats an earlier one with the same answer and changes nothing, the earlier one's index."""
    first: dict[str, int] = {}
    twins = {}
    for index, event in enumerate(events):
        if event.kind == "call":
            key = canonical_json([event.actor, event.tool, event.arguments, event.text, event.error])
            if first.setdefault(key, index) != index and not event.effects:
                twins[index] = first[key]
    return twins


def fold_conversation(transcript: Transcript, *, reads: bool) -> list[Stretch]:
    """Fold repeated calls. With `reads`, first fold long stretches of calls that changed nothing."""
    events = transcript.events
    stretches = [Stretch(range(len(events)))]
    if reads:
        quiet = {index for index, event in enumerate(events) if event.is_step and not (event.effects or event.error)}
        stretches = _fold(stretches, "reads", lambda index: _role_of_event(transcript, index, quiet))
    twins = earlier_twins(events)
    return _fold(stretches, "repeats", lambda index: _role_of_event(transcript, index, twins))


def fold_rows(
    rows: Sequence[AlignedRow], left: Transcript, right: Transcript, pinned: Collection[int]
) -> list[Stretch]:
    """Fold the rows in which two transcripts agree, and then those that only repeat calls. `pinned` rows stay in sight."""
    left_twins, right_twins = earlier_twins(left.events), earlier_twins(right.events)

    def agreement(number: int) -> _Role:
        row = rows[number]
        ours, theirs = [left.events[index] for index in row.left], [right.events[index] for index in row.right]
        has_finding = any(index in left.pinned for index in row.left) or any(i in right.pinned for i in row.right)
        if row.differs or has_finding or number in pinned or number == len(rows) - 1:
            return "shown"
        if _said(ours, "message") != _said(theirs, "message"):
            return "shown"
        return "folds" if _said(ours, "aside") == _said(theirs, "aside") else "filler"

    def repetition(number: int) -> _Role:
        roles = {_role_of_event(left, index, left_twins) for index in rows[number].left}
        roles |= {_role_of_event(right, index, right_twins) for index in rows[number].right}
        if number in pinned or "shown" in roles:
            return "shown"
        return "folds" if rows[number].is_call else "filler"

    return _fold(_fold([Stretch(range(len(rows)))], "agreement", agreement), "repeats", repetition)


def _said(events: Sequence[Event], kind: str) -> list[tuple[str, str]]:
    return [(event.actor, event.text) for event in events if event.kind == kind]


def _role_of_event(transcript: Transcript, index: int, foldable: Collection[int]) -> _Role:
    kind = transcript.events[index].kind
    if index in transcript.pinned:
        return "shown"
    if kind == "call" and index in foldable:
        return "folds"
    return "filler" if kind == "reasoning" else "shown"


def _fold(stretches: Sequence[Stretch], kind: FoldKind, role_of: Callable[[int], _Role]) -> list[Stretch]:
    """Split the stretches that are not yet folded."""
    result = []
    for stretch in stretches:
        if stretch.fold:
            result.append(stretch)
            continue
        for _, group in groupby(stretch.indices, lambda index: role_of(index) == "shown"):
            indices = list(group)
            folding = [index for index in indices if role_of(index) == "folds"]
            if len(folding) < _FEWEST_FOLDED[kind]:
                result.append(Stretch(indices))
            else:
                result.append(Stretch(range(indices[0], folding[0])))
                result.append(Stretch(range(folding[0], folding[-1] + 1), kind))
                result.append(Stretch(range(folding[-1] + 1, indices[-1] + 1)))
    return [stretch for stretch in result if stretch.indices]
