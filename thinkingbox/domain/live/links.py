"""The links between a task's rows, which are the ids that each holds. An agent finds its way along them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.base.records.task import Setting
from thinkingbox.domain.sandbox.live.record_tools import PAGE_SIZE
from thinkingbox.domain.sandbox.live.tables import ROW_ID

MAX_PAGES = 2
"""A list that is longer than this is not read as a matter of routine."""


def ids_in(value: object) -> list[str]:
    return list(dict.fromkeys(ROW_ID.findall(str(value))))


@dataclass(frozen=True)
class _Index:
    rows: dict[str, Json]
    tables: dict[str, str]
    holders: dict[str, dict[str, list[str]]]
    """For each id, the other rows that hold it, by table."""

    @classmethod
    def of(cls, rows: Rows) -> "_Index":
        index = cls({}, {}, defaultdict(dict))
        for table, batch in rows.items():
            for row in batch:
                index.rows[row["id"]] = row
                index.tables[row["id"]] = table
                for held in ids_in(row):
                    if held != row["id"]:
                        index.holders[held].setdefault(table, []).append(row["id"])
        return index


_backgrounds: LruCache[str, _Index] = LruCache(8)


class Links:
    """The starting rows of one task, and which of them hold each other's ids."""

    def __init__(self, setting: Setting, rows: Rows) -> None:
        self._own = _Index.of(rows)
        self._background = _backgrounds.get_or_create(setting.hash, lambda: _Index.of(setting.rows))

    def row(self, row_id: str) -> Json:
        """Return a row, which is empty if there is none."""
        return self._own.rows.get(row_id) or self._background.rows.get(row_id, {})

    def table_of(self, row_id: str) -> str:
        return self._own.tables.get(row_id) or self._background.tables.get(row_id, "")

    def planted_holders(self, row_id: str) -> list[str]:
        """Return the task's own rows that hold an id."""
        return [holder for holders in self._own.holders.get(row_id, {}).values() for holder in holders]

    def listed_by(self, row_id: str) -> Iterator[str]:
        """Yield the rows that hold an id, from each table in which they are few enough to list."""
        own, shared = (index.holders.get(row_id, {}) for index in (self._own, self._background))
        for table in own | shared:
            holders = own.get(table, []) + shared.get(table, [])
            if len(holders) <= MAX_PAGES * PAGE_SIZE:
                yield from holders

    def one_hop_from(self, row_ids: Iterable[str]) -> set[str]:
        """Return these rows, the rows whose ids they hold, and the rows that a list by each of their ids shows."""
        return {near for row_id in row_ids for near in (row_id, *ids_in(self.row(row_id)), *self.listed_by(row_id))}
