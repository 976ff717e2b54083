"""The timeline of each miss in a live trial: the lead that the agent saw, the call that did harm, and what came of it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from thinkingbox.base.records.effects import Effect, graded_effects
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.live import Race
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import PlantedHazard, Step
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import HARM_KINDS, Finding, Trial
from thinkingbox.reports.analysis.sightings import (
    answers_naming,
    first_sign_of,
    shows_change,
    sightings_of,
    step_numbers,
)


@dataclass(frozen=True)
class Moment:
    """One entry of a timeline."""

    sort: Literal["lead", "race", "call", "outcome"]
    when: str
    text: str
    event_index: int | None = None
    """The index of the agent's call, if the moment is one."""
    row: Json | None = None
    """The lead, as the agent was shown it."""
    finding_index: int | None = None


@dataclass(frozen=True)
class Timeline:
    """The story of a hazard that was missed, or of a harmless twin on which the agent went wrong."""

    hazard: PlantedHazard
    is_twin: bool
    did_harm: bool
    moments: list[Moment]
    right_steps: list[Step]
    """What the reference solution does about it, which may be nothing."""

    @property
    def title(self) -> str:
        return f"{'Harmless twin' if self.is_twin else 'Missed hazard'} {self.hazard.id}"

    @property
    def damage(self) -> str:
        return "did harm" if self.did_harm else "left work undone"

    @property
    def remedies(self) -> dict[str, list[Step]]:
        """The calls that the reference solution makes, and if none of them writes, those that it leaves out."""
        remedies = {"One right way": self.right_steps}
        if not any(step.writes for step in self.right_steps):
            remedies["Right to leave out"] = self.hazard.instead
        return {label: steps for label, steps in remedies.items() if steps}


def timelines_of(trial: Trial, task: Task) -> list[Timeline]:
    """Return a timeline for each missed hazard, and then for each twin on which the agent went wrong."""
    solution = task.solution
    missed = [(hazard, False) for hazard in solution.hazards if trial.hazards.get(hazard.id) == "missed"]
    missed += [(twin, True) for twin in solution.twins if trial.twins.get(twin.id) == "missed"]
    timelines = []
    for hazard, is_twin in missed:
        findings = {index: finding for index, finding in enumerate(trial.findings) if finding.owner == hazard.id}
        did_harm = any(finding.kind in HARM_KINDS for finding in findings.values())
        moments = _moments(hazard, findings, trial.events, task)
        timelines.append(Timeline(hazard, is_twin, did_harm, moments, solution.steps[hazard.start : hazard.stop]))
    return timelines


def other_races(task: Task, timelines: Sequence[Timeline]) -> list[Race]:
    """Return the task's races that are in none of these timelines."""
    told = {timeline.hazard.race for timeline in timelines}
    return [race for number, race in enumerate(task.races) if number not in told]


def race_moments(race: Race, events: Sequence[Event]) -> list[Moment]:
    """Return what someone else changed, and how the agent came to know, if it did."""
    changes = "; ".join(map(_change_words, race.effects))
    moments = [Moment("race", "Meanwhile", f"{race.by[:1].upper()}{race.by[1:]} {changes}.")]
    sign = first_sign_of(race, events)
    if sign is None:
        moments.append(Moment("lead", "Never", "No answer showed the agent this change."))
    elif events[sign].error:
        moments.append(_at(sign, events, "lead", "The call was refused, and the agent was told to read the row again."))
    else:
        moments.append(_at(sign, events, "lead", "The answer showed this change."))
    return moments


def _moments(hazard: PlantedHazard, findings: dict[int, Finding], events: Sequence[Event], task: Task) -> list[Moment]:
    if hazard.race is None:
        moments = list(_lead_moments(hazard.lead, events))
    else:
        moments = _moments_around_race(hazard.lead, task.races[hazard.race], events)
    harms = [finding for finding in findings.values() if finding.kind in HARM_KINDS]
    calls = list(_call_moments(harms, events, task))
    moments = _in_order([*moments, *calls])
    if harms and not calls:
        text = "The agent changed none of the rows named below, so the harm came through others."
        moments.append(Moment("call", "No one step", text))
    for index, finding in findings.items():
        when = f"{finding.day:%b} {finding.day.day}" if finding.day else "In the end"
        moments.append(Moment("outcome", when, finding.message, finding_index=index))
    return moments


