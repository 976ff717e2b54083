"""Reads a YAML or JSON file into nodes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import yaml

from thinkingbox.base.error_lists import ErrorCollector, LineError
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.text_files import MAX_DEPTH, read_text
from thinkingbox.base.parsing.yaml_pitfalls import truncation_problem
from thinkingbox.base.records.serialization import sanitize_json

SUFFIXES = (".yaml", ".yml", ".json")
MAX_VALUES = 200_000
"""The most values that a file may hold. What an alias stands for counts each time that it is used."""
_SHORT = 5_000
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}\[\]\n]|[^\s{}\[\],:]+')
_SPACES = re.compile(r"^[ \xa0]*(?:-[ \xa0]+)?(?:[\w-]+:[ \xa0]+)?", re.MULTILINE)
_LIBYAML_MAY_DIFFER = re.compile(r"[\t\ufeff]|(?<!\w)!|[|>][-+\d]*#|[\[{,]\s*\?")
"""Matches what PyYAML's two parsers may read differently: a tab, a byte order mark, a tag, `|#` and `[?`."""


def read_document(file: Path) -> Node:
    text = _SPACES.sub(lambda start: start[0].replace("\xa0", " "), read_text(file))  # As pasted from a web page.
    return _parse_short(file, text) if len(text) < _SHORT else _parse(file, text)


@lru_cache(maxsize=4096)
def _parse_short(file: Path, text: str) -> Node:
    """One command reads a task file several times: to list it, to find its rubrics and to build it."""
    return _parse(file, text)


def _parse(file: Path, text: str) -> Node:
    """The parser in Python decides what a file means and words its errors. The one in C is faster, and is tried first."""
    if yaml.__with_libyaml__ and not _LIBYAML_MAY_DIFFER.search(text):
        with suppress(InputError):
            return _parse_with(file, text, use_libyaml=True)
    return _parse_with(file, text, use_libyaml=False)


def _parse_with(file: Path, text: str, *, use_libyaml: bool) -> Node:
    errors = ErrorCollector()
    is_json = file.suffix.lower() == ".json"
    events = _json_events(file, text) if is_json else _yaml_events(file, text, errors, use_libyaml)
    tree = _TreeBuilder(file, events, errors)
    with errors:
        nodes = [tree.node(event, 1) for event in events]
    errors.raise_any()
    documents = [node for node in nodes if not node.is_blank]
    if len(documents) > 1:
        raise documents[1].error("A second document begins here, and a file holds one.")
    return documents[0] if documents else Node("", file, 1)


def _yaml_events(file: Path, text: str, errors: ErrorCollector, use_libyaml: bool) -> Iterator[yaml.Event]:
    """A value that YAML would truncate is kept in `errors`. Invalid YAML is raised, since nothing after it can be read."""
    try:
        opened: list[yaml.CollectionStartEvent] = []
        for event in yaml.parse(text, Loader=yaml.CSafeLoader if use_libyaml else yaml.SafeLoader):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                opened.pop()
            elif isinstance(event, yaml.ScalarEvent) and not event.style and event.end_mark:
                in_brackets = bool(opened and opened[-1].flow_style)
                if use_libyaml and in_brackets and "?" in event.value:
                    raise InputError("Only libyaml allows a question mark within brackets.")
                if problem := truncation_problem(event.value, text, event.end_mark.index, in_brackets):
                    errors.add(LineError(file, event.end_mark.line + 1, problem))
            if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent):
                yield event
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "end of stream" in str(error.problem) else error.problem_mark
        raise LineError(file, mark.line + 1 if mark else 1, _describe_problem(str(error.problem))) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise LineError(file, line, f"This line holds the control character U+{error.character:04X}.") from None


def _describe_problem(problem: str) -> str:
    if "'\\t'" in problem:
        return "YAML is indented with spaces, and this line has a tab."
    message = f"This is not valid YAML: {problem}."
    if re.search("mapping values|but got '[?:]'", problem):
        message += " Put quotes around text that holds a colon, or within brackets a comma or a question mark."
    elif re.search("but got '{'|<block end>, but found '<scalar>'", problem):
        message += " Put quotes around text that starts with a brace or a quote, or within brackets holds a brace."
    return message


def _json_events(file: Path, text: str) -> Iterator[yaml.Event]:
    """Yield YAML events for a JSON text, since PyYAML misreads some JSON and `json` gives no line numbers.

    A text that is nested too deeply for `json` fails in `_TreeBuilder`.
    """
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise LineError(file, error.lineno, f"This is not valid JSON: {error.msg}.") from None
    except RecursionError:
        pass
    line = 0
    for token in _JSON_TOKEN.findall(text):
        mark = yaml.Mark("", 0, line, 0, None, 0)
        if token == "\n":
            line += 1
        elif token in "{[":
            yield (yaml.MappingStartEvent if token == "{" else yaml.SequenceStartEvent)(None, None, True, mark)
        elif token in "}]":
            yield yaml.CollectionEndEvent(mark)
        elif token[0] == '"':
            yield yaml.ScalarEvent(None, None, (True, True), json.loads(token), mark, style='"')
        else:
            yield yaml.ScalarEvent(None, None, (True, True), token, mark)


class _TreeBuilder:
    def __init__(self, file: Path, events: Iterator[yaml.Event], errors: ErrorCollector) -> None:
        self._file = file
        self._events = events
        self._errors = errors
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        """The node of each anchor, with how many values it holds and how deep it goes."""
        self._values = self._deepest = 0

    def node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent)
        here = Node("", self._file, event.start_mark.line + 1 if event.start_mark else 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise here.error(f"Nothing is called &{event.anchor}. Put quotes around text that starts with *.")
            node, size, height = self._anchors[event.anchor]
            self._count(here, size, depth + height)
            return node
        tag = getattr(event, "tag", None)
        if tag not in (None, "tag:yaml.org,2002:str"):
            self._errors.add(
                here.error(f"The tag {tag} means nothing here. Put quotes around text that starts with !.")
            )
        before = self._values
        deepest = self._deepest
        self._deepest = 0
        self._count(here, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            if "\0" in event.value:
                raise here.error("This line holds the control character U+0000.")
            node = replace(here, value=sanitize_json(event.value), quoted=bool(event.style or tag))
        else:
            parts = list(self._children(depth + 1))
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            node = replace(here, value=_entries(parts, self._errors) if is_mapping else parts)
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - before, self._deepest - depth
        self._deepest = max(self._deepest, deepest)
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield self.node(event, depth)

    def _count(self, here: Node, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise here.error(f"The file is nested deeper than the limit of {MAX_DEPTH}.")
        if self._values > MAX_VALUES:
            raise here.error(f"The file holds more than the limit of {MAX_VALUES:,} values.")


def _entries(parts: list[Node], errors: ErrorCollector) -> dict[str, Node]:
    merged: dict[str, Node] = {}
    entries: dict[str, Node] = {}
    for key, node in zip(parts[::2], parts[1::2], strict=True):
        name = key.text()
        if name == "<<" and not key.quoted:
            merged = {name: item for source in reversed(node.items()) for name, item in source.entries().items()}
        elif name in entries:
            errors.add(key.error(f"{name} is given twice, first on line {entries[name].line}."))
        else:
            value = [replace(item, name=name) for item in node.value] if isinstance(node.value, list) else node.value
            entries[name] = replace(node, value=value, line=key.line, name=name)
    return merged | entries
