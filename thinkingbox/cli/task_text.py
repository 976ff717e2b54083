"""Tasks, transcripts and verdicts for people."""

import json
from collections.abc import Iterator
from textwrap import indent

from thinkingbox.records.data import Json
from thinkingbox.records.effects import Effect, graded
from thinkingbox.records.events import Event, ToolSpec
from thinkingbox.records.task import Task
from thinkingbox.records.trial import Trial, Verdict

_SHOWN_OF_A_RESULT = 300
_SHOWN_OF_OUTPUT = 2000


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _call(tool: str, arguments: Json | str | None) -> str:
    return f"{tool} {arguments if isinstance(arguments, str) else _json(arguments)}"


def _effect(effect: Effect) -> str:
    before, after = effect.before, effect.after
    if before and after:
        changes = ", ".join(
            f"{name} {_json(before[name])} -> {_json(new)}" for name, new in after.items() if new != before[name]
        )
    else:
        changes = ", ".join(
            f"{name}={_json(cell)}" for name, cell in effect.row.items() if cell not in (None, effect.key)
        )
    return f"{effect.action} {effect.table} {effect.key}: {changes}"


def _type(schema: Json) -> str:
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    if schema["type"] == "array":
        return f"list of {_type(schema['items'])}"
    if schema["type"] == "object":
        return "{" + ", ".join(f"{name}: {_type(part)}" for name, part in schema["properties"].items()) + "}"
    return str(schema.get("format", schema["type"]))


def tool_lines(tool: ToolSpec) -> Iterator[str]:
    yield f"{tool.name}: {tool.description}"
    for name, schema in tool.input_schema.get("properties", {}).items():
        default = f", default {_json(schema['default'])}" if schema.get("default", "") != "" else ""
        optional = "" if name in tool.input_schema.get("required", []) else f" (optional{default})"
        yield f"    {name}{optional}: {_type(schema)}" + (
            f". {schema['description']}" if "description" in schema else ""
        )


def task_lines(task: Task) -> Iterator[str]:
    solution, rules = task.solution, task.setting.rules
    yield f"{task.id}: {task.workflow}, variant {task.variant}" + (f" [{', '.join(task.tags)}]" if task.tags else "")
    yield f"Clock {task.now.isoformat()}, {sum(map(len, task.start.values()))} starting rows, hash {task.hash}"
    yield "\nThe user says"
    yield from (f"  {number}. {turn.text}" for number, turn in enumerate(task.brief.turns(), start=1))
    yield f"\nReference solution ({solution.outcome})"
    for step in solution.steps:
        marks = "*" * step.writes + "!" * step.error
        yield f"  {marks:2} " + (_call(step.tool, step.arguments) if step.tool else f"say {_json(step.say)}")
    yield "  (* writes; ! is refused or times out, as planned)"
    yield "\nExpected effects"
    yield from (f"  {_effect(effect)}" for effect in graded(solution.effects, task.setting.shapes))
    yield "\nDeciding rules"
    for rule, outcome in solution.deciding_rules.items():
        yield f"  {rule} {rules[rule].title}: {_json(outcome)}"
    yield "\nChecks"
    yield from (
        f"  {check.name} {_json(check.parameters) if check.parameters else ''}".rstrip() for check in task.checks
    )
    if task.rubrics:
        yield "\nRubrics, for a judge"
        yield from (f"  {rubric.question} ({rubric.rule})" for rubric in task.rubrics)


def _event_lines(event: Event, full: bool) -> Iterator[str]:
    if event.tool is None:
        speaker = "end" if event.kind == "end" else event.actor
        yield f"{speaker:5} " + indent(event.text.strip(), " " * 6).lstrip()
        return
    yield f"call  {_call(event.tool, event.arguments)}"
    cut = not full and len(event.text) > _SHOWN_OF_A_RESULT
    yield f"      {'error: ' if event.error else ''}{event.text[:_SHOWN_OF_A_RESULT] + '...' if cut else event.text}"
    yield from (f"      * {_effect(effect)}" for effect in event.effects)


def verdict_lines(verdict: Verdict, task: Task) -> Iterator[str]:
    yield verdict.outcome.upper() + ("" if verdict.stop_reason == "done" else f" ({verdict.stop_reason})")
    for finding in verdict.findings:
        yield f"  {finding.kind}: {finding.message}" + (f" ({finding.rule})" if finding.rule else "")
    for rubric in verdict.rubrics:
        answer = {True: "yes", False: "no", None: "not judged"}[rubric.met]
        yield f"  rubric ({rubric.rule}): {rubric.question} [{answer}] {rubric.reason}".rstrip()
    if diagnosis := verdict.diagnosis:
        yield {
            "exact": "\nThe final state is consistent with misreading:",
            "partial": "\nThe ticket aside, the final state is consistent with misreading (a partial match):",
            "unexplained": "\nUnexplained: no single misread rule gives this state.",
        }[diagnosis.match]
    for rule in filter(None, map(task.setting.rules.get, verdict.implicated)):
        yield f"  {rule.id} {rule.title}\n{indent(rule.text, '    ')}"


def trial_lines(trial: Trial, task: Task, full: bool) -> Iterator[str]:
    yield f"{task.id} ({task.workflow}), trial {trial.trial}{f', {trial.persona} user' * bool(trial.persona)}\n"
    for event in trial.events:
        yield from _event_lines(event, full)
    for stream, text in trial.output.items():
        yield f"\n{stream}\n" + indent((text if full else text[-_SHOWN_OF_OUTPUT:]).rstrip(), " " * 6)
    yield ""
    yield from verdict_lines(trial, task)
