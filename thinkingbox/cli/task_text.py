"""Tasks, transcripts and verdicts for people."""

import json
from collections.abc import Iterator
from textwrap import indent

from thinkingbox.base.records.effects import Effect, graded
from thinkingbox.base.records.events import Event, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.terminal.output import hanging
from thinkingbox.reports.text.verdicts import rule_suffix, verdict_lines

_SHOWN_OF_A_RESULT = 300
_SHOWN_OF_OUTPUT = 2000


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _call(tool: str, arguments: Json | str | None) -> str:
    return f"{tool} {arguments if isinstance(arguments, str) else _json(arguments)}"


def effect_line(effect: Effect) -> str:
    before, after = effect.before, effect.after
    if before and after:
        changes = ", ".join(
            f"{name} {_json(before.get(name))} -> {_json(after.get(name))}"
            for name in after | before
            if after.get(name) != before.get(name)
        )
    else:
        changes = ", ".join(
            f"{name}={_json(cell)}" for name, cell in effect.row.items() if cell not in (None, effect.key)
        )
    return f"{effect.action} {effect.table} {effect.key}: {changes}"


def _type(schema: object) -> str:
    match schema:
        case {"enum": [*options]}:
            return " | ".join(map(str, options))
        case {"type": "array", "items": items}:
            return f"list of {_type(items)}"
        case {"properties": {**parts}}:
            return "{" + ", ".join(f"{name}: {_type(part)}" for name, part in parts.items()) + "}"
        case {"anyOf": [*members]} | {"oneOf": [*members]}:
            return " | ".join(map(_type, members))
        case {"format": kind} | {"type": kind}:
            return " | ".join(kind) if isinstance(kind, list) else str(kind)
    return "any"


def tool_lines(tool: ToolSpec) -> Iterator[str]:
    yield f"{tool.name}: {tool.description}"
    for name, given in tool.input_schema.get("properties", {}).items():
        schema = given if isinstance(given, dict) else {}
        default = f", default {_json(schema['default'])}" if schema.get("default", "") != "" else ""
        optional = "" if name in tool.input_schema.get("required", []) else f" (optional{default})"
        yield f"    {name}{optional}: {_type(schema)}" + (
            f". {schema['description']}" if "description" in schema else ""
        )


def task_lines(task: Task) -> Iterator[str]:
    solution, rules = task.solution, task.setting.rules
    yield f"{task.id}: {task.workflow}, variant {task.variant}" + (f" [{', '.join(task.tags)}]" if task.tags else "")
    clock = f"Clock {task.now.isoformat()}, " * task.setting.has_clock
    yield f"{clock}{sum(map(len, task.start.values()))} starting rows, hash {task.hash}"
    yield "\nThe user says"
    yield from (f"  {number}. {turn.text}" for number, turn in enumerate(task.brief.turns(), start=1))
    if task.brief.directions:
        yield f"\nThe user model's part\n{indent(task.brief.directions.strip(), '  ')}"
    yield "\nReference solution" + f" ({solution.outcome})" * bool(solution.outcome)
    for step in solution.steps:
        marks = "*" * step.writes + "!" * step.error
        yield f"  {marks:2} " + (_call(step.tool, step.arguments) if step.tool else f"say {_json(step.say)}")
    yield "  (* writes; ! is refused or times out, as planned)"
    yield "\nExpected effects"
    yield from (f"  {effect_line(effect)}" for effect in graded(solution.effects, task.setting.shapes))
    yield from ["\nDeciding rules"] * bool(solution.deciding_rules)
    for rule, outcome in solution.deciding_rules.items():
        yield f"  {rule} {rules[rule].title}: {_json(outcome)}"
    yield "\nChecks"
    yield from (
        f"  {check.name} {_json(check.parameters) if check.parameters else ''}".rstrip() for check in task.checks
    )
    if task.rubrics:
        yield "\nRubrics, for a judge"
        yield from (f"  {rubric.question}{rule_suffix(rubric.rule)}" for rubric in task.rubrics)


def _event_lines(event: Event, full: bool) -> Iterator[str]:
    cut = not full and len(event.text) > _SHOWN_OF_A_RESULT
    shortened = event.text[:_SHOWN_OF_A_RESULT] + "..." if cut else event.text
    if event.tool is not None:
        yield f"{'user  calls ' if event.actor == 'user' else 'call  '}{_call(event.tool, event.arguments)}"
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


def trial_lines(trial: Trial, task: Task, full: bool) -> Iterator[str]:
    yield f"{task.id} ({task.workflow}), trial {trial.trial}{f', {trial.persona} user' * bool(trial.persona)}\n"
    for event in trial.events:
        yield from (hanging(line, 6) for line in _event_lines(event, full))
    for stream, text in trial.output.items():
        yield f"\n{stream}\n" + indent((text if full else text[-_SHOWN_OF_OUTPUT:]).rstrip(), " " * 6)
    yield ""
    yield from verdict_lines(trial, task)
