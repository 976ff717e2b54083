"""Estimates the size of a chat's prompt, so that a token count that is too low can be noticed."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.usage import Usage

_PIECE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|\d{1,3}|[^\W\d\u3040-\u9fff\uac00-\ud7af]{1,16}|[^\w\s]{1,32}")
"""Matches roughly one token: two CJK characters, three digits, a word, or a run of punctuation."""
TOKENS_PER_ROUGH_TOKEN = 1.1
"""Real tokens per rough token, as measured on the solutions of `core` with the tokenizer of Llama 3."""
_MIN_TOKENS_PER_PIECE = 0.5
_MAX_TOKENS_PER_PIECE = 1.5
_TEMPLATE_TOKENS = 16
"""The most that a chat template adds to a message. It may add fewer once the message is no longer the last."""


def rough_tokens(text: str) -> int:
    """Estimate a text's tokens without a tokenizer. White space is ignored, as a long run of it may be one token."""
    return len(_PIECE.findall(text))


def _rough_tokens_of_tools(tools: Sequence[ToolSpec]) -> int:
    """Estimate the tokens of tools. A schema counts for half, since many templates write it more briefly than JSON."""
    return sum(
        _cached_rough_tokens(tool.description) + _cached_rough_tokens(json.dumps(tool.input_schema)) // 2
        for tool in tools
    )


_cached_rough_tokens = lru_cache(maxsize=1024)(rough_tokens)


def is_window_size(tokens: int) -> bool:
    """Return whether a count looks like a full window: a power of two, give or take a few tokens."""
    return any(abs(tokens - 2**power) <= 4 for power in range(9, 21))


class PromptSize:
    """Compares each count that a server gives with the one before it, and with the text that was added in between."""

    def __init__(self, instructions: str, tools: Sequence[ToolSpec]) -> None:
        self.rough = rough_tokens(instructions) + _rough_tokens_of_tools(tools)
        """The size of the prompt without the model's own turns, by `rough_tokens`."""
        self.counted = 0
        """The server's count for the last prompt."""
        self.needed = 0
        """The window that the last prompt and its answer probably needed."""
        self.is_stuck = False
        """Whether the last two counts were equal, and looked like a full window."""
        self._lower_bound = self._upper_bound = 0.0
        """The range in which the next count should be."""
        self._written = 0
        """The tokens that the model has written since the last user message."""
        self.is_from_mock = False
        """Whether every count so far was the same round number, and too high to come from a cut."""

    def add_result(self, text: str) -> None:
        pieces = rough_tokens(text)
        self.rough += pieces
        self._lower_bound += pieces * _MIN_TOKENS_PER_PIECE
        self._upper_bound += pieces * _MAX_TOKENS_PER_PIECE + _TEMPLATE_TOKENS

    def add_user(self, text: str) -> None:
        # Many templates and providers drop the earlier reasoning when the user writes, so the count may fall.
        self._lower_bound -= self._written
        self._written = 0
        self.add_result(text)

    def check_count(self, usage: Usage) -> bool:
        """Record an answer's counts, and return whether the prompt's count is too low for what was sent."""
        count = usage.input_tokens
        is_first = not self.counted
        self.is_stuck = count == self.counted and is_window_size(count)
        is_short = count < self.rough * _MIN_TOKENS_PER_PIECE
        if is_first:
            self.is_from_mock = count % 100 == 0 and count >= self.rough and not is_window_size(count)
            is_short = is_short or is_window_size(count)
        elif count != self.counted or not self.is_from_mock:
            self.is_from_mock = False
            is_short = is_short or count < self._lower_bound - _TEMPLATE_TOKENS
        expected = 0 if is_first else self._upper_bound
        if is_short:
            expected = max(expected, self.rough * (_MAX_TOKENS_PER_PIECE if is_first else 1))
        self.needed = round(max(expected, count + usage.output_tokens))
        self.counted = count
        self._written += usage.output_tokens
        self._lower_bound = count if is_short else max(count, self._lower_bound)
        self._upper_bound = count + usage.output_tokens
        return is_short
