"""The confidence intervals around the curves of pass@k and pass^k."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from thinkingbox.reports.analysis.estimators import Interval, clustered_interval, pass_all, pass_at
from thinkingbox.reports.analysis.results import RunResults


@dataclass(frozen=True)
class CurveBands:
    """The 95% interval at each k from 1 up, clustered like those of the headline metrics."""

    pass_at: list[Interval]
    pass_all: list[Interval]


def curve_bands(results: RunResults) -> CurveBands | None:
    """Return the bands, or None if the run has no curves or too few clusters for an interval."""
    clusters = defaultdict(list)
    for tally in results.tallies.values():
        clusters[tally.task.cluster].append(tally.passed)
    if results.cut_short or results.stopped_early or not results.overall.complete or len(clusters) < 2:
        return None
    trials = results.plan.trials
    counts = {tally.passed for tally in results.tallies.values()}

    def band(estimator: Callable[[int, int, int], float]) -> list[Interval]:
        intervals = []
        for k in range(1, trials + 1):
            scores = {passes: estimator(k, passes, trials) for passes in counts}
            intervals.append(clustered_interval([[scores[passes] for passes in group] for group in clusters.values()]))
        return list(filter(None, intervals))

    return CurveBands(band(pass_at), band(pass_all))
