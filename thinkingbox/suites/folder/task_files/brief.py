"""Reads what the user says in a task file, and writes it back."""

from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import read_flag, read_texts
from thinkingbox.base.records.brief import Brief, Line, Reply
from thinkingbox.base.records.serialization import Json
from thinkingbox.grading.messages.phrases import comparable_words
from thinkingbox.suites.folder.task_files.lists import listed

_KEYS_THAT_MAKE_TURNS = ("facts", "stances", "correction", "later")


def read_brief(node: Node) -> Brief:
    def lines(name: str) -> list[Line]:
        return [Line(text=text) for text in read_texts(parts.get(name))]

    if isinstance(node.value, str):
        parts = {"opening": node}
    else:
        parts = node.fields(*_KEYS_THAT_MAKE_TURNS, "turns", "reply", "replies", "leaves", required=["opening"])
    for name in _KEYS_THAT_MAKE_TURNS:
        if lines("turns") and lines(name):
            raise parts[name].refuse("`turns` gives all the user's messages, in order. Put this in one of them.")
    correction = parts["correction"].text().strip() if "correction" in parts else ""
    return Brief(
        opening=Line(text=_read_message(parts["opening"])),
        sheet=lines("facts"),
        stances=lines("stances"),
        correction=Line(text=correction) if correction else None,
        later=lines("later"),
        script=[Line(text=_read_message(item)) for item in listed(parts.get("turns"))],
        replies=[_read_reply(item) for item in listed(parts.get("replies"))],
        standing_reply=_read_standing_reply(parts["reply"]) if "reply" in parts else "",
        leaves="leaves" in parts and read_flag(parts["leaves"]),
    )


def brief_as_written(brief: Brief) -> Json:
    """Return the mapping that `read_brief` reads as this brief."""
    parts = {
        "opening": brief.opening.text,
        "facts": [line.text for line in brief.sheet],
        "stances": [line.text for line in brief.stances],
        "correction": brief.correction.text if brief.correction else None,
        "later": [line.text for line in brief.later],
        "turns": [line.text for line in brief.script],
        "replies": [reply.plain() for reply in brief.replies],
        "reply": brief.standing_reply,
        "leaves": brief.leaves,
    }
    return {name: part for name, part in parts.items() if part}


def read_phrases(node: Node) -> list[str]:
    """Read a phrase, or a list of phrases of which any one will do."""
    items = listed(node)
    if not items:
        raise node.refuse("give a phrase.")
    return list(map(read_phrase, items))


def read_phrase(node: Node) -> str:
    if not comparable_words(node.text()):
        raise node.refuse(f"{node.text()!r} has nothing to look for, since spacing, quotes and emphasis are ignored.")
    return node.text().strip()


def _read_message(node: Node) -> str:
    text = node.text().strip()
    if not text:
        raise node.refuse("the user must say something.")
    return text


def _read_standing_reply(node: Node) -> str:
    if not isinstance(node.value, str):
        raise node.refuse(
            "this must be one message. Use `turns` for several, or `replies` for `{when: ..., say: ...}`."
        )
    return _read_message(node)


def _read_reply(node: Node) -> Reply:
    if not isinstance(node.value, dict):
        raise node.refuse("write each as `{when: PHRASE, say: TEXT}`. For one answer to everything, use `reply`.")
    parts = node.fields(required=["when", "say"])
    return Reply(when=read_phrases(parts["when"]), say=_read_message(parts["say"]))
