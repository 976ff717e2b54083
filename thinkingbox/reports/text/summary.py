"""A run's summary for people."""

import shlex
from collections.abc import Iterator, Mapping, Sequence

from thinkingbox.base.records.conventions import DEPARTURE
from thinkingbox.base.records.events import OUR_FAULTS
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.records.usage import Role, Usage
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import counted, dollars
from thinkingbox.reports.analysis.gates import Gate
from thinkingbox.reports.analysis.responders import answered_lines
from thinkingbox.reports.analysis.results import Results
from thinkingbox.reports.analysis.scores import Scores
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text import diagnosis
from thinkingbox.reports.text.blocks import Block, Command, Table
from thinkingbox.reports.text.factors import factor_tables
from thinkingbox.reports.text.number_formats import FIGURES, score


def summary_blocks(summary: Summary, *, held_out: bool = False, by: Sequence[str] = ()) -> Iterator[Block]:
    """With `by`, those tables in full take the place of the diagnosis."""
    yield [title(summary), *remarks(summary)]
    yield scores_table(summary, held_out)
    if by:
        yield from (
            diagnosis.curve(summary, every=True) if name == "k" else diagnosis.breakdown(summary, name) for name in by
        )
    elif summary.factors:
        yield from factor_tables(summary)
    else:
        yield from diagnosis.in_brief(summary)
    yield from asides(summary)


def title(summary: Summary) -> str:
    return f"{summary.agent.label} on {suite(summary)}: {counted(summary.tasks, 'task')}, {counted(summary.trials, 'trial')} each"


def suite(summary: Summary) -> str:
    if summary.suite_name:
        return f"{summary.suite_name} {summary.suite_version or ''}".strip() + ", fresh twins" * summary.fresh
    if "/" in summary.suite or "\\" in summary.suite:  # A dataset.
        tasks = (
            f"published tasks, version {summary.suite_version}" if summary.suite_version else "not all published tasks"
        )
        return f"{summary.suite} ({tasks})"
    return f"{summary.suite} {summary.suite_version or '(not as in its manifest)'}{', fresh twins' * summary.fresh}"


def remarks(summary: Summary) -> Iterator[str]:
    yield (
        f"{summary.passed:,} passed, {summary.failed:,} failed, {summary.errored:,} errored"
        + f", {summary.skipped:,} skipped" * bool(summary.skipped)
        + f", {summary.missing:,} not run" * bool(summary.missing)
    )
    if (theirs := summary.their_pass_k) and theirs.k > 1:
        yield (
            f"The benchmark's own pass^{theirs.k} is {theirs.overall:.1%}: the mean over tasks of (passes/{theirs.k})^"
            f"{theirs.k}, with errors as failures. Our all-{theirs.k} counts only the tasks that passed every trial."
        )
    if summary.departures:
        yield " ".join([DEPARTURE, *summary.departures])
    if summary.rubrics_decide and summary.judge and summary.rubrics["not_judged"]:
        yield "Some rubrics have not been judged, so the score may yet change."
    if summary.only_ids:
        yield f"The benchmark's check fails {counted(summary.only_ids, 'trial')} only on the ids of new rows."
    if summary.unconfined:
        yield "The agent was unconfined: it could have read the answers."
    if summary.regraded:
        yield f"The stored calls were graded again by thinkingbox {summary.regraded}."
    if summary.later_attempts:
        yield f"Only first attempts count, and the run holds {summary.later_attempts:,} more."
    if summary.user:
        yield f"The user was played by {summary.user.name}, with the persona {summary.persona}."
    if summary.solo:
        yield "The agent held the user's tools too (--solo)."
    if summary.replaced_attempts:
        yield f"{counted(summary.replaced_attempts, 'attempt')} ended in an error and had to be repeated."
    if summary.doubtful_passes:
        yield (
            f"In {counted(summary.doubtful_passes, 'passing trial')} the attempt that was replaced may have been a failure. "
            "A gate counts those trials as failures, as the row 'at worst' does."
        )


