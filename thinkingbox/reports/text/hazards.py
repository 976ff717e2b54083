"""The tables that a report adds for live tasks: misses, levels, kinds of hazard, and harm beside work left undone."""

from collections.abc import Iterator, Sequence

from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.analysis.hazards import HazardCounts, KindMisses, LiveSummary, MissRate
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text import metrics
from thinkingbox.reports.text.blocks import Block, ReportTable
from thinkingbox.reports.text.number_formats import format_metric

MISSES_MEANING = "the hazards that the agent missed, out of each 100 that it reached"
TABLES = ("level", "hazard")
"""The names by which `report --by` prints a table of this module."""
_MOST_MISSED_KINDS = 15
_MISS_HEADING = ("missed", "misses per 100", "not reached")


def live_blocks(summary: Summary, live: LiveSummary) -> Iterator[Block]:
    yield misses_table(live)
    yield levels_table(summary, live)
    if summary.failures_of:
        yield harm_table(live)
    if live.hazards.missed:
        yield _most_missed_table(live)


def table_by(summary: Summary, name: str) -> Block:
    """Return one of `TABLES`."""
    if summary.live is None:
        return [f"Only a live task has a {name}, and this run has none."]
    return levels_table(summary, summary.live) if name == "level" else kinds_table(summary.live.kinds)


def format_miss_rate(rate: MissRate) -> tuple[str, str]:
    """Return the misses for each 100 hazards, and their interval."""
    if rate.misses_per_100 is None:
        return "-", ""
    return f"{rate.misses_per_100:.1f}", "[{:.1f}, {:.1f}]".format(*rate.interval) if rate.interval else ""


def _missed_of_reached(counts: HazardCounts) -> str:
    return f"{counts.missed:,}/{counts.reached:,}"


def _miss_cells(rate: MissRate) -> list[str]:
    return [_missed_of_reached(rate), " ".join(format_miss_rate(rate)).strip(), f"{rate.unreached:,}"]


def misses_table(live: LiveSummary) -> ReportTable:
    groups = {"overall": live.hazards, **live.domains} if len(live.domains) > 1 else live.domains
    rows = [[name, *_miss_cells(rate)] for name, rate in groups.items()]
    notes = [f"misses per 100: {MISSES_MEANING}."]
    if live.hazards.unreached:
        notes.append("not reached: hazards that were never put to the test, as their request was not done right.")
        if live.hazards.misses_per_100_at_worst is not None:
            notes.append(f"Counting those as missed gives {live.hazards.misses_per_100_at_worst:.1f} misses per 100.")
    if live.twins.reached:
        notes.append(
            f"The agent also went wrong on {live.twins.missed:,} of {format_count(live.twins.reached, 'harmless twin')}, "
            "which only look like hazards. They are not counted above."
            if live.twins.missed
            else f"The agent went wrong on none of {format_count(live.twins.reached, 'harmless twin')}."
        )
    return ReportTable(rows, "<>>>", ["", *_MISS_HEADING], "Hazards", notes)


def levels_table(summary: Summary, live: LiveSummary) -> ReportTable:
    shown = [metric for metric in metrics.shown_metrics(summary) if metric in ("pass_at_1", "all_k")]
    names = metrics.metric_names(summary.trials)
    rows = []
    for level in live.levels:
        scores = [" ".join(format_metric(level, metric)).strip() for metric in shown]
        rows.append([str(level.level), f"{level.tasks:,}", *scores, *_miss_cells(level.hazards)])
    heading = ["level", "tasks", *(names[metric] for metric in shown), *_MISS_HEADING]
    return ReportTable(rows, "<" + ">" * (len(heading) - 1), heading, "By level")


def harm_table(live: LiveSummary) -> ReportTable:
    sorts = [
        ("did harm", live.harm, "The agent's changes made something go wrong, or were not called for."),
        ("left work undone", live.left_undone, "Something that was called for was not done, or only in part."),
    ]
    rows = [
        [name, f"{damage.trials:,}/{live.trials:,}", f"{damage.misses:,}/{live.hazards.missed:,}", meaning]
        for name, damage, meaning in sorts
    ]
    note = "A trial can do both. A miss that did both counts as harm."
    return ReportTable(rows, "<>><", ["", "trials", "misses", "meaning"], "Harm done and work left undone", [note])


def format_kind_rate(kind: KindMisses) -> str:
    return f"{kind.missed / kind.reached:.1%}" if kind.reached else "-"


def kinds_table(kinds: Sequence[KindMisses], *notes: str) -> ReportTable:
    rows = [
        [kind.domain, kind.kind, _missed_of_reached(kind), format_kind_rate(kind), f"{kind.unreached:,}"]
        for kind in kinds
    ]
    heading = ["domain", "hazard", "missed", "miss rate", "not reached"]
    return ReportTable(rows, "<<>>>", heading, "By kind of hazard", notes)


def most_missed_kinds(live: LiveSummary) -> list[KindMisses]:
    return [kind for kind in live.kinds if kind.missed][:_MOST_MISSED_KINDS]


def kinds_note(live: LiveSummary) -> str:
    missed = sum(kind.missed > 0 for kind in live.kinds)
    reached = sum(kind.reached > 0 for kind in live.kinds)
    return f"The agent reached {format_count(reached, 'kind')} of hazard, and missed {missed:,} at least once."


def _most_missed_table(live: LiveSummary) -> ReportTable:
    shown = most_missed_kinds(live)
    notes = [kinds_note(live)]
    if len(shown) < len(live.kinds):
        notes.append("For every kind, run `report --by hazard`.")
    return kinds_table(shown, *notes)
