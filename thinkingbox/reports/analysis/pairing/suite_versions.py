"""Two versions of a folder suite, and what is shared by the comparisons of their tasks."""

from collections.abc import Iterator, Sequence

from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.reports.analysis.name_lists import list_by_kind
from thinkingbox.reports.analysis.pairing.other_changes import clock_changes, setting_changes
from thinkingbox.reports.analysis.pairing.row_keys import RowIndex, StartingKeys, index_rows
from thinkingbox.reports.analysis.pairing.schemas import Columns, SchemaChanges, shared_columns
from thinkingbox.reports.analysis.pairing.suite_rules import dropped_rules, suite_rule_changes
from thinkingbox.reports.analysis.pairing.task_versions import VersionDifference, compare_versions
from thinkingbox.reports.analysis.pairing.tools import find_renamed_tools, tool_changes, tools_of


class SuiteVersions:
    def __init__(self, a: Plan, b: Plan, versions: Sequence[tuple[Task, Task]]) -> None:
        """`versions` holds at least one task, as it is in each run."""
        self._versions = versions
        self._tools = tools_of(a, versions[0][0].setting), tools_of(b, versions[0][1].setting)
        self._tools_differ = a.fingerprint.get("tools") != b.fingerprint.get("tools")
        self._renamed_tools = find_renamed_tools(*self._tools, versions)
        self._shared: dict[str, tuple[RowIndex, Columns]] = {}

    def compare(self, a: Task, b: Task) -> VersionDifference:
        keys = StartingKeys(a, b, self._shared_rows(a.setting)[0], self._shared_rows(b.setting)[0])
        return compare_versions(a, b, keys, self._schema(a, b), self._renamed_tools)

    def changes(self) -> Iterator[str]:
        """Yield a sentence on each change to the suite as a whole."""
        schemas = [self._schema(a, b) for a, b in self._versions]
        yield from setting_changes(*self._versions[0], schemas[0])
        yield from suite_rule_changes(self._versions, self._renamed_tools)
        if all(self._tools):
            yield from list_by_kind(tool_changes(*self._tools, self._renamed_tools))
        elif self._tools_differ:
            yield "The tools changed. A run made by an earlier release does not record which."
        yield from list_by_kind(change for schema in schemas for change in schema.listed())
        yield from clock_changes(self._versions)

    def graded_less(self, paired: Sequence[tuple[Task, Task]]) -> list[str]:
        """Name the rules, tables and columns that A holds these tasks to, and that B may not."""
        rules = [f"the rule {rule}" for rule in dropped_rules(paired, self._renamed_tools)]
        return [*rules, *dict.fromkeys(name for a, b in paired for name in self._schema(a, b).graded_less())]

    def _schema(self, a: Task, b: Task) -> SchemaChanges:
        return SchemaChanges(a, b, self._shared_rows(a.setting)[1], self._shared_rows(b.setting)[1])

    def _shared_rows(self, setting: Setting) -> tuple[RowIndex, Columns]:
        """Return a setting's rows by key, and their columns. There may be 100,000 rows, so this is done once."""
        if setting.hash not in self._shared:
            self._shared[setting.hash] = index_rows(setting.rows, setting.shapes), shared_columns(setting)
        return self._shared[setting.hash]
