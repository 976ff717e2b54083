"""Writes an attempt down as a task file."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from thinkingbox.base import plugins
from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.nodes import Node, loosely
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.base.parsing.yaml_files import SUFFIXES
from thinkingbox.base.records.dual_control import unrelayed
from thinkingbox.base.records.effects import net
from thinkingbox.base.records.events import HANG_UP, Event, ToolSpec
from thinkingbox.base.records.serialization import Json, canonical
from thinkingbox.base.records.task import Task
from thinkingbox.base.text import stated_figure
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.episode.backends.generated_ids import generated_keys, is_telling
from thinkingbox.grading.verdict import Evidence
from thinkingbox.suites.folder.manifest import NAME
from thinkingbox.suites.folder.task_files.reading import TASK_FILE_FORMAT, parts_of

_NOT_TEXT = {"array", "object", "integer", "number", "boolean"}
_NO_STEPS = re.compile(r"^steps: *(\[ *\]|null|~)? *(#.*)?$\n?|^\.\.\. *$\n?", re.MULTILINE | re.IGNORECASE)


def require_recordable(file: Path, task: Task) -> None:
    """Nothing is overwritten. The task's own file is added to, if it has no steps yet."""
    if file.suffix.lower() not in SUFFIXES or not NAME.fullmatch(file.stem):
        raise InputError(f"Cannot record to {file}: name a .yaml or .json file, with only letters, digits, . - and _.")
    if not file.exists():
        return
    if task.solution.steps or file.stem != task.id or parts_of(file).get("steps", Node("", file, 1)).items():
        raise InputError(f"{file} is there already. Name a new file, or take the steps out of the task's own.")
    if file.suffix.lower() != ".json" and re.search(r"^[{ ]", re.sub(r"(?m)^(#.*|---| *)\n", "", read_text(file))[:1]):
        raise InputError(f"Steps cannot be added to {file}, since its keys do not start their lines. Name a new file.")


def record(file: Path, task: Task, events: Sequence[Event]) -> None:
    require_recordable(file, task)
    tools = task.setting.tools or task.sandbox.specs
    if not (steps := list(_steps(task, events, {tool.name: tool for tool in tools}))):
        raise InputError("The attempt has no step to record. Make a call or say something first.")
    existed = file.exists()
    if not existed:
        text = _dumped(file, _whole(task, events, steps))
    elif file.suffix.lower() == ".json":
        kept = {name: part for name, part in json.loads(read_text(file)).items() if loosely(name) != "steps"}
        text = _dumped(file, kept | {"steps": steps})
    else:
        text = f"{_NO_STEPS.sub('', read_text(file)).rstrip()}\n{_dumped(file, {'steps': steps})}"
    write_file(file, text.encode(), replace=existed)


def _dumped(file: Path, data: Json) -> str:
    if file.suffix.lower() == ".json":
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Quotes go round all that starts as a number or a date does, which is more than PyYAML would put them."""
        return self.represent_scalar(
            "tag:yaml.org,2002:str", data, '"' if re.match(r"[-\d]|.*[\n\x85]", data) else None
        )


_Dumper.add_representer(str, _Dumper.represent_str)


def _steps(task: Task, events: Sequence[Event], tools: dict[str, ToolSpec]) -> Iterator[Json]:
    """A call that was refused is a slip, and is left out. One that met a planned fault is not."""
    for place, event in enumerate(events):
        later = events[place + 1 :]
        if event.actor == "agent" and event.spoken:
            yield {"say": event.text}
        elif event.tool == HANG_UP:
            yield from [{"say": "Is there anything else?"}] * any(after.actor == "user" for after in later[:1])
        elif event.tool in tools and isinstance(event.arguments, dict):
            worker = unrelayed(event.tool, event.arguments)[0]
            planned = event.text == task.setting.phrases.timed_out.format(tool=worker)
            failed = event.error or (task.setting.is_external and reads_as_failure(event.text))
            if failed and not (event.effects or planned):
                continue
            step: Json = {"tool": event.tool, "arguments": _decoded(event.arguments, tools[event.tool])}
            new = generated_keys(event.effects, task.setting.shapes)
            said = canonical([after.arguments or after.text for after in later if after.actor == "agent"])
            named = any(key in said for key in new if is_telling(key))
            yield _filled(step | {"error": event.error, "creates": new * named})


def _decoded(arguments: Json, tool: ToolSpec) -> Json:
    """A tool may take a number or a list as JSON text. A file would read the second as a list of one."""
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


def _whole(task: Task, events: Sequence[Event], steps: list[Json]) -> Json:
    brief = task.brief
    said = {
        "opening": brief.opening.text,
        "facts": [line.text for line in brief.sheet],
        "stances": [line.text for line in brief.stances],
        "correction": brief.correction and brief.correction.text,
        "later": [line.text for line in brief.later],
    }
    return _filled(
        {
            "format": TASK_FILE_FORMAT,
            "workflow": task.workflow,
            "tags": task.tags,
            "now": task.setting.has_clock and task.now.isoformat(),
            "rows": task.given.get("rows", task.rows),
            "brief": _filled(said),
            "faults": [fault.plain() for fault in task.faults],
            "answers": task.given.get("answers"),
            "steps": steps,
            "states": list(_figures(task, events)),
            "checks": [
                {check.name: check.parameters} for check in task.checks if check.name not in ("state", "stated")
            ],
            "rubrics": [rubric.question for rubric in task.rubrics],
        }
    )


def _figures(task: Task, events: Sequence[Event]) -> Iterator[str]:
    """Those that this attempt stated. It may have come to another answer than the task had."""
    effects = net(effect for event in events for effect in event.effects)
    for figure in (f for check in task.checks if check.name == "stated" for f in check.parameters["figures"]):
        if not plugins.load("check", "stated")(Evidence(task, events, effects, effects), figures=[figure]):
            yield stated_figure(figure)


def _filled(parts: Json) -> Json:
    return {name: part for name, part in parts.items() if part}
