"""Finds how a folder suite's tools differ between two runs."""

from collections.abc import Iterable, Iterator

from thinkingbox.base.records.plan import Plan, ToolDigest
from thinkingbox.base.records.task import Setting, Task

Tools = dict[str, ToolDigest]


def tools_of(plan: Plan, setting: Setting) -> Tools:
    """Return a run's tools. There are none if they are Python code, and an earlier release made the run."""
    return {tool.name: ToolDigest.of(tool) for tool in setting.tools} or plan.tools


def find_renamed_tools(a: Tools, b: Tools, versions: Iterable[tuple[Task, Task]]) -> dict[str, str]:
    """Return the new name of each tool that is gone, if one new tool took its place in the steps or has its text."""
    candidates: dict[str, set[str]] = {}
    for old, new in versions:
        calls_a, calls_b = ([step for step in task.solution.steps if step.tool] for task in (old, new))
        if len(calls_a) == len(calls_b):
            for then, now in zip(calls_a, calls_b, strict=True):
                if then.tool not in b and now.tool not in a:
                    candidates.setdefault(str(then.tool), set()).add(str(now.tool))
    added = [name for name in b if name not in a]
    for name in a.keys() - b.keys() - candidates.keys():
        same_description = {other for other in added if b[other].description == a[name].description}
        candidates[name] = same_description or {
            other for other in added if b[other].input_schema == a[name].input_schema
        }
    return {old: min(new) for old, new in candidates.items() if len(new) == 1 and old not in new}


def tool_changes(a: Tools, b: Tools, renamed: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each kind of change, with the tool that it applies to."""
    for old, then in a.items():
        name = renamed.get(old, old)
        if name not in b:
            yield "Tools removed", old
            continue
        if name != old:
            yield "Tools renamed", f"{old} to {name}"
        if then.description != b[name].description:
            yield "Tool descriptions changed", name
        if then.input_schema != b[name].input_schema and name == old:  # A schema's title may hold the tool's name.
            yield "Tool schemas changed", name
    yield from (("Tools added", name) for name in b if name not in a and name not in renamed.values())
