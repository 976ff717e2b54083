"""Grading the careful solution of a `live` task, which runs its business forward, against making the solution's calls.

The calls go straight to the tools, with no MCP and no episode. Five tasks are added up for each business at its lowest
level and at its highest, and the row shows the one of those eight sums with the highest ratio.
"""

from contextlib import closing
from pathlib import Path

from benchmarks.speed import Comparison, cpu_seconds, interleaved
from thinkingbox import Task
from thinkingbox.base.records.events import Event
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.grading.verdict import grade
from thinkingbox.suites.installed.catalog import LIVE, load_task, task_ids

TITLE = "Running a live world forward and grading it, against the careful solution's calls"
GOAL = 1


def _calls(task: Task) -> list[Event]:
    events = []
    with closing(SandboxInstance.of(task)) as instance:
        for step in task.solution.steps:
            if step.tool:
                instance.call(step.tool, step.arguments)
                effects = instance.take_effects()
                events.append(Event(actor="agent", kind="call", tool=step.tool, effects=effects))
    return events


def compare(domain: str, level: int) -> Comparison:
    tasks = [load_task(task_id) for task_id in task_ids([], LIVE, [domain], [level], 5, 0)]
    played = [(task, _calls(task)) for task in tasks]

    def grade_all() -> None:
        assert all(grade(task, events, "done").outcome == "pass" for task, events in played)

    return interleaved(
        lambda: cpu_seconds(grade_all) / len(tasks),
        lambda: cpu_seconds(lambda: list(map(_calls, tasks))) / len(tasks),
    )


def measure(scratch: Path) -> Comparison:
    found = [compare(domain, level) for domain in load_manifest(LIVE).domains for level in (1, 5)]
    return max(found, key=lambda comparison: comparison.ratio)
