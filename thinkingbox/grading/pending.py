"""Holds back a pass until the judge has answered, so that no front end reports a pass that nobody judged."""

from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Truthfulness, Verdict


def pending_judge(task: Task, verdict: Verdict) -> Verdict:
    """Return the checks' verdict as it stands before any judging. If the task needs a judge, a pass is an error."""
    if not task.needs_judge:
        return verdict
    return verdict.judged(verdict.rubrics, Truthfulness(decides=True) if task.truth_decides else None)


def by_checks_alone(verdict: Verdict) -> Verdict:
    """Return an unjudged verdict as if its task needed no judge."""
    return verdict.judged([]) if verdict.awaits_judge else verdict
