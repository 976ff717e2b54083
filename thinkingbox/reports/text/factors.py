"""The text of an experiment's results: a table for each factor."""

from collections.abc import Iterator

from thinkingbox.reports.analysis.behaviour import MEASURES, Unit
from thinkingbox.reports.analysis.factors import FactorResult, Gain
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text.blocks import Block, ReportTable
from thinkingbox.reports.text.number_formats import format_difference, format_value

_KEY = (
    "gain: a level's mean minus the average over all levels of its factor. For a share, it is in percentage points.",
    "[low, high]: 95% confidence interval of the gain.",
    "*: the interval excludes 0. One in twenty does so by chance, so choose your measure before you look.",
)


def factor_tables(summary: Summary) -> Iterator[Block]:
    yield from map(_factor_table, summary.factors)
    yield _KEY


def _factor_table(factor: FactorResult) -> ReportTable:
    heading, trials = ["mean per trial"], ["Trials graded"]
    for level in factor.levels:
        heading += [level.name, "gain"]
        trials += [f"{level.trials:,}", ""]
    rows = [trials]
    for name, measure in MEASURES.items():
        gains = [level.measures[name] for level in factor.levels if name in level.measures]
        if gains and (name == "passed" or any(gain.mean for gain in gains)):
            rows.append([measure.label, *(cell for gain in gains for cell in _cells(gain, measure.unit))])
    notes = ["No task has been tried at every level yet."] if len(rows) == 1 else []
    return ReportTable(rows, "<" + "><" * len(factor.levels), heading, f"Factor {factor.name}", notes)


def _cells(gain: Gain, unit: Unit) -> tuple[str, str]:
    difference = format_difference(gain.gain, unit, gain.interval)
    return format_value(gain.mean, unit), f"{difference} *" if gain.beyond_noise else difference
