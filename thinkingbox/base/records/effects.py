"""Changes to a database, as plain rows."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from thinkingbox.base.records.serialization import Json, Record, digest
from thinkingbox.base.text import HAN

Comparison = Literal["exact", "text", "set", "free"]
ANY_TABLE = "*"
OWN_KEY = "_row"
"""The key that we add to an outside table whose own key is content, such as a product's code, and so is graded."""
NEW_ROW = "<new row "
"""What an expected state holds for an id that a server draws begins with this, unless the task file names the row."""
MENTION = re.compile(rf"{NEW_ROW}([^>]+)>")
"""Within a text of an expected state, this stands for the id of a new row."""


class Shape(Record):
    """All that grading needs to know of a table."""

    compare: dict[str, Comparison] = {}
    """How each column compares, where that is not `exact`."""
    references: dict[str, str] = {}
    """The table that each column points into, or `*` for any."""
    paperwork: bool = False
    """The table records the work (a ticket) and is not the work itself."""
    key: str = "id"

    def comparable(self, column: str, value: Any) -> Any:
        """Two values of a column are the same if, and only if, this makes them equal."""
        match self.compare.get(column):
            case "free":
                return None
            case "text" if isinstance(value, str):
                # Runs of digits stay apart: 1 23rd Street is not 12 3rd Street.
                return re.sub(r"(?<=\d)([\W_])[\W_]*(?=\d)|[\W_]+", lambda gap: " " if gap[1] else "", value.casefold())
            case "set" if isinstance(value, list):
                return sorted({str(item) for item in value})
        return value

    def changed(self, before: Json, after: Json) -> list[str]:
        """The graded columns that differ. In an outside store, a row may lack a column that another has."""
        return [
            column
            for column in after | before
            if (new := after.get(column)) != (old := before.get(column))
            and self.comparable(column, new) != self.comparable(column, old)
        ]


class Effect(Record):
    """One row inserted (no `before`), deleted (no `after`) or updated."""

    table: str
    key: str
    before: Json | None = None
    after: Json | None = None

    @property
    def action(self) -> Literal["insert", "update", "delete"]:
        return "insert" if self.before is None else "delete" if self.after is None else "update"

    @property
    def row(self) -> Json:
        return self.after or self.before or {}


def new_row_name(name: object) -> str:
    return f"{NEW_ROW}{name}>"


def mention_of(key: str) -> str:
    """How a text of an expected state mentions the new row with this key."""
    return key if MENTION.fullmatch(key) else new_row_name(f"called {key.replace('>', '')}")


def whole_words(words: Iterable[str]) -> re.Pattern[str]:
    """Matches any of these, but not as a part of a longer word. Chinese puts no space between words."""
    options = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![^\W{HAN}])(?:{options})(?![^\W{HAN}])")


def with_texts(cell: Any, change: Callable[[str], str]) -> Any:
    """The same value with each text in it changed, also within lists and objects."""
    match cell:
        case str():
            return change(cell)
        case dict():
            return {name: with_texts(item, change) for name, item in cell.items()}
        case list():
            return [with_texts(item, change) for item in cell]
    return cell


def content_key(row: Json) -> str:
    """The key of a row in an outside table that has none."""
    return digest({name: cell for name, cell in row.items() if name != OWN_KEY})[:8]


def net(effects: Iterable[Effect]) -> list[Effect]:
    """What a sequence of changes adds up to, one effect per row that ends up different."""
    rows: dict[tuple[str, str], Effect] = {}
    for effect in effects:
        first = rows.get((effect.table, effect.key))
        rows[effect.table, effect.key] = effect.model_copy(update={"before": first.before}) if first else effect
    return [effect for effect in rows.values() if effect.before != effect.after]


def cells_changed(effects: Iterable[Effect]) -> list[str]:
    """Of the rows that were updated, each as `ROW.field`."""
    updates = [(effect.key, effect.before, effect.after) for effect in effects if effect.before and effect.after]
    return [f"{key}.{name}" for key, before, after in updates for name in after if after[name] != before[name]]


def graded(effects: Iterable[Effect], shapes: Mapping[str, Shape]) -> list[Effect]:
    """Leave out the updates that touch only what is not graded."""
    return [
        effect
        for effect in effects
        if effect.before is None or effect.after is None or shapes[effect.table].changed(effect.before, effect.after)
    ]


def outline_of(effects: Iterable[Effect], shapes: Mapping[str, Shape]) -> str:
    """Equal for any two states that compare equal, paperwork aside, and much cheaper than comparing them."""
    rows = []
    for effect in graded(effects, shapes):
        if not (shape := shapes[effect.table]).paperwork:
            plain = [name for name in sorted(effect.row) if name != shape.key and name not in shape.references]
            rows.append(repr([effect.table, effect.action, *(shape.comparable(c, effect.row[c]) for c in plain)]))
    return digest(sorted(rows))
