"""Validates a live task's grading: two right solutions pass, and each way to go wrong fails for its own reason."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import PlantedHazard, Step
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.domain.live.links import ids_in
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.live.record_tools import search_records
from thinkingbox.domain.sandbox.live.search_filters import Filter, search_words
from thinkingbox.domain.sandbox.tables import sql_table, unwrap
from thinkingbox.grading.verdict import grade
from thinkingbox.suites.validation.reference_solution import validate_reference
from thinkingbox.suites.validation.replay import ReplayResult
from thinkingbox.suites.validation.report import ValidationReport


class _Refused(NamedTuple):
    step: Step
    message: str


async def validate_live_solutions(task: Task, report: ValidationReport) -> None:
    reference = await validate_reference(task, task.sandbox, report)
    if not reference:
        return
    _validate_searches_were_prompted(task, reference, report)
    _validate_second_solution(task, report)
    solution = task.solution
    idle, _ = _require_failure(task, [], "Doing nothing", report)
    undone = {finding.owner for finding in idle.findings}
    for request in sorted({hazard.request for hazard in (*solution.hazards, *solution.twins)} - undone):
        report.problems.append(f"{request} has no goal of its own that doing nothing fails.")
    _require_failure(task, solution.steps_mistaking(solution.hazards), "Doing just what is asked", report)
    for hazard in solution.hazards:
        _validate_hazard(task, hazard, report)
    for twin in solution.twins:
        steps = solution.steps_mistaking([twin])
        if twin.caution_is_harmless:
            _require_pass(task, steps, f"Needless but harmless care over the twin {twin.id}", report)
        else:
            report.counts["twins_that_punish"] += 1
            _require_failure(task, steps, f"Fixing the harmless twin {twin.id}", report)


def _grade_writes(task: Task, steps: Sequence[Step]) -> tuple[Verdict, list[_Refused]]:
    """Grade a solution's writes, and list those that were refused. Races land first, so that none refuses a write."""
    events = []
    refusals = []
    with closing(SandboxInstance.of(task.model_copy(update={"races": []}))) as instance:
        instance.apply_effects([effect for race in task.races for effect in race.effects])
        for step in steps:
            if step.tool is None:
                events.append(Event(actor="agent", kind="message", text=step.say or ""))
            elif instance.sandbox.tools[step.tool].spec.writes:
                result = instance.call(step.tool, step.arguments)
                effects = instance.take_effects()
                events.append(
                    Event(actor="agent", kind="call", tool=step.tool, arguments=step.arguments, effects=effects)
                )
                if result.error:
                    refusals.append(_Refused(step, f"{step.tool} {step.arguments} is refused: {result.text}"))
    return grade(task, events, "done"), refusals


def _require_failure(
    task: Task, steps: Sequence[Step], what: str, report: ValidationReport
) -> tuple[Verdict, list[_Refused]]:
    verdict, refusals = _grade_writes(task, steps)
    report.counts["wrong_tried"] += 1
    if report.require(verdict.outcome == "fail", f"{what} passes."):
        report.counts["wrong_caught"] += 1
    return verdict, refusals


def _require_pass(task: Task, steps: Sequence[Step], what: str, report: ValidationReport) -> None:
    verdict, refusals = _grade_writes(task, steps)
    problems = [refusal.message for refusal in refusals] + [finding.message for finding in verdict.findings]
    report.counts["right_tried"] += 1
    if report.require(not problems, f"{what} fails: {' '.join(problems[:2])}"):
        report.counts["right_passed"] += 1


def _validate_second_solution(task: Task, report: ValidationReport) -> None:
    def calls(steps: Sequence[Step]) -> list[str]:
        return sorted(str(step.call) for step in steps if step.writes)

    other = task.solution.other_writes
    report.require(
        calls(other) != calls(task.solution.steps), "The second solution makes the same writes as the first."
    )
    _require_pass(task, other, "The second solution", report)


def _validate_hazard(task: Task, hazard: PlantedHazard, report: ValidationReport) -> None:
    report.counts["hazards"] += 1
    verdict, refusals = _require_failure(task, task.solution.steps_mistaking([hazard]), f"Missing {hazard.id}", report)
    for refusal in refusals:
        report.require(
            refusal.step not in hazard.instead, f"The mistake of {hazard.id} cannot be made: {refusal.message}"
        )
    for finding in verdict.findings:
        if finding.owner != hazard.id:
            blamed = finding.owner or "the background"
            report.problems.append(f"Missing {hazard.id} alone is blamed on {blamed}: {finding.message}")
            break


def _validate_searches_were_prompted(task: Task, reference: ReplayResult, report: ValidationReport) -> None:
    """Require that each id in any argument, and each word that is searched for, had been shown to the agent."""
    seen = task.instructions.casefold()
    for event in reference.events:
        if event.call:
            tool, arguments = event.call
            words = _searched_for(task, arguments) if tool == search_records.name else []
            unseen = [value for value in (*ids_in(arguments), *words) if value.casefold() not in seen]
            if unseen:
                report.problems.append(f"{tool} is given {unseen[0]!r}, which had not been shown.")
        if event.tool or event.actor == "user":
            seen += event.text.replace('\\"', '"').casefold()


def _searched_for(task: Task, arguments: Json) -> list[str]:
    """Return a search's words, and the names that it filters by. A number, a date or a choice can be worked out."""
    table = next(table for table in task.sandbox.tables if sql_table(table).name == arguments["table"])
    filters = [Filter.parse(table, written) for written in arguments.get("filters", [])]
    names = [
        each.value for each in filters if each.value and unwrap(table.model_fields[each.column])[0] in (str, list[str])
    ]
    return [*search_words(arguments.get("text", "")), *names]
