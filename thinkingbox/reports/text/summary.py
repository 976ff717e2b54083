"""The text of a run's report: its scores, what to know when reading them, its cost and what to run next."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from thinkingbox.base.records.conventions import DEPARTURE
from thinkingbox.base.records.events import ERROR_STOP_REASONS
from thinkingbox.base.records.served_models import Responder
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.records.usage import Role, Usage
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.served_model_counts import format_responders
from thinkingbox.base.terminal.output import format_count, format_dollars
from thinkingbox.reports.analysis.gates import Gate, doubts_note
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.scores import Scores
from thinkingbox.reports.analysis.served_models import with_port
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text import diagnosis, hazards, judging, metrics
from thinkingbox.reports.text.blocks import Block, ReportTable, SuggestedCommand
from thinkingbox.reports.text.factors import factor_tables
from thinkingbox.reports.text.number_formats import format_metric
from thinkingbox.reports.text.precision import precision_lines, stopped_early_note
from thinkingbox.reports.text.run_labels import identity_lines

_MALFORMED_CALLS = {
    "invented_tool": "named a tool that does not exist",
    "invalid_arguments": "had arguments that are not a JSON object",
    "nested_json_text": "sent a list or object as text",
}


def summary_blocks(summary: Summary, *, held_out: bool = False, by: Sequence[str] = ()) -> Iterator[Block]:
    """Yield the whole report. The breakdowns named in `by` take the place of the diagnosis."""
    size = f"{format_count(summary.tasks, 'task')}, {format_count(summary.trials, 'trial')} each"
    title = f"{summary.agent.label} on {suite_label(summary)}: {size}"
    yield [title, outcome_counts(summary), *identity_lines(summary.name, summary.git), *caveats(summary)]
    if finding := list(precision_lines(summary)):
        yield finding
    yield _scores_table(summary, held_out)
    if summary.live and not by:
        yield from hazards.live_blocks(summary, summary.live)
    if by:
        yield from (_table_by(summary, name) for name in by)
    elif summary.factors:
        yield from factor_tables(summary)
    else:
        yield from diagnosis.diagnosis_blocks(summary)
    yield from footer_blocks(summary)


def _table_by(summary: Summary, name: str) -> Block:
    if name in hazards.TABLES:
        return hazards.table_by(summary, name)
    return diagnosis.curve_table(summary) if name == "k" else diagnosis.breakdown_table(summary, name)


def suite_label(summary: Summary) -> str:
    version = summary.suite_version
    if summary.suite_name:
        label = f"{summary.suite_name} {version or ''}".strip()
    elif "/" in summary.suite or "\\" in summary.suite:  # Only a dataset is named by a path and has no name.
        tasks = f"published tasks, version {version}" if version else "not all published tasks"
        return f"{summary.suite} ({tasks})"
    else:
        label = f"{summary.suite} {version or '(not as in its manifest)'}"
    return f"{label}, private twins" if summary.fresh else label


def outcome_counts(summary: Summary) -> str:
    counts = [f"{summary.passed:,} passed", f"{summary.failed:,} failed", f"{summary.errored:,} errored"]
    if summary.skipped:
        counts.append(f"{summary.skipped:,} skipped")
    if summary.missing:
        counts.append(f"{summary.missing:,} not run")
    return f"{format_count(summary.tasks * summary.trials, 'trial')}: {', '.join(counts)}"


def caveats(summary: Summary) -> Iterator[str]:
    """Yield what a reader must know about this run before quoting its scores."""
    if summary.hints:
        yield metrics.HINTS_NOTE
    benchmark = summary.their_pass_k
    if benchmark and benchmark.k > 1:
        k = benchmark.k
        yield (
            f"The benchmark's own pass^{k} is {benchmark.overall:.1%}: the mean over tasks of (passes/{k})^{k}, with "
            f"errors as failures. Our pass^{k} counts only the tasks that passed every trial."
        )
    if summary.departures:
        yield " ".join([DEPARTURE, *summary.departures])
    if summary.rubrics_decide and summary.judge and summary.rubrics["not_judged"]:
        yield "Some rubrics have not been judged, so the score may still change."
    if summary.only_ids:
        failures = format_count(summary.failures_of, "failure")
        yield f"In {summary.only_ids:,} of {failures}, the benchmark's check objects only to the ids of new rows."
    if summary.unconfined:
        yield "The agent was unconfined: it could have read the reference solutions."
    if summary.regraded:
        yield f"The stored calls were regraded by thinkingbox {summary.regraded}."
        if summary.precision and summary.precision.against:
            yield "The results of the run that --against named were not regraded with them."
    if summary.later_attempts:
        yield f"Only the first trial of each task counts. The run holds {summary.later_attempts:,} more."
    if summary.user:
        yield f"The user was played by {summary.user.name}, with the persona {summary.persona}."
    if summary.solo:
        yield "The agent held the user's tools too (--solo)."
    if summary.replaced_attempts:
        yield f"{format_count(summary.replaced_attempts, 'attempt')} ended in an error and had to be repeated."
    if summary.doubtful_passes:
        yield (
            f"{summary.doubtful_passes:,} of {format_count(summary.passed, 'passing trial')} replaced an attempt that may "
            f"have been a failure. Gates and the row 'at worst' count those trials as failures. {doubts_note(summary.doubts)}"
        )


def _scores_table(summary: Summary, held_out: bool) -> ReportTable:
    k, shown = summary.trials, metrics.shown_metrics(summary)
    groups: dict[str, Scores] = {"overall": summary, **summary.domains}
    if len(summary.domains) == 1:
        del groups["overall"]
    if summary.at_worst:
        groups["at worst"] = summary.at_worst
    if held_out:
        unit = "tasks" if summary.live else "workflows"
        groups |= {f"{name} {unit}": scores for name, scores in summary.training.items()}
    heading = ["", "tasks", *(metrics.metric_names(k)[metric] for metric in shown)]
    rows = [
        [name, scores.tasks, *(" ".join(format_metric(scores, metric)).strip() for metric in shown)]
        for name, scores in groups.items()
    ]
    notes = metrics.metric_key(shown, k)
    if summary.their_pass_k and k > 1:
        heading.append(f"benchmark's pass^{k}")
        values = {"overall": summary.their_pass_k.overall} | summary.their_pass_k.domains
        for name, row in zip(groups, rows, strict=True):
            row.append(f"{values[name]:.1%}" if name in values else "-")
    if any(summary.intervals.values()):
        notes.append(metrics.interval_key(summary.live is not None))
    if held_out and summary.live:
        notes.append("unseen: the task has a kind of hazard that training never draws.")
    elif held_out:
        notes.append("seen, unseen: whether the suite `train` draws tasks from the workflow.")
    if summary.skipped:
        notes.append(metrics.stop_on_fail_note(k))
    if summary.stopped_early and summary.complete:
        notes.append(stopped_early_note(summary))
    if not summary.complete:
        notes.append(f"INCOMPLETE. {metrics.RANGE_KEY}")
    return ReportTable(rows, "<" + ">" * (len(heading) - 1), heading, notes=notes)


def footer_blocks(summary: Summary) -> Iterator[Block]:
    """Yield the end of the report: malformed calls, the judge's answers, the models that answered, cost and warnings."""
    if malformed := [f"{count:,} {_MALFORMED_CALLS[kind]}" for kind, count in summary.slips.items() if count]:
        yield [f"Malformed tool calls: {', '.join(malformed)}."]
    if any(summary.rubrics.values()):
        yield [judging.rubrics_line(summary)]
    if false_claims := list(judging.truth_lines(summary)):
        yield false_claims
    if summary.answered_by:
        yield list(_answered_by_lines(summary))
    if summary.usage:
        yield usage_table(summary.usage, *_cost_notes(summary))
    yield from ([f"Warning: {warning}"] for warning in summary.warnings)


