"""One trial's verdict for people."""

from collections.abc import Iterator
from textwrap import indent

from thinkingbox.base.records.events import OUR_FAULTS
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.base.terminal.output import hanging

FAILED_BEFORE_FAULT = (
    "The fault that ended the trial is not the agent's, but the agent had already done wrong, so it fails."
)


def failed_before_fault(verdict: Verdict) -> bool:
    return verdict.outcome == "fail" and verdict.stop_reason in OUR_FAULTS


def of_rule(rule: str | None) -> str:
    return f" ({rule})" if rule else ""


def verdict_lines(verdict: Verdict, task: Task) -> Iterator[str]:
    yield verdict.outcome.upper() + ("" if verdict.stop_reason == "done" else f" ({verdict.stop_reason})")
    if verdict.awaits_judge:
        yield "  Its state is right, and the judge has yet to answer. `eval --resume` asks again."
    if failed_before_fault(verdict):
        yield f"  {FAILED_BEFORE_FAULT}"
    for finding in verdict.findings:
        yield f"  {finding.kind}: {hanging(finding.message, 4)}{of_rule(finding.rule)}"
    for rubric in verdict.rubrics:
        answer = {True: "yes", False: "no", None: "not judged"}[rubric.met]
        yield f"  rubric{of_rule(rubric.rule)}: {rubric.question} [{answer}] {hanging(rubric.reason, 4)}".rstrip()
    if diagnosis := verdict.diagnosis:
        yield {
            "exact": "\nThe final state is consistent with misreading:",
            "partial": "\nThe ticket aside, the final state is consistent with misreading (a partial match):",
            "unexplained": "\nUnexplained: no single misread rule gives this state.",
        }[diagnosis.match]
    for rule in filter(None, map(task.setting.rules.get, verdict.implicated)):
        yield f"  {rule.id} {rule.title}\n{indent(rule.text, '    ')}"
