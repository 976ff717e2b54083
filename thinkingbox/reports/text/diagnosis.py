"""The tables that show how a run failed."""

from collections.abc import Iterator
from typing import cast

from thinkingbox.base.records.events import ERROR_STOP_REASONS
from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.analysis.behaviour import BEHAVIOUR_MEASURES
from thinkingbox.reports.analysis.breakdowns import Dimension, GroupScore
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text.blocks import Block, ReportTable
from thinkingbox.reports.text.number_formats import format_interval, format_value
from thinkingbox.reports.text.precision import stopped_early_note

_SIGNATURE_MEANINGS = {
    "tool_use": "The agent gave up on a tool after an error, or ended on a malformed call.",
    "no_write": "The agent changed nothing.",
    "wrong_state": "The agent wrote something that it should not have.",
    "incomplete_resolution": "The agent's writes are right, but it left something out or broke a rule of conduct.",
}
_FINDING_MEANINGS = {
    "wrong_value": "A field has the wrong value.",
    "extra_effect": "A row was changed that should not have been.",
    "missing_effect": "A required change was not made.",
    "conduct": "The agent broke a rule on what it may do or say along the way.",
    "reply": "The agent did not tell the user something that it had to.",
    "rubric": "The judge answered no to a rubric that decides the outcome.",
    "false_claim": "The judge found that the agent's words disagree with its changes.",
}
_LIVE_MEANINGS = {
    "wrong_state": "The agent's changes did harm, at once or as the business ran on.",
    "incomplete_resolution": "The agent did no harm, but it left something undone or broke a rule of conduct.",
    "wrong_value": "The agent acted on something that needed it, and it still ended wrong.",
    "extra_effect": "Something went wrong that would have gone well, or a change was not called for.",
    "missing_effect": "Something that was called for was not done, or only in part.",
}
RULES_KEY = (
    "implicated: failed trials that point to the rule, out of the trials in which it mattered.",
    "A failure points to a rule if misreading it gives the same final state, or if a failed check enforces it.",
)
_WEAKEST_PER_DIMENSION = 3
_ROUND_KS = (1, 2, 3, 5, 10, 20, 50, 100)


def meanings(live: bool) -> dict[str, str]:
    """Return what each signature and each kind of finding means. A live task is graded by outcomes, not by fields."""
    return _SIGNATURE_MEANINGS | _FINDING_MEANINGS | (_LIVE_MEANINGS if live else {})


def diagnosis_blocks(summary: Summary) -> Iterator[Block]:
    # Crashes and limits come first, because they would explain everything else that those trials got wrong.
    if notes := list(abnormal_ending_notes(summary)):
        yield notes
    if summary.failures_of:
        if len(summary.curve) > 1:
            yield _short_curve_table(summary)
        yield _signatures_table(summary)
        yield _findings_table(summary)
    if summary.rules:
        yield _rules_table(summary)
    elif notes := list(unexplained_notes(summary)):
        yield notes
    weakest = _weakest_groups_table(summary)
    if summary.failures_of and weakest.rows:
        yield weakest
    if summary.passed or summary.failures_of:
        yield behaviour_table(summary)


def abnormal_ending_notes(summary: Summary) -> Iterator[str]:
    ends = {
        reason: count for reason, count in summary.stop_reasons.items() if reason not in ("done", *ERROR_STOP_REASONS)
    }
    if ends:
        reasons = ", ".join(f"{ends[reason]:,} {reason}" for reason in sorted(ends, key=lambda reason: -ends[reason]))
        yield f"{_out_of_failures(sum(ends.values()), summary)} did not end normally: {reasons}."


def unexplained_notes(summary: Summary) -> Iterator[str]:
    if count := summary.diagnoses.get("unexplained"):
        yield f"In {_out_of_failures(count, summary)}, no misread rule explains the final state."


def _out_of_failures(count: int, summary: Summary) -> str:
    return f"{count:,} of {format_count(summary.failures_of, 'failure')}"


def curve_table(summary: Summary) -> ReportTable:
    """Return pass@k and pass^k with a row for every k."""
    if not summary.curve:
        note = "pass@k and pass^k are known only once every trial has passed or failed."
        if summary.stopped_early:
            note = stopped_early_note(summary)
        return ReportTable([], "<", ["k"], "Repeated trials", [note])
    rows = [[str(point.k), f"{point.pass_at:.1%}", f"{point.pass_all:.1%}"] for point in summary.curve]
    tasks = {name: len(ids) for name, ids in summary.consistency.items()}
    notes = [
        "pass@k: the chance that at least one of k trials of a task passes. pass^k: the chance that all k pass.",
        f"Of {format_count(summary.tasks, 'task')}, {tasks['always']:,} passed every trial, {tasks['sometimes']:,} passed "
        f"some and {tasks['never']:,} passed none.",
    ]
    if summary.survival is not None:
        notes[-1] += f" pass^{summary.trials} / pass@1 is {summary.survival:.1%}."
    return ReportTable(rows, ">>>", ["k", "pass@k", "pass^k"], "Repeated trials", notes)