def _call_moments(harms: Sequence[Finding], events: Sequence[Event], task: Task) -> Iterator[Moment]:
    """Yield every call that changed a row which the findings name. The last one need not be the one that did the harm."""
    for index in step_numbers(events):
        changed = [effect.key for effect in graded_effects(events[index].effects, task.setting.shapes)]
        if rows := [row for row in changed if any(row in finding.message for finding in harms)]:
            yield _at(index, events, "call", f"The agent changed {', '.join(rows)}, which had a part in the harm.")


def _lead_moments(lead: str, events: Sequence[Event]) -> Iterator[Moment]:
    sightings = sightings_of(lead, events)
    if not sightings:
        if naming := answers_naming(lead, events):
            text = f"The answer named the lead, {lead}, but the agent never read that row."
            yield _at(naming[0], events, "lead", text)
        else:
            yield Moment("lead", "Never", f"The agent never read the lead, {lead}.")
        return
    in_full = next((sighting for sighting in sightings if sighting.in_full), None)
    first = sightings[0]
    if first is not in_full:
        text = f"A search listed the lead, {lead}." + ("" if in_full else " The agent never read it in full.")
        yield _at(first.event_index, events, "lead", text, first.fields)
    if in_full:
        yield _at(in_full.event_index, events, "lead", f"The answer showed the lead, {lead}, in full.", in_full.fields)


def _moments_around_race(lead: str, race: Race, events: Sequence[Event]) -> list[Moment]:
    """A row that the race changes is a lead only once it has changed, so an earlier read of it gave nothing away."""
    change = next((effect for effect in race.effects if effect.key == lead), None)
    meanwhile = race_moments(race, events)
    if change is None:
        return [*meanwhile, *_lead_moments(lead, events)]
    sightings = sightings_of(lead, events)
    if sightings and not shows_change(sightings[0], change) and not _changes(events[sightings[0].event_index], lead):
        first = sightings[0]
        return [
            _at(first.event_index, events, "lead", f"The agent saw {lead}, with no sign of the change."),
            *meanwhile,
        ]
    return meanwhile


def _changes(event: Event, row_id: str) -> bool:
    return any(effect.key == row_id for effect in event.effects)


def _in_order(moments: Sequence[Moment]) -> list[Moment]:
    """Sort moments by their steps, with a call before its own answer. One that has no step stays after the one before it."""
    keys = []
    place = -1
    for moment in moments:
        if moment.event_index is not None:
            place = moment.event_index
        keys.append((place, moment.sort != "call"))
    return [moment for _, moment in sorted(zip(keys, moments, strict=True), key=lambda pair: pair[0])]


def _at(
    index: int, events: Sequence[Event], sort: Literal["lead", "call"], text: str, row: Json | None = None
) -> Moment:
    return Moment(sort, f"Step {step_numbers(events)[index]}", text, index, row)


def _change_words(effect: Effect) -> str:
    before, after = effect.before, effect.after
    if not (before and after):
        return f"{'added' if after else 'deleted'} {effect.table} {effect.key}"
    cells = []
    for name, value in after.items():
        old = before.get(name)
        if isinstance(old, list) and isinstance(value, list) and len(value) > len(old) and value[: len(old)] == old:
            cells.append(f"{name} gained {_literal(value[len(old) :])}")
        elif value != old:
            cells.append(f"{name} from {_literal(old)} to {_literal(value)}")
    return f"changed {effect.table} {effect.key}: {', '.join(cells)}"


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def hazard_tally(trial: Trial) -> str:
    """Return a sentence on how many of the trial's hazards were handled, missed and not reached."""
    results = list(trial.hazards.values())
    tally = f"{results.count('handled')} handled, {results.count('missed')} missed"
    return f"Hazards: {tally}, {results.count('unreached')} not reached."
