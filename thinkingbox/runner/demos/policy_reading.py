"""Searches the policy for each rule before a demonstration relies on it, with queries that an agent could think of."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

from thinkingbox.base.records.events import SEARCH_POLICY
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Rule
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.sandbox.policy_search import policy_index
from thinkingbox.runner.demos.grounding import keywords_in, words_in
from thinkingbox.runner.demos.player import NotDemonstrated, Player
from thinkingbox.runner.demos.tracing import Trace

_MOST_RULES_BY_KEYWORDS = 2
"""A section from which more rules than this are needed is read whole."""
_KEYWORDS_IN_A_QUERY = range(2, 5)
_SHORTEST_KEYWORD = 4
_ARTICLE = re.compile(r"^(a|an|the) ")


class PolicyReader:
    def __init__(self, player: Player, domain: Domain, trace: Trace) -> None:
        self._player = player
        self._figures = {rule.id: rule.figures for rule in domain.sandbox.rules.values()}
        self._read_first = domain.demos.read_first
        self._trace = trace
        self._rules = player.task.setting.rules
        self._index = policy_index(tuple(player.task.setting.policy))
        self._in_view = {rule.id for rule in self._rules.values() if rule.text in player.task.setting.role}
        self._searched: set[str] = set()
        """The rules that searches have shown."""
        self._consulted = {rule for rules in trace.rules.values() for rule in rules}
        for name in {name for names in trace.parameters.values() for name in names}:
            if len(stating := self._stating(name)) == 1:
                self._consulted.add(stating[0].id)
        self._whole_sections = {name for step in trace.steps for name in self._sections_before(step)}

    async def prepare(self, position: int) -> None:
        """Bring into view whatever the step at this position relies on."""
        step = self._trace.steps[position]
        for rule_id in self._trace.rules[position]:
            await self._read_one_of([self._rules[rule_id]])
        for name in self._trace.parameters[position]:
            await self._read_one_of(self._stating(name))
        for section in self._sections_before(step):
            for rule in self._section(section):
                await self._read_one_of([rule])
        for code in self._codes_in(step):
            await self._read_one_of([rule for rule in self._rules.values() if f"`{code}`" in rule.text])

    def _stating(self, parameter: str) -> list[Rule]:
        return [self._rules[rule_id] for rule_id, figures in self._figures.items() if parameter in figures]

    def _sections_before(self, step: Step) -> list[str]:
        return [section for section, tools in self._read_first.items() if step.call[0] in tools]

    def _section(self, name: str) -> list[Rule]:
        return [rule for rule in self._rules.values() if rule.section == name]

    def _codes_in(self, step: Step) -> Iterator[str]:
        """Yield the listed choices that a write makes, such as its reason. A rule says which to use."""
        for tool in self._player.tools:
            if tool.name == step.tool and tool.writes:
                properties = tool.input_schema["properties"]
                yield from (value for name, value in step.arguments.items() if "enum" in properties[name])

    async def _read_one_of(self, rules: list[Rule]) -> None:
        """Search for one of these rules, unless there are none or one is in view."""
        if not rules or any(rule.id in self._in_view for rule in rules):
            return
        rule = max(rules, key=lambda each: (each.id in self._consulted, len(self._needed_from(each.section))))
        event = await self._player.take(Step(tool=SEARCH_POLICY, arguments={"query": self._query_for(rule)}))
        found = {each["id"] for each in json.loads(event.text)["rules"]}
        if rule.id not in found:
            raise NotDemonstrated(f"No search that an agent could think of finds {rule.id}.")
        self._searched |= found
        self._in_view |= found

    def _needed_from(self, section: str) -> list[str]:
        return [rule.id for rule in self._section(section) if rule.id in self._consulted - self._in_view]

    def _query_for(self, rule: Rule) -> str:
        """Follow a cross-reference, search for words of the case, or else read the rule's section."""
        needed = self._needed_from(rule.section)
        is_begun = any(other.id in self._searched for other in self._section(rule.section))
        is_wanted_whole = rule.section in self._whole_sections
        if is_wanted_whole or (len(needed) > _MOST_RULES_BY_KEYWORDS and not is_begun):
            return rule.section
        if rule.id in self._player.shown.ids:
            return " ".join(self._cited_with(rule))
        if len(needed) <= _MOST_RULES_BY_KEYWORDS:
            for phrase in self._phrases_for(rule):
                if rule in self._index.search(phrase):
                    return phrase
        return rule.section

    def _cited_with(self, rule: Rule) -> list[str]:
        """Return a rule's id, with those of the other unread rules that are needed and whose ids have been shown."""
        others = [other for other in self._needed_from(rule.section) if other in self._player.shown.ids]
        return list(dict.fromkeys([rule.id, *others]))

    def _phrases_for(self, rule: Rule) -> Iterator[str]:
        """Yield the phrases of a rule's title that the case suggests, since scattered words of it read as nonsense.

        One is the subject of the title, if the user or the records have used its words. Another is two words that the
        user has said together. The rule's test questions would not do: they may state what has not happened here.
        """
        shown = self._player.shown
        subject = re.split(r"[:?]|, and ", rule.title.casefold())[0]
        keywords = keywords_in(subject)
        if len(keywords) in _KEYWORDS_IN_A_QUERY and shown.words_of_case.issuperset(keywords):
            yield _ARTICLE.sub("", subject)
        for pair in pairwise(words_in(rule.title)):
            phrase = " ".join(pair)
            is_telling = min(map(len, pair)) >= _SHORTEST_KEYWORD and keywords_in(phrase) == list(pair)
            if is_telling and f" {phrase} " in f"{shown.said_by_user} ":
                yield phrase
