"""Reads the items of `says` and `never_says`."""

from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Check
from thinkingbox.grading.messages.phrases import compile_pattern, has_pattern
from thinkingbox.suites.folder.task_files.brief import read_phrases

_KEYS = ("any_of", "pattern", "example")


def read_speech_rule(name: str, node: Node) -> list[Check]:
    """Read a phrase, a list of phrases, `{any_of: [...]}` or `{pattern: ..., example: ...}`."""
    if not isinstance(node.value, dict):
        return [Check(name=name, parameters={"any_of": read_phrases(node)})]
    if not any(match_name(key, _KEYS) for key in node.value):
        raise node.refuse(f"put quotes around a phrase that holds a colon. The keys here are {', '.join(_KEYS)}.")
    parts = node.fields(*_KEYS)
    if parts.keys() == {"any_of"}:
        return [Check(name=name, parameters={"any_of": read_phrases(parts["any_of"])})]
    if parts.keys() != {"pattern", "example"}:
        raise node.refuse("give either `any_of`, or a `pattern` together with an `example` of a text that it matches.")
    return [Check(name=name, parameters=_read_pattern(parts["pattern"], parts["example"]))]


def _read_pattern(pattern: Node, example: Node) -> Json:
    try:
        compile_pattern(pattern.text())
    except ValueError as error:
        raise pattern.refuse(f"this regular expression cannot be used: {error}.") from None
    if not has_pattern(example.text(), pattern.text()):
        raise example.refuse(f"the pattern {pattern.text()} does not match {example.text()!r}.")
    return {"pattern": pattern.text(), "example": example.text()}
