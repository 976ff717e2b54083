"""Renumbers a domain's background rows that clash with a task file's rows, whose author cannot see the ids in use."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from thinkingbox.base.parsing.starting_rows import TypedRow
from thinkingbox.base.records.effects import ANY_TABLE, Shape
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Setting

_NUMBERED_ID = re.compile(r"([^\W\d_]+-)(\d+)")


def renumber_clashing_rows(
    setting: Setting, typed: Sequence[TypedRow], kept: Collection[tuple[str, object]] = ()
) -> Setting:
    """Return the setting with a new id for each background row that clashes with a typed row. References follow it.

    Replacing the background row instead would hand its payments, notes and so on to the typed row. `kept` holds
    the tables and ids of rows that were also typed, which keep their ids.
    """
    wanted = {(row.table, row.cells["id"]) for row in typed if row.cells.get("id")}
    held = {(table, row["id"]) for table, rows in setting.rows.items() for row in rows}
    clashes = sorted((wanted & held).difference(kept))
    if not clashes:
        return setting
    taken = {row_id for _, row_id in wanted | held}
    taken.update(cell for row in typed for cell in row.cells.values() if isinstance(cell, str))
    rows = setting.rows
    for table, old in clashes:
        new = next(row_id for row_id in _ids_like(old) if row_id not in taken)
        taken.add(new)
        rows = {
            name: [_moved(row, name, setting.shapes[name], table, old, new) for row in batch]
            for name, batch in rows.items()
        }
    return Setting.model_validate({name: getattr(setting, name) for name in Setting.model_fields} | {"rows": rows})


def _ids_like(row_id: str) -> Iterator[str]:
    """Yield other ids of the same form, without end."""
    numbered = _NUMBERED_ID.fullmatch(row_id)
    if numbered is None:
        return (f"{row_id}-{number}" for number in count(2))
    prefix, digits = numbered.groups()
    return (f"{prefix}{number:0{len(digits)}}" for number in count(int(digits) + 1))


def _moved(row: Json, own_table: str, shape: Shape, table: str, old: str, new: str) -> Json:
    """Return a row with `old` replaced by `new` in its id and references.

    An id such as `ORD-123456` is also replaced inside text and lists. An id of any other form might be a plain
    word.
    """
    moved = {}
    for column, value in row.items():
        target = own_table if column == "id" else shape.references.get(column)
        if target is not None:
            moved[column] = new if value == old and target in (table, ANY_TABLE) else value
        elif _NUMBERED_ID.fullmatch(old):
            moved[column] = _reworded(value, old, new)
        else:
            moved[column] = value
    return moved


def _reworded(value: object, old: str, new: str) -> object:
    if isinstance(value, list):
        return [_reworded(item, old, new) for item in value]
    if isinstance(value, str) and old in value:
        return re.sub(rf"\b{old}\b", new, value, flags=re.ASCII)
    return value
