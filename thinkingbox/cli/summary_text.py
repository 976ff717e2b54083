"""A run's summary for people."""

import shlex
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from thinkingbox.analysis.scores import Scores
from thinkingbox.analysis.summary import Summary
from thinkingbox.records.store import RunStore
from thinkingbox.records.usage import Role, Usage
from thinkingbox.terminal.output import counted, dollars, table

if TYPE_CHECKING:
    from thinkingbox.running.preflight import Estimate


def summary_lines(summary: Summary, store: RunStore, held_out: bool) -> Iterator[str]:
    k = summary.trials
    yield f"{summary.agent.label} on {_suite(summary)}: {counted(summary.tasks, 'task')}, {counted(k, 'trial')} each"
    counts = f"{summary.passed:,} passed, {summary.failed:,} failed, {summary.errored:,} errored"
    yield (
        counts
        + f", {summary.skipped:,} skipped" * bool(summary.skipped)
        + f", {summary.missing:,} not run" * bool(summary.missing)
    )
    if summary.later_attempts:
        yield f"Only first attempts count, and the run holds {summary.later_attempts:,} more."
    if summary.user:
        yield f"The user was played by {summary.user.name}, with the persona {summary.persona}."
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
    if summary.skipped:
        yield f"Tasks stopped at their first failure. All-{k} is exact; the other figures are of first trials alone."
    if not summary.complete:
        yield "INCOMPLETE. Each range runs from every open trial failing to every one passing."
    if summary.failures_of:
        yield from _failures(summary, summary.failures_of)
    yield from _asides(summary)
    for outcome, words in [("error", "An error"), ("fail", "A failure")]:
        if trial := next((trial for trial in store.trials() if trial.outcome == outcome), None):
            yield ""
            if outcome == "error" or trial.stop_reason == "agent_crash":
                [*_, ending] = next(t for t in store.trials(trial.task, events=True) if t.trial == trial.trial).events
                last = next((line for line in reversed(ending.text.splitlines()) if any(map(str.isalpha, line))), "")
                yield f"{trial.stop_reason}: {last.strip('| ')}"
            yield f"{words}: thinkingbox show {trial.task} --run {shlex.quote(summary.run)} --trial {trial.trial}"


def _suite(summary: Summary) -> str:
    if "/" in summary.suite or "\\" in summary.suite:  # A dataset.
        tasks = f"tasks of core {summary.suite_version}" if summary.suite_version else "not all tasks of core"
        return f"{summary.suite} ({tasks})"
    return f"{summary.suite} {summary.suite_version or '(not as in its manifest)'}{', fresh twins' * summary.fresh}"


def _asides(summary: Summary) -> Iterator[str]:
    if slips := [f"{count:,} {kind}" for kind, count in summary.slips.items() if count]:
        yield f"\nSlips in tool calls: {', '.join(slips)}"
    if any(summary.rubrics.values()):
        answers = ", ".join(
            f"{count:,} {answer.replace('_', ' ')}" for answer, count in summary.rubrics.items() if count
        )
        judged = f"Judged by {summary.judge.name}." if summary.judge else "Name a judge with --judge-model."
        judged += " --resume asks it again." * bool(summary.judge and summary.rubrics["not_judged"])
        yield f"\nRubrics, which change no outcome: {answers}. {judged}"
    elif summary.judge:
        yield "\nNo graded trial has a rubric, so the judge was only checked."
    if summary.usage:
        yield ""
        yield from _usage(summary.usage)
        each = {"success": summary.cost_per_success, f"all-{summary.trials} task": summary.cost_per_all_k}
        shares = "".join(f", {dollars(cost)} for each {what}" for what, cost in each.items() if cost is not None)
        yield f"Cost in all: {dollars(summary.cost)}{shares}."
    yield from (f"\nWarning: {warning}" for warning in summary.warnings)


def _usage(usage: Mapping[Role, Usage]) -> Iterator[str]:
    rows = [["", "requests", "tokens in", "from cache", "tokens out", "cost"]]
    for role, part in usage.items():
        counts = (part.requests, part.input_tokens, part.cache_read_tokens, part.output_tokens)
        rows.append([role, *(f"{count:,}" for count in counts), dollars(part.cost)])
    yield from table(rows, "<>>>>>")


def estimate_lines(estimate: "Estimate") -> Iterator[str]:
    if not estimate.usage:
        yield "There is no model to check or to price. To try the agent itself, run it with -n 1 -k 1."
        return
    yield f"Every model answered. An estimate for {counted(estimate.tasks, 'task')}, {counted(estimate.trials, 'trial')} each:\n"
    yield from _usage(estimate.usage)
    if estimate.cost is None:
        yield "\nThe cost in all is unknown. --price gives a model a price; what your own agent spends cannot be seen."
    elif estimate.cost == estimate.cost_without_cache:
        yield f"\nAbout {dollars(estimate.cost)}. No lower price for cached tokens is known."
    else:
        yield f"\nAbout {dollars(estimate.cost)} with prompt caching, or {dollars(estimate.cost_without_cache)} without."
    yield "This prices the reference solutions, one request a step. A model that wanders or reasons at length costs more."
    yield from (f"Warning: {warning}" for warning in estimate.warnings)


def _cells(scores: Scores) -> Iterator[str]:
    for name in ("pass_at_1", "pass_at_k", "all_k", "state_pass_at_1"):
        value, interval, is_count = getattr(scores, name), scores.intervals.get(name), name == "all_k"
        if value is None:
            bounds = scores.bounds.get(name)
            yield " to ".join(f"{end:.0f}" if is_count else f"{end:.1%}" for end in bounds) if bounds else "-"
            continue
        ends = [f"{end:.0f}" if is_count else f"{end * 100:.1f}" for end in interval or ()]
        yield (str(value) if is_count else f"{value:.1%}") + (f" [{', '.join(ends)}]" if ends else "")


def _failures(summary: Summary, failed: int) -> Iterator[str]:
    ends = {reason: count for reason, count in summary.stop_reasons.items() if not reason.endswith(("done", "error"))}
    kinds = summary.failures | {f"stopped: {reason}": count for reason, count in ends.items()}
    yield ""
    yield "Failed trials with each kind of finding"
    yield from table([["", kind, f"{count:,}", f"{count / failed:.1%}"] for kind, count in kinds.items()], "<<>>")
    if summary.rules:
        yield ""
        yield "Rules most often implicated (the failure is consistent with misreading them)"
        yield from table([["", rule.domain, rule.rule, rule.failures, rule.title] for rule in summary.rules], "<<<><")
    if unexplained := summary.diagnoses.get("unexplained"):
        yield f"  No misread rule accounts for {unexplained:,} of {counted(sum(summary.diagnoses.values()), 'wrong state')}."
