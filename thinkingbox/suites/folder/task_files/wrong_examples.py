"""Reads a task file's `wrong`: solutions that must fail, with which `validate` tests the task's checks."""

from collections.abc import Sequence

from thinkingbox.base.error_lists import read_each
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.suites.folder.task_files.call_playback import SourceStep
from thinkingbox.suites.folder.task_files.steps import read_step
from thinkingbox.suites.folder.toolsets.interface import Toolset


def read_wrong_examples(items: Sequence[Node], toolset: Toolset, typing: ValueReader) -> list[list[SourceStep]]:
    def read_example(node: Node) -> list[SourceStep]:
        steps = [item for item in node.fields(required=["steps"])["steps"].items() if not item.is_blank]
        if not steps:
            raise node.refuse("give the steps of a solution that must fail.")
        return read_each(lambda step: read_step(step, toolset, typing), steps)

    return read_each(read_example, items)


def wrong_examples_as_written(task: Task) -> list[Json]:
    return [{"steps": [step.plain() for step in steps]} for steps in task.wrong_examples]
