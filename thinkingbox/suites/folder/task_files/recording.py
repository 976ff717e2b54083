"""Records an episode as a task file."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from thinkingbox.base import plugins
from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.syntax_tree import Node, normalize_name
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.base.parsing.yaml_files import SUFFIXES
from thinkingbox.base.parsing.yaml_writing import yaml_text
from thinkingbox.base.records.dual_control import from_ask_user
from thinkingbox.base.records.effects import net_effects
from thinkingbox.base.records.events import END_CONVERSATION, Event, ToolSpec
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.text import format_stated_value
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.episode.backends.generated_ids import generated_keys, is_distinctive
from thinkingbox.grading.answered import as_answered
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.verdict import grade
from thinkingbox.suites.folder.manifest import NAME_PATTERN
from thinkingbox.suites.folder.task_files.brief import brief_as_written
from thinkingbox.suites.folder.task_files.checks import checks_as_written
from thinkingbox.suites.folder.task_files.reading import TASK_FILE_FORMAT, read_task_fields
from thinkingbox.suites.folder.task_files.recorded_dates import with_relative_dates
from thinkingbox.suites.folder.task_files.rubrics import judging_as_written
from thinkingbox.suites.folder.task_files.wrong_examples import wrong_examples_as_written

_NOT_TEXT = {"array", "object", "integer", "number", "boolean"}
_NO_STEPS = re.compile(r"^steps: *(\[ *\]|null|~)? *(#.*)?$\n?|^\.\.\. *$\n?", re.MULTILINE | re.IGNORECASE)


def require_recordable(file: Path, task: Task) -> None:
    """Check that recording would overwrite nothing. A task's own file can be appended to if it has no steps yet."""
    if file.suffix.lower() not in SUFFIXES or not NAME_PATTERN.fullmatch(file.stem):
        raise InputError(f"Cannot record to {file}: name a .yaml or .json file, with only letters, digits, . - and _.")
    if not file.exists():
        return
    if task.solution.steps or file.stem != task.id or read_task_fields(file).get("steps", Node("", file, 1)).items():
        raise InputError(f"{file} is there already. Name a new file, or take the steps out of the task's own.")
    if file.suffix.lower() != ".json" and re.search(r"^[{ ]", re.sub(r"(?m)^(#.*|---| *)\n", "", read_text(file))[:1]):
        raise InputError(f"Steps cannot be added to {file}, since its keys do not start their lines. Name a new file.")


def record_task_file(file: Path, task: Task, events: Sequence[Event]) -> None:
    require_recordable(file, task)
    if task.alternatives or task.solution.ranges:  # The new file has one answer, with what belongs to it.
        task = as_answered(task, grade(task, events, "done"), events)
    tools = task.setting.tools or task.sandbox.specs
    steps = list(recorded_steps(task, events, {tool.name: tool for tool in tools}))
    if not steps:
        raise InputError("The episode has no step to record. Make a call or say something first.")
    if file.exists():
        add_keys(file, with_relative_dates({"steps": steps}, task))
    else:
        write_file(file, _serialized(file, with_relative_dates(_file_content(task, events, steps), task)).encode())


def add_keys(file: Path, keys: Json) -> None:
    """Add `steps`, and any other keys, to the end of a task file that has no steps. The rest stays as it was typed."""
    if file.suffix.lower() == ".json":
        kept = {name: part for name, part in json.loads(read_text(file)).items() if normalize_name(name) != "steps"}
        text = _serialized(file, kept | keys)
    else:
        text = f"{_NO_STEPS.sub('', read_text(file)).rstrip()}\n{_serialized(file, keys)}"
    write_file(file, text.encode(), replace=True)


def _serialized(file: Path, data: Json) -> str:
    if file.suffix.lower() == ".json":
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    return yaml_text(data)


def recorded_steps(task: Task, events: Sequence[Event], tools: Mapping[str, ToolSpec]) -> Iterator[Json]:
    """Yield the agent's steps. A refused call is left out, unless it had effects or hit a planned fault."""
    for place, event in enumerate(events):
        later = events[place + 1 :]
        if event.actor == "agent" and event.spoken:
            yield {"say": event.text}
        elif event.tool == END_CONVERSATION:
            if later and later[0].actor == "user":
                yield {"say": "Is there anything else?"}
        elif event.tool is not None and event.tool in tools and isinstance(event.arguments, dict):
            worker = from_ask_user(event.tool, event.arguments)[0]
            planned = event.text == task.setting.phrases.timed_out.format(tool=worker)
            failed = event.error or (task.setting.is_external and reads_as_failure(event.text))
            if failed and not (event.effects or planned):
                continue
            step: Json = {"tool": event.tool, "arguments": decoded_arguments(event.arguments, tools[event.tool])}
            new = generated_keys(event.effects, task.setting.shapes)
            said = canonical_json([after.arguments or after.text for after in later if after.actor == "agent"])
            named = any(key in said for key in new if is_distinctive(key))
            yield _without_empty(step | {"error": event.error, "creates": new if named else []})


def decoded_arguments(arguments: Json, tool: ToolSpec) -> Json:
    """Parse the arguments that were sent as JSON text. In a task file, a list in text form would read as one item."""
    decoded = dict(arguments)
    for name, schema in tool.input_schema.get("properties", {}).items():
        if isinstance(arguments.get(name), str) and _kinds_in(schema) & _NOT_TEXT and "string" not in _kinds_in(schema):
            with suppress(ValueError):
                decoded[name] = json.loads(arguments[name])
    return decoded


def _kinds_in(schema: object) -> set[str]:
    match schema:
        case {"anyOf": [*members]} | {"oneOf": [*members]}:
            return {kind for member in members for kind in _kinds_in(member)}
        case {"type": kinds}:
            return {kinds} if isinstance(kinds, str) else set(kinds)
    return set()


def _file_content(task: Task, events: Sequence[Event], steps: list[Json]) -> Json:
    """Return the content of a new task file."""
    return _without_empty(
        {
            "format": TASK_FILE_FORMAT,
            "workflow": task.workflow,
            "tags": task.tags,
            "now": task.now.isoformat() if task.setting.has_clock else None,
            "rows": task.given.get("rows", task.rows),
            "setup": task.given.get("setup"),
            "brief": brief_as_written(task.brief),
            "faults": [fault.plain() for fault in task.faults],
            "answers": task.given.get("answers"),
            "steps": steps,
            "states": list(_figures(task, events)),
            **checks_as_written(task),
            "wrong": wrong_examples_as_written(task),
            **judging_as_written(task),
        }
    )


def _figures(task: Task, events: Sequence[Event]) -> Iterator[str]:
    """Yield the task's required amounts that this episode stated. It may have reached a different result."""
    effects = net_effects(effect for event in events for effect in event.effects)
    for figure in (f for check in task.checks if check.name == "stated" for f in check.parameters["figures"]):
        if not plugins.load("check", "stated")(Evidence(task, events, effects, effects), figures=[figure]):
            yield format_stated_value(figure)


def _without_empty(parts: Json) -> Json:
    return {name: part for name, part in parts.items() if part}
