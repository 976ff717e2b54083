"""Validates that a live task is fair: routine reads show each hazard, and each race shows before it is too late."""

from collections.abc import Sequence
from contextlib import closing

from thinkingbox.base.records.live import Race
from thinkingbox.base.records.solution import PlantedHazard, Step
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.build_task import Draw, plant_live
from thinkingbox.domain.live.build import second_read
from thinkingbox.domain.live.links import Links, ids_in
from thinkingbox.domain.live.planting import DrawnHazard, DrawnRequest, Planting
from thinkingbox.domain.live.units import call
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.live.races import refusal_for
from thinkingbox.domain.sandbox.live.record_tools import get_records
from thinkingbox.suites.validation.report import ValidationReport

_HOPS_FROM_LEAD_TO_FIX = 2


def validate_leads(task: Task, draw: Draw, report: ValidationReport) -> None:
    planting = plant_live(draw)
    links = Links(task.setting, task.rows)
    planted = {hazard.id: hazard for hazard in task.solution.hazards}
    for request in planting.requests:
        for drawn in request.hazards:
            if not drawn.real:
                continue
            disarmed = plant_live(draw, disarmed=drawn.id)
            if drawn.handling.meanwhile:
                _validate_race(task, planted[drawn.id], request, drawn, disarmed, report)
            else:
                _validate_lead(task, links, request, drawn, disarmed, report)


def _validate_lead(
    task: Task, links: Links, request: DrawnRequest, drawn: DrawnHazard, disarmed: Planting, report: ValidationReport
) -> None:
    """Check the routine reads of an agent that misses only this hazard.

    It gets what the request names and what it writes, lists by those ids, and follows the ids that come back.
    """
    writes = [*request.request.steps(), *drawn.wrong_steps]
    writes += [step for other in request.hazards if other is not drawn for step in other.right_steps]
    known = ids_in([request.message, *(step.arguments for step in writes)])
    routine = links.one_hop_from(known)
    routine.update(ids_in([links.row(listed) for row_id in known for listed in links.listed_by(row_id)]))
    lead = drawn.handling.lead.id
    if not report.require(lead in routine, f"The routine reads do not reach {lead}, the lead of {drawn.id}."):
        return
    if_harmless = next((row.plain() for row in disarmed.world.planted if row.id == lead), None)
    is_planted = any(row["id"] == lead for row in task.rows.get(links.table_of(lead), []))
    report.require(
        is_planted and links.row(lead) != if_harmless, f"{lead}, the lead of {drawn.id}, is the same for its twin."
    )
    reachable = {lead}
    for _ in range(_HOPS_FROM_LEAD_TO_FIX):
        reachable = links.one_hop_from(reachable)
    reachable |= routine | set(ids_in(_answers(task, [*request.request.look(), *drawn.handling.look])))
    for row_id in ids_in([step.arguments for step in drawn.right_steps]):
        report.require(row_id in reachable, f"The fix of {drawn.id} needs {row_id}, which its lead does not lead to.")


def _validate_race(
    task: Task,
    hazard: PlantedHazard,
    request: DrawnRequest,
    drawn: DrawnHazard,
    disarmed: Planting,
    report: ValidationReport,
) -> None:
    report.counts["races"] += 1
    assert drawn.handling.meanwhile and hazard.race is not None
    race = task.races[hazard.race]
    rule = drawn.handling.meanwhile.rule
    report.require(rule in task.setting.rules, f"{hazard.id} relies on {rule}, which is not in the handbook.")
    report.require(
        hazard.lead in [effect.key for effect in race.effects], f"The race of {hazard.id} leaves its lead alone."
    )
    report.require(race != disarmed.races.get(drawn.id), f"The race of {hazard.id} is the same for its twin.")
    first_look = call(get_records, race.watched)
    reads = [first_look, *second_read(drawn)]
    with_race, without = (_answers(task, reads, races) for races in ([race], []))
    shown = [answer for answer, plain in zip(with_race, without, strict=True) if answer != plain]
    report.require(hazard.lead in ids_in(shown), f"The second read does not show the race of {hazard.id}.")
    # The race bears on the first write of the mistake, or else on one of the request's own.
    writes = [step for step in hazard.instead if step.writes][:1] or request.request.steps()
    report.require(
        any(_answers(task, [first_look, write], [race])[-1] == refusal_for([race]) for write in writes),
        f"The race of {hazard.id} does not guard the write that it bears on.",
    )


def _answers(task: Task, steps: Sequence[Step], races: Sequence[Race] = ()) -> list[str]:
    """Return what these calls answer at the start of the task, with only these races."""
    with closing(SandboxInstance.of(task.model_copy(update={"races": list(races)}))) as instance:
        return [instance.call(*step.call).text for step in steps]
