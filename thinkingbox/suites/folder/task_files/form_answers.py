"""Reads a task file's `answers`: what the user enters in the forms that a server shows."""

from collections.abc import Collection

from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import read_flag
from thinkingbox.base.records.serialization import Json


def read_answers(node: Node | None, tools: Collection[str]) -> list[Json]:
    return [_answer(item, tools) for item in node.items()] if node else []


def _answer(node: Node, tools: Collection[str]) -> Json:
    parts = node.fields("tool", "asked", "give", "decline")
    if ("give" in parts) == read_flag(parts.get("decline")):
        raise node.refuse("an answer has either `give: {FIELD: VALUE}` or `decline: true`.")
    if "tool" in parts and parts["tool"].text() not in tools:
        raise parts["tool"].error(unknown_name_message("tool", parts["tool"].text(), tools))
    answer: Json = {name: parts[name].text() for name in ("tool", "asked") if name in parts}
    if "give" in parts:
        answer["give"] = {
            field: [item.text() for item in value.value] if isinstance(value.value, list) else value.text()
            for field, value in parts["give"].entries().items()
        }
    return answer
