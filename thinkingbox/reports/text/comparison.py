"""The text of a comparison between two runs."""

from collections.abc import Iterator, Sequence

from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.analysis.comparison import ComparedRun, Comparison, MetricDifference, RateChange
from thinkingbox.reports.text.blocks import Block, ReportTable
from thinkingbox.reports.text.comparison_tasks import (
    NO_PAIRS,
    TASK_KEY,
    other_change_blocks,
    regression_findings,
    unpaired_blocks,
)
from thinkingbox.reports.text.hazards import MISSES_MEANING
from thinkingbox.reports.text.metrics import benchmark_pass_k_key, metric_key
from thinkingbox.reports.text.number_formats import format_difference, format_fraction
from thinkingbox.reports.text.run_labels import identity_lines

_MAX_BEYOND_NOISE = 10
_MAX_WITHIN_NOISE = 3
_DIFFERENCE_KEY = (
    "B − A: in percentage points, with a 95% confidence interval for other {clusters} of this kind. "
    "The verdict is about these tasks, so it goes by noise.",
    "noise: two runs of the same agent on these tasks differ by less than this many points, 19 times in 20.",
)
_RULE_KEY = "A, B: trials that followed the rule, out of those in which it mattered. Unexplained failures are left out."


def detail_blocks(comparison: Comparison) -> Iterator[Block]:
    """Yield all that follows the table of regressed tasks."""
    yield from regression_findings(comparison)
    yield from warning_blocks(comparison)
    yield from background_blocks(comparison)
    yield from unpaired_blocks(comparison)
    yield from other_change_blocks(comparison)


def warning_blocks(comparison: Comparison) -> Iterator[Block]:
    return ([f"Warning: {warning}"] for warning in comparison.warnings)


def background_blocks(comparison: Comparison) -> Iterator[Block]:
    """Yield the runs and the statistics."""
    lines = [*_run_lines("A", comparison.a), *_run_lines("B", comparison.b)]
    if 0 < comparison.tasks < max(comparison.a.tasks, comparison.b.tasks):
        held = "both runs hold unchanged" if comparison.unpaired_tasks else "both runs hold"
        lines.append(f"The comparison covers only the {format_count(comparison.tasks, 'task')} that {held}.")
    yield lines
    overall = comparison.pass_at_1
    if overall:
        yield metrics_table(comparison, overall)
    if comparison.obstacles or not overall:
        yield ["NOT COMPARABLE.", *(comparison.obstacles or [NO_PAIRS])]
    else:
        yield list(verdict_lines(comparison, overall))
        yield from rule_tables(comparison)
        regressed = {task.name for task in comparison.regressed_tasks}
        others = [change for change in comparison.task_changes if change.name not in regressed]
        yield from _change_tables(others, ["task", "A", "B", "workflow"], "Tasks", TASK_KEY)


def _run_lines(letter: str, run: ComparedRun) -> Iterator[str]:
    yield f"{letter}: {run.run}, {run_description(run)}"
    yield from (f"   {line}" for line in identity_lines(run.name, run.git))


def run_description(run: ComparedRun) -> str:
    agent = f"{run.agent.label} with --solo" if run.solo else run.agent.label
    if run.hints:
        agent += " with --hints"
    if run.agent.is_unconfined:
        agent += ", unconfined"
    twins = " (private twins)" if run.fresh else ""
    size = f"{format_count(run.tasks, 'task')}{twins}, {format_count(run.trials, 'trial')} each"
    if run.max_trials:
        size += f" (of at most {run.max_trials}, in rounds)"
    return f"{agent}, {size}"


