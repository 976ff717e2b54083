"""The gates of `compare`: `--fail-on-regression` and `--fail-on-task-regression`."""

from collections import Counter
from dataclasses import dataclass

from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal.output import format_count, truncate_to_width
from thinkingbox.reports.analysis import task_regressions
from thinkingbox.reports.analysis.comparison import Comparison, compare_runs
from thinkingbox.reports.analysis.gates import (
    Gate,
    doubtful_passes_note,
    gate_with_power,
    require_named_agent,
    unjudged_passes_note,
)
from thinkingbox.reports.analysis.name_lists import some_of
from thinkingbox.reports.analysis.results import RunResults

COVERAGE_GATE = "tasks stay comparable"
_MAX_NAME = 120
_ACCEPT = "If that is meant, accept it with --accept-task-changes."


@dataclass(frozen=True, kw_only=True)
class GateOptions:
    on_regression: bool = False
    on_task_regression: bool = False
    accept_task_changes: bool = False

    def __post_init__(self) -> None:
        if self.accept_task_changes and not self.flag:
            raise InputError("--accept-task-changes goes with --fail-on-regression or --fail-on-task-regression.")

    @property
    def flag(self) -> str | None:
        """The flag of a gate that was asked for, as errors name it."""
        if self.on_regression:
            return "--fail-on-regression"
        return "--fail-on-task-regression" if self.on_task_regression else None


def comparison_gates(comparison: Comparison, a: RunResults, b: RunResults, options: GateOptions) -> list[Gate]:
    """Return the gates that were asked for, or raise `InputError` if these runs cannot be gated.

    Gates that could detect nothing do not pass. It is enough that one of the two could detect something.
    """
    if not options.flag:
        return []
    for run in (a, b):
        require_named_agent(run.plan, options.flag, run.folder)
    if comparison.obstacles:
        raise InputError(f"{options.flag} needs runs that are comparable. {' '.join(comparison.obstacles)}")
    if options.on_task_regression and a.plan.fresh != b.plan.fresh:
        raise InputError("--fail-on-task-regression needs runs of the same tasks, and these differ in --fresh.")
    for run in (a, b):
        if options.on_task_regression and run.stopped_early:
            raise InputError(
                f"--fail-on-task-regression needs every trial, and --precision stopped {run.folder} sooner. "
                f"Resume it with --trials {run.max_trials}, or use --fail-on-regression."
            )
    gates = []
    if comparison.tasks:
        at_worst = compare_runs(a, b.at_worst) if b.doubtful_passes else comparison
        tasks_can_tell = options.on_task_regression and bool(comparison.watched_tasks)
        score_can_tell = options.on_regression and comparison.smallest_drop is not None
        is_blind = not (tasks_can_tell or score_can_tell or at_worst.verdict == "better")
        if options.on_task_regression:
            gates.append(_task_gate(comparison, at_worst, b, is_blind))
        if options.on_regression:
            gates.append(_score_gate(comparison, at_worst, b, is_blind))
    has_lost_tasks = any(task.status != "added" for task in comparison.unpaired_tasks)
    if not comparison.tasks or has_lost_tasks or comparison.graded_less:
        gates.append(_coverage_gate(comparison, options.accept_task_changes))
    return gates


def _score_gate(comparison: Comparison, at_worst: Comparison, b: RunResults, is_blind: bool) -> Gate:
    """Check that B is not worse than A beyond noise."""
    overall = comparison.pass_at_1
    assert overall
    message = f"pass@1 moved by {overall.difference * 100:+.1f} points, and noise is up to {overall.noise * 100:.1f}."
    message += _subset_note(comparison)
    passed = comparison.verdict != "worse"
    objection = unjudged_passes_note(b)
    if passed and not objection and at_worst.verdict == "worse":
        objection = f"B may be worse beyond noise. {doubtful_passes_note(b)}"
    elif not objection and is_blind:
        advice = "Run more tasks or trials" if overall.a else "A passed nothing"
        other = "add --fail-on-task-regression" if comparison.watched_tasks else "use --fail-under"
        objection = (
            f"With these trials, the gate could detect no drop reliably, so it cannot pass. {advice}; or {other}."
        )
    if passed and objection:
        return Gate(name="no regression", passed=False, message=f"{message} {objection}")
    if not passed:  # How small a drop the gate can detect matters only when it has found none.
        return Gate(name="no regression", passed=False, message=message, smallest_drop=comparison.smallest_drop)
    return gate_with_power("no regression", passed, message, comparison.smallest_drop, "A")


