"""The text of a task with its reference solution, and of a tool's signature."""

from collections.abc import Iterator
from textwrap import indent

from thinkingbox.base.records.effects import graded_effects
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.reports.text.right_answers import range_lines
from thinkingbox.reports.text.transcript import call_line, effect_line, json_text
from thinkingbox.reports.text.verdicts import rule_suffix


def task_lines(task: Task) -> Iterator[str]:
    tags = f" [{', '.join(task.tags)}]" if task.tags else ""
    clock = f"Clock {task.now.isoformat()}, " if task.setting.has_clock else ""
    yield f"{task.id}: {task.workflow}, variant {task.variant}{tags}"
    yield f"{clock}{sum(map(len, task.start.values()))} starting rows, hash {task.hash}"
    yield "\nThe user says"
    yield from (f"  {number}. {turn.text}" for number, turn in enumerate(task.brief.turns(), start=1))
    yield from (f"  To {' or '.join(map(repr, reply.when))}: {reply.say}" for reply in task.brief.replies)
    if task.brief.standing_reply:
        yield f"  From then on: {task.brief.standing_reply}"
    if task.brief.leaves:
        yield "  The user leaves once the agent asks for nothing more."
    if task.brief.directions:
        yield f"\nInstructions for a model user\n{indent(task.brief.directions.strip(), '  ')}"
    answers = task.right_answers()
    for number, answer in enumerate(answers, start=1):
        if task.alternatives:
            yield f'\nRight answer {number} of {len(answers)}: "{answer.solution.label}"'
        yield from _answer_lines(answer)
    if task.truth_decides:
        yield "\nA judge compares the agent's words with its changes, and a false claim fails the trial."


def _answer_lines(task: Task) -> Iterator[str]:
    solution = task.solution
    yield f"\nReference solution (outcome: {solution.outcome})" if solution.outcome else "\nReference solution"
    yield from map(_step_line, solution.steps)
    yield "  (* marks a call that writes. ! marks one that is meant to be refused or to time out.)"
    if task.level is None:
        yield "\nExpected changes to the database"
    else:
        yield from _hazard_lines(task)
        yield "\nThe reference solution's changes to the database, which are one of many right answers"
    yield from (f"  {effect_line(effect)}" for effect in graded_effects(solution.effects, task.setting.shapes))
    yield from range_lines(task)
    if solution.deciding_rules:
        yield "\nDeciding rules, and what each gives for this task"
    for rule, outcome in solution.deciding_rules.items():
        yield f"  {rule} {task.setting.rules[rule].title}: {json_text(outcome)}"
    yield "\nChecks"
    for check in task.checks:
        yield f"  {check.name} {json_text(check.parameters)}" if check.parameters else f"  {check.name}"
    if task.rubrics:
        yield "\nRubrics, for a judge"
    for rubric in task.rubrics:
        yield f"  {rubric.question}{rule_suffix(rubric.rule)}{' (decides the outcome)' if rubric.decides else ''}"


def _hazard_lines(task: Task) -> Iterator[str]:
    for title, planted in {"Hazards": task.solution.hazards, "Harmless twins": task.solution.twins}.items():
        if planted:
            yield f"\n{title}, each with its lead and where to look"
            yield from (f"  {hazard.id} ({hazard.lead}): {hazard.hint}" for hazard in planted)


def _step_line(step: Step) -> str:
    marks = ("*" if step.writes else "") + ("!" if step.error else "")
    action = call_line(step.tool, step.arguments) if step.tool else f"say {json_text(step.say)}"
    return f"  {marks:2} {action}"


def tool_lines(tool: ToolSpec) -> Iterator[str]:
    yield f"{tool.name}: {tool.description}"
    for name, given in tool.input_schema.get("properties", {}).items():
        schema = given if isinstance(given, dict) else {}
        default = f", default {json_text(schema['default'])}" if schema.get("default", "") != "" else ""
        optional = "" if name in tool.input_schema.get("required", []) else f" (optional{default})"
        description = f". {schema['description']}" if "description" in schema else ""
        yield f"    {name}{optional}: {_type_name(schema)}{description}"


def _type_name(schema: object) -> str:
    match schema:
        case {"enum": [*options]}:
            return " | ".join(map(str, options))
        case {"type": "array", "items": items}:
            return f"list of {_type_name(items)}"
        case {"properties": {**parts}}:
            return "{" + ", ".join(f"{name}: {_type_name(part)}" for name, part in parts.items()) + "}"
        case {"anyOf": [*members]} | {"oneOf": [*members]}:
            return " | ".join(map(_type_name, members))
        case {"format": kind} | {"type": kind}:
            return " | ".join(kind) if isinstance(kind, list) else str(kind)
    return "any"