def scores_table(summary: Summary, held_out: bool) -> Table:
    k = summary.trials
    groups: dict[str, Scores] = (
        {"overall": summary, **summary.domains}
        if len(summary.domains) != 1
        else dict.fromkeys(summary.domains, summary)
    )
    if summary.at_worst:
        groups["at worst"] = summary.at_worst
    if held_out:
        groups |= {f"{name} workflows": scores for name, scores in summary.training.items()}
    # With one trial a task, pass@k and all-k only repeat pass@1, and in an experiment they would mix agents.
    headings = dict(zip(FIGURES, ["pass@1", f"pass@{k}", f"all {k}", "state alone"], strict=True))
    shown = FIGURES if k > 1 and not summary.factors else FIGURES[::3]
    rows = [
        [name, scores.tasks, *(" ".join(score(scores, figure)).strip() for figure in shown)]
        for name, scores in groups.items()
    ]
    notes = {
        "In brackets: 95% intervals, clustered by workflow.": any(summary.intervals.values()),
        f"Tasks stopped at their first failure. All-{k} is exact; the other figures are of first trials alone.": summary.skipped,
        "INCOMPLETE. Each range runs from every open trial failing to every one passing.": not summary.complete,
    }
    heading = ["", "tasks", *(headings[figure] for figure in shown)]
    if (theirs := summary.their_pass_k) and k > 1:
        heading.append(f"their pass^{k}")
        figures = {"overall": theirs.overall} | theirs.domains
        for name, row in zip(groups, rows, strict=True):
            row.append(f"{figures[name]:.1%}" if name in figures else "-")
    return Table(
        rows, "<" + ">" * (len(heading) - 1), heading, notes=[note for note, applies in notes.items() if applies]
    )


def asides(summary: Summary) -> Iterator[Block]:
    if slips := [f"{count:,} {kind}" for kind, count in summary.slips.items() if count]:
        yield [f"Slips in tool calls: {', '.join(slips)}"]
    if any(summary.rubrics.values()):
        answers = ", ".join(
            f"{count:,} {answer.replace('_', ' ')}" for answer, count in summary.rubrics.items() if count
        )
        judged = f"Judged by {summary.judge.name}." if summary.judge else "Name a judge with --judge-model."
        judged += " --resume asks it again." * bool(summary.judge and summary.rubrics["not_judged"])
        weight = "which a trial must meet" if summary.rubrics_decide else "which change no outcome"
        yield [f"Rubrics, {weight}: {answers}. {judged}"]
    elif summary.judge:
        yield ["No graded trial has a rubric, so the judge was only checked."]
    if summary.answered_by:
        yield list(answered_lines(summary.answered_by))
    if summary.usage:
        each = {"success": summary.cost_per_success, f"all-{summary.trials} task": summary.cost_per_all_k}
        shares = "".join(f", {dollars(cost)} for each {what}" for what, cost in each.items() if cost is not None)
        yield usage_table(summary.usage, f"Cost in all: {dollars(summary.cost)}{shares}.", *_unanswered(summary.usage))
    yield from ([f"Warning: {warning}"] for warning in summary.warnings)


def _unanswered(usage: Mapping[Role, Usage]) -> Iterator[str]:
    total = sum(usage.values(), Usage())
    if total.unanswered_requests:
        worst_case = f" The cost includes {dollars(total.assumed_cost)} as a worst case." if total.cost else ""
        yield f"{counted(total.unanswered_requests, 'request')} got no answer, and may have been billed.{worst_case}"


def usage_table(usage: Mapping[Role, Usage], *notes: str) -> Table:
    rows = []
    for role, part in usage.items():
        counts = (part.requests, part.input_tokens, part.cache_read_tokens, part.output_tokens)
        rows.append([role, *(f"{count:,}" for count in counts), dollars(part.cost)])
    return Table(rows, "<>>>>>", ["", "requests", "tokens in", "from cache", "tokens out", "cost"], notes=notes)


def next_steps(results: Results, store: RunStore) -> Iterator[Block]:
    run = shlex.quote(str(results.folder))
    cut_short = [result for result in results.graded if result.stop_reason in OUR_FAULTS]
    if cut_short:
        fault = store.trial(cut_short[0].task.id, cut_short[0].trial).events[-1].last_words
        yield [f"In {counted(len(cut_short), 'failure')} the agent had done wrong before a fault cut it short: {fault}"]
    for outcome, words in [("error", "An error"), ("fail", "A failure")]:
        if found := next((r for trials in results.trials.values() for r in trials if r.outcome == outcome), None):
            if outcome == "error" or found.stop_reason == "agent_crash":
                yield [_cause_of(store.trial(found.task.id, found.trial))]
            yield Command(words, f"thinkingbox show {found.task.id} --run {run} --trial {found.trial}")
    if results.overall.failed:
        yield Command("All of them, in a browser", f"thinkingbox view {run}")


def _cause_of(trial: Trial) -> str:
    if trial.awaits_judge:
        return f"Waiting for the judge. {next(rubric.reason for rubric in trial.rubrics if rubric.met is None)}"
    return f"{trial.stop_reason}: {trial.events[-1].last_words}"


def gate_blocks(gates: Sequence[Gate]) -> Iterator[Block]:
    for gate in gates:
        yield [f"Gate {'passed' if gate.passed else 'FAILED'} (wanted: {gate.name}). {gate.message}"]
