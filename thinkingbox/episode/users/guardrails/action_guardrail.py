"""Checks a model user's tool calls, and its claims to have made them, against what the agent asked for.

Words are matched with the names and descriptions of the tools. An agent may ask in other words, so the lack of a
match never makes an objection certain.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.episode.users.guardrails.action_phrases import (
    CHANGE,
    DID_IT,
    EARLIER,
    claims,
    plain_requests,
    possible_requests,
)
from thinkingbox.episode.users.guardrails.clauses import keywords, normalized
from thinkingbox.episode.users.guardrails.interface import Objection

_Credibility = Literal["credible", "doubtful", "false"]
_VAGUE = keywords(
    "set read view get try run turn switch change choose make take use open check name phone app 查看 打开 使用"
)
"""Words that do not indicate which tool is meant."""


class ActionGuardrail:
    """Tracks which of the user's tools the agent has asked for, and which the user has used."""

    def __init__(self, tools: Sequence[ToolSpec], brief: str) -> None:
        described = {tool.name: keywords(f"{tool.name} {tool.description}") - _VAGUE for tool in tools}
        uses = Counter(word for words in described.values() for word in words)
        common = {word for word, count in uses.items() if count > max(2, len(tools) / 4)}
        self._named_by = {tool.name: keywords(tool.name) - _VAGUE for tool in tools}
        self._words = {name: (words - common) | self._named_by[name] for name, words in described.items()}
        self._writers = {tool.name for tool in tools if tool.writes}
        self._done_before_chat = {word for claim in claims(brief) for word in keywords(claim)} - _VAGUE
        self._heard = ""
        self._asked_for: set[str] = set()
        """The tools that the agent may have asked for since each was last used."""
        self._used: set[str] = set()
        self._used_now: set[str] = set()
        self._blocked: set[str] = set()

    def hear(self, message: str) -> None:
        self._asked_for -= self._used_now
        if possible_requests(message):  # After "Is Wi-Fi on?", a request to "turn it off" does not name the tool.
            self._asked_for |= self._matching(message) | (self._matching(self._heard) - self._used_now)
        self._heard = message
        self._used_now = set()
        self._blocked = set()

    def note_use(self, tool: str) -> None:
        self._used.add(tool)
        self._used_now.add(tool)

    def check_call(self, tool: str, arguments: str) -> Objection | None:
        """Return an objection if the agent has not asked for this call. A read-only tool may always be called."""
        if tool not in self._writers or tool in self._asked_for:
            return None
        # These requests may mean the tool without using its words, such as "reboot it".
        unclear = [request for request in possible_requests(self._heard) if not self._describes_one_tool(request)]
        values = keywords(" ".join(re.findall(r':\s*"([^"]*)"', arguments)))
        if any(CHANGE.search(request) or values & keywords(request) for request in unclear):
            return None
        self._blocked.add(tool)
        # A question may ask for it too: "Is it any faster with the VPN off?"
        is_certain = not unclear and tool not in self._matching(self._heard)
        advice = "the agent has not asked you for it"
        if not is_certain:
            advice = "the agent does not seem to have asked you for it. If it has, in other words, call the tool again"
        return Objection(f"used {tool} unasked", advice, is_certain)

    def check_claims(self, message: str) -> Objection | None:
        """Return an objection if a message claims that something was done or seen, and no tool call supports it."""
        looks_back = bool(EARLIER.search(normalized(message)))
        verdicts = []
        for claim in claims(message, include_seen=not self._used):
            # "I confirm" may be a spoken yes, and not a claim to have used the app.
            is_in_words = re.search("confirm|确认", claim) and not re.search(
                r"(?i)(?<![a-z])app(?![a-z])|_|待办", self._heard
            )
            if not is_in_words and not keywords(claim) & self._done_before_chat:
                judge = self._judge_named if self._meant_by(claim) else self._judge_unnamed
                verdicts.append(judge(claim, looks_back))
        if "false" not in verdicts and "doubtful" not in verdicts:
            return None
        return Objection(
            "said that it had acted, and had not used the tool",
            "it says that you did or saw something, and no tool of yours has done it. If the agent asked for it, call the "
            "tool first. If you have no tool for it, say that you cannot",
            is_certain="false" in verdicts,
        )

    def _judge_named(self, claim: str, looks_back: bool) -> _Credibility:
        """Judge a claim that names the action, such as "I restarted it"."""
        meant, possible = self._meant_by(claim), self._matching(claim)
        if meant & self._used or possible & self._used_now or (looks_back and possible & self._used):
            return "credible"
        requests = plain_requests(self._heard)
        if meant & self._blocked or any(meant & self._meant_by(request) for request in requests):
            return "false"
        if not (meant & self._writers and self._names_a_tool(claim)):  # It may be small talk: "I paid for fast data."
            return "credible"
        if not self._used_now and any(map(CHANGE.search, requests)):
            return "false"
        return "doubtful"

    def _judge_unnamed(self, claim: str, looks_back: bool) -> _Credibility:
        """Judge a claim such as "Done", which refers to whatever the agent asked for."""
        requests = plain_requests(self._heard)
        skipped = [tools for tools in map(self._skipped, requests) if tools]
        never_used = [tools for tools in skipped if not tools & self._used]
        if self._used_now:  # The user did part of the request, and may mean only that part.
            return "doubtful" if DID_IT.match(claim) and any(tools & self._writers for tools in skipped) else "credible"
        if never_used:
            return "false"
        if looks_back and self._used:
            return "credible"
        return "doubtful" if skipped or any(map(CHANGE.search, requests)) else "credible"

    def _skipped(self, request: str) -> set[str]:
        """Return the tools that a request asks for, unless a tool that it could mean has been used since."""
        meant, possible = self._meant_by(request), self._matching(request)
        if CHANGE.search(request) and meant <= self._writers:  # Looking at a setting does not change it.
            possible &= self._writers
        return set() if possible & self._used_now else meant

    def _matching(self, text: str) -> set[str]:
        """Return the tools that share any keyword with a text."""
        said = keywords(text)
        return {name for name, words in self._words.items() if words & said or name in text}

    def _meant_by(self, clause: str) -> set[str]:
        """Return the tools that best match a clause.

        A word from a tool's name counts twice. In English, a single word from its description is not enough.
        """
        if literal := {name for name in self._words if "_" in name and re.search(rf"(?<![a-z_]){name}\b", clause)}:
            return literal
        said = keywords(clause)
        tools = self._matching(clause)
        if CHANGE.search(clause) and tools & self._writers:
            tools &= self._writers
        scores = {name: len(self._words[name] & said) + len(self._named_by[name] & said) for name in tools}
        enough = max([2 if clause.isascii() else 1, *scores.values()])
        return {name for name in tools if scores[name] >= enough}

    def _describes_one_tool(self, request: str) -> bool:
        """Whether a request uses only one tool's words, and so cannot be asking for anything else."""
        said = keywords(request) - _VAGUE
        return bool(said) and any(said <= words for words in self._words.values())

    def _names_a_tool(self, clause: str) -> bool:
        said = keywords(clause)
        return any(words and words <= said for words in self._named_by.values())