def metrics_table(comparison: Comparison, overall: MetricDifference) -> ReportTable:
    k, tasks = comparison.a.trials, comparison.tasks
    rows = [["pass@1", f"{overall.a:.1%}", f"{overall.b:.1%}", *_difference_cells(overall)]]
    notes = metric_key(["pass_at_1"], k)
    if all_k := comparison.all_k:
        counts = [format_fraction(round(share * tasks), tasks) for share in (all_k.a, all_k.b)]
        rows.append([f"pass^{k}", *counts, *_difference_cells(all_k)])
        notes += metric_key(["all_k"], k)
    if comparison.their_pass_k:
        a, b = comparison.their_pass_k
        rows.append([f"benchmark's pass^{k}", f"{a:.1%}", f"{b:.1%}", format_difference(b - a), "-"])
        notes.append(benchmark_pass_k_key(k))
    if misses := comparison.misses_per_100:
        shares = (misses.interval[0] / 100, misses.interval[1] / 100) if misses.interval else None
        difference = format_difference(misses.difference / 100, interval=shares)
        rows.append(["misses per 100", f"{misses.a:.1f}", f"{misses.b:.1f}", difference, "-"])
        notes.append(f"misses per 100: {MISSES_MEANING}. Fewer is better.")
        if any(misses.unreached):
            notes.append(
                "Hazards that were not reached, and are not counted: {:,} in A, {:,} in B.".format(*misses.unreached)
            )
    if claims := comparison.false_claims:
        share_a, share_b = (false / judged for false, judged in claims)
        fractions = [format_fraction(*count) for count in claims]
        rows.append(["false claims", *fractions, format_difference(share_b - share_a), "-"])
        notes.append("false claims: judged trials in which the agent misreported what it changed. Fewer is better.")
    notes += [line.format(clusters=_clusters(comparison)) for line in _DIFFERENCE_KEY]
    if comparison.looks:
        notes.append(
            "The noise of pass@1 is wider than usual, since --against looked for a difference after every round."
        )
    return ReportTable(rows, "<>>>>", ["", "A", "B", "B − A", "noise"], notes=notes)


def _clusters(comparison: Comparison) -> str:
    return "tasks" if comparison.a.live else "workflows"


def _difference_cells(metric: MetricDifference) -> list[str]:
    return [format_difference(metric.difference, interval=metric.interval), f"{metric.noise * 100:.1f}"]


def verdict_lines(comparison: Comparison, overall: MetricDifference) -> Iterator[str]:
    if comparison.verdict == "within_noise":
        yield "The difference in pass@1 is within noise."
    else:
        yield f"B is {comparison.verdict} than A on these tasks: the difference in pass@1 is beyond noise."
        if overall.interval and overall.interval[0] <= 0 <= overall.interval[1]:
            yield f"The difference comes from few {_clusters(comparison)}, so it may not hold for others."
    if comparison.guiding_cost is not None:
        points = format_difference(comparison.guiding_cost)
        yield f"The cost of guiding the user (pass@1 with --solo − pass@1 without): {points} points."
        if comparison.a.user_model != comparison.b.user_model:
            yield "The solo run's user was scripted, so this includes the cost of asking for facts."
    if comparison.contamination_gap is not None:
        points = format_difference(comparison.contamination_gap)
        if comparison.verdict != "within_noise" and comparison.contamination_gap > 0:
            reading = "The agent has probably seen the public tasks."
        else:
            reading = "There is no sign that the agent has seen the public tasks."
        yield f"Contamination gap (public tasks − private twins): {points} points. {reading}"


def rule_tables(comparison: Comparison) -> Iterator[Block]:
    return _change_tables(comparison.rule_changes, ["rule", "A", "B", "title"], "Rules", _RULE_KEY)


def _change_tables(changes: Sequence[RateChange], heading: list[str], subject: str, key: str) -> Iterator[Block]:
    """Yield the tasks or rules that got worse, those that got better, and a sample of those within noise."""

    def table(shown: Sequence[RateChange], title: str, *notes: str) -> ReportTable:
        rows = [[item.name, "{:,}/{:,}".format(*item.a), "{:,}/{:,}".format(*item.b), item.title] for item in shown]
        return ReportTable(rows, "<>><", heading, title, [key, *notes])

    worse = [item for item in changes if item.beyond_noise and item.difference < 0]
    better = [item for item in reversed(changes) if item.beyond_noise and item.difference > 0]
    for direction, moved in {"worse": worse, "better": better}.items():
        title = f"{subject} that got {direction}, beyond noise"
        if len(moved) > _MAX_BEYOND_NOISE:
            note = f"These are {_MAX_BEYOND_NOISE} of {len(moved):,}. --json has them all."
            yield table(moved[:_MAX_BEYOND_NOISE], title, note)
        elif moved:
            yield table(moved, title)
    if within_noise := [item for item in changes if not item.beyond_noise]:
        down = [item for item in within_noise if item.difference < 0]
        title = f"{subject} that moved within noise: {len(down):,} down and {len(within_noise) - len(down):,} up"
        yield table(down[:_MAX_WITHIN_NOISE], f"{title}. The largest drops:") if down else [f"{title}."]
