"""Runs every validation over a selection of tasks."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial

from thinkingbox.base import plugins
from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.garbage_collection import rare_collections
from thinkingbox.base.processes import parallel_map
from thinkingbox.base.records.task import NO_STEPS, Task
from thinkingbox.base.terminal.output import print_note
from thinkingbox.domain.generation.build_task import PUBLIC_SEED, Draw, as_stored, build_unstored
from thinkingbox.domain.generation.domain import Route
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.domain.live.domain import LiveDomain
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.suites.dataset.suite import DatasetSuite
from thinkingbox.suites.installed.catalog import domain_named
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import load_task
from thinkingbox.suites.rules.kinds import without_rules
from thinkingbox.suites.validation.determinism import hashes_in_other_processes
from thinkingbox.suites.validation.domains import TaskOutline, validate_domain
from thinkingbox.suites.validation.equivalent_solutions import validate_equivalents
from thinkingbox.suites.validation.external_tasks import validate_external_task
from thinkingbox.suites.validation.fuzzing import fuzz_tools
from thinkingbox.suites.validation.live_domains import validate_live_domain
from thinkingbox.suites.validation.live_leads import validate_leads
from thinkingbox.suites.validation.live_solutions import validate_live_solutions
from thinkingbox.suites.validation.memorization import validate_twin
from thinkingbox.suites.validation.mutations import WrongSolutions
from thinkingbox.suites.validation.reference_solution import validate_reference
from thinkingbox.suites.validation.report import ValidationReport
from thinkingbox.suites.validation.right_answers import validate_right_answers
from thinkingbox.suites.validation.rule_proofs import (
    require_suite_rules_can_fail,
    validate_rules,
    validate_rules_of_live_task,
)

_TASKS_WORTH_A_WORKER = 4
_TASKS_WORTH_A_NOTE = 50
"""With this many tasks, the pause after the last one would look like a hang."""
_FUZZED_CALLS_PER_TOOL = 3


async def validate_task(task: Task, sandbox: Sandbox, routes: Sequence[Route] = ()) -> ValidationReport:
    report = ValidationReport(task.id)
    if task.level:
        await validate_live_solutions(without_rules(task), report)
        await validate_rules_of_live_task(task, report)
    elif reference := await validate_reference(task, sandbox, report):
        wrong = WrongSolutions(task, reference, report)
        await wrong.validate()
        await validate_rules(task, reference, wrong.transcripts, report)
        await validate_equivalents(task, sandbox, routes, reference, report)
    fuzz_tools(task, report, _FUZZED_CALLS_PER_TOOL)
    return report


def _build_and_validate(task_id: str, suite: Suite, fresh: str | None) -> tuple[ValidationReport, TaskOutline | None]:
    draw = suite.draw(task_id, fresh)
    with rare_collections():
        return _validate_generated(draw, suite, fresh) if draw else _validate_file(task_id, suite)


def _validate_generated(draw: Draw, suite: Suite, fresh: str | None) -> tuple[ValidationReport, TaskOutline | None]:
    """Build and validate a task. The cache is bypassed, because building checks its declared outcome and rules."""
    try:
        unstored = suite.attach(build_unstored(draw))
    except AuthoringError as error:
        return ValidationReport(draw.id, [str(error)]), None
    task = suite.attach(suite.with_suite_settings(as_stored(unstored)))
    domain = draw.slot.domain
    report = asyncio.run(validate_task(task, domain.sandbox, domain.routes))
    if task.level:
        validate_leads(task, draw, report)
    if fresh is not None:
        asyncio.run(validate_twin(unstored, suite.load_task(draw.id), draw.slot, report))
    for name in plugins.installed("suite"):
        listed = load_manifest(name).domains.get(task.domain)
        if listed and draw.seed == PUBLIC_SEED:
            same = (listed.tasks.get(draw.id), listed.tools) == (task.hash, domain.sandbox.tools_hash)
            report.require(same, f"The task or its tools are not those in the manifest of {name}.")
        elif listed:
            report.require(task.opening != load_task(draw.slot.id).opening, "It opens just as its public task does.")
    return report, TaskOutline.of(task)


def _validate_file(task_id: str, suite: Suite) -> tuple[ValidationReport, TaskOutline | None]:
    """Validate a task file. A file that cannot be read is bad input, and ends the whole validation."""
    task = suite.load_task(task_id)
    if not task.solution.steps:
        return ValidationReport(task_id, [f"It {NO_STEPS}"]), None
    validate_one = validate_external_task if task.setting.is_external else partial(validate_task, sandbox=task.sandbox)
    return asyncio.run(validate_right_answers(task, validate_one)), TaskOutline.of(task)


def _validate_row(task: Task) -> ValidationReport:
    """Validate a dataset's row. It has no procedure and may be reworded, so the sources of its facts are not checked."""
    bare = task.model_copy(update={"solution": task.solution.model_copy(update={"heard": [], "figures": []})})
    domain = domain_named(task.domain)
    validate_one = partial(validate_task, sandbox=domain.sandbox, routes=domain.routes)
    return asyncio.run(validate_right_answers(bare, validate_one))


def validate_tasks(ids: Sequence[str], suite: Suite, fresh: str | None, workers: int) -> Iterator[ValidationReport]:
    """Yield a report for each task and then, unless the tasks are a dataset's rows, one for each domain."""
    workers = max(1, min(workers, len(ids) // _TASKS_WORTH_A_WORKER))
    if isinstance(suite, DatasetSuite):
        yield from parallel_map(_validate_row, suite.load_tasks(ids, checked=False), workers)
        return
    suite.check_validation()
    suite.check_files(ids, workers, rebuild=True)
    outlines: list[TaskOutline] = []
    reports = []
    for report, outline in parallel_map(partial(_build_and_validate, suite=suite, fresh=fresh), ids, workers):
        if outline:
            outlines.append(outline)
        reports.append(report)
        yield report
    if len(outlines) >= _TASKS_WORTH_A_NOTE:
        print_note("Building each task again in another process, and then validating each domain.")
    hashes = hashes_in_other_processes([outline.id for outline in outlines], suite.reference, fresh, workers)
    for name in dict.fromkeys(outline.domain for outline in outlines):
        in_domain = [outline for outline in outlines if outline.domain == name]
        draws = [suite.draw(outline.id, fresh) for outline in in_domain]
        generated = [outline for outline, draw in zip(in_domain, draws, strict=True) if draw]
        domain = next((draw.slot.domain for draw in draws if draw), None)
        if isinstance(domain, LiveDomain):
            report = validate_live_domain(domain, generated)
        else:
            report = validate_domain(domain, generated) if domain else ValidationReport(name)
        require_suite_rules_can_fail(reports, suite, report)
        for outline in in_domain:
            other = hashes[outline.id]
            problem = f"{outline.id} has the hash {outline.hash} here, and elsewhere {other}."
            report.require(other == outline.hash, problem)
        yield report
