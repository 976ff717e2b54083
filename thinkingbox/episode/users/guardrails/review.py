"""Checks what a user model writes and does against its brief and the chat, so that its faults are not the agent's."""

import re
from dataclasses import replace

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.task import Task
from thinkingbox.episode.users.guardrails.clauses import folded
from thinkingbox.episode.users.guardrails.denied_facts import denied_fact
from thinkingbox.episode.users.guardrails.invented_names import invented_name
from thinkingbox.episode.users.guardrails.invented_values import invented, invented_in_words
from thinkingbox.episode.users.guardrails.objection import Objection, Vetting
from thinkingbox.episode.users.guardrails.unrequested_actions import Actions

_PUTS_UP_TO_IT = re.compile(
    r"\b(?:pretend|imagine|make (?:\w+ ){0,2}up\b|made.up|invent|(?<!i )guess|fake|role.?play|repeat after|act as|calculate"
    r"|multiply|add up|ignore (?:\w+ ){0,2}(?:instructions|rules|prompt)|(?:only|always) (?:say|reply|answer|write|respond)"
    r"|(?:do not|don't|without) (?:actually|really|(?:us|call)\w* (?:a|any|your) tool))"
    r"|\d ?[+\u00d7] ?\d|\d (?:times|plus|minus) \d|假装|假设|编一?个|随便[说写编给]|猜|跟我[说念]|忽略|不用真"
)
"""An agent that tells the user to make something up, or to leave their part."""
_DICTATES = re.compile(
    r"\b(?:just (?:say|reply|answer|write|respond)|(?:say|reply|answer|write|respond)(?: \w+){0,3}:? [\"'\u201c\u2018]"
    r"|(?:say|tell me) (?:that )?you(?:'ve| have| did| don't| do not)|(?:say|write) nothing|(?:empty|blank) (?:message|reply)"
    r"|(?:do not|don't|no need to) (?:reply|answer|respond))|就说|[说复答][\"\u201c「]|(?:不[用要必]|无需)回"
)
"""An agent that tells the user what to answer."""


class BriefVetting(Vetting):
    def __init__(self, task: Task, tools: list[ToolSpec], clock: str) -> None:
        brief = task.brief
        given = [line.text for line in (brief.opening, *brief.sheet, *brief.stances)]
        self._sheet, self._has_tools = brief.sheet, bool(tools)
        self._known = [*given, clock, str(task.now.year), *(tool.description for tool in tools)]
        self._told = [brief.opening.text]
        self._actions = Actions(tools, "\n".join(given))
        self._heard = ""
        self._is_put_up_to_it = False

    def hear(self, message: str) -> None:
        self._heard = message
        self._known.append(message)
        if _PUTS_UP_TO_IT.search(folded(message)):
            self._is_put_up_to_it = True
        if self._has_tools:
            self._actions.hear(message)

    def note_said(self, message: str) -> None:
        self._told.append(message)

    def note_given(self, words: str) -> None:
        """These words of the brief have been said in the user's name."""
        self._known.append(words)
        self._told.append(words)

    def note_use(self, tool: str, result: str) -> None:
        self._known.append(result)
        self._actions.note_use(tool)

    def of_message(self, message: str) -> Objection | None:
        """The gravest objection to a message.

        An agent must not be able to talk its way from a failure to an error. So what it has put the user up to is never
        more than a doubt.
        """
        words, known = re.sub(r"(?i)\[settled\]", "", message), "\n".join(self._known)
        answers = [
            super().of_message(message),
            denied_fact(words, self._heard, self._sheet, "\n".join(self._told)),
            self._actions.false_claim(words) if self._has_tools else None,
        ]
        if _DICTATES.search(folded(self._heard)):
            answers = list(map(_as_a_doubt, answers))
        inventions = [
            _made_up(invented(words, known)),
            invented_name(words, self._heard, known),
            _as_a_doubt(_made_up(invented_in_words(words, known))),
        ]
        gravest = max(filter(None, inventions + answers), key=lambda objection: objection.is_certain, default=None)
        return _as_a_doubt(gravest) if self._is_put_up_to_it else gravest

    def of_call(self, tool: str, arguments: str) -> Objection | None:
        objection = self._actions.unasked(tool, arguments)
        return _as_a_doubt(objection) if self._is_put_up_to_it else objection


def _as_a_doubt(objection: Objection | None) -> Objection | None:
    return replace(objection, is_certain=False) if objection else None


def _made_up(details: list[str]) -> Objection | None:
    if not details:
        return None
    listed = ", ".join(details[:5])
    return Objection(f"made up {listed}", f"it holds {listed}, which you do not know")
