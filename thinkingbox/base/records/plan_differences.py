"""Finds where two plans differ in the fields that are marked `ShapesScore`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from thinkingbox.base.records.plan import ModelSpec, Plan, ScorePart, ShapesScore
from thinkingbox.base.records.serialization import Record


class Difference(NamedTuple):
    field: str
    part: ScorePart | None
    label: str
    a: str
    """The first plan's value, as a message shows it."""
    b: str


def score_differences(a: Plan, b: Plan) -> list[Difference]:
    """Return the differences that shape a score, in the order of the fields. An experiment's arms are not compared."""
    return list(_differences(a, b, "", None))


def _differences(a: Record, b: Record, owner: str, owners_part: ScorePart | None) -> Iterator[Difference]:
    for field, mark in marked_fields(type(a)).items():
        label = mark.label.format(owner=owner)
        part = mark.part or owners_part
        ours, theirs = getattr(a, field), getattr(b, field)
        if mark.key:
            ours, theirs = mark.key(ours), mark.key(theirs)
        if isinstance(ours, Record) and isinstance(theirs, Record):
            yield from _differences(ours, theirs, label, part)
        elif field == "settings" and isinstance(a, ModelSpec) and isinstance(b, ModelSpec):
            if setting := a.differing_setting(b):
                path, in_a, in_b = setting
                yield Difference(field, part, f"{label} {path}", in_a, in_b)
        elif ours != theirs:
            yield Difference(field, part, label, short_text(ours), short_text(theirs))


def marked_fields(kind: type[Record]) -> dict[str, ShapesScore]:
    fields = kind.model_fields.items()
    return {name: mark for name, field in fields for mark in field.metadata if isinstance(mark, ShapesScore)}


def short_text(value: Any) -> str:
    """Return a plan's value as a message shows it."""
    if isinstance(value, ModelSpec):
        value = value.name
    text = repr(value) if value or value == 0 else "none"
    return text if len(text) <= 120 else f"{text[:120]}..."
