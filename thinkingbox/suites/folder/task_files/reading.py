"""Reads a task file: its starting rows, its brief and its reference calls."""

import inspect
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import get_type_hints

from pydantic import TypeAdapter

from thinkingbox.base import plugins
from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.parsing.numbers import read_amount
from thinkingbox.base.parsing.starting_rows import read_rows
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader, read_flag, read_texts, require_format
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.base.records.dual_control import ACTION, ASK_USER
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Brief, Check, Fault, Line, Rubric, Solution, Step, Task
from thinkingbox.base.text import format_stated_value
from thinkingbox.domain.generation.build_task import as_stored
from thinkingbox.episode.backends.external.elicitation import ANSWERS
from thinkingbox.suites.folder.manifest import read_datetime
from thinkingbox.suites.folder.task_files.call_playback import SourceStep
from thinkingbox.suites.folder.task_files.expected_state import with_expected_state
from thinkingbox.suites.folder.task_files.form_answers import read_answers
from thinkingbox.suites.folder.toolsets.interface import Toolset

TASK_FILE_FORMAT = 1
_KEYS = ("format", "workflow", "tags", "now", "rows", "steps", "states", "checks", "faults", "rubrics", "answers")


def read_task_fields(file: Path) -> dict[str, Node]:
    document = read_document(file)
    require_format(document, TASK_FILE_FORMAT)
    return document.fields(*_KEYS, required=["brief"])


def workflow_of(file: Path, parts: Mapping[str, Node]) -> str:
    return parts["workflow"].text() if "workflow" in parts else file.stem


def read_task(file: Path, toolset: Toolset) -> Task:
    """Read a task file and compute its expected state. A task with no steps is a draft, which can only be played."""
    parts = read_task_fields(file)
    setting = toolset.setting
    if "now" in parts and not setting.has_clock:
        raise parts["now"].error(
            "The server goes by its own clock. To tell the agent a time, give `now` in the suite too."
        )
    if "faults" in parts and setting.is_external:
        raise parts["faults"].error("Faults can be planned only for a domain's tools, and not for a server's.")
    if "answers" in parts and not setting.is_external:
        raise parts["answers"].error("Only a server asks the user questions of its own. Put this in the brief.")
    now = read_datetime(parts["now"], toolset.now) if "now" in parts else toolset.now
    typing = ValueReader(now.tzinfo if setting.has_clock else None)
    brief = _brief(parts["brief"])

    def listed(name: str) -> list[Node]:
        return [item for item in parts[name].items() if not item.is_blank] if name in parts else []

    steps = [_step(node, toolset, typing) for node in listed("steps")]
    names = [name for planned in steps for name in planned.step.creates]
    figures = [_figure(node, names) for node in listed("states")]
    stated = [Check(name="stated", parameters={"figures": figures})] if figures else []
    workers = dict(toolset.tools) | {tool.name: tool for tool in setting.user_tools}
    workers.pop(ASK_USER, None)  # A fault is planned for the user's tool itself.
    draft = Task(
        id=file.stem,
        workflow=workflow_of(file, parts),
        variant=file.stem,
        tags=sorted(set(read_texts(parts.get("tags")))),
        setting=setting,
        now=now,
        rows={},
        given={ANSWERS: read_answers(parts["answers"], toolset.tools)} if "answers" in parts else {},
        brief=brief,
        faults=[_fault(node, workers, typing) for node in listed("faults")],
        checks=[Check(name="state"), *(_check(node, setting.shapes, workers) for node in listed("checks")), *stated],
        rubrics=[Rubric(rule="", question=question) for question in read_texts(parts.get("rubrics"))],
        solution=Solution(steps=[], effects=[]),
    )
    rows = read_rows(parts.get("rows"), toolset.columns, typing.zone)
    return as_stored(
        run_sync(with_expected_state(draft, toolset, rows, _with_messages(steps, brief, figures), parts["brief"]))
    )


def _brief(node: Node) -> Brief:
    def lines(name: str) -> list[Line]:
        return [Line(text=text) for text in read_texts(parts.get(name))]

    if isinstance(node.value, str):
        parts = {"opening": node}
    else:
        parts = node.fields("facts", "stances", "correction", "later", required=["opening"])
    opening = parts["opening"].text().strip()
    if not opening:
        raise parts["opening"].refuse("the user must say something.")
    correction = parts["correction"].text().strip() if "correction" in parts else ""
    return Brief(
        opening=Line(text=opening),
        sheet=lines("facts"),
        stances=lines("stances"),
        correction=Line(text=correction) if correction else None,
        later=lines("later"),
    )


