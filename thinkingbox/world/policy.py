"""A policy: a Markdown template of named rules, and the figures that fill it.

## Section
### DEL-3 Title of the rule
<!-- asked: a question that a clerk would search for; it is not indexed -->
A parcel is late after {late_after_days} days.
"""

import re
from dataclasses import dataclass, field, fields, replace
from random import Random
from typing import Any, Self, TypeVar

from thinkingbox.errors import AuthoringError
from thinkingbox.languages import ENGLISH, Phrases
from thinkingbox.records.task import Rule
from thinkingbox.wording import fill, joined, placeholders

F = TypeVar("F", int, str)

RULE_ID = re.compile(r"\b[A-Z]{2,5}-\d{1,2}\b", re.ASCII)
_SOFT_BREAK = re.compile(r"(?<!\n)\n(?![\n|]|- |\d+\. ) *")
_HEADING = re.compile(r"^(#{1,3})[^\S\n]+(.*)$", re.MULTILINE)
_ASKED = re.compile(r"<!--\s*asked[:：](.*?)-->", re.DOTALL)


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

    @property
    def figures(self) -> list[str]:
        return placeholders(self.text)

    def render(self, terms: Terms, phrases: Phrases = ENGLISH) -> Rule:
        return Rule(id=self.id, section=self.section, title=self.title, text=fill(self.text, vars(terms), phrases))


def parse_policy(markdown: str) -> dict[str, RuleTemplate]:
    rules: dict[str, RuleTemplate] = {}
    section = ""
    _, *parts = _HEADING.split(markdown.replace("\xa0", " "))
    for level, heading, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if level != "###":
            if body.strip():
                raise AuthoringError(f"The text under {heading!r} is in no rule, so no agent could find it.")
            section = heading.strip()
            continue
        rule_id, _, title = " ".join(heading.split()).partition(" ")
        if not RULE_ID.fullmatch(rule_id):
            raise AuthoringError(f"The heading {heading!r} must start with an id such as DEL-3, and then a space.")
        if rule_id in rules:
            raise AuthoringError(f"Two rules have the id {rule_id}.")
        questions = tuple(" ".join(question.split()) for question in _ASKED.findall(body))
        text = joined(_SOFT_BREAK.split(_ASKED.sub("", body).strip()))
        rules[rule_id] = RuleTemplate(rule_id, section, title, text, questions)
    if not rules:
        raise AuthoringError("The policy has no rules. Each starts with a heading such as `### DEL-3 Late parcels`.")
    return rules
