"""Finds the tables and columns that only one of two versions of a task has."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from thinkingbox.base.records.effects import Shape
from thinkingbox.base.records.task import Setting, Task

Columns = Mapping[str, set[str]]


def shared_columns(setting: Setting) -> Columns:
    return {table: set().union(*rows) for table, rows in setting.rows.items()}


class SchemaChanges:
    """A run stores no schema, so a table's columns are those of the rows that the task starts with or writes."""

    def __init__(self, a: Task, b: Task, shared_a: Columns, shared_b: Columns) -> None:
        self._tables = a.setting.shapes, b.setting.shapes
        self.shapes = {
            table: (shape, b.setting.shapes[table])
            for table, shape in a.setting.shapes.items()
            if table in b.setting.shapes
        }
        """Both shapes of each table that both versions have."""
        in_a, in_b = _columns(a, shared_a), _columns(b, shared_b)
        self._columns_in_a = in_a
        known = [table for table in self.shapes if in_a[table] and in_b[table]]
        self._added = {(table, column) for table in known for column in in_b[table] - in_a[table]}
        self._removed = {(table, column) for table in known for column in in_a[table] - in_b[table]}

    def is_shared(self, table: str, column: str) -> bool:
        return table in self.shapes and (table, column) not in self._added and (table, column) not in self._removed

    def listed(self) -> Iterator[tuple[str, str]]:
        """Yield each kind of change, with the table or column that it applies to."""
        in_a, in_b = self._tables
        yield from (("Tables added", table) for table in in_b if table not in in_a)
        yield from (("Tables removed or ignored", table) for table in in_a if table not in in_b)
        yield from (("Columns added", ".".join(column)) for column in self._added)
        yield from (("Columns removed or ignored", ".".join(column)) for column in self._removed)
        yield from (("Tables graded differently", table) for table, (a, b) in self.shapes.items() if a != b)

    def graded_less(self) -> Iterator[str]:
        """Yield each table and column in which a mistake that fails a trial of A may pass in B."""
        yield from (f"the table {table}" for table in self._tables[0] if table not in self.shapes)
        for table, (a, b) in self.shapes.items():
            if b.paperwork and not a.paperwork:  # Some checks let an agent write paperwork at any time.
                yield f"the table {table}"
            for column in sorted(self._columns_in_a[table]):
                was_graded = a.compare.get(column) != "free"
                if was_graded and ((table, column) in self._removed or _is_looser(column, a, b)):
                    yield f"the column {table}.{column}"


def _is_looser(column: str, a: Shape, b: Shape) -> bool:
    if b.compare.get(column, "exact") not in ("exact", a.compare.get(column)):
        return True
    then, now = a.tolerances.get(column), b.tolerances.get(column)
    if now is None:
        return False
    return then is None or now.percent != then.percent or now.within > then.within


def _columns(task: Task, shared: Columns) -> Columns:
    columns = defaultdict(set, {table: set(names) for table, names in shared.items()})
    for table, rows in task.rows.items():
        columns[table].update(*rows)
    for answer in task.right_answers():
        for effect in answer.solution.effects:
            columns[effect.table].update(effect.row)
    return columns
