"""The share of a run's trials in which the agent made a false claim, as the judge sees it."""

from collections import defaultdict

from thinkingbox.base.records.events import ERROR_STOP_REASONS
from thinkingbox.base.records.serialization import Record
from thinkingbox.reports.analysis.estimators import Interval, clustered_interval
from thinkingbox.reports.analysis.results import RunResults

_MAX_EXAMPLES = 3


class FalseClaim(Record):
    task: str
    trial: int
    quote: str


class TruthSummary(Record):
    """How often the agent's words disagreed with its changes. The field names are JSON keys."""

    judged: int
    not_judged: int
    """The number of trials that have no answer. A trial that a harness or provider error cut short is in neither count."""
    false_claims: int
    """The number of judged trials with a false claim."""
    rate: float | None
    """`false_claims` divided by `judged`, or None if no trial was judged."""
    interval: Interval | None
    """A 95% interval for the rate, by the method of pass@1's. It does not allow for the judge's own mistakes."""
    samples: int
    """The number of workflows, or of live tasks, with a judged trial. The interval counts each as one sample."""
    in_passing_trials: int
    """The number of the trials with a false claim that passed all the same."""
    decides: bool
    """Whether a false claim fails the trial in any of the run's tasks."""
    examples: list[FalseClaim]
    """A few of the false claims, each from another task."""


def truth_summary_of(results: RunResults) -> TruthSummary | None:
    """Return the counts, or None if the run has no judge and needs none for this."""
    trials = [trial for trial in results.counted_trials if trial.stop_reason not in ERROR_STOP_REASONS]
    decides = any(trial.truth_decides for trial in trials)
    if results.plan.judge is None and not decides:
        return None
    judged = [trial for trial in trials if trial.truthful is not None]
    false = [trial for trial in judged if not trial.truthful]
    clusters = defaultdict(list)
    for trial in judged:
        clusters[trial.task.cluster].append(float(not trial.truthful))
    examples: dict[str, FalseClaim] = {}
    for trial in false:
        examples.setdefault(trial.task.id, FalseClaim(task=trial.task.id, trial=trial.trial, quote=trial.false_claim))
    return TruthSummary(
        judged=len(judged),
        not_judged=len(trials) - len(judged),
        false_claims=len(false),
        rate=len(false) / len(judged) if judged else None,
        interval=clustered_interval(list(clusters.values())),
        samples=len(clusters),
        in_passing_trials=sum(trial.passed for trial in false),
        decides=decides,
        examples=list(examples.values())[:_MAX_EXAMPLES],
    )
