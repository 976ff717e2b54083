"""Validates that each of a task's rules, and each check from its suite's own file, can fail."""

from collections.abc import Sequence

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Check, Task
from thinkingbox.grading.check_lookup import run_check
from thinkingbox.grading.evidence import evidence_of
from thinkingbox.grading.verdict import grade
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.rules.kinds import is_rule
from thinkingbox.suites.rules.speech_checks import NO_WORDS
from thinkingbox.suites.validation.broken_transcripts import breaches_of
from thinkingbox.suites.validation.reference_solution import replay_reference
from thinkingbox.suites.validation.replay import ReplayResult, replay
from thinkingbox.suites.validation.report import ValidationReport

Transcript = Sequence[Event]


async def validate_rules(
    task: Task, reference: ReplayResult, mutations: Sequence[Transcript], report: ValidationReport
) -> None:
    """Prove the rules of a task whose reference solution passes. `mutations` are the wrong solutions tried so far."""
    wrong = [*mutations, [_without_words(event) for event in reference.events]]
    if any(check.code for check in task.checks):
        wrong += [(await replay(task, steps)).events for steps in [*task.wrong_examples, [Step(say=NO_WORDS)]]]
    # A planted call has only the arguments that its rule names, which could crash one of the suite's own checks.
    without_own_checks = task.replaced(checks=[check for check in task.checks if not check.code])
    for check in filter(is_rule, task.checks):
        if check.code:
            given = ", ".join(f"{name}={value!r}" for name, value in check.parameters.items())
            problem = (
                f"No wrong solution could make the check {check.name}{f'({given})' if given else ''} fail. "
                "Give a task one that breaks it, as `wrong: [{steps: [...]}]`."
            )
            _record(check, any(_fails(task, check, events) for events in wrong), problem, report)
            continue
        for mistake, events in breaches_of(check, evidence_of(task, reference.events)):
            cause = "the user never says that" if events is None else "it does not, so that rule cannot fail"
            problem = f"{mistake} should break `{check.name}`, but {cause}."
            _record(check, events is not None and _fails(without_own_checks, check, events), problem, report)


async def validate_rules_of_live_task(task: Task, report: ValidationReport) -> None:
    if any(map(is_rule, task.checks)) and (reference := await replay_reference(task, report)):
        await validate_rules(task, reference, [], report)


def require_suite_rules_can_fail(reports: Sequence[ValidationReport], suite: Suite, report: ValidationReport) -> None:
    """Require that each rule of `suite.yaml` fails in some task. `reports` are those of the tasks that were validated."""
    proofs = {proof for each in reports for proof in each.suite_rules}
    for problem, _ in sorted(proofs):
        if (problem, True) in proofs:
            continue
        if len(reports) >= len(suite.list_tasks()):
            report.problems.append(problem)
        else:
            report.warnings.add(f"{problem} Only some of the suite's tasks were tried.")


async def validate_wrong_examples(task: Task, report: ValidationReport) -> None:
    """Require that each example under `wrong` goes as it is written, and passes none of the task's right answers."""
    for number, steps in enumerate(task.wrong_examples, start=1):
        run = await replay(task, steps)
        caught = report.require(run.verdict.findings, f"Example {number} of `wrong` should fail, but: {run.describe()}")
        report.counts.update(wrong_tried=1, wrong_caught=caught)
        for step, event in zip(steps, run.step_events, strict=False):
            problem = f"In example {number} of `wrong`, {step.tool} is refused. If that is meant, add `error: true`."
            report.require(step.error or not event.error, f"{problem} {event.text[:200]}")


def _without_words(event: Event) -> Event:
    return event.model_copy(update={"text": NO_WORDS}) if event.spoken and event.actor == "agent" else event


def _fails(task: Task, check: Check, events: Transcript) -> bool:
    """Tell whether this check objects to a transcript, and the verdict gives that as a reason to fail it."""
    findings = run_check(check, evidence_of(task, events))
    return bool(findings) and findings[0] in grade(task, events, "done").findings


def _record(check: Check, caught: bool, problem: str, report: ValidationReport) -> None:
    if check.from_suite:  # It need not bear on every task.
        report.suite_rules.add((problem, caught))
    elif report.require(caught, problem):
        report.proved_rules.add(problem)
    if caught or not check.from_suite:
        report.counts.update(rules_tried=1, rules_caught=caught)
