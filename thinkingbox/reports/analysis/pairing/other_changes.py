"""Says what differs between two runs, apart from their tasks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import unified_diff

from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.plan_differences import score_differences
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.terminal.output import format_count, truncate_to_width
from thinkingbox.reports.analysis.comparability import describe_difference
from thinkingbox.reports.analysis.pairing.matching import Matcher, Unordered
from thinkingbox.reports.analysis.pairing.schemas import SchemaChanges

_MAX_NAMES = 10
_MAX_QUOTE = 100
_RANDOM_VALUE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,}", re.IGNORECASE)
_TIME_OF_WRITING = re.compile(
    r"(last_?|date_?)?(created?|inserted|updated?|modified)(_?(at|on|time|date|unix|utc|ts))?", re.IGNORECASE
)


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
    matcher = Matcher(a, b)
    tables = [table for table in schema.shapes if not matcher.same(*(_rows(task, table, schema) for task in (a, b)))]
    yield from list_by_kind(("Tables whose shared starting rows differ", table) for table in tables)


def clock_changes(versions: Iterable[tuple[Task, Task]]) -> Iterator[str]:
    moved = [(a, b) for a, b in versions if a.now != b.now]
    if moved:
        then, now = (f"{task.now:%Y-%m-%d %H:%M}" for task in moved[0])
        yield f"The clock of {format_count(len(moved), 'task')} moved, in {moved[0][0].id} from {then} to {now}."


def list_by_kind(changes: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yield a sentence for each kind of change, with the names that it applies to."""
    names = defaultdict(set)
    for kind, name in changes:
        names[kind].add(name)
    for kind, listed in names.items():
        yield f"{kind}: {some_of(sorted(listed))}."


def some_of(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more


def _first_edit(a: str, b: str) -> str:
    """Return the end of a sentence, which quotes the first line that was added, or else the first that was removed."""
    edits = list(unified_diff(a.splitlines(), b.splitlines(), n=0))[2:]
    for mark, verb in {"+": "now says", "-": "no longer says"}.items():
        for line in edits:
            if line.startswith(mark) and line[1:].strip():
                return f'. It {verb}: "{truncate_to_width(line[1:], _MAX_QUOTE)}"'
    return "."


def _rows(task: Task, table: str, schema: SchemaChanges) -> Unordered:
    rows = task.setting.rows.get(table, [])
    cells = ({name: cell for name, cell in row.items() if schema.is_shared(table, name)} for row in rows)
    return Unordered(map(_same_in_each_seeding, cells) if task.setting.is_external else cells)


def _same_in_each_seeding(row: Json) -> Json:
    """Leave out the random ids and the timestamps that a server's database gets anew each time that it is seeded."""
    return {
        name: _RANDOM_VALUE.sub("(random)", canonical_json(cell)) if _RANDOM_VALUE.search(str(cell)) else cell
        for name, cell in row.items()
        if not _TIME_OF_WRITING.fullmatch(name)
    }
