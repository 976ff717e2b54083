"""Reads a task file: its starting rows, its brief and its reference calls."""

from collections.abc import Mapping
from pathlib import Path

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.parsing.starting_rows import read_rows
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader, read_flag, read_texts, require_format
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.base.records.dual_control import ASK_USER
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.task import Check, Fault, Solution, Task
from thinkingbox.domain.generation.build_task import as_stored
from thinkingbox.episode.backends.external.elicitation import ANSWERS
from thinkingbox.suites.folder.manifest import read_datetime
from thinkingbox.suites.folder.task_files.brief import read_brief
from thinkingbox.suites.folder.task_files.checks import read_check
from thinkingbox.suites.folder.task_files.expected_state import with_expected_state
from thinkingbox.suites.folder.task_files.form_answers import read_answers
from thinkingbox.suites.folder.task_files.rubrics import read_rubrics
from thinkingbox.suites.folder.task_files.steps import read_stated_value, read_step, read_tool, with_messages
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
    brief = read_brief(parts["brief"])

    def listed(name: str) -> list[Node]:
        return [item for item in parts[name].items() if not item.is_blank] if name in parts else []

    steps = [read_step(node, toolset, typing) for node in listed("steps")]
    names = [name for planned in steps for name in planned.step.creates]
    figures = [read_stated_value(node, names) for node in listed("states")]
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
        checks=[
            Check(name="state"),
            *(read_check(node, setting.shapes, workers) for node in listed("checks")),
            *stated,
        ],
        rubrics=read_rubrics(parts.get("rubrics")),
        solution=Solution(steps=[], effects=[]),
    )
    rows = read_rows(parts.get("rows"), toolset.columns, typing.zone)
    return as_stored(
        run_sync(with_expected_state(draft, toolset, rows, with_messages(steps, brief, figures), parts["brief"]))
    )


def _fault(node: Node, tools: Mapping[str, ToolSpec], typing: ValueReader) -> Fault:
    parts = node.fields("where", required=["tool", "committed"])
    tool = read_tool(parts["tool"], tools)
    where = typing.read(parts["where"], tool.input_schema) if "where" in parts else {}
    return Fault(tool=tool.name, committed=read_flag(parts["committed"]), where=where)
