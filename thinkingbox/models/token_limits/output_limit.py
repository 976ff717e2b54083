"""Fits a request's output limit to what the endpoint allows.

Our default is lowered to the model's maximum, and a server's small default is lifted. A limit that the user set is
lowered only when the context window has no room for it.
"""

import re

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.models.errors.bodies import read_error
from thinkingbox.models.errors.exceptions import RequestRejected
from thinkingbox.models.json_fields import value_at, without
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.providers.quirks import LearnedLimit
from thinkingbox.models.settings.request_fields import OUTPUT_LIMITS, has_chosen_limit, setting_path

_LIFTED_LIMIT = 32_768
"""The limit to ask of a server whose own default is small."""
_SMALL_DEFAULTS = {128, 256, 512, 1000, 1024, 2000, 2048, 4000, 4096, 8000, 8192}
"""The usual default limits of servers. An answer that is cut at any other length has filled the context window."""
_MENTIONS_A_LIMIT = re.compile(r"max_?\w*tokens|maximum tokens", re.IGNORECASE)
_MODEL_MAXIMUM = re.compile(
    r"> (\d+), which is the maximum"  # Anthropic
    r"|exceeds the model limit of (\d+)"  # Bedrock
    r"|supports at most (\d+) completion"  # OpenAI and Azure
    r"|range of max_tokens [a-z ]+\[1, ?(\d+)\]"  # DeepSeek and Alibaba
    r"|tokens`? must be less than or equal to `?(\d+)"  # Groq
    r"|greater than max_model_len=(?:max_total_tokens=)?(\d+)"  # vLLM
)
_MIN_ROOM = 256
"""With fewer tokens than this left for an answer, the window is full."""
_MARGIN = 64
"""Servers differ by a few tokens in whether the sum may reach the window."""
_WINDOW = r"maximum context length (?:is|of) (?P<window>\d+) tokens\W+"
_OVERFLOW_WORDINGS = [
    re.compile(wording)
    for wording in [
        r"input length and max_tokens exceed context limit: (?P<prompt>\d+) \+ (?P<limit>\d+) > (?P<window>\d+)",
        r"inputs tokens \+ max_new_tokens must be <= (?P<window>\d+)\. "
        r"Given: (?P<prompt>\d+) inputs tokens and (?P<limit>\d+) max_new_tokens",
        r"max_\w*tokens[\w ]* is too large: (?P<limit>\d+)\. "
        rf"This model's {_WINDOW}and your request has (?P<prompt>\d+)",
        rf"(?:This \w+'s|Requested token count exceeds the model's) {_WINDOW}"
        r"(?:However, y|Y)ou requested (?:about |a total of )?(?P<total>\d+) tokens.{0,120}?"
        r"(?P<limit>\d+) (?:tokens )?(?:in|for) the (?:completion|output)",
        # vLLM stops counting a prompt once it is too long, so the length that it gives says nothing.
        rf"This model's {_WINDOW}However, you requested (?P<limit>\d+) output tokens",
    ]
]


class OutputLimit:
    """The output limit of one chat, whose length decides how much of the context window is left."""

    def __init__(self, spec: ModelSpec, learned: LearnedLimit) -> None:
        self._learned = learned
        in_use = [name for name in OUTPUT_LIMITS if name in spec.settings]
        self._usual_field = in_use[0] if in_use else setting_path(spec.name, "max_tokens")
        self._planned: int | None = spec.settings.get(self._usual_field)
        self._is_chosen = has_chosen_limit(spec)
        self._is_required = provider_of(spec.name).wire == "messages"
        self._room: int | None = None
        self._cut_at = self._lifted = 0
        """While a cut answer is requested again: its length, and the higher limit that is being tried."""
        self._sent: int | None = None
        self._sent_field = self._usual_field

    @property
    def is_window_tight(self) -> bool:
        """Whether the limit is all the room left in the context window, so that a cut answer has filled the window."""
        return self._room is not None and self._sent == self._room

    def is_reached(self, tokens_written: int) -> bool:
        """Return whether an answer has exactly as many tokens as the last request allowed."""
        return tokens_written == self._sent

    def cap(self, tokens: int) -> None:
        """Limit every answer in this chat to this many tokens."""
        self._room = tokens

    def apply(self, request: Json) -> Json:
        """Return the request with the current limit, and remember that this limit was sent."""
        usual = self._learned.tokens if self._learned.is_known else self._planned
        self._sent = self._lifted or usual
        if self._room is not None:
            self._sent = min(self._sent or self._room, self._room)
        self._sent_field = self._learned.field or self._usual_field
        request = without(request, self._usual_field)
        if self._sent is None:
            return request
        budget = value_at(request, "thinking", "budget_tokens")
        if self._sent != self._planned and isinstance(budget, int) and budget >= self._sent:
            # The thinking budget must stay below the limit.
            request["thinking"] = request["thinking"] | {"budget_tokens": self._sent * 3 // 4}
        return request | {self._sent_field: self._sent}

    def adapt(self, rejected: RequestRejected) -> bool:
        """Change the limit to satisfy a refusal of the last request, and return whether anything changed."""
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
        named = _MODEL_MAXIMUM.search(message)
        most = int(next(filter(None, named.groups()))) if named else 0
        if self._lifted:
            is_useful = self._cut_at < most < self._sent
            if is_useful:
                self._lifted = most
            return is_useful
        if 0 < most < self._sent:
            self._learn(most)
            return True
        if not self._is_required and self._room is None and _MENTIONS_A_LIMIT.search(message):
            self._learn(None)
            return True
        return False

    def lift(self, tokens_written: int) -> bool:
        """Raise the limit if a server's small default cut an answer at this length. Return whether it rose."""
        if self._sent is not None or self._is_chosen or tokens_written not in _SMALL_DEFAULTS:
            return False
        self._cut_at = tokens_written
        self._lifted = self._learned.tokens or _LIFTED_LIMIT
        return True

    def end_lift(self, *, is_taken: bool) -> None:
        """End a lift. Other chats get the limit only if the server took it, or a refusal would fail them all."""
        if is_taken:
            self._learn(self._lifted)
        self._cut_at = self._lifted = 0

    def _learn(self, tokens: int | None) -> None:
        self._learned.is_known = True
        self._learned.tokens = tokens


def room_for_answer(message: str) -> int | None:
    """Read an error which says that the prompt plus the output limit exceeds the context window.

    Return a lower limit to try, 0 if the prompt leaves no room, or None if the message is about something else.
    """
    found = next(filter(None, (wording.match(message) for wording in _OVERFLOW_WORDINGS)), None)
    if found is None:
        return None
    numbers = {name: int(digits) for name, digits in found.groupdict().items()}
    window, limit = numbers["window"], numbers["limit"]
    if "total" in numbers:
        numbers["prompt"] = numbers["total"] - limit
    room = min(window, limit) // 2
    if "prompt" in numbers:
        room = min(window - numbers["prompt"], limit) - _MARGIN
    return room if room >= _MIN_ROOM else 0
