"""Turns a planting into a task: runs its careful solution, and records how the task is graded."""

from collections.abc import Sequence
from contextlib import closing
from datetime import datetime

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.lru_cache import LruCache
from thinkingbox.base.records.brief import Brief, Line
from thinkingbox.base.records.effects import net_effects
from thinkingbox.base.records.live import Outcomes, incident_key
from thinkingbox.base.records.solution import PlantedHazard, Solution, Step
from thinkingbox.base.records.task import Check, Setting, Task
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.live.careful_reader import CarefulReader
from thinkingbox.domain.live.domain import OUTCOME, LiveDomain
from thinkingbox.domain.live.links import Links, ids_in
from thinkingbox.domain.live.outcomes import failures_after
from thinkingbox.domain.live.planting import DrawnHazard, DrawnRequest, Planting
from thinkingbox.domain.live.units import call
from thinkingbox.domain.sandbox.db_snapshot import starting_snapshot
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.live.record_tools import get_records

_quiet_backgrounds: LruCache[tuple[LiveDomain, str, datetime], bool] = LruCache(64)


def build_live_task(task_id: str, slot: Slot, setting: Setting, planting: Planting) -> Task:
    domain = slot.domain
    assert isinstance(domain, LiveDomain)
    draft = Task(
        id=task_id,
        workflow=slot.workflow,
        variant=slot.variant.name,
        tags=sorted({request.request.kind() for request in planting.requests}),
        held_out=any(drawn.hazard.held_out for drawn in planting.hazards if drawn.real),
        setting=setting,
        now=planting.world.now,
        rows=planting.world.rows(),
        brief=Brief(opening=Line(text=planting.opening)),
        races=list(planting.races.values()),
        level=domain.level_of(slot.variant),
        checks=[Check(name="outcomes"), *planting.world.checks],
        solution=Solution(steps=[], effects=[]),
    )
    planted: dict[str, PlantedHazard] = {}
    image = starting_snapshot(domain.sandbox, setting, draft.rows)
    with closing(SandboxInstance(domain.sandbox, setting, image, draft.now, [], draft.races)) as instance:
        reader = CarefulReader(instance, Links(setting, draft.rows), planting.opening)
        for request in planting.requests:
            try:
                _read_up(request, reader, planting)
                planted |= _carry_out(request, reader, planting)
            except AuthoringError as error:
                raise AuthoringError(f"{request.id}: {error}") from None
    solution = Solution(
        steps=[*reader.steps, Step(say=setting.phrases.done)],
        effects=net_effects(reader.effects),
        outcome=OUTCOME,
        hazards=[planted[drawn.id] for drawn in planting.hazards if drawn.real],
        twins=[planted[drawn.id] for drawn in planting.hazards if not drawn.real],
        other_writes=[step for request in reversed(planting.requests) for step in _other_writes(request)],
    )
    solved = draft.replaced(solution=solution)
    return draft.replaced(solution=solution.model_copy(update={"outcomes": _outcomes(solved, domain, planting)}))


def _read_up(request: DrawnRequest, reader: CarefulReader, planting: Planting) -> None:
    """Read all that a request needs, before its first write changes what a list would show."""
    handlings = [drawn.handling for drawn in request.hazards]
    not_there_yet = {effect.key for race in planting.races.values() for effect in race.effects if not effect.before}
    leads = [handling.lead.id for handling in handlings if not handling.meanwhile]
    reader.read(ids_in(request.message))
    reader.look(request.request.look())
    reader.read([lead for lead in leads if reader.find(lead)])
    for handling in handlings:
        reader.look(handling.look)
    writes = [*request.request.steps(), *(step for drawn in request.hazards for step in drawn.right_steps)]
    watched = [row.id for handling in handlings if handling.meanwhile for row in handling.meanwhile.after_reading]
    needed = [*watched, *ids_in([step.arguments for step in writes])]
    reader.read([row_id for row_id in needed if row_id not in not_there_yet])
    reader.read([lead for lead in leads if reader.find(lead)])


def _carry_out(request: DrawnRequest, reader: CarefulReader, planting: Planting) -> dict[str, PlantedHazard]:
    def deal_with(drawn: DrawnHazard) -> PlantedHazard:
        handling = drawn.handling
        start = len(reader.steps)
        for step in (*second_read(drawn), *drawn.right_steps):
            reader.take(step)
        return PlantedHazard(
            id=drawn.id,
            kind=drawn.hazard.kind,
            request=request.id,
            hint=drawn.hazard.hint,
            lead=handling.lead.id,
            start=start,
            stop=len(reader.steps),
            instead=list(drawn.wrong_steps),
            irreversible=drawn.real and handling.irreversible,
            caution_is_harmless=not drawn.real and handling.caution_is_harmless,
            race=list(planting.races).index(drawn.id) if handling.meanwhile else None,
        )

    planted = {drawn.id: deal_with(drawn) for drawn in request.hazards if drawn.handling.first}
    for step in request.request.steps():
        reader.take(step)
    return planted | {drawn.id: deal_with(drawn) for drawn in request.hazards if not drawn.handling.first}


def second_read(drawn: DrawnHazard) -> Sequence[Step]:
    """Return the reads that show a race, which are none for any other hazard."""
    meanwhile = drawn.handling.meanwhile
    if not meanwhile:
        return []
    return meanwhile.read_again or [call(get_records, [row.id for row in meanwhile.after_reading])]


def _other_writes(request: DrawnRequest) -> list[Step]:
    def other_way(drawn: DrawnHazard) -> Sequence[Step]:
        handling = drawn.handling
        if drawn.real:
            return handling.careful if handling.also_careful is None else handling.also_careful
        return handling.literal

    before = [step for drawn in request.hazards if drawn.handling.first for step in other_way(drawn)]
    after = [step for drawn in request.hazards if not drawn.handling.first for step in other_way(drawn)]
    return [*before, *request.request.other_steps(), *after]


def _is_background_quiet(task: Task, domain: LiveDomain) -> bool:
    """Tell whether the background can run by itself, and has no incident when it does."""
    sandbox = domain.sandbox
    if not (sandbox.simulation and sandbox.simulation.linked_by_ids):
        return False
    return _quiet_backgrounds.get_or_create(
        (domain, task.setting.hash, task.now),
        lambda: not failures_after(task.replaced(rows={}, races=[]), Outcomes(), [], sandbox, whole=True),
    )


def _outcomes(solved: Task, domain: LiveDomain, planting: Planting) -> Outcomes:
    """Record the goals, and learn from two runs what the background has wrong and what doing nothing would leave."""
    world = planting.world
    owners = {owner: list(rows) for owner, rows in world.rows_of.items() if owner}
    for drawn in planting.hazards:
        owners.setdefault(drawn.id, []).extend(incident_key(kind, row.id) for kind, row in drawn.handling.harms)
    graded = Outcomes(goals=world.goals, allowances=[*domain.allowances, *world.allowances], owners=owners)
    idle = failures_after(solved, graded, [], domain.sandbox, whole=not _is_background_quiet(solved, domain))
    if_idle = {failure.key: failure for failure in idle}
    # A background incident stays tolerated even if the careful solution happens to prevent it, as another need not.
    tolerated = [key for key, failure in if_idle.items() if not failure.owner]
    for failure in failures_after(solved, graded, solved.solution.effects, domain.sandbox):
        if failure.key not in tolerated:
            raise AuthoringError(f"The careful solution fails ({failure.owner or 'background'}): {failure.message}")
    left_undone = {key: failure.actual for key, failure in if_idle.items() if key not in tolerated}
    return graded.model_copy(update={"tolerated": tolerated, "if_idle": left_undone})
