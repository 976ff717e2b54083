"""Holds what a user model does with its tools, and says that it did, against what the agent has asked for.

Words are matched with the names and descriptions of the tools. An agent may ask in words of its own, so a lack of any
match is never more than a doubt.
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
from thinkingbox.episode.users.guardrails.clauses import folded, keywords
from thinkingbox.episode.users.guardrails.objection import Objection

_Verdict = Literal["credible", "doubtful", "false"]
_VAGUE = keywords(
    "set read view get try run turn switch change choose make take use open check name phone app 查看 打开 使用"
)
"""These say nothing of which tool is meant."""


class Actions:
    def __init__(self, tools: Sequence[ToolSpec], brief: str) -> None:
        described = {tool.name: keywords(f"{tool.name} {tool.description}") - _VAGUE for tool in tools}
        uses = Counter(word for words in described.values() for word in words)
        common = {word for word, count in uses.items() if count > max(2, len(tools) / 4)}
        self._named_by = {tool.name: keywords(tool.name) - _VAGUE for tool in tools}
        self._words = {name: (words - common) | self._named_by[name] for name, words in described.items()}
        self._writers = {tool.name for tool in tools if tool.writes}
        self._done_before_the_chat = {word for claim in claims(brief) for word in keywords(claim)} - _VAGUE
        self._heard = ""
        self._asked_for: set[str] = set()
        """The tools that the agent may have asked for since each was last used."""
        self._used: set[str] = set()
        self._used_now: set[str] = set()
        self._held_back: set[str] = set()

    def hear(self, message: str) -> None:
        self._asked_for -= self._used_now
        if possible_requests(message):  # After "Is Wi-Fi on?", a request to "turn it off" does not name the tool.
            self._asked_for |= self._matching(message) | (self._matching(self._heard) - self._used_now)
        self._heard, self._used_now, self._held_back = message, set(), set()

    def note_use(self, tool: str) -> None:
        self._used.add(tool)
        self._used_now.add(tool)

    def unasked(self, tool: str, arguments: str) -> Objection | None:
        """The objection to a call, before it is made. Looking at something needs no leave."""
        if tool not in self._writers or tool in self._asked_for:
            return None
        # These may ask for it in words that the tool does not have, such as "reboot it".
        unclear = [request for request in possible_requests(self._heard) if not self._is_only_of_a_tool(request)]
        values = keywords(" ".join(re.findall(r':\s*"([^"]*)"', arguments)))
        if any(CHANGE.search(request) or values & keywords(request) for request in unclear):
            return None
        self._held_back.add(tool)
        # A question may ask for it too: "Is it any faster with the VPN off?"
        is_certain = not unclear and tool not in self._matching(self._heard)
        advice = "the agent has not asked you for it"
        if not is_certain:
            advice = "the agent does not seem to have asked you for it. If it has, in other words, call the tool again"
        return Objection(f"used {tool} unasked", advice, is_certain)

    def false_claim(self, message: str) -> Objection | None:
        """The objection to a message that says that something was done or seen, when no tool has done or shown it."""
        looks_back = bool(EARLIER.search(folded(message)))
        verdicts = []
        for claim in claims(message, with_sights=not self._used):
            # People confirm things in words too.
            is_in_words = re.search("confirm|确认", claim) and not re.search(
                r"(?i)(?<![a-z])app(?![a-z])|_|待办", self._heard
            )
            if not is_in_words and not keywords(claim) & self._done_before_the_chat:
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

    def _judge_named(self, claim: str, looks_back: bool) -> _Verdict:
        """Judges a claim that says what was done, as "I restarted it" does."""
        meant, possible = self._meant_by(claim), self._matching(claim)
        if meant & self._used or possible & self._used_now or (looks_back and possible & self._used):
            return "credible"
        requests = plain_requests(self._heard)
        if meant & self._held_back or any(meant & self._meant_by(request) for request in requests):
            return "false"
        if not (meant & self._writers and self._names_a_tool(claim)):  # It may be small talk: "I paid for fast data."
            return "credible"
        return "false" if not self._used_now and any(map(CHANGE.search, requests)) else "doubtful"

    def _judge_unnamed(self, claim: str, looks_back: bool) -> _Verdict:
        """Judges a claim such as "Done", which is of whatever the agent has asked for."""
        requests = plain_requests(self._heard)
        skipped = [tools for tools in map(self._skipped, requests) if tools]
        never_used = [tools for tools in skipped if not tools & self._used]
        if self._used_now:  # It has done a part, and may be speaking of that alone.
            return "doubtful" if DID_IT.match(claim) and any(tools & self._writers for tools in skipped) else "credible"
        if never_used:
            return "false"
        if looks_back and self._used:
            return "credible"
        return "doubtful" if skipped or any(map(CHANGE.search, requests)) else "credible"

    def _skipped(self, request: str) -> set[str]:
        """The tools that a request asks for, if none that it could mean has been used since."""
        meant, possible = self._meant_by(request), self._matching(request)
        if CHANGE.search(request) and meant <= self._writers:  # Looking at a setting does not change it.
            possible &= self._writers
        return set() if possible & self._used_now else meant

    def _matching(self, text: str) -> set[str]:
        """The tools that share any word with a text."""
        said = keywords(text)
        return {name for name, words in self._words.items() if words & said or name in text}

    def _meant_by(self, clause: str) -> set[str]:
        """The tools that fit a clause best. A word of a tool's name counts twice, and one other English word is too little."""
        if literal := {name for name in self._words if "_" in name and re.search(rf"(?<![a-z_]){name}\b", clause)}:
            return literal
        said, tools = keywords(clause), self._matching(clause)
        if CHANGE.search(clause) and tools & self._writers:
            tools &= self._writers
        scores = {name: len(self._words[name] & said) + len(self._named_by[name] & said) for name in tools}
        enough = max([2 if clause.isascii() else 1, *scores.values()])
        return {name for name in tools if scores[name] >= enough}

    def _is_only_of_a_tool(self, request: str) -> bool:
        """Whether a request holds one tool's words and no others, so that it cannot be asking for anything else."""
        said = keywords(request) - _VAGUE
        return bool(said) and any(said <= words for words in self._words.values())

    def _names_a_tool(self, clause: str) -> bool:
        said = keywords(clause)
        return any(words and words <= said for words in self._named_by.values())
