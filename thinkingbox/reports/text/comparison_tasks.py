"""The parts of a comparison that say which tasks broke, which were left out, and what else changed."""

from collections import Counter
from collections.abc import Iterator, Sized

from thinkingbox.base.terminal.output import truncate_to_width
from thinkingbox.reports.analysis.comparison import Comparison
from thinkingbox.reports.analysis.pairing.tasks import UnpairedTask
from thinkingbox.reports.analysis.scores import Count
from thinkingbox.reports.analysis.task_regressions import format_upper_bound
from thinkingbox.reports.text.blocks import Block, Listing, ReportTable

NO_PAIRS = "No task is the same in both runs."
REGRESSED_TITLE = "Tasks that went from always to never passing"
TASK_KEY = "A, B: trials that passed, out of the task's trials."
_MAX_TASKS = 20
_MAX_LINE = 400


def regression_table(comparison: Comparison) -> Iterator[Block]:
    tasks = comparison.regressed_tasks
    if not tasks:
        return
    rows = [[task.name, _passes(task.a), _passes(task.b)] for task in tasks[:_MAX_TASKS]]
    notes = [TASK_KEY, false_alarm_note(comparison), *_cut_note(tasks)]
    yield ReportTable(rows, "<>>", ["task", "A", "B"], REGRESSED_TITLE, notes)


def false_alarm_note(comparison: Comparison) -> str:
    chance = format_upper_bound(comparison.false_alarm_rate or 0)
    return f"With no real change, the chance that any task is listed here is at most {chance}."


def regression_findings(comparison: Comparison) -> Iterator[Block]:
    for task in comparison.regressed_tasks[:_MAX_TASKS]:
        yield Listing(f"Why {task.name} failed, in trial {task.trial}:", list(map(_shortened, task.findings)))
        if task.last_calls:
            yield Listing("The agent's last calls in that trial:", list(map(_shortened, task.last_calls)))


def unpaired_blocks(comparison: Comparison) -> Iterator[Block]:
    tasks = comparison.unpaired_tasks
    if not tasks:
        return
    shown = tasks[:_MAX_TASKS]
    counts = ", ".join(f"{count:,} {status}" for status, count in Counter(task.status for task in tasks).items())
    rows = [[task.name, _passes(task.a), _passes(task.b), unpaired_reason(task)] for task in shown]
    title = f"Tasks that are not compared: {counts}"
    yield ReportTable(rows, "<>><", ["task", "A", "B", "why"], title, [TASK_KEY, *_cut_note(tasks)])
    if drifts := [_shortened(f"{task.name}: {task.drift}") for task in shown if task.drift]:
        yield Listing("Expected states that changed with no edit to the task:", drifts)


def unpaired_reason(task: UnpairedTask) -> str:
    return f"{task.status}: {', '.join(task.changes)}" if task.changes else task.status


def other_change_blocks(comparison: Comparison) -> Iterator[Block]:
    if comparison.other_changes:
        yield Listing("What else changed:", list(map(_shortened, comparison.other_changes)))


def _passes(count: Count | None) -> str:
    return "{:,}/{:,}".format(*count) if count else "-"


def _cut_note(tasks: Sized) -> list[str]:
    return [f"These are {_MAX_TASKS} of {len(tasks):,}. --json has them all."] if len(tasks) > _MAX_TASKS else []


def _shortened(line: str) -> str:
    return truncate_to_width(line, _MAX_LINE)
