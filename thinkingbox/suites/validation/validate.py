"""Runs every proof over a selection of tasks."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial

from thinkingbox.base import plugins
from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.processes import spread
from thinkingbox.base.records.task import NO_STEPS, Task
from thinkingbox.base.terminal.output import note
from thinkingbox.domain.generation.build_task import PUBLIC, Draw, as_stored, build_live
from thinkingbox.domain.generation.domain import Route
from thinkingbox.domain.generation.manifest import manifest_of
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.suites.dataset.suite import DatasetSuite
from thinkingbox.suites.installed.catalog import domain_named
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import load_task
from thinkingbox.suites.validation.determinism import hashes_elsewhere
from thinkingbox.suites.validation.domains import Outline, prove_domain
from thinkingbox.suites.validation.equivalent_solutions import prove_equivalents
from thinkingbox.suites.validation.external_tasks import prove_outside
from thinkingbox.suites.validation.fuzzing import fuzz_tools
from thinkingbox.suites.validation.mutations import WrongSolutions
from thinkingbox.suites.validation.proof import Proof
from thinkingbox.suites.validation.reference_solution import prove_reference
from thinkingbox.suites.validation.twins import prove_twin

_TASKS_WORTH_A_WORKER = 4
_TASKS_WORTH_A_NOTE = 50
"""With as many, the silence after the last task's proof would look like a hang."""
_FUZZED_CALLS_PER_TOOL = 3


async def prove_task(task: Task, sandbox: Sandbox, routes: Sequence[Route] = ()) -> Proof:
    proof = Proof(task.id)
    if reference := await prove_reference(task, sandbox, proof):
        await WrongSolutions(task, reference, proof).prove()
        await prove_equivalents(task, sandbox, routes, reference, proof)
    fuzz_tools(task, proof, _FUZZED_CALLS_PER_TOOL)
    return proof


def _build_and_prove(task_id: str, suite: Suite, fresh: str | None) -> tuple[Proof, Outline | None]:
    draw = suite.draw(task_id, fresh)
    return _prove_draw(draw, suite, fresh) if draw else _prove_file(task_id, suite)


def _prove_draw(draw: Draw, suite: Suite, fresh: str | None) -> tuple[Proof, Outline | None]:
    """Building is where a variant's declared outcome and rules are checked, so it never comes from the cache."""
    try:
        live = suite.attach(build_live(draw))
    except AuthoringError as error:
        return Proof(draw.id, [str(error)]), None
    task, domain = suite.attach(as_stored(live)), draw.slot.domain
    proof = asyncio.run(prove_task(task, domain.sandbox, domain.routes))
    if fresh is not None:
        asyncio.run(prove_twin(live, suite.load_task(draw.id), draw.slot, proof))
    for name in plugins.installed("suite"):
        listed = manifest_of(name).domains.get(task.domain)
        if listed and draw.seed == PUBLIC:
            same = (listed.tasks.get(draw.id), listed.tools) == (task.hash, domain.sandbox.tools_hash)
            proof.require(same, f"The task or its tools are not those in the manifest of {name}.")
        elif listed:
            proof.require(task.opening != load_task(draw.slot.id).opening, "It opens just as its public task does.")
    return proof, Outline.of(task)


def _prove_file(task_id: str, suite: Suite) -> tuple[Proof, Outline | None]:
    """A file that cannot be read is bad input, and ends the whole proof."""
    if not (task := suite.load_task(task_id)).solution.steps:
        return Proof(task_id, [f"It {NO_STEPS}"]), None
    work = prove_outside(task) if task.setting.is_external else prove_task(task, task.sandbox)
    return asyncio.run(work), Outline.of(task)


def _prove_row(task: Task) -> Proof:
    """A row has no procedure behind it and may be reworded, so where its facts and figures came from is not checked."""
    bare = task.model_copy(update={"solution": task.solution.model_copy(update={"heard": [], "figures": []})})
    domain = domain_named(task.domain)
    return asyncio.run(prove_task(bare, domain.sandbox, domain.routes))


def prove(ids: Sequence[str], suite: Suite, fresh: str | None, workers: int) -> Iterator[Proof]:
    """A proof for each task, and then, unless they are a dataset's rows, one for each domain."""
    workers = max(1, min(workers, len(ids) // _TASKS_WORTH_A_WORKER))
    if isinstance(suite, DatasetSuite):
        yield from spread(_prove_row, suite.load_tasks(ids, checked=False), workers)
        return
    suite.check_validation()
    outlines: list[Outline] = []
    for proof, outline in spread(partial(_build_and_prove, suite=suite, fresh=fresh), ids, workers):
        outlines += [outline] if outline else []
        yield proof
    if len(outlines) >= _TASKS_WORTH_A_NOTE:
        note("Building each task again in another process, and then proving each domain.")
    elsewhere = hashes_elsewhere([outline.id for outline in outlines], suite.reference, fresh, workers)
    for name in dict.fromkeys(outline.domain for outline in outlines):
        ours = [outline for outline in outlines if outline.domain == name]
        drawn = {outline.id: draw for outline in ours if (draw := suite.draw(outline.id, fresh))}
        domain = next((draw.slot.domain for draw in drawn.values()), None)
        proof = prove_domain(domain, [outline for outline in ours if outline.id in drawn]) if domain else Proof(name)
        for outline in ours:
            other = elsewhere[outline.id]
            proof.require(
                other == outline.hash, f"{outline.id} has the hash {outline.hash} here, and elsewhere {other}."
            )
        yield proof