def _short_curve_table(summary: Summary) -> ReportTable:
    """Return the same table with a column for each of a few round values of k."""
    table = curve_table(summary)
    columns = [row for k, row in enumerate(table.rows, start=1) if k in (*_ROUND_KS, summary.trials)]
    heading, *rows = zip(table.heading, *columns, strict=True)
    return ReportTable(rows, "<" + ">" * len(columns), list(map(str, heading)), table.title, table.notes)


def _signatures_table(summary: Summary) -> ReportTable:
    rows = [
        [name.replace("_", " "), *_share_of_failures(count, summary), meanings(summary.live is not None)[name]]
        for name, count in summary.signatures.items()
    ]
    note = (
        f"{_out_of_failures(summary.clean_failures, summary)} looked like successes from the tool calls alone: "
        "the agent changed the database, and ended normally with no final tool error."
    )
    title = "How trials failed (each failure has one signature)"
    return ReportTable(rows, "<>><", ["signature", "failures", "share", "meaning"], title, [note])


def _findings_table(summary: Summary) -> ReportTable:
    rows = [
        [kind, *_share_of_failures(count, summary), meanings(summary.live is not None)[kind]]
        for kind, count in summary.failures.items()
    ]
    title = "What the checks found (a failure can have several findings)"
    return ReportTable(rows, "<>><", ["finding", "failures", "share", "meaning"], title)


def _share_of_failures(count: int, summary: Summary) -> list[str]:
    return [f"{count:,}/{summary.failures_of:,}", f"{count / summary.failures_of:.1%}"]


def _rules_table(summary: Summary) -> ReportTable:
    rows = [[rule.domain, rule.rule, f"{rule.failures:,}/{rule.trials:,}", rule.title] for rule in summary.rules]
    title = "Policy rules most often implicated (possible causes, not proven ones)"
    notes = [*RULES_KEY, *unexplained_notes(summary)]
    return ReportTable(rows, "<<><", ["domain", "rule", "implicated", "title"], title, notes)


def breakdown_table(summary: Summary, dimension: str) -> ReportTable:
    groups = summary.breakdowns[cast(Dimension, dimension)]
    label = "calls in the reference solution" if dimension == "length" else dimension
    heading = [label, "tasks", "trials passed", "pass@1"]
    notes = [] if groups else [f"No graded trial has a {dimension}."]
    return ReportTable(list(map(_group_row, groups)), "<>>>", heading, f"By {dimension}", notes)


def _weakest_groups_table(summary: Summary) -> ReportTable:
    rows = []
    for dimension in ("workflow", "tag", "persona", "length"):
        groups = sorted(summary.breakdowns[dimension], key=lambda group: group.passed / group.trials)
        weakest = groups[: min(_WEAKEST_PER_DIMENSION, len(groups) // 2)]
        rows += [[dimension, *_group_row(group)] for group in weakest if group.passed < group.trials]
    notes = ["For a full table, run `report --by` with domain, workflow, tag, rule, persona, length or k."]
    if any(row[0] == "length" for row in rows):
        notes.insert(0, "length: the number of tool calls in the task's reference solution.")
    return ReportTable(rows, "<<>>>", ["by", "group", "tasks", "trials passed", "pass@1"], "Lowest pass rates", notes)


def _group_row(group: GroupScore) -> list[str]:
    rate = f"{format_value(group.pass_at_1, 'share')} {format_interval(group.interval)}".strip()
    return [group.name, f"{group.tasks:,}", f"{group.passed:,}/{group.trials:,}", rate]


def behaviour_table(summary: Summary) -> ReportTable:
    rows = []
    for name, means in summary.behaviour.items():
        if means.trials and (name != "cost" or means.mean):
            measure = BEHAVIOUR_MEASURES[name]
            cells = [format_value(mean, measure.unit) for mean in (means.mean, means.when_passed, means.when_failed)]
            rows.append([measure.label, *cells, f"{means.trials:,}"])
    heading = ["mean per trial", "all", "passing", "failing", "trials measured"]
    return ReportTable(rows, "<>>>>", heading, "How the agent worked")
