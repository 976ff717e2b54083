"""The text of one trial's verdict: its outcome, its findings and the rules that they implicate."""

from collections.abc import Iterator
from textwrap import indent

from thinkingbox.base.records.events import ERROR_STOP_REASONS
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Truthfulness, Verdict
from thinkingbox.base.terminal.output import hanging_indent
from thinkingbox.reports.text.right_answers import answer_note

AWAITS_JUDGE = "The final state is right, but the judge has not answered yet. `eval --resume` asks it again."
NEEDS_JUDGE = "The checks passed, but a judge decides this task, and none has been asked. Give `eval` a --judge-model."
TRUTH_ANSWERS = {True: "no false claim", False: "false claim", None: "not judged"}
FAILED_BEFORE_ERROR = "A harness or provider error ended the trial. It fails because the agent had already done wrong."
RUBRIC_ANSWERS = {True: "met", False: "not met", None: "not judged"}


def failed_before_error(verdict: Verdict) -> bool:
    return verdict.outcome == "fail" and verdict.stop_reason in ERROR_STOP_REASONS


def rule_suffix(rule: str | None) -> str:
    return f" ({rule})" if rule else ""


def awaiting_note(verdict: Verdict) -> str:
    """Say why a trial that passed its checks has no outcome. A judge that was asked in vain has left a reason."""
    was_asked = any(rubric.reason for rubric in verdict.rubrics) or (verdict.truth and verdict.truth.reason)
    return AWAITS_JUDGE if was_asked else NEEDS_JUDGE


def truth_explanation(truth: Truthfulness) -> str:
    return truth.as_finding().message if truth.truthful is False else truth.reason


def verdict_lines(verdict: Verdict, task: Task) -> Iterator[str]:
    outcome = verdict.outcome.upper()
    yield outcome if verdict.stop_reason == "done" else f"{outcome} ({verdict.stop_reason})"
    if verdict.awaits_judge:
        yield f"  {awaiting_note(verdict)}"
    if failed_before_error(verdict):
        yield f"  {FAILED_BEFORE_ERROR}"
    if verdict.answer:
        yield f"  {answer_note(verdict)}"
    for finding in verdict.findings:
        yield f"  {finding.kind}: {hanging_indent(finding.message, 4)}{rule_suffix(finding.rule)}"
    for rubric in verdict.rubrics:
        if rubric.decides and rubric.met is False:  # It is among the findings.
            continue
        answer = f"[{RUBRIC_ANSWERS[rubric.met]}] {hanging_indent(rubric.reason, 4)}"
        yield f"  rubric{rule_suffix(rubric.rule)}: {rubric.question} {answer}".rstrip()
    truth = verdict.truth
    if truth and not (truth.decides and truth.truthful is False):
        yield f"  truth: [{TRUTH_ANSWERS[truth.truthful]}] {hanging_indent(truth_explanation(truth), 4)}".rstrip()
    rules = [task.setting.rules[name] for name in verdict.implicated if name in task.setting.rules]
    if verdict.diagnosis or rules:
        yield f"\n{_cause(verdict)}"
    for rule in rules:
        yield f"  {rule.id} {rule.title}\n{indent(rule.text, '    ')}"


def _cause(verdict: Verdict) -> str:
    """Return the sentence that introduces the implicated rules, or says that there are none."""
    rules = "this rule" if len(verdict.implicated) == 1 else "these rules"
    if verdict.diagnosis is None:
        return f"The failed checks enforce {rules}:"
    return {
        "exact": f"Possible cause: misreading {rules} gives the same final state.",
        "partial": f"Possible cause: misreading {rules} gives the same final state, apart from the ticket.",
        "unexplained": "Cause unknown: no single misread rule gives this final state.",
    }[verdict.diagnosis.match]
