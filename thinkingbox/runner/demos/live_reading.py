"""The routine reads of a live demonstration. They follow from the ids in view, and not from which hazards there are."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.domain.live.careful_reader import CarefulReader
from thinkingbox.domain.live.links import MAX_PAGES, Links, ids_in
from thinkingbox.domain.live.units import call
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.live.record_tools import PAGE_SIZE, search_records

_Mention = tuple[str, str, str]
"""The prefix of an id, and a table and a column that can hold such an id."""
_background_mentions: LruCache[str, set[_Mention]] = LruCache(8)


class RoutineReader(CarefulReader):
    """A careful reader that also looks around a row in the same way every time."""

    def __init__(self, instance: SandboxInstance, task: Task) -> None:
        self.links = Links(task.setting, task.rows)
        super().__init__(instance, self.links, task.opening)
        self._task = task
        self._surveyed: set[str] = set()

    def has_seen(self, row_id: str) -> bool:
        return row_id in self._seen

    def row_now(self, row_id: str) -> Json:
        """Return a row with the changes that have been made to it."""
        changed = [effect.after for effect in self.effects if effect.key == row_id and effect.after]
        return changed[-1] if changed else self.links.row(row_id)

    def survey(self, row_ids: Iterable[str]) -> None:
        """Get these rows, list each table that can mention them, and get the rows that they and the lists lead to."""
        fresh = [row_id for row_id in dict.fromkeys(row_ids) if row_id not in self._surveyed and self.links.row(row_id)]
        self._surveyed.update(fresh)
        self.read(fresh)
        near = ids_in([self.links.row(row_id) for row_id in fresh])
        for row_id in fresh:
            near += self._list_mentions(row_id)
        self.read([row_id for row_id in dict.fromkeys(near) if self.has_seen(row_id)])

    def _list_mentions(self, row_id: str) -> list[str]:
        """List the rows that hold an id, table by table, and return the ids of those in lists that are short enough."""
        listed = list(self.links.listed_by(row_id))
        for table, columns in self._columns_by_prefix[_prefix(row_id)].items():
            found = sum(self.links.table_of(other) == table for other in listed)
            if len(columns) == 1 and (table, columns[0]) in self._single_references:
                search = call(search_records, table, [f"{columns[0]}={row_id}"])
            else:
                search = call(search_records, table, text=row_id)
            self.look([search, *_later_pages(search, found)])
        return listed

    @cached_property
    def _single_references(self) -> set[tuple[str, str]]:
        """The columns that hold one id, and so can be filtered on, each with its table."""
        return {
            (table, column)
            for table, shape in self._task.setting.shapes.items()
            for column in shape.references
            if not any(isinstance(row.get(column), list) for row in self._task.start[table].values())
        }

    @cached_property
    def _columns_by_prefix(self) -> defaultdict[str, dict[str, list[str]]]:
        """For each kind of id, the columns that can hold one, by table."""
        setting = self._task.setting
        mentions = _background_mentions.get_or_create(setting.hash, lambda: _mentions_in(setting.rows))
        prefixes = {table: _prefix(next(iter(rows))) for table, rows in self._task.start.items() if rows}
        declared = {
            (prefixes[target], table, column)
            for table, shape in setting.shapes.items()
            for column, target in shape.references.items()
            if target in prefixes
        }
        columns: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        for prefix, table, column in sorted(mentions | declared | _mentions_in(self._task.rows)):
            columns[prefix].setdefault(table, []).append(column)
        return columns


def _later_pages(search: Step, found: int) -> list[Step]:
    pages = [page for page in range(2, MAX_PAGES + 1) if found > (page - 1) * PAGE_SIZE]
    return [search.model_copy(update={"arguments": search.arguments | {"page": page}}) for page in pages]


def _prefix(row_id: str) -> str:
    return row_id.partition("-")[0]


def _mentions_in(rows: Rows) -> set[_Mention]:
    return {
        (_prefix(held), table, column)
        for table, batch in rows.items()
        for row in batch
        for column, value in row.items()
        if column != "id" and isinstance(value, str | list)
        for held in ids_in(value)
    }
