"""Reads what the user says in a task file."""

from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import read_texts
from thinkingbox.base.records.task import Brief, Line


def read_brief(node: Node) -> Brief:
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