def _task_gate(comparison: Comparison, at_worst: Comparison, b: RunResults, is_blind: bool) -> Gate:
    """Check that no task went from always to never passing."""
    rate, needed = comparison.false_alarm_rate, task_regressions.trials_for(comparison.tasks)
    if rate is None:
        in_b = "uses --stop-on-fail" if b.plan.stop_on_fail else f"has {b.plan.trials:,}"
        raise InputError(
            f"--fail-on-task-regression needs more trials to tell a regression from chance: A has {comparison.a.trials:,} of "
            f"each task, and B {in_b}. Run both in full with -k {needed} or more."
        )
    regressed = [task.name for task in comparison.regressed_tasks]
    doubtful = [task.name for task in at_worst.regressed_tasks]
    passed = False
    if regressed:
        message = f"{format_count(len(regressed), 'task')} went from always to never passing: {some_of(regressed)}."
    elif doubtful:
        message = (
            f"These tasks may have gone from always to never passing: {some_of(doubtful)}. {doubtful_passes_note(b)}"
        )
    elif unjudged := unjudged_passes_note(b):
        message = unjudged
    elif is_blind:
        message = "No task passed every trial in A, so the gate could detect nothing, and cannot pass."
    else:
        passed = True
        watching = f"{comparison.watched_tasks:,} of {format_count(comparison.tasks, 'task')}"
        message = f"No task went from always to never passing. In A, {watching} passed every trial."
        if comparison.unwatched_tasks:
            message += f" The gate does not guard {some_of(comparison.unwatched_tasks)}."
    message += _subset_note(comparison)
    message += (
        f" With no real change, the chance of a false alarm is at most {task_regressions.format_upper_bound(rate)}."
    )
    if rate > task_regressions.ACCEPTED_FALSE_ALARMS:
        message += f" -k {needed} in both runs would keep it under {task_regressions.ACCEPTED_FALSE_ALARMS:.0%}."
    return Gate(name="no task regression", passed=passed, message=message)


def _subset_note(comparison: Comparison) -> str:
    """Return a sentence if B ran only some of A's tasks. Those that were removed have a gate of their own."""
    held = comparison.tasks + sum(task.status != "added" for task in comparison.unpaired_tasks)
    return f" B holds only {held:,} of A's {comparison.a.tasks:,} tasks." if held < comparison.a.tasks else ""


def _coverage_gate(comparison: Comparison, accepted: bool) -> Gate:
    """Check that no task or rule leaves the comparison unnoticed, and takes a regression with it."""
    lost = [task for task in comparison.unpaired_tasks if task.status != "added"]
    drifted = [task.name for task in lost if task.drift]
    message = f"{comparison.tasks:,} of A's {format_count(comparison.a.tasks, 'task')} could be compared."
    objections = []
    if drifted:
        objections.append(
            f"The expected state of {some_of(drifted)} changed with no edit to the task, as it would after a backend bug."
        )
    if broken := [task.name for task in lost if task_regressions.is_regression(task.a, task.b)]:
        objections.append(f"These tasks changed, and went from always to never passing: {some_of(broken)}.")
    if comparison.graded_less:
        names = some_of([truncate_to_width(name, _MAX_NAME) for name in comparison.graded_less])
        objections.append(f"B may pass a mistake that A would fail, since these were removed or edited: {names}.")
    if not comparison.tasks:
        objections.append("Nothing was tested against A.")
    elif len(lost) > comparison.tasks:
        objections.append("Most were changed or removed, so the other gates say little.")
    changed_parts = Counter(part for task in lost for part in task.changes)
    if len(lost) > comparison.tasks and changed_parts:
        [(part, count)] = changed_parts.most_common(1)
        objections.append(f"The {part} changed in {format_count(count, 'task')}.")
    if objections:
        message = " ".join([message, *objections, "--accept-task-changes accepts that." if accepted else _ACCEPT])
    return Gate(name=COVERAGE_GATE, passed=accepted or not objections, message=message)
