"""Runs the careful solution of a live task, and works out the reads that lead to each id that it uses."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.solution import Step
from thinkingbox.domain.live.links import MAX_PAGES, Links, ids_in
from thinkingbox.domain.live.units import call
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.live.record_tools import MAX_IDS, get_records, search_records

_MAX_HOPS = 3


class CarefulReader:
    """Makes calls on a task's sandbox, and keeps track of the ids that it has been shown."""

    def __init__(self, instance: SandboxInstance, links: Links, opening: str) -> None:
        self._instance = instance
        self._links = links
        self._seen = set(ids_in(opening))
        self._read_in_full: set[str] = set()
        self._looks: list[Step] = []
        self.steps: list[Step] = []
        self.effects: list[Effect] = []

    def take(self, step: Step) -> None:
        result = self._instance.call(str(step.tool), step.arguments)
        if result.error:
            raise AuthoringError(f"The careful solution's {step.tool} {step.arguments} is refused: {result.text}")
        effects = self._instance.take_effects()
        creates = [effect.key for effect in effects if effect.action == "insert"]
        self.steps.append(step.model_copy(update={"writes": bool(effects), "creates": creates}))
        self.effects += effects
        self._seen.update(ids_in(result.text))

    def look(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self.read(ids_in(step.arguments), in_full=False)
            if step not in self._looks:
                self._looks.append(step)
                self.take(step)

    def read(self, row_ids: Sequence[str], *, in_full: bool = True) -> None:
        """Find the way to each of these rows, and with `in_full` get those that have not been read."""
        for row_id in row_ids:
            if not self.find(row_id):
                raise AuthoringError(
                    f"No ids lead to {row_id} within {_MAX_HOPS} reads: {self._links.row(row_id)}. "
                    "Link it to the request's records, or add the search that finds it to `look`."
                )
        if in_full:
            self._get(row_ids)

    def find(self, row_id: str) -> bool:
        """Make the fewest reads that show an id, and return whether there are any."""
        if row_id in self._seen:
            return True
        path = self._path_to(row_id)
        for source, target in pairwise(path):
            if target in ids_in(self._links.row(source)):
                self._get([source])
            for page in range(1, MAX_PAGES + 1):
                if target not in self._seen:
                    self.take(self._listing(source, target, page))
        return row_id in self._seen

    def _path_to(self, row_id: str) -> list[str]:
        """Return a shortest chain of linked rows from one that has been seen to this one, or an empty list."""
        paths = {row_id: [row_id]}
        edge = [row_id]
        for _ in range(_MAX_HOPS):
            further = []
            for target in edge:
                lists_it = [held for held in ids_in(self._links.row(target)) if target in self._links.listed_by(held)]
                for source in (*lists_it, *self._links.planted_holders(target)):
                    if source in self._seen:
                        return [source, *paths[target]]
                    if source not in paths:
                        paths[source] = [source, *paths[target]]
                        further.append(source)
            edge = further
        return []

    def _listing(self, source: str, target: str, page: int) -> Step:
        table = self._links.table_of(target)
        columns = [column for column, value in self._links.row(target).items() if value == source]
        if columns:
            return call(search_records, table, [f"{columns[0]}={source}"], page=page)
        return call(search_records, table, text=source, page=page)

    def _get(self, row_ids: Sequence[str]) -> None:
        unread = [row_id for row_id in dict.fromkeys(row_ids) if row_id not in self._read_in_full]
        self._read_in_full.update(unread)
        for start in range(0, len(unread), MAX_IDS):
            self.take(call(get_records, unread[start : start + MAX_IDS]))
