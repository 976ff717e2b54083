"""The text of one trial: its messages, its tool calls with the rows that they changed, and its verdict."""

import json
from collections.abc import Iterator
from textwrap import indent

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.terminal.output import hanging_indent
from thinkingbox.reports.analysis.sightings import step_numbers
from thinkingbox.reports.text.metrics import HINTS_NOTE
from thinkingbox.reports.text.timelines import Moment, hazard_tally, other_races, race_moments, timelines_of
from thinkingbox.reports.text.verdicts import verdict_lines

_SHORT_RESULT_LENGTH = 300
_SHORT_OUTPUT_LENGTH = 2000


def trial_lines(trial: Trial, task: Task, full: bool, *, hints: bool = False) -> Iterator[str]:
    """Yield the transcript and the verdict. Tool results, reasoning and output streams are shortened unless `full`."""
    persona = f", {trial.persona} user" if trial.persona else ""
    yield f"{task.id} ({task.workflow}), trial {trial.trial}{persona}\n"
    if trial.trial_id:
        yield f"Trial id: {trial.trial_id}" + (f"\nTrace: {trial.trace_url}\n" if trial.trace_url else "\n")
    if hints:
        yield f"{HINTS_NOTE}\n"
    numbers = step_numbers(trial.events)
    for index, event in enumerate(trial.events):
        margin = "" if task.level is None else f"{numbers.get(index, ''):>4} "  # A live task's findings name steps.
        for line in _event_lines(event, full):
            yield hanging_indent(margin + line, len(margin) + 6)
            margin = " " * len(margin)
    for stream, text in trial.output.items():
        shown = text if full else text[-_SHORT_OUTPUT_LENGTH:]
        yield f"\n{stream}\n{indent(shown.rstrip(), ' ' * 6)}"
    yield ""
    yield from verdict_lines(trial, task)
    if trial.hazards:
        yield from _hazard_lines(trial, task)


def _hazard_lines(trial: Trial, task: Task) -> Iterator[str]:
    """Yield the timeline of each miss, and then what else others changed meanwhile."""
    yield f"\n{hazard_tally(trial)}"
    timelines = timelines_of(trial, task)
    for timeline in timelines:
        yield f"\n{timeline.title} of {timeline.hazard.request}: {timeline.damage}"
        for moment in timeline.moments:
            yield from _moment_lines(moment, trial)
        yield f"  Where to look: {timeline.hazard.hint}"
        for label, steps in timeline.remedies.items():
            yield f"  {label}:"
            yield from (f"    {call_line(*step.call)}" for step in steps)
    if races := other_races(task, timelines):
        yield "\nWhat others did meanwhile"
        for race in races:
            for moment in race_moments(race, trial.events):
                yield from _moment_lines(moment, trial)


def _moment_lines(moment: Moment, trial: Trial) -> Iterator[str]:
    lines = [moment.text]
    if moment.event_index is not None:
        event = trial.events[moment.event_index]
        lines.append(call_line(str(event.tool), event.arguments))
    if moment.row:
        lines.append(json_text(moment.row))
    yield hanging_indent(f"  {moment.when:12}" + "\n".join(lines), 14)


def _event_lines(event: Event, full: bool) -> Iterator[str]:
    shortened = event.text
    if not full and len(shortened) > _SHORT_RESULT_LENGTH:
        shortened = shortened[:_SHORT_RESULT_LENGTH] + "..."
    if event.tool is not None:
        yield f"{'user  calls ' if event.actor == 'user' else 'call  '}{call_line(event.tool, event.arguments)}"
        yield from (f"      {question}" for question in event.questions)
        yield f"      {'error: ' if event.error else ''}{shortened}"
    elif event.kind == "reasoning":
        yield f"think (not seen by the user) {shortened.strip()}"
    elif event.kind == "end":
        yield f"end   {event.text.strip()}"
        if event.effects:
            yield "      Changed outside any tool call:"
    else:
        yield f"{event.actor:5} {event.text.strip()}"
    yield from (f"      * {effect_line(effect)}" for effect in event.effects)


def call_line(tool: str, arguments: Json | str | None) -> str:
    return f"{tool} {arguments if isinstance(arguments, str) else json_text(arguments)}"


def effect_line(effect: Effect) -> str:
    before, after = effect.before, effect.after
    if before and after:
        changed = [name for name in after | before if after.get(name) != before.get(name)]
        fields = [f"{name} {json_text(before.get(name))} -> {json_text(after.get(name))}" for name in changed]
    else:
        fields = [f"{name}={json_text(cell)}" for name, cell in effect.row.items() if cell not in (None, effect.key)]
    return f"{effect.action} {effect.table} {effect.key}: {', '.join(fields)}"


def json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
