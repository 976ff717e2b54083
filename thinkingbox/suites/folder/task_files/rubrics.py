"""Reads a task file's questions for the judge."""

from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import read_texts
from thinkingbox.base.records.task import Rubric


def read_rubrics(node: Node | None) -> list[Rubric]:
    return [Rubric(rule="", question=question) for question in read_texts(node)]
