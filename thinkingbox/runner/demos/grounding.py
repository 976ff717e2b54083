"""Checks that a demonstration uses nothing before the conversation has shown it."""

import json
import re
from collections.abc import Collection, Iterator, Sequence

from thinkingbox.base.records.events import SEARCH_POLICY, Event, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.domain.live.links import ids_in
from thinkingbox.domain.sandbox.live.tables import ROW_ID
from thinkingbox.domain.sandbox.policy import RULE_ID
from thinkingbox.domain.sandbox.sandbox import Sandbox

_FILTERED_COLUMN = re.compile(r"^\w+ *[!<=>]+")
_WORD = re.compile(r"[^\W_]+")
_LINKING_WORDS = frozenset(
    "a about after an and at been before by for from have in into is of on or that the their they to when who with".split()
)


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def keywords_in(text: str) -> list[str]:
    """Return the words of a text without those that only link others, and so give nothing away."""
    return [word for word in words_in(text) if word not in _LINKING_WORDS]


class Shown:
    """All that an agent has been shown: its instructions and tools, the user's messages and the results of its calls."""

    def __init__(self, instructions: str, tools: Sequence[ToolSpec]) -> None:
        self._instructions = instructions
        self._texts: list[str] = []
        self.ids: set[str] = set()
        """The ids of rows and of rules."""
        self.words_of_case: set[str] = set()
        """The words that the user and the records have used. Those of the instructions and the policy are left out."""
        self.said_by_user = ""
        """The words of the user's messages, in order, with a space before each."""
        self._add_text(instructions)
        self._add_text(json.dumps([tool.plain() for tool in tools], ensure_ascii=False))

    def add(self, event: Event) -> None:
        """Take note of what an event shows. The agent's own messages show it nothing."""
        if event.actor == "user" or event.tool:
            self._add_text(event.text)
            if event.tool != SEARCH_POLICY:
                self.words_of_case.update(words_in(event.text))
            if not event.tool:
                self.said_by_user += "".join(f" {word}" for word in words_in(event.text))

    def has(self, text: str) -> bool:
        """Tell whether this very text has been shown, as it stands or inside JSON."""
        forms = {text.casefold(), json.dumps(text, ensure_ascii=False)[1:-1].casefold()}
        return any(form in shown for shown in reversed(self._texts) for form in forms)

    def new_in_query(self, query: str, sections: Collection[str]) -> list[str]:
        """Return what a search gives away. It may name a listed section, rules that were cited, or words of the case."""
        if query in sections and query in self._instructions:
            return []
        new_ids = [rule_id for rule_id in RULE_ID.findall(query) if rule_id not in self.ids]
        return new_ids + [word for word in keywords_in(RULE_ID.sub(" ", query)) if word not in self.words_of_case]

    def _add_text(self, text: str) -> None:
        self._texts.append(text.casefold())
        self.ids.update(ids_in(text), RULE_ID.findall(text))


def foreknowledge(sandbox: Sandbox, instructions: str, tools: Sequence[ToolSpec], events: Sequence[Event]) -> list[str]:
    """Describe each use of an id, a name, a code or a search word that nothing before it has shown.

    Numbers and dates are not traced, since an agent works them out.
    """
    shown = Shown(instructions, tools)
    problems = []
    for event in events:
        if event.actor == "agent":
            user = event.tool or "A message"
            problems += [f"{user} uses {new!r}, which nothing has shown." for new in _new_in(event, sandbox, shown)]
        shown.add(event)
    return problems


def _new_in(event: Event, sandbox: Sandbox, shown: Shown) -> Iterator[str]:
    used = event.arguments if event.tool else event.text
    yield from (row_id for row_id in ids_in(used) if row_id not in shown.ids)
    if not (event.tool and isinstance(event.arguments, dict) and event.arguments):
        return
    if event.tool == SEARCH_POLICY:
        yield from shown.new_in_query(event.arguments["query"], {rule.section for rule in sandbox.rules.values()})
        return
    for text in _names_and_codes(sandbox, event.tool, event.arguments):
        if not ids_in(text) and not shown.has(text):
            yield text


def _names_and_codes(sandbox: Sandbox, name: str, sent: Json) -> Iterator[str]:
    """Yield the texts among a call's arguments, other than dates, listed choices and what the agent writes in its own words."""
    tool, arguments = sandbox.resolve(name, sent)
    for argument, value in arguments.items():
        schema = tool.spec.input_schema["properties"][argument]
        if {"enum", "format"} & schema.get("items", schema).keys():
            continue
        texts = [text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)]
        if tool.grading[argument].compare != "free":
            yield from texts
        elif not tool.spec.writes:  # These are the words or the filters of a search.
            sought = " ".join(_FILTERED_COLUMN.sub("", ROW_ID.sub("", text)) for text in texts)
            yield from filter(str.isalpha, words_in(sought))
