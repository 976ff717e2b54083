"""The names of the headline metrics, and the key that says what each one means."""

from thinkingbox.reports.analysis.summary import Summary

HINTS_NOTE = "The agent was told where to look for hazards (--hints). This run is a control, and not a score."
RANGE_KEY = "Each range runs from the score if every ungraded trial fails to the score if every one passes."


def interval_key(live: bool) -> str:
    unit = "task in a live suite" if live else "workflow"
    return f"[low, high]: 95% confidence interval, clustered by {unit}."


def metric_names(k: int) -> dict[str, str]:
    """Return the printed name of each metric, by its JSON key."""
    return {"pass_at_1": "pass@1", "pass_at_k": f"pass@{k}", "all_k": f"pass^{k}", "state_pass_at_1": "state-only"}


def metric_meanings(k: int) -> dict[str, str]:
    return {
        "pass_at_1": "the share of trials that passed",
        "pass_at_k": f"the share of tasks that passed at least one of their {k} trials",
        "all_k": f"the share of tasks that passed all {k} trials",
        "state_pass_at_1": "the pass rate on the final database state, ignoring the checks on conduct and replies",
    }


def metric_key(metrics: list[str], k: int) -> list[str]:
    names, meanings = metric_names(k), metric_meanings(k)
    return [f"{names[metric]}: {meanings[metric]}." for metric in metrics]


def shown_metrics(summary: Summary) -> list[str]:
    """Return the metrics worth showing. pass@k and pass^k repeat pass@1 if k is 1, and mix an experiment's agents."""
    if summary.trials == 1 or summary.factors or summary.stopped_early:
        return ["pass_at_1", "state_pass_at_1"]
    return list(metric_names(summary.trials))


def benchmark_pass_k_key(k: int) -> str:
    return f"benchmark's pass^{k}: its own estimate, the mean over tasks of (passes/{k})^{k}, with errors as failures."


def stop_on_fail_note(k: int) -> str:
    return f"Each task stopped at its first failure. pass^{k} is exact, and the other metrics use first trials alone."
