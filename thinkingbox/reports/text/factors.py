"""An experiment's results for people."""

from collections.abc import Iterator

from thinkingbox.reports.analysis.behaviour import MEASURES, Unit
from thinkingbox.reports.analysis.factors import Factor, Gain
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text.blocks import Block, Table
from thinkingbox.reports.text.number_formats import amount, change

_HOW_TO_READ = (
    "A gain is a level's mean less the average of its factor's levels, with a 95% interval. For a share it is in points.",
    "* marks an interval that leaves out 0. One in twenty does so by chance, so settle on a measure before you look.",
)


def factor_tables(summary: Summary) -> Iterator[Block]:
    yield from map(_table, summary.factors)
    yield _HOW_TO_READ


def _table(factor: Factor) -> Table:
    rows: list[list[str]] = [["Trials", *(cell for level in factor.levels for cell in (f"{level.trials:,}", ""))]]
    for name, measure in MEASURES.items():
        gains = [level.measures[name] for level in factor.levels if name in level.measures]
        if gains and (name == "passed" or any(gain.mean for gain in gains)):
            rows.append([measure.label, *(cell for gain in gains for cell in _cells(gain, measure.unit))])
    heading = ["", *(cell for level in factor.levels for cell in (level.name, "gain"))]
    notes = ["No task has been tried at every level yet."] * (len(rows) == 1)
    return Table(rows, "<" + "><" * len(factor.levels), heading, f"Factor {factor.name}", notes)


def _cells(gain: Gain, unit: Unit) -> tuple[str, str]:
    return amount(gain.mean, unit), change(gain.gain, unit, gain.interval) + " *" * gain.beyond_noise
