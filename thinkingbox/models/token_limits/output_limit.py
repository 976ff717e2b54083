"""Fits the output limit to what an endpoint allows. The user's own limit yields only to the end of the context window."""

import re
from dataclasses import dataclass

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.models.errors.bodies import read_error
from thinkingbox.models.errors.exceptions import Rejected
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.settings.request_fields import OUTPUT_LIMITS, has_chosen_limit, spelling

_LIFTED = 32_768
"""What is asked of a server whose own default is small."""
_SMALL_DEFAULTS = {128, 256, 512, 1000, 1024, 2000, 2048, 4000, 4096, 8000, 8192}
"""An answer that is cut at any other length has filled the context window."""
_NAMES_A_LIMIT = re.compile(r"max_?\w*tokens|maximum tokens", re.IGNORECASE)
_MODELS_MOST = re.compile(
    r"> (\d+), which is the maximum"  # Anthropic
    r"|exceeds the model limit of (\d+)"  # Bedrock
    r"|supports at most (\d+) completion"  # OpenAI and Azure
    r"|range of max_tokens [a-z ]+\[1, ?(\d+)\]"  # DeepSeek and Alibaba
    r"|tokens`? must be less than or equal to `?(\d+)"  # Groq
    r"|greater than max_model_len=(?:max_total_tokens=)?(\d+)"  # vLLM
)


@dataclass
class LearnedLimit:
    """What the chats with one model have learned of its output limit."""

    is_known: bool = False
    tokens: int | None = None
    """What to send in place of the default, once it is known. None is no limit."""
    field: str | None = None
    """The name that the endpoint wants for the limit, if it has refused the usual one."""


class OutputLimit:
    """The limit of one chat, whose own length decides how much of the context window is left."""

    def __init__(self, spec: ModelSpec, learned: LearnedLimit) -> None:
        self._learned = learned
        in_use = [name for name in OUTPUT_LIMITS if name in spec.settings]
        self._usual_field = in_use[0] if in_use else spelling(spec.name, "max_tokens")
        self._planned: int | None = spec.settings.get(self._usual_field)
        self._is_chosen = has_chosen_limit(spec)
        self._is_required = provider_of(spec.name).wire == "messages"
        self._room: int | None = None
        self._cut_at = self._lifted = 0
        """While a cut answer is asked for again: the tokens that it had, and the higher limit that is being tried."""
        self._sent: int | None = None
        self._sent_field = self._usual_field

    @property
    def is_window_tight(self) -> bool:
        """Whether the limit is the room that the context window has left, so that a cut answer has filled the window."""
        return self._room is not None and self._sent == self._room

    def is_reached(self, tokens_written: int) -> bool:
        """Say whether an answer has just as many tokens as the last request allowed."""
        return tokens_written == self._sent

    def cap(self, tokens: int) -> None:
        """Allow no answer in this chat more than so many tokens."""
        self._room = tokens

    def applied(self, request: Json) -> Json:
        """Return the request with the limit that now holds, and remember it as the one that was sent."""
        self._sent = self._lifted or (self._learned.tokens if self._learned.is_known else self._planned)
        if self._room is not None:
            self._sent = min(self._sent or self._room, self._room)
        self._sent_field = self._learned.field or self._usual_field
        request = {name: value for name, value in request.items() if name != self._usual_field}
        if self._sent is None:
            return request
        thinking = request.get("thinking")
        budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
        if self._sent != self._planned and isinstance(budget, int) and budget >= self._sent:
            request["thinking"] = request["thinking"] | {"budget_tokens": self._sent * 3 // 4}  # It must be the lower.
        return request | {self._sent_field: self._sent}

    def adapt(self, rejected: Rejected) -> bool:
        """Change the limit to meet a refusal of the last request, and say whether there was anything to change."""
        if rejected.output_limit:
            is_lower = self._sent is None or self._cut_at < rejected.output_limit < self._sent
            if is_lower:
                self._room = rejected.output_limit
            return is_lower
        if self._sent is None:
            return False
        error = read_error(rejected.text)
        message = (error.upstream or error).message
        if self._sent_field == "max_tokens" and "'max_completion_tokens' instead" in message:
            self._learned.field = "max_completion_tokens"
            return True
        if self._is_chosen:
            return False
        named = _MODELS_MOST.search(message)
        most = int(next(filter(None, named.groups()))) if named else 0
        if self._lifted:
            is_of_use = self._cut_at < most < self._sent
            if is_of_use:
                self._lifted = most
            return is_of_use
        if 0 < most < self._sent:
            self._learn(most)
            return True
        if not self._is_required and self._room is None and _NAMES_A_LIMIT.search(message):
            self._learn(None)
            return True
        return False

    def lift(self, tokens_written: int) -> bool:
        """Hear that an answer was cut. If a small default of the server's did that, ask for more, and say so."""
        if self._sent is not None or self._is_chosen or tokens_written not in _SMALL_DEFAULTS:
            return False
        self._cut_at, self._lifted = tokens_written, self._learned.tokens or _LIFTED
        return True

    def end_lift(self, *, is_taken: bool) -> None:
        """The other chats get a higher limit only once the server has taken it, or its refusal would fail them all."""
        if is_taken:
            self._learn(self._lifted)
        self._cut_at = self._lifted = 0

    def _learn(self, tokens: int | None) -> None:
        self._learned.is_known, self._learned.tokens = True, tokens
