"""The tables that say how a run failed."""

from collections.abc import Iterator
from typing import cast

from thinkingbox.base.records.events import OUR_FAULTS
from thinkingbox.base.terminal.output import counted
from thinkingbox.reports.analysis.behaviour import CONDUCT
from thinkingbox.reports.analysis.breakdowns import Dimension, Part
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text.blocks import Block, Table
from thinkingbox.reports.text.number_formats import amount, interval

SIGNATURES = {
    "tool_use": "It gave up on a tool after an error.",
    "no_write": "It changed nothing.",
    "wrong_state": "It wrote something that it should not have.",
    "incomplete_resolution": "What it wrote is right, but it left something undone or unsaid, or broke a rule of conduct.",
}
_WEAKEST = 3
_ROUND_KS = (1, 2, 3, 5, 10, 20, 50, 100)


def in_brief(summary: Summary) -> Iterator[Block]:
    if notes := list(cut_off(summary)):
        yield notes
    if summary.failures_of and len(summary.curve) > 1:
        yield curve(summary)
    if summary.failures_of:
        yield signatures(summary)
        yield findings(summary)
    if summary.rules:
        yield rules(summary)
    if summary.failures_of and (table := weakest(summary)).rows:
        yield table
    if summary.passed or summary.failures_of:
        yield behaviour(summary)


def cut_off(summary: Summary) -> Iterator[str]:
    """A crash or a limit comes first, since it would explain all else that those trials did wrong."""
    ends = {reason: count for reason, count in summary.stop_reasons.items() if reason not in ("done", *OUR_FAULTS)}
    if ends:
        reasons = ", ".join(f"{ends[reason]:,} {reason}" for reason in sorted(ends, key=lambda reason: -ends[reason]))
        yield f"{sum(ends.values()):,} of {counted(summary.failures_of, 'failure')} did not end normally: {reasons}."


def curve(summary: Summary, *, every: bool = False) -> Table:
    if not summary.curve:
        return Table([], "<", ["k"], "Repeated trials", ["These need every trial to have passed or failed."])
    points = [point for point in summary.curve if every or point.k in (*_ROUND_KS, summary.trials)]
    rows = [[str(point.k), f"{point.pass_at:.1%}", f"{point.pass_all:.1%}"] for point in points]
    heading = ["k", "pass@k", "pass^k"]
    if every:
        return Table(rows, ">>>", heading, "Repeated trials", [consistency(summary)])
    [across, *rest] = zip(heading, *rows, strict=True)
    return Table(rest, "<" + ">" * len(rows), across, "Repeated trials", [consistency(summary)])


def consistency(summary: Summary) -> str:
    tasks = {name: len(ids) for name, ids in summary.consistency.items()}
    text = f"{counted(tasks['always'], 'task')} passed always, {tasks['sometimes']:,} sometimes and {tasks['never']:,} never."
    return (
        text
        if summary.survival is None
        else f"{text} {summary.survival:.1%} of pass@1 survives as all-{summary.trials}."
    )


def signatures(summary: Summary) -> Table:
    failed = summary.failures_of
    rows = [
        [name.replace("_", " "), f"{count:,}", f"{count / failed:.1%}", SIGNATURES[name]]
        for name, count in summary.signatures.items()
    ]
    return Table(rows, "<>><", ["signature", "trials", "share", ""], "How trials failed", [looked_clean(summary)])


def looked_clean(summary: Summary) -> str:
    return (
        f"{summary.clean_failures:,} of {counted(summary.failures_of, 'failure')} looked clean: a normal ending, "
        "something written, and no final tool error."
    )


def findings(summary: Summary) -> Table:
    rows = [[kind, f"{count:,}", f"{count / summary.failures_of:.1%}"] for kind, count in summary.failures.items()]
    return Table(rows, "<>>", ["finding", "trials", "share"], "Failed trials with each kind of finding")


def rules(summary: Summary) -> Table:
    rows = [[rule.domain, rule.rule, f"{rule.failures:,}", f"{rule.trials:,}", rule.title] for rule in summary.rules]
    title = "Rules most often implicated (the failure is consistent with misreading them)"
    return Table(rows, "<<>><", ["domain", "rule", "failures", "of trials", ""], title, list(unexplained(summary)))


def unexplained(summary: Summary) -> Iterator[str]:
    if count := summary.diagnoses.get("unexplained"):
        yield f"In {count:,} of {counted(summary.failures_of, 'failure')} the state matches no misread rule."


def breakdown(summary: Summary, dimension: str) -> Table:
    parts = summary.breakdowns[cast(Dimension, dimension)]
    label = "calls in the solution" if dimension == "length" else dimension
    notes = [f"No graded trial has a {dimension}."] * (not parts)
    return Table([_row(part) for part in parts], "<>>>", [label, "tasks", "passed", "pass@1"], f"By {dimension}", notes)


def weakest(summary: Summary) -> Table:
    rows = []
    for dimension in ("workflow", "tag", "persona", "length"):
        if len(parts := summary.breakdowns[dimension]) > 1:
            lowest = sorted(parts, key=lambda part: part.passed / part.trials)[: min(_WEAKEST, len(parts) // 2)]
            rows += [[dimension, *_row(part)] for part in lowest if part.passed < part.trials]
    note = "For a whole table: report --by domain, workflow, tag, rule, persona, length or k."
    return Table(rows, "<<>>>", ["by", "part", "tasks", "passed", "pass@1"], "The weakest parts", [note])


def _row(part: Part) -> list[str]:
    rate = f"{amount(part.pass_at_1, 'share')} {interval(part.interval)}".strip()
    return [part.name, f"{part.tasks:,}", f"{part.passed:,}/{part.trials:,}", rate]


def behaviour(summary: Summary) -> Table:
    rows = [
        [CONDUCT[name].label, *(amount(value, CONDUCT[name].unit) for value in values), f"{mean.trials:,}"]
        for name, mean in summary.behaviour.items()
        if mean.trials and (name != "cost" or mean.mean)
        for values in [(mean.mean, mean.when_passed, mean.when_failed)]
    ]
    return Table(rows, "<>>>>", ["mean of a trial", "all", "passed", "failed", "trials"], "How the agent worked")
