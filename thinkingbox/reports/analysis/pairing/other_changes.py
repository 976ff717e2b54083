"""Says what differs between two runs, apart from their tasks."""

from collections.abc import Iterable, Iterator
from difflib import unified_diff

from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.plan_differences import score_differences
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.terminal.output import format_count, truncate_to_width
from thinkingbox.reports.analysis.comparability import describe_difference
from thinkingbox.reports.analysis.name_lists import list_by_kind, some_of
from thinkingbox.reports.analysis.pairing.generated_values import without_generated_values
from thinkingbox.reports.analysis.pairing.matching import Matcher, Unordered
from thinkingbox.reports.analysis.pairing.schemas import SchemaChanges

_MAX_QUOTE = 100


def plan_changes(a: Plan, b: Plan) -> Iterator[str]:
    """Yield a sentence on each difference in the agent, and in the release of thinkingbox."""
    same_agent = (a.agent.kind, a.agent.name) == (b.agent.kind, b.agent.name)
    for difference in score_differences(a, b):
        if difference.field == "version":
            if same_agent:
                yield "The agent's code changed."
        elif difference.field == "system_prompt":
            yield "The text of --system-prompt changed."
        elif difference.part == "agent" and difference.field != "kind":
            yield describe_difference(difference)
    if a.version != b.version:
        yield f"A was run with thinkingbox {a.version}, and B with {b.version}."


def setting_changes(a: Task, b: Task, schema: SchemaChanges) -> Iterator[str]:
    """Yield a sentence on each difference in the prompt, the policy and the shared rows of a task that both runs hold."""
    old, new = a.setting, b.setting
    if old.sandbox != new.sandbox:
        yield f"The suite is called {old.sandbox} in A, and {new.sandbox} in B."
    if old.role != new.role:
        yield f"The role or policy in the system prompt changed{_first_edit(old.role, new.role)}"
    rules = [("Policy rules removed", rule) for rule in old.rules if rule not in new.rules]
    for rule in new.policy:
        if rule != old.rules.get(rule.id):
            rules.append(("Policy rules changed" if rule.id in old.rules else "Policy rules added", rule.id))
    yield from list_by_kind(rules)
    yield from list_by_kind(("Tables whose shared starting rows differ", table) for table in _edited(a, b, schema))


def clock_changes(versions: Iterable[tuple[Task, Task]]) -> Iterator[str]:
    moved = [(a, b) for a, b in versions if a.now != b.now]
    if moved:
        then, now = (f"{task.now:%Y-%m-%d %H:%M}" for task in moved[0])
        yield f"The clock of {format_count(len(moved), 'task')} moved, in {moved[0][0].id} from {then} to {now}."


def _first_edit(a: str, b: str) -> str:
    """Return the end of a sentence, which quotes the first line that was added, or else the first that was removed."""
    edits = list(unified_diff(a.splitlines(), b.splitlines(), n=0))[2:]
    for mark, verb in {"+": "now says", "-": "no longer says"}.items():
        for line in edits:
            if line.startswith(mark) and line[1:].strip():
                return f'. It {verb}: "{truncate_to_width(line[1:], _MAX_QUOTE)}"'
    return "."


def _edited(a: Task, b: Task, schema: SchemaChanges) -> Iterator[str]:
    """Yield each table whose shared rows differ, with the columns that do if it has as many rows as before."""
    matcher = Matcher(a, b)
    for table, (shape, _) in schema.shapes.items():
        old, new = _rows(a, table, schema), _rows(b, table, schema)
        if len(old) != len(new):
            yield table
            continue
        if a.setting.is_external and old != new:
            old, new = without_generated_values(old, new, shape)
        if matcher.same(Unordered(old), Unordered(new)):
            continue
        columns = [
            column
            for column in sorted(set().union(*old, *new))
            if not matcher.same(Unordered(row.get(column) for row in old), Unordered(row.get(column) for row in new))
        ]
        yield f"{table} (in {some_of(columns)})" if columns else table


def _rows(task: Task, table: str, schema: SchemaChanges) -> list[Json]:
    rows = task.setting.rows.get(table, [])
    return [{name: cell for name, cell in row.items() if schema.is_shared(table, name)} for row in rows]