def _tool(node: Node, tools: Mapping[str, ToolSpec]) -> ToolSpec:
    if node.text() not in tools:
        raise node.error(unknown_name_message("tool", node.text(), tools))
    return tools[node.text()]


def _step(node: Node, toolset: Toolset, typing: ValueReader) -> SourceStep:
    if "say" in node.fields("say", "tool", "arguments", "error", "creates"):
        return SourceStep(Step(say=node.fields(required=["say"])["say"].text()), node)
    parts = node.fields("arguments", "error", "creates", required=["tool"])
    name = parts["tool"].text()
    if name in toolset.setting.user_actions:
        raise parts["tool"].error(
            f"{name} is the user's. Write `tool: {ASK_USER}`, with `{ACTION}: {name}` among its arguments."
        )
    tool = _tool(parts["tool"], toolset.tools)
    arguments = typing.read(parts["arguments"], tool.input_schema | {"type": "object"}) if "arguments" in parts else {}
    step = Step(
        tool=tool.name,
        arguments=arguments,
        error=read_flag(parts.get("error")),
        creates=read_texts(parts.get("creates")),
    )
    return SourceStep(step, node)


def _with_messages(steps: list[SourceStep], brief: Brief, figures: list[Json]) -> list[SourceStep]:
    """Add messages to steps that have only calls, so that the reference hears the user out and then states the amounts."""
    if not steps or any(planned.step.say for planned in steps):
        return steps
    shown = list(map(format_stated_value, figures))
    first = [SourceStep(Step(say="Please go on."), steps[0].node)] * (len(brief.turns()) - 1)
    last = Step(say=f"That is done: {'; '.join(shown)}." if shown else "That is done.")
    return [*first, *steps, SourceStep(last, steps[-1].node)]


def _figure(node: Node, new_rows: list[str]) -> Json:
    """Parse one item of `states`: a whole number, an id or an amount of money."""
    text = node.text().strip()
    if re.fullmatch(r"0|[1-9][0-9]{0,17}|[1-9][0-9]{0,2}(,[0-9]{3}){1,5}", text):
        return {"rule": None, "number": int(text.replace(",", ""))}
    if text in new_rows or re.fullmatch(r"[A-Za-z]{1,5}-[0-9]{3,}", text):
        return {"rule": None, "reference": text}
    try:
        amount = read_amount(text)
    except ValueError as error:
        raise node.refuse(str(error)) from None
    if amount is None:
        raise node.refuse(
            f"{text!r} must be an amount (12.50 or $12), a whole number, an id like RMA-1234, or a name in `creates`."
        )
    cents, mark = amount
    if mark:
        return {"rule": None, "cents": cents, "currency": mark}
    return {"rule": None, "cents": cents}


def _fault(node: Node, tools: Mapping[str, ToolSpec], typing: ValueReader) -> Fault:
    parts = node.fields("where", required=["tool", "committed"])
    tool = _tool(parts["tool"], tools)
    where = typing.read(parts["where"], tool.input_schema) if "where" in parts else {}
    return Fault(tool=tool.name, committed=read_flag(parts["committed"]), where=where)


def _check(node: Node, tables: Iterable[str], tools: Iterable[str]) -> Check:
    """Parse `name: {parameters}`. An unknown `table` or `tool` is refused, since the result could then never vary."""
    named = node.named(plugins.installed("check"), "check")
    if len(named) != 1:
        raise node.refuse("give each check an item of its own, as `- name: {parameter: value}`.")
    [(name, given)] = named.items()
    function = plugins.load("check", name)
    wanted = list(inspect.signature(function).parameters.values())[1:]
    parts = given.fields(*(p.name for p in wanted), required=[p.name for p in wanted if p.default is p.empty])
    hints = get_type_hints(function)
    schemas = {name: TypeAdapter(hints[name]).json_schema() if name in hints else {} for name in parts}
    schemas |= {"table": {"enum": list(tables)}, "tool": {"enum": list(tools)}}
    return Check(name=name, parameters={name: ValueReader().read(part, schemas[name]) for name, part in parts.items()})
