"""A run's summary for people."""

import shlex
from collections.abc import Iterator

from thinkingbox.analysis.summary import Scores, Summary
from thinkingbox.cli.output import counted, table
from thinkingbox.records.store import RunStore


def summary_lines(summary: Summary, store: RunStore, held_out: bool) -> Iterator[str]:
    k = summary.trials
    suite = f"{summary.suite} {summary.suite_version or '(not as in its manifest)'}{', fresh twins' * summary.fresh}"
    yield f"{summary.agent.label} on {suite}: {counted(summary.tasks, 'task')}, {counted(k, 'trial')} each"
    counts = f"{summary.passed:,} passed, {summary.failed:,} failed, {summary.errored:,} errored"
    yield counts + (f", {summary.missing:,} not run" if summary.missing else "")
    if summary.replaced_attempts:
        yield f"{counted(summary.replaced_attempts, 'attempt')} ended in an error and had to be repeated."
    yield ""
    groups = (
        {"overall": summary, **summary.domains} if len(summary.domains) != 1 else {next(iter(summary.domains)): summary}
    )
    if held_out:
        groups |= {f"{name} workflows": scores for name, scores in summary.training.items()}
    heading = ["", "tasks", "pass@1", f"pass@{k}", f"all {k}", "state alone"]
    rows = [heading, *([name, str(scores.tasks), *_cells(scores)] for name, scores in groups.items())]
    # With one trial a task, pass@k and all-k only repeat pass@1.
    yield from table([row if k > 1 else [*row[:3], row[-1]] for row in rows], "<>>>>>")
    if any(summary.intervals.values()):
        yield "In brackets: 95% intervals, clustered by workflow."
    if not summary.complete:
        yield "INCOMPLETE. Each range runs from every open trial failing to every one passing."
    if summary.failed:
        yield from _failures(summary)
    for outcome, words in [("error", "An error"), ("fail", "A failure")]:
        if trial := next((trial for trial in store.trials() if trial.outcome == outcome), None):
            yield ""
            if outcome == "error":
                [*_, ending] = next(t for t in store.trials(trial.task, events=True) if t.trial == trial.trial).events
                yield f"{trial.stop_reason}: {ending.text.strip().splitlines()[-1]}"
            yield f"{words}: thinkingbox show {trial.task} --run {shlex.quote(summary.run)} --trial {trial.trial}"


def _cells(scores: Scores) -> Iterator[str]:
    for name in ("pass_at_1", "pass_at_k", "all_k", "state_pass_at_1"):
        value, interval, is_count = getattr(scores, name), scores.intervals.get(name), name == "all_k"
        if value is None:
            bounds = scores.bounds.get(name)
            yield " to ".join(f"{end:.0f}" if is_count else f"{end:.1%}" for end in bounds) if bounds else "-"
            continue
        ends = [f"{end:.0f}" if is_count else f"{end * 100:.1f}" for end in interval or ()]
        yield (str(value) if is_count else f"{value:.1%}") + (f" [{', '.join(ends)}]" if ends else "")


def _failures(summary: Summary) -> Iterator[str]:
    ends = {reason: count for reason, count in summary.stop_reasons.items() if not reason.endswith(("done", "error"))}
    kinds = summary.failures | {f"stopped: {reason}": count for reason, count in ends.items()}
    yield ""
    yield "Failed trials with each kind of finding"
    yield from table(
        [["", kind, f"{count:,}", f"{count / summary.failed:.1%}"] for kind, count in kinds.items()], "<<>>"
    )
    if summary.rules:
        yield ""
        yield "Rules most often implicated (the failure is consistent with misreading them)"
        yield from table([["", rule.domain, rule.rule, rule.failures, rule.title] for rule in summary.rules], "<<<><")
    if unexplained := summary.diagnoses.get("unexplained"):
        yield f"  No misread rule accounts for {unexplained:,} of {counted(sum(summary.diagnoses.values()), 'wrong state')}."
