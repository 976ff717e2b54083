"""Reads a task file's `wrong`: solutions that must fail, with which `validate` tests the task's checks."""

from collections.abc import Sequence

from thinkingbox.base.error_lists import read_each
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.suites.folder.task_files.lists import listed
from thinkingbox.suites.folder.task_files.playback.call_playback import SourceStep
from thinkingbox.suites.folder.task_files.steps import STEP_KEYS, read_step
from thinkingbox.suites.folder.toolsets.interface import Toolset


def read_wrong_examples(items: Sequence[Node], toolset: Toolset, typing: ValueReader) -> list[list[SourceStep]]:
    def read_wrong_step(node: Node) -> SourceStep:
        parts = node.fields(*STEP_KEYS)
        if "allow" in parts:
            raise parts["allow"].refuse(
                "this is for a right answer. Under `wrong`, give each value an example of its own."
            )
        return read_step(node, toolset, typing)

    def read_example(node: Node) -> list[SourceStep]:
        steps = listed(node.fields(required=["steps"])["steps"])
        if not steps:
            raise node.refuse("give the steps of a solution that must fail.")
        return read_each(read_wrong_step, steps)

    return read_each(read_example, items)


def wrong_examples_as_written(task: Task) -> list[Json]:
    return [{"steps": [step.plain() for step in steps]} for steps in task.wrong_examples]
