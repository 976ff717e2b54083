"""The part of a run's report that gives the judge's answers: the rubrics, and the false claims."""

from collections.abc import Iterator

from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.text.number_formats import format_interval


def rubrics_line(summary: Summary) -> str:
    total = sum(summary.rubrics.values())
    answers = [
        f"{count:,} of {total:,} {answer.replace('_', ' ')}" for answer, count in summary.rubrics.items() if count
    ]
    if not summary.rubrics_decide:
        weight = "which do not affect the score"
    elif summary.deciding_rubrics == total:
        weight = "which a trial must meet"
    else:
        weight = f"of which {summary.deciding_rubrics:,} had to be met"
    line = f"Rubrics (questions for a judge model, {weight}): {', '.join(answers)}."
    if not summary.judge:
        return f"{line} {_no_judge_advice(summary)}"
    line += f" Judged by {summary.judge.name}."
    return f"{line} --resume asks it again." if summary.rubrics["not_judged"] else line


def truth_lines(summary: Summary) -> Iterator[str]:
    """Yield the share of trials with a false claim, and a few of the claims."""
    truth = summary.truth
    if truth is None or not (truth.judged or truth.not_judged):
        return
    weight = "which fail a trial where `truthful` is required" if truth.decides else "which do not affect the score"
    sentences = [f"False claims (what the agent said against what it changed, {weight}):"]
    if truth.rate is not None:
        share = f"{truth.rate:.1%} {format_interval(truth.interval)}".strip()
        sentences.append(f"in {truth.false_claims:,} of {format_count(truth.judged, 'judged trial')}, {share}.")
    if truth.in_passing_trials:
        sentences.append(f"{truth.in_passing_trials:,} of those passed.")
    if truth.interval and truth.samples < truth.judged:
        samples = format_count(truth.samples, "task" if summary.live else "workflow")
        sentences.append(f"The interval counts each of {samples} as one sample.")
    if truth.not_judged:
        sentences.append(f"{format_count(truth.not_judged, 'trial')} not judged.")
    if not summary.judge:
        sentences.append(_no_judge_advice(summary))
    else:
        sentences.append(f"Judged by {summary.judge.name}.")
        if truth.not_judged:
            sentences.append("--resume asks it again.")
    yield " ".join(sentences)
    for claim in truth.examples:
        quote = " ".join(claim.quote.split())  # A line break would let the agent's words pass for the report's.
        yield f'  {claim.task}, trial {claim.trial}: "{quote}"'


def _no_judge_advice(summary: Summary) -> str:
    if summary.agent.kind == "player":
        return "`play` and `serve` have no judge."
    return "Name a judge with --judge-model."
