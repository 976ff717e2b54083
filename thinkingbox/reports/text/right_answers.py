"""The text that says which of a task's right answers is meant, and what it leaves open."""

from collections.abc import Iterator

from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict


def answer_note(verdict: Verdict) -> str:
    """Say which answer a trial was graded against. This is empty if its task has only one."""
    if not verdict.answer:
        return ""
    if verdict.findings and verdict.state_correct:
        return f'Its rows are those of the right answer "{verdict.answer}".'
    if verdict.findings:
        return f'It matches none of the right answers. The findings are against the nearest, "{verdict.answer}".'
    return f'It matches the right answer "{verdict.answer}".'


def range_lines(answer: Task) -> Iterator[str]:
    solution = answer.solution
    for allowed in solution.ranges:
        cells = (cell for cell in solution.following if allowed.name in cell.ends)
        names = dict.fromkeys(".".join(map(str, [cell.table, *cell.path])) for cell in cells)
        yield f"  {allowed.name} may be from {allowed.min} to {allowed.max}. These follow it: {', '.join(names)}."
    for table in dict.fromkeys(effect.table for effect in solution.effects):
        for column, tolerance in answer.setting.shapes[table].tolerances.items():
            yield f"  {table}.{column} need only be {tolerance}."
