"""Demonstrates a live task. A hazard is looked into only once the routine reads have shown its lead."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from random import Random

from thinkingbox.base.records.solution import Step
from thinkingbox.domain.generation.demo_guide import DemoGuide, Recheck
from thinkingbox.domain.live.build import second_read
from thinkingbox.domain.live.links import ids_in
from thinkingbox.domain.live.planting import DrawnHazard, DrawnRequest, Planting
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.runner.demos.live_harms import harms_of_missing
from thinkingbox.runner.demos.live_reading import RoutineReader
from thinkingbox.runner.demos.player import NotDemonstrated, Player
from thinkingbox.runner.demos.speech.live_report import Part, live_report


@dataclass(frozen=True)
class _Stage:
    """Some steps of a request, and the real hazard that they deal with, if any."""

    steps: Sequence[Step]
    hazard: DrawnHazard | None = None


async def play_live(player: Player, guide: DemoGuide, planting: Planting, random: Random) -> None:
    with closing(SandboxInstance.of(player.task)) as instance:
        planner = _Planner(RoutineReader(instance, player.task), guide)
        plans = [planner.plan(request) for request in planting.requests]
    parts = []
    for stages in plans:
        parts.append([await _play_stage(player, stage) for stage in stages])
    await player.say(live_report(player, guide, parts, random))


async def _play_stage(player: Player, stage: _Stage) -> Part:
    lead = stage.hazard.handling.lead.id if stage.hazard else ""
    calls = []
    for step in stage.steps:
        if step.writes and lead and lead not in player.shown.ids:
            raise NotDemonstrated(f"{step.tool} deals with a hazard before its lead, {lead}, has been shown.")
        calls.append(await player.take(step))
    if not stage.hazard:
        return Part(calls, "", ())
    return Part(calls, lead, stage.hazard.wrong_steps, harms_of_missing(player.task, stage.hazard.id))


class _Planner:
    def __init__(self, reader: RoutineReader, guide: DemoGuide) -> None:
        self._reader = reader
        self._guide = guide
        self._planned = 0
        self._named: list[str] = []
        """The ids in the request at hand."""

    def plan(self, drawn: DrawnRequest) -> list[_Stage]:
        self._named = ids_in(drawn.message)
        self._read_up(drawn)
        stages = [self._close_stage()]
        stages += [self._deal_with(hazard) for hazard in drawn.hazards if hazard.handling.first]
        self._write(drawn.request.steps())
        stages.append(self._close_stage())
        return stages + [self._deal_with(hazard) for hazard in drawn.hazards if not hazard.handling.first]

    def _read_up(self, drawn: DrawnRequest) -> None:
        reader = self._reader
        reader.survey(self._named)
        reader.look(drawn.request.look())
        reader.survey(_ids_of(drawn.request.steps()))
        waiting = list(drawn.hazards)
        while waiting:
            noticed = [hazard for hazard in waiting if self._is_noticed(hazard)]
            if not noticed:
                noticed = self._look_at_obvious_steps(waiting)
            for hazard in noticed:
                self._look_into(hazard)
                waiting.remove(hazard)

    def _is_noticed(self, hazard: DrawnHazard) -> bool:
        """A twin needs no lead, and a race's lead comes with the second read."""
        return not hazard.real or bool(hazard.handling.meanwhile) or self._reader.has_seen(hazard.handling.lead.id)

    def _look_at_obvious_steps(self, waiting: list[DrawnHazard]) -> list[DrawnHazard]:
        """Survey what an agent would write if it had noticed nothing, and return the hazards that this gives away."""
        for row_id in _ids_of([step for hazard in waiting for step in hazard.wrong_steps]):
            if self._reader.find(row_id):
                self._reader.survey([row_id])
            if noticed := [hazard for hazard in waiting if self._is_noticed(hazard)]:
                return noticed
        first = waiting[0]
        raise NotDemonstrated(f"The routine reads do not show {first.handling.lead.id}, the lead of {first.id}.")

    def _look_into(self, hazard: DrawnHazard) -> None:
        reader, handling = self._reader, hazard.handling
        if handling.meanwhile:
            reader.read([row.id for row in handling.meanwhile.after_reading])
        elif reader.has_seen(handling.lead.id):
            reader.read([handling.lead.id])
        if hazard.real or reader.has_seen(handling.lead.id) or not all(map(reader.find, _ids_of(hazard.right_steps))):
            reader.look(handling.look)
        reader.survey(_ids_of(hazard.right_steps))

    def _deal_with(self, hazard: DrawnHazard) -> _Stage:
        self._read_again(second_read(hazard))
        self._write(hazard.right_steps)
        return self._close_stage(hazard if hazard.real else None)

    def _write(self, steps: Sequence[Step]) -> None:
        """Make writes, with the second reads that the handbook calls for whether or not anything has changed."""
        for step in steps:
            self._recheck(self._guide.read_before.get(str(step.tool)), step)
            self._reader.take(step)
            self._recheck(self._guide.read_after.get(str(step.tool)), step)

    def _recheck(self, recheck: Recheck | None, write: Step) -> None:
        if recheck:
            row = self._reader.row_now(_ids_of([write])[0])
            self._read_again(recheck(row, write.arguments, self._named))

    def _read_again(self, reads: Sequence[Step]) -> None:
        for read in reads:
            if self._reader.steps[-1].call != read.call:
                self._reader.read(_ids_of([read]), in_full=False)
                self._reader.take(read)

    def _close_stage(self, hazard: DrawnHazard | None = None) -> _Stage:
        steps = self._reader.steps[self._planned :]
        self._planned += len(steps)
        return _Stage(steps, hazard)


def _ids_of(steps: Sequence[Step]) -> list[str]:
    return ids_in([step.arguments for step in steps])
