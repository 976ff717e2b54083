"""One trial's verdict for people."""

from collections.abc import Iterator
from textwrap import indent

from thinkingbox.records.task import Task
from thinkingbox.records.trial import Verdict


def of_rule(rule: str | None) -> str:
    return f" ({rule})" if rule else ""


def verdict_lines(verdict: Verdict, task: Task) -> Iterator[str]:
    yield verdict.outcome.upper() + ("" if verdict.stop_reason == "done" else f" ({verdict.stop_reason})")
    for finding in verdict.findings:
        yield f"  {finding.kind}: {finding.message}{of_rule(finding.rule)}"
    for rubric in verdict.rubrics:
        answer = {True: "yes", False: "no", None: "not judged"}[rubric.met]
        yield f"  rubric{of_rule(rubric.rule)}: {rubric.question} [{answer}] {rubric.reason}".rstrip()
    if diagnosis := verdict.diagnosis:
        yield {
            "exact": "\nThe final state is consistent with misreading:",
            "partial": "\nThe ticket aside, the final state is consistent with misreading (a partial match):",
            "unexplained": "\nUnexplained: no single misread rule gives this state.",
        }[diagnosis.match]
    for rule in filter(None, map(task.setting.rules.get, verdict.implicated)):
        yield f"  {rule.id} {rule.title}\n{indent(rule.text, '    ')}"
