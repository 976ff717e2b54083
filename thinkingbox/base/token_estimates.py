"""Estimates how many tokens a text or an episode has, without a tokenizer."""

import json
import re
from collections.abc import Iterable

from thinkingbox.base.records.events import Event, ToolSpec
from thinkingbox.base.records.serialization import Record

_PIECE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|\d{1,3}|[^\W\d\u3040-\u9fff\uac00-\ud7af]{1,16}|[^\w\s]{1,32}")
_TOKENS_PER_PIECE = 1.1
_TOKENS_PER_MESSAGE = 5
"""What a chat template puts around a message."""


class TokenLength(Record):
    """The estimated length of an episode in tokens, divided as a trainer divides it."""

    prompt: int
    """The system prompt, the tools and the user's opening."""
    completion: int
    """Everything after the prompt: the agent's calls and messages, the tools' results and the user's replies."""

    @property
    def total(self) -> int:
        return self.prompt + self.completion


def estimate_tokens(text: str) -> int:
    return round(len(_PIECE.findall(text)) * _TOKENS_PER_PIECE)


def episode_tokens(instructions: str, tools: Iterable[ToolSpec], events: Iterable[Event]) -> TokenLength:
    """Estimate an episode's length. The prompt ends where the agent first acts."""
    prompt = estimate_tokens(instructions) + _TOKENS_PER_MESSAGE
    prompt += sum(estimate_tokens(json.dumps(tool.plain(), ensure_ascii=False)) for tool in tools)
    completion = 0
    for event in events:
        tokens = estimate_tokens(event.text) + _TOKENS_PER_MESSAGE
        if event.tool:
            tokens += estimate_tokens(json.dumps([event.tool, event.arguments], ensure_ascii=False))
        if completion or event.actor == "agent":
            completion += tokens
        else:
            prompt += tokens
    return TokenLength(prompt=prompt, completion=completion)
