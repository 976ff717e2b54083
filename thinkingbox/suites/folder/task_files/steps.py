"""Reads a task file's reference solution: its steps, and the values that it states."""

import re
from collections.abc import Mapping
from dataclasses import replace

from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.parsing.numbers import read_amount
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader, read_flag, read_texts
from thinkingbox.base.records.brief import Brief
from thinkingbox.base.records.dual_control import ACTION, ASK_USER
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Check
from thinkingbox.base.text import format_stated_value
from thinkingbox.suites.folder.task_files.automatic_messages import first_messages, last_message
from thinkingbox.suites.folder.task_files.playback.call_playback import SourceStep
from thinkingbox.suites.folder.toolsets.interface import Toolset

STEP_KEYS = ("say", "tool", "arguments", "allow", "error", "creates")
_NO_CALL: dict[str, Node] = {}


def no_call(place: Node) -> Node:
    """Return a stand-in for the steps of an answer that only talks. `with_messages` puts its messages there."""
    return replace(place, value=_NO_CALL)


def read_tool(node: Node, tools: Mapping[str, ToolSpec]) -> ToolSpec:
    if node.text() not in tools:
        raise node.error(unknown_name_message("tool", node.text(), tools))
    return tools[node.text()]


def read_step(node: Node, toolset: Toolset, typing: ValueReader) -> SourceStep:
    if node.value is _NO_CALL:
        return SourceStep(Step(), node)
    if "say" in node.fields(*STEP_KEYS):
        return SourceStep(Step(say=node.fields(required=["say"])["say"].text()), node)
    parts = node.fields("arguments", "allow", "error", "creates", required=["tool"])
    name = parts["tool"].text()
    if name in toolset.setting.user_actions:
        raise parts["tool"].error(
            f"{name} is the user's. Write `tool: {ASK_USER}`, with `{ACTION}: {name}` among its arguments."
        )
    tool = read_tool(parts["tool"], toolset.tools)
    arguments = typing.read(parts["arguments"], tool.input_schema | {"type": "object"}) if "arguments" in parts else {}
    step = Step(
        tool=tool.name,
        arguments=arguments,
        error=read_flag(parts.get("error")),
        creates=read_texts(parts.get("creates")),
    )
    return SourceStep(step, node)


def with_messages(steps: list[SourceStep], brief: Brief, figures: list[Json], checks: list[Check]) -> list[SourceStep]:
    """Add messages to steps that have only calls, so that the reference hears the user out and then states the amounts."""
    if not steps or any(planned.step.say for planned in steps):
        return steps
    shown = list(map(format_stated_value, figures))
    first = [SourceStep(Step(say=text), steps[0].node) for text in first_messages(brief, checks)]
    last = Step(say=last_message(shown, checks))
    calls = [planned for planned in steps if planned.step.tool]
    return [*first, *calls, SourceStep(last, steps[-1].node)]


def read_stated_value(node: Node, new_rows: list[str]) -> Json:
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
