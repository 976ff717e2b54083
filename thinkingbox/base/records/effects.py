"""Effects, which are changed rows, and the shapes that say how a table's rows are compared."""

import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal

from thinkingbox.base.cell_values import comparable_text, json_in_text
from thinkingbox.base.records.serialization import Json, Record, digest
from thinkingbox.base.text import HAN

Comparison = Literal["exact", "text", "set", "free"]
ANY_TABLE = "*"
"""The target in `Shape.references` of a column that may point into any table."""
ADDED_KEY_COLUMN = "_row"
"""The key column that we add to an external table whose own key is graded content, such as a product's code."""
NEW_ROW_PREFIX = "<new row "
"""The start of the placeholder for a server's generated id in an expected state, unless the task names the row."""
NEW_ROW_PLACEHOLDER = re.compile(rf"{NEW_ROW_PREFIX}([^>]+)>")
"""Matches the placeholder for a new row's id within a text of an expected state."""


class Tolerance(Record):
    """How far a number may be from the expected one: by an amount, or by a percentage of it."""

    within: float
    percent: bool = False

    def margin(self, expected: float) -> float:
        return abs(expected) * self.within / 100 if self.percent else self.within

    def accepts(self, expected: Any, actual: Any) -> bool:
        """Return whether both cells are numbers, and close enough. A decimal column may hold its numbers as text."""
        try:
            wanted, found = Decimal(str(expected)), Decimal(str(actual))
            return abs(found - wanted) <= Decimal(f"{self.margin(float(wanted)):.15g}")
        except (ArithmeticError, ValueError):
            return False

    def __str__(self) -> str:
        return f"within {Decimal(str(self.within)).normalize():f}{'%' if self.percent else ''}"


class Shape(Record):
    """All that grading needs to know of a table."""

    compare: dict[str, Comparison] = {}
    """How each column is compared, for those that are not compared exactly."""
    references: dict[str, str] = {}
    """The table that each column points into, or `ANY_TABLE`."""
    paperwork: bool = False
    """Whether the table only records the work, as a ticket does."""
    key: str = "id"
    """The column that identifies a row."""
    tolerances: dict[str, Tolerance] = {}
    """The columns whose numbers need only be close to the expected ones."""

    def comparable(self, column: str, value: Any) -> Any:
        """Return the form of a cell in which two values are equal exactly when they are graded as the same."""
        match self.compare.get(column):
            case "free":
                return None
            case "text" if isinstance(value, str):
                # Runs of digits stay apart: 1 23rd Street is not 12 3rd Street.
                return re.sub(r"(?<=\d)([\W_])[\W_]*(?=\d)|[\W_]+", lambda gap: " " if gap[1] else "", value.casefold())
            case "set" if isinstance(value, list):
                return sorted({str(item) for item in value})
            case "set" if isinstance(value, str) and isinstance(items := json_in_text(value), list):
                return self.comparable(column, items)
        return comparable_text(value) if isinstance(value, str) else value

    def is_close(self, column: str, expected: Any, actual: Any) -> bool:
        """Return whether the column has a tolerance, and a number is within it."""
        return column in self.tolerances and self.tolerances[column].accepts(expected, actual)

    def changed(self, before: Json, after: Json) -> list[str]:
        """Return the graded columns that differ. In an external store, a row may lack a column that another has."""
        differing = [column for column in after | before if after.get(column) != before.get(column)]
        return [
            column
            for column in differing
            if self.comparable(column, after.get(column)) != self.comparable(column, before.get(column))
        ]


class Effect(Record):
    """One changed row: inserted (no `before`), deleted (no `after`) or updated."""

    table: str
    key: str
    before: Json | None = None
    after: Json | None = None

    @property
    def action(self) -> Literal["insert", "update", "delete"]:
        if self.before is None:
            return "insert"
        return "delete" if self.after is None else "update"

    @property
    def row(self) -> Json:
        """The row after the change, or before it if it was deleted."""
        return self.after or self.before or {}


def new_row_name(name: object) -> str:
    return f"{NEW_ROW_PREFIX}{name}>"


def new_row_placeholder(key: str) -> str:
    """Return the placeholder by which a text of an expected state mentions the new row with this key."""
    return key if NEW_ROW_PLACEHOLDER.fullmatch(key) else new_row_name(f"called {key.replace('>', '')}")


def whole_word_pattern(words: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for any of these words, but not as a part of a longer one. Chinese needs no word boundary."""
    options = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![^\W{HAN}])(?:{options})(?![^\W{HAN}])")


def map_texts(cell: Any, change: Callable[[str], str]) -> Any:
    """Return a cell with `change` applied to each text in it, also within lists and objects."""
    match cell:
        case str():
            return change(cell)
        case dict():
            return {name: map_texts(item, change) for name, item in cell.items()}
        case list():
            return [map_texts(item, change) for item in cell]
    return cell


def content_key(row: Json) -> str:
    """Return a key for a row of an external table that has none."""
    return digest({name: cell for name, cell in row.items() if name != ADDED_KEY_COLUMN})[:8]


def net_effects(effects: Iterable[Effect]) -> list[Effect]:
    """Return what a sequence of changes adds up to: one effect for each row that ends up different."""
    rows: dict[tuple[str, str], Effect] = {}
    for effect in effects:
        first = rows.get((effect.table, effect.key))
        rows[effect.table, effect.key] = effect.model_copy(update={"before": first.before}) if first else effect
    return [effect for effect in rows.values() if effect.before != effect.after]


def cells_changed(effects: Iterable[Effect]) -> list[str]:
    """Return the updated cells, each as `ROW.field`."""
    updates = [(effect.key, effect.before, effect.after) for effect in effects if effect.before and effect.after]
    return [f"{key}.{name}" for key, before, after in updates for name in after if after[name] != before[name]]


def graded_effects(effects: Iterable[Effect], shapes: Mapping[str, Shape]) -> list[Effect]:
    """Return the effects without the updates that change nothing graded, such as a note's wording."""
    return [
        effect
        for effect in effects
        if effect.before is None or effect.after is None or shapes[effect.table].changed(effect.before, effect.after)
    ]


def state_digest(effects: Iterable[Effect], shapes: Mapping[str, Shape]) -> str:
    """Return a digest that is the same for any two states that are graded as equal, paperwork aside.

    Comparing digests is much cheaper than comparing the states.
    """
    rows = []
    for effect in graded_effects(effects, shapes):
        shape = shapes[effect.table]
        if not shape.paperwork:
            columns = [name for name in sorted(effect.row) if name != shape.key and name not in shape.references]
            cells = [shape.comparable(column, effect.row[column]) for column in columns]
            rows.append(repr([effect.table, effect.action, *map(_in_one_form, cells)]))
    return digest(sorted(rows))


def _in_one_form(cell: Any) -> Any:
    """Return JSON data in a form that prints the same as all that equals it, such as a dict in another order."""
    if isinstance(cell, dict):
        return {name: _in_one_form(cell[name]) for name in sorted(cell)}
    if isinstance(cell, list):
        return [_in_one_form(item) for item in cell]
    is_whole = isinstance(cell, bool) or (isinstance(cell, float) and cell.is_integer())
    return int(cell) if is_whole else cell
