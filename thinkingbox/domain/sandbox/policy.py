"""Parses a policy: a Markdown template of named rules, whose placeholders the policy parameters fill.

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
from thinkingbox.base.text import fill_template, join_text, placeholders

F = TypeVar("F", int, str)

RULE_ID = re.compile(r"\b[A-Z]{2,5}-\d{1,2}\b", re.ASCII)
_SOFT_BREAK = re.compile(r"(?<!\n)\n(?![\n|]|- |\d+\. ) *")
_RULE_HEADING = re.compile(r"[\[(]?([A-Z]{2,5}-[0-9]{1,2})(?:$| |[\])]?[:：.、)\]\u2013\u2014](?![0-9]) ?)(.*)")
_EMPHASIZED_ID = re.compile(r"^(\*{1,2}|__?|`)(.+?)\1")
_ASKED = re.compile(r"<!--\s*asked\s*[:：](.*?)-->", re.DOTALL | re.IGNORECASE)


def figure(public: F, *others: F) -> F:
    """Declare a policy parameter: its public value, then the values that private twins and training tasks may draw."""
    return field(default=public, metadata={"others": others})


@dataclass(frozen=True)
class Terms:
    """The base class of a domain's policy parameters. The policy's text and the procedure both read them from here.

    @dataclass(frozen=True)
    class ShopTerms(Terms):
        late_after_days: int = figure(5, 4, 7)
    """

    def draw(self, random: Random) -> Self:
        """Return these terms with a random one of its other values for each parameter that has any."""
        drawn: dict[str, Any] = {
            item.name: random.choice(item.metadata["others"]) for item in fields(self) if item.metadata.get("others")
        }
        return replace(self, **drawn)


@dataclass(frozen=True)
class RuleTemplate:
    """A rule of the policy, with its placeholders not yet filled."""

    id: str
    section: str
    title: str
    text: str
    questions: tuple[str, ...]
    """The questions in the rule's `asked:` comments."""
    is_introduction: bool = False
    """Whether this is text outside any rule: above the first heading, or right under the title or a section's heading."""

    @property
    def figures(self) -> list[str]:
        """The names of the policy parameters that the text uses."""
        return placeholders(self.text)

    def render(self, terms: Terms, phrases: Phrases = ENGLISH) -> Rule:
        return Rule(
            id=self.id, section=self.section, title=self.title, text=fill_template(self.text, vars(terms), phrases)
        )


def parse_policy(markdown: str) -> dict[str, RuleTemplate]:
    """Return a policy's introductions and then its rules, by id. An introduction gets an id such as INTRO-1."""
    try:
        parts = sections_of(without_comments(markdown.replace("\xa0", " "), keep=_ASKED))
    except ValueError as error:
        raise AuthoringError(str(error)) from None
    rules: dict[str, RuleTemplate] = {}
    text_outside_rules: list[tuple[str, str]] = []
    section = ""
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        heading = _ASKED.sub("", part.heading).strip()
        text = join_text(_SOFT_BREAK.split(_ASKED.sub("", part.body).strip()))
        rule_heading = _RULE_HEADING.fullmatch(_EMPHASIZED_ID.sub(r"\2", " ".join(heading.split())))
        if rule_heading and _is_rule(part, following):
            rule_id, title = rule_heading.groups()
            if rule_id in rules:
                raise AuthoringError(f"Two rules have the id {rule_id}.")
            questions = tuple(" ".join(question.split()) for question in _ASKED.findall(part.heading + part.body))
            rules[rule_id] = RuleTemplate(rule_id, section, title, text, questions)
        elif part.level == 3:
            raise AuthoringError(f"The heading {heading!r} must start with an id such as DEL-3.")
        else:
            section = heading
            if introduction := without_dividers(_ASKED.sub("", part.body)):
                text_outside_rules.append((section, join_text(_SOFT_BREAK.split(introduction))))
    if not rules:
        raise AuthoringError("The policy has no rules. Each starts with a heading such as `### DEL-3 Late parcels`.")
    free_ids = (f"INTRO-{number}" for number in count(1) if f"INTRO-{number}" not in rules)
    introductions = {
        free_id: RuleTemplate(free_id, heading, heading, text, (), is_introduction=True)
        for (heading, text), free_id in zip(text_outside_rules, free_ids, strict=False)
    }
    return introductions | rules


def _is_rule(part: Section, following: Section | None) -> bool:
    """Return whether a heading with an id is a rule.

    One above level 3 is a section if it has no text or has lower headings under it, as `## COVID-19 refunds` may.
    """
    if part.level == 3:
        return True
    return bool(part.body.strip()) and (following is None or following.level <= part.level)
