"""A policy: a Markdown template of named rules, and the figures that fill it.

# Title
An introduction, which the agent is given with its instructions.

## Section
### DEL-3 Title of the rule
<!-- asked: a question that a clerk would search for; it is not indexed -->
A parcel is late after {late_after_days} days.
"""

import re
from dataclasses import dataclass, field, fields, replace
from itertools import count
from random import Random
from typing import Any, Self, TypeVar

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.languages import ENGLISH, Phrases
from thinkingbox.base.parsing.markdown import Section, sections_of, without_comments, without_dividers
from thinkingbox.base.records.task import Rule
from thinkingbox.base.text import fill, joined, placeholders

F = TypeVar("F", int, str)

RULE_ID = re.compile(r"\b[A-Z]{2,5}-\d{1,2}\b", re.ASCII)
_SOFT_BREAK = re.compile(r"(?<!\n)\n(?![\n|]|- |\d+\. ) *")
_RULE_HEADING = re.compile(r"[\[(]?([A-Z]{2,5}-[0-9]{1,2})(?:$| |[\])]?[:：.、)\]\u2013\u2014](?![0-9]) ?)(.*)")
_EMPHASIZED_ID = re.compile(r"^(\*{1,2}|__?|`)(.+?)\1")
_ASKED = re.compile(r"<!--\s*asked\s*[:：](.*?)-->", re.DOTALL | re.IGNORECASE)


def figure(public: F, *others: F) -> F:
    """A policy figure: its value in the public tasks, then the values that it may take in fresh ones."""
    return field(default=public, metadata={"others": others})


@dataclass(frozen=True)
class Terms:
    """A domain's policy figures. The policy text and the procedure both read them from here."""

    def draw(self, random: Random) -> Self:
        """Other figures than the public ones, wherever the domain offers any."""
        drawn: dict[str, Any] = {
            item.name: random.choice(item.metadata["others"]) for item in fields(self) if item.metadata.get("others")
        }
        return replace(self, **drawn)


@dataclass(frozen=True)
class RuleTemplate:
    id: str
    section: str
    title: str
    text: str
    questions: tuple[str, ...]
    is_introduction: bool = False
    """It is text in no rule: above the first heading, or right under the title or a section's heading."""

    @property
    def figures(self) -> list[str]:
        return placeholders(self.text)

    def render(self, terms: Terms, phrases: Phrases = ENGLISH) -> Rule:
        return Rule(id=self.id, section=self.section, title=self.title, text=fill(self.text, vars(terms), phrases))


def parse_policy(markdown: str) -> dict[str, RuleTemplate]:
    """The introductions and then the rules, by their ids. An introduction gets an id such as INTRO-1."""
    try:
        parts = sections_of(without_comments(markdown.replace("\xa0", " "), keep=_ASKED))
    except ValueError as error:
        raise AuthoringError(str(error)) from None
    rules: dict[str, RuleTemplate] = {}
    loose: list[tuple[str, str]] = []
    section = ""
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        heading = _ASKED.sub("", part.heading).strip()
        text = joined(_SOFT_BREAK.split(_ASKED.sub("", part.body).strip()))
        named = _RULE_HEADING.fullmatch(_EMPHASIZED_ID.sub(r"\2", " ".join(heading.split())))
        if named and _is_rule(part, following):
            rule_id, title = named.groups()
            if rule_id in rules:
                raise AuthoringError(f"Two rules have the id {rule_id}.")
            questions = tuple(" ".join(question.split()) for question in _ASKED.findall(part.heading + part.body))
            rules[rule_id] = RuleTemplate(rule_id, section, title, text, questions)
        elif part.level == 3:
            raise AuthoringError(f"The heading {heading!r} must start with an id such as DEL-3.")
        else:
            section = heading
            if introduction := without_dividers(_ASKED.sub("", part.body)):
                loose.append((section, joined(_SOFT_BREAK.split(introduction))))
    if not rules:
        raise AuthoringError("The policy has no rules. Each starts with a heading such as `### DEL-3 Late parcels`.")
    free_ids = (f"INTRO-{number}" for number in count(1) if f"INTRO-{number}" not in rules)
    introductions = {
        free: RuleTemplate(free, heading, heading, text, (), is_introduction=True)
        for (heading, text), free in zip(loose, free_ids, strict=False)
    }
    return introductions | rules


def _is_rule(part: Section, following: Section | None) -> bool:
    """A higher heading with an id is a rule too, unless it has lower ones under it, as `## COVID-19 refunds` may."""
    if part.level == 3:
        return True
    return bool(part.body.strip()) and (following is None or following.level <= part.level)
