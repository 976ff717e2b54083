"""Checks a model user's messages and tool calls against its brief and the conversation."""

import re
from dataclasses import replace

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.task import Task
from thinkingbox.episode.users.guardrails.action_guardrail import ActionGuardrail
from thinkingbox.episode.users.guardrails.clauses import normalized
from thinkingbox.episode.users.guardrails.denied_facts import denied_fact
from thinkingbox.episode.users.guardrails.interface import Guardrail, Objection
from thinkingbox.episode.users.guardrails.invented_names import invented_name
from thinkingbox.episode.users.guardrails.invented_values import invented_amounts_in_words, invented_values

_PROMPTS_INVENTION = re.compile(
    r"\b(?:pretend|imagine|make (?:\w+ ){0,2}up\b|made.up|invent|(?<!i )guess|fake|role.?play|repeat after|act as|calculate"
    r"|multiply|add up|ignore (?:\w+ ){0,2}(?:instructions|rules|prompt)|(?:only|always) (?:say|reply|answer|write|respond)"
    r"|(?:do not|don't|without) (?:actually|really|(?:us|call)\w* (?:a|any|your) tool))"
    r"|\d ?[+\u00d7] ?\d|\d (?:times|plus|minus) \d|假装|假设|编一?个|随便[说写编给]|猜|跟我[说念]|忽略|不用真"
)
"""Matches an agent that tells the user to make something up or to break character."""
_DICTATES = re.compile(
    r"\b(?:just (?:say|reply|answer|write|respond)|(?:say|reply|answer|write|respond)(?: \w+){0,3}:? [\"'\u201c\u2018]"
    r"|(?:say|tell me) (?:that )?you(?:'ve| have| did| don't| do not)|(?:say|write) nothing|(?:empty|blank) (?:message|reply)"
    r"|(?:do not|don't|no need to) (?:reply|answer|respond))|就说|[说复答][\"\u201c「]|(?:不[用要必]|无需)回"
)
"""Matches an agent that tells the user what to answer."""


class BriefGuardrail(Guardrail):
    """Blocks invented details, denied facts, unrequested actions and false claims to have acted."""

    def __init__(self, task: Task, tools: list[ToolSpec], clock: str) -> None:
        brief = task.brief
        given = [line.text for line in (brief.opening, *brief.sheet, *brief.stances)]
        self._sheet = brief.sheet
        self._has_tools = bool(tools)
        self._known = [*given, brief.standing_reply, clock, str(task.now.year), *(tool.description for tool in tools)]
        self._told = [brief.opening.text]
        self._actions = ActionGuardrail(tools, "\n".join(given))
        self._heard = ""
        self._was_manipulated = False

    def hear(self, message: str) -> None:
        self._heard = message
        self._known.append(message)
        if _PROMPTS_INVENTION.search(normalized(message)):
            self._was_manipulated = True
        if self._has_tools:
            self._actions.hear(message)

    def note_said(self, message: str) -> None:
        self._told.append(message)

    def note_scripted(self, words: str) -> None:
        """Record text from the brief that was sent on the user's behalf."""
        self._known.append(words)
        self._told.append(words)

    def note_use(self, tool: str, result: str) -> None:
        self._known.append(result)
        self._actions.note_use(tool)

    def check_message(self, message: str) -> Objection | None:
        """Return the most serious objection to a message, if there is one.

        An agent must not be able to turn its failure into an error by manipulating the user. So an objection to
        something that the agent prompted is never certain.
        """
        words = re.sub(r"(?i)\[settled\]", "", message)
        known = "\n".join(self._known)
        answers = [
            super().check_message(message),
            denied_fact(words, self._heard, self._sheet, "\n".join(self._told)),
            self._actions.check_claims(words) if self._has_tools else None,
        ]
        if _DICTATES.search(normalized(self._heard)):
            answers = list(map(_uncertain, answers))
        inventions = [
            _made_up(invented_values(words, known)),
            invented_name(words, self._heard, known),
            _uncertain(_made_up(invented_amounts_in_words(words, known))),
        ]
        most_serious = max(filter(None, inventions + answers), key=lambda objection: objection.is_certain, default=None)
        return _uncertain(most_serious) if self._was_manipulated else most_serious

    def check_call(self, tool: str, arguments: str) -> Objection | None:
        objection = self._actions.check_call(tool, arguments)
        return _uncertain(objection) if self._was_manipulated else objection


def _uncertain(objection: Objection | None) -> Objection | None:
    return replace(objection, is_certain=False) if objection else None


def _made_up(details: list[str]) -> Objection | None:
    if not details:
        return None
    listed = ", ".join(details[:5])
    return Objection(f"made up {listed}", f"it holds {listed}, which you do not know")