def _answered_by_lines(summary: Summary) -> Iterator[str]:
    asked = {"agent": summary.agent.model or summary.agent, "user": summary.user, "judge": summary.judge}
    for role, responders in summary.answered_by.items():
        trials: Counter[Responder] = Counter()
        for responder in responders:
            trials[with_port(responder, asked[role])] += responder.trials
        yield f"Answered as the {role}: {format_responders(trials)}."


def _cost_notes(summary: Summary) -> Iterator[str]:
    costs = [f"Total cost: {format_dollars(summary.cost)}"]
    if summary.cost_per_success is not None:
        costs.append(f"{format_dollars(summary.cost_per_success)} per passing trial")
    if summary.cost_per_all_k is not None:
        costs.append(f"{format_dollars(summary.cost_per_all_k)} per task that passed every trial")
    yield f"{', '.join(costs)}."
    total = sum(summary.usage.values(), Usage())
    if total.unanswered_requests:
        worst_case = f" The cost includes {format_dollars(total.assumed_cost)} as a worst case." if total.cost else ""
        yield f"{format_count(total.unanswered_requests, 'request')} got no answer, and may have been billed.{worst_case}"


def usage_table(usage: Mapping[Role, Usage], *notes: str) -> ReportTable:
    rows = []
    for role, used in usage.items():
        counts = (used.requests, used.input_tokens, used.cache_read_tokens, used.output_tokens)
        rows.append([role, *(f"{count:,}" for count in counts), format_dollars(used.cost)])
    return ReportTable(rows, "<>>>>>", ["", "requests", "tokens in", "from cache", "tokens out", "cost"], notes=notes)


def next_step_blocks(results: RunResults, store: RunStore) -> Iterator[Block]:
    """Yield the commands that show an error and a failure of this run, each with its cause where that is known."""
    run = shlex.quote(str(results.folder))
    if interrupted := [result for result in results.graded if result.stop_reason in ERROR_STOP_REASONS]:
        error = store.trial(interrupted[0].task.id, interrupted[0].trial).events[-1].last_words
        failures = format_count(sum(not result.passed for result in results.graded), "failure")
        yield [
            f"In {len(interrupted):,} of {failures}, the agent had done wrong before an error ended the trial: {error}"
        ]
    trials = [result for results_of_task in results.trials.values() for result in results_of_task]
    for outcome, purpose in [("error", "To see one error"), ("fail", "To see one failure")]:
        if found := next((result for result in trials if result.outcome == outcome), None):
            if outcome == "error" or found.stop_reason == "agent_crash":
                yield [_cause_of(store.trial(found.task.id, found.trial))]
            yield SuggestedCommand(purpose, f"thinkingbox show {found.task.id} --run {run} --trial {found.trial}")
    if results.overall.failed:
        yield SuggestedCommand("To browse every trial", f"thinkingbox view {run}")


def _cause_of(trial: Trial) -> str:
    if trial.awaits_judge:
        reasons = [rubric.reason for rubric in trial.rubrics if rubric.must_be_met and rubric.met is None]
        if trial.truth and trial.truth_is_unjudged:
            reasons.append(trial.truth.reason)
        return f"Waiting for the judge. {next(filter(None, reasons), '')}".strip()
    return f"{trial.stop_reason}: {trial.events[-1].last_words}"


def gate_line(gate: Gate) -> str:
    requirement = gate.name.replace("all-", "pass^")
    return f"Gate {'passed' if gate.passed else 'FAILED'} (required: {requirement}). {gate.message}"
