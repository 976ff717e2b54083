"""Estimates how many tokens a text or an episode has, without a tokenizer.

The weights are fitted to the built-in tasks, midway between the tokenizers of Qwen and Llama 3. Those differ mostly
in numbers: the first gives each digit a token, and the second takes three digits at a time.
"""

import json
import re
from collections.abc import Iterable, Sequence

from thinkingbox.base.records.events import MESSAGE_USER, Event, ToolSpec
from thinkingbox.base.records.serialization import Record

_CJK = r"\u3040-\u9fff\uac00-\ud7af"
_PIECE = re.compile(rf"[A-Za-z]{{1,8}}|\d+|[^\w\s]{{1,4}}|[^\W\d_A-Za-z{_CJK}]{{1,3}}")
"""Matches about one token: a short word, the start of a number, some punctuation, or letters of another alphabet."""
_DIGIT = re.compile(r"\d")
_CJK_CHARACTER = re.compile(f"[{_CJK}]")
_TOKENS_PER_DIGIT = 0.55
_TOKENS_PER_CJK_CHARACTER = 0.73
_AROUND_MESSAGE = 5
"""The tokens that a chat template puts around a message."""
_AROUND_CALL = 4
"""The further tokens that it puts around a tool call, and around a result."""
_AROUND_TOOLS = 70
"""The tokens in which it introduces the tools and says how to call them."""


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
    digits = len(_DIGIT.findall(text)) * _TOKENS_PER_DIGIT
    cjk = 0 if text.isascii() else len(_CJK_CHARACTER.findall(text)) * _TOKENS_PER_CJK_CHARACTER
    return round(len(_PIECE.findall(text)) + digits + cjk)


def message_tokens(text: str) -> int:
    return estimate_tokens(text) + _AROUND_MESSAGE


def call_tokens(tool: str, arguments: object) -> int:
    """Estimate the tokens of a turn that is one tool call."""
    return message_tokens(json.dumps({"name": tool, "arguments": arguments}, ensure_ascii=False)) + _AROUND_CALL


def result_tokens(text: str) -> int:
    return message_tokens(text) + _AROUND_CALL


def tool_tokens(tools: Sequence[ToolSpec]) -> int:
    """Estimate the tokens that offering these tools adds to a prompt."""
    if not tools:
        return 0
    functions = (
        {"name": tool.name, "description": tool.description, "parameters": tool.input_schema} for tool in tools
    )
    lines = (json.dumps({"type": "function", "function": function}, ensure_ascii=False) for function in functions)
    return estimate_tokens("\n".join(lines)) + _AROUND_TOOLS


def episode_tokens(instructions: str, tools: Iterable[ToolSpec], events: Iterable[Event]) -> TokenLength:
    """Estimate an episode's length. The prompt ends where the agent first acts.

    If the tools include `message_user`, the agent's messages count as calls of it, and the replies as their results.
    """
    tools = list(tools)
    talks_by_tool = any(tool.name == MESSAGE_USER for tool in tools)
    prompt = message_tokens(instructions) + tool_tokens(tools)
    completion = 0
    for event in events:
        if event.actor == "agent":
            completion += _action_tokens(event, talks_by_tool)
        elif event.spoken and not completion:
            prompt += message_tokens(event.text)
        elif event.spoken:
            completion += result_tokens(event.text) if talks_by_tool else message_tokens(event.text)
    return TokenLength(prompt=prompt, completion=completion)


def _action_tokens(event: Event, talks_by_tool: bool) -> int:
    if event.tool is not None:
        return call_tokens(event.tool, event.arguments) + result_tokens(event.text)
    if event.kind != "message":  # Reasoning and asides share a turn with what follows them.
        return estimate_tokens(event.text)
    return call_tokens(MESSAGE_USER, {"text": event.text}) if talks_by_tool else message_tokens(event.text)
