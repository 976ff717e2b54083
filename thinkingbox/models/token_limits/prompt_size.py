"""Follows how large a chat's prompt should be, so that a count of tokens that is too low can be noticed."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.usage import Usage

_PIECE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|\d{1,3}|[^\W\d\u3040-\u9fff\uac00-\ud7af]{1,16}|[^\w\s]{1,32}")
"""Roughly a token: two Chinese, Japanese or Korean characters, three digits, a word, or a run of punctuation."""
TOKENS_A_ROUGH_TOKEN = 1.1
"""As measured on the solutions of `core` with the tokenizer of Llama 3."""
_FEWEST_TOKENS_A_PIECE = 0.5
_MOST_TOKENS_A_PIECE = 1.5
_TOKENS_AROUND_A_MESSAGE = 16
"""A chat template adds about this many at most, and may write a message that is no longer the last with fewer."""


def rough_tokens(text: str) -> int:
    """Count the tokens of a text with no tokenizer. White space counts for nothing, as a long run may be one token."""
    return len(_PIECE.findall(text))


def rough_tokens_of_tools(tools: Sequence[ToolSpec]) -> int:
    """Many chat templates write a schema more briefly than JSON does, so it counts for half."""
    return sum(
        _rough_tokens_of_shared(tool.description) + _rough_tokens_of_shared(json.dumps(tool.input_schema)) // 2
        for tool in tools
    )


_rough_tokens_of_shared = lru_cache(maxsize=1024)(rough_tokens)


def is_window_size(tokens: int) -> bool:
    """Say whether a count is what a cut leaves: a power of two, give or take the few tokens that a server keeps."""
    return any(abs(tokens - 2**power) <= 4 for power in range(9, 21))


class PromptSize:
    """Compares each count that a server gives with the one before it, and with the text that was added in between."""

    def __init__(self, instructions: str, tools: Sequence[ToolSpec]) -> None:
        self.rough = rough_tokens(instructions) + rough_tokens_of_tools(tools)
        """The size of the prompt without the model's own turns, by `rough_tokens`."""
        self.counted = 0
        """The server's count for the last prompt."""
        self.needed = 0
        """The window that the last prompt and its answer probably needed."""
        self.is_pinned = False
        """The last two counts were the same, and of the size of a window."""
        self._fewest = self._most = 0.0
        """The bounds for the next count."""
        self._written = 0
        """The tokens that the model has written since the user last did."""
        self.is_from_a_mock = False
        """Every count so far was one round number, and too high to have come from a cut of the first prompt."""

    def add_result(self, text: str) -> None:
        pieces = rough_tokens(text)
        self.rough += pieces
        self._fewest += pieces * _FEWEST_TOKENS_A_PIECE
        self._most += pieces * _MOST_TOKENS_A_PIECE + _TOKENS_AROUND_A_MESSAGE

    def add_user(self, text: str) -> None:
        # Many templates and providers drop the earlier reasoning when the user writes, so the count may fall.
        self._fewest -= self._written
        self._written = 0
        self.add_result(text)

    def is_short(self, usage: Usage) -> bool:
        """Take in the counts of an answer, and say whether they are too low for what was sent."""
        count, is_first = usage.input_tokens, not self.counted
        self.is_pinned = count == self.counted and is_window_size(count)
        is_short = count < self.rough * _FEWEST_TOKENS_A_PIECE
        if is_first:
            self.is_from_a_mock = count % 100 == 0 and count >= self.rough and not is_window_size(count)
            is_short = is_short or is_window_size(count)
        elif count != self.counted or not self.is_from_a_mock:
            self.is_from_a_mock = False
            is_short = is_short or count < self._fewest - _TOKENS_AROUND_A_MESSAGE
        expected = 0 if is_first else self._most
        if is_short:
            expected = max(expected, self.rough * (_MOST_TOKENS_A_PIECE if is_first else 1))
        self.needed = round(max(expected, count + usage.output_tokens))
        self.counted, self._written = count, self._written + usage.output_tokens
        self._fewest = count if is_short else max(count, self._fewest)
        self._most = count + usage.output_tokens
        return is_short
