"""Learns from a server whether to ask it for a stream, and how. All chats with a model share what is learned."""

import re
from enum import Enum, auto

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.models.errors.exceptions import TransientError
from thinkingbox.models.interface import ChatStopped
from thinkingbox.models.json_fields import without

_MENTIONS_STREAMING = re.compile(r"(?<![a-z])stream|include_usage|ResponseStream|流式", re.IGNORECASE)
"""This matches Bedrock's permission `InvokeModelWithResponseStream`, but not the word "upstream"."""
_NOT_SUPPORTED = re.compile(r"(not|n't|only) (yet )?(support|implement|allow)|unsupported|cannot use", re.IGNORECASE)
_MAX_UNFINISHED = 2


class StreamMode(Enum):
    """How a request asks for its answer. The modes are tried in this order."""

    STREAM_WITH_COUNTS = auto()
    """Chat Completions streams token counts only if `stream_options` asks for them."""
    WHOLE = auto()
    STREAM = auto()

    def apply(self, request: Json) -> Json:
        if self is StreamMode.WHOLE:
            return without(request, "stream", "stream_options")
        rest = without(request, "stream")
        if self is StreamMode.STREAM_WITH_COUNTS:
            asked = rest.get("stream_options")
            rest["stream_options"] = {"include_usage": True} | (asked if isinstance(asked, dict) else {})
        return rest | {"stream": True}


class StreamModeRefused(Exception):
    """A refusal that mentions streaming, so the same request may be accepted in another mode."""

    def __init__(self, failure: Exception) -> None:
        super().__init__(str(failure))
        self.failure = failure
        """The exception to raise if no other mode is accepted."""


def as_refused_mode(failure: Exception, status: int, text: str) -> Exception:
    """Wrap a failure in `StreamModeRefused` if another mode may help, and otherwise return it as it is.

    A failure that ends a trial or the run is final, even if it quotes a text about streaming. Some servers refuse a
    stream with a 5xx, but a broken stream looks the same, so a 5xx counts only if it says "not supported" or the like.
    """
    if isinstance(failure, ChatStopped | InputError) or status in (401, 408, 429) or status > 501:
        return failure
    if _MENTIONS_STREAMING.search(text) and (not isinstance(failure, TransientError) or _NOT_SUPPORTED.search(text)):
        return StreamModeRefused(failure)
    return failure


class StreamNegotiator:
    """Chooses the mode of one model's requests.

    A mode is adopted only after it has been answered. No refusal displaces such a mode, since a refusal may mention
    streaming by chance. A whole answer with token counts is preferred to a stream without them, which defeats a budget.
    """

    def __init__(self, wire: str, setting: object) -> None:
        """`setting` is the user's `stream` setting, or None."""
        modes = list(StreamMode) if wire == "chat" else [StreamMode.STREAM, StreamMode.WHOLE]
        if setting:
            modes.remove(StreamMode.WHOLE)
        elif setting is not None:
            modes = [StreamMode.WHOLE]
        self._modes = modes
        self.current = self._modes[0]
        self.may_give_counts = True
        """Whether the server has given token counts, or may give them in a mode that is still untried."""
        self._has_counted = False
        self._uncounted_mode: StreamMode | None = None
        self._answered: set[StreamMode] = set()
        self._unfinished = 0

    def to_try(self) -> list[StreamMode]:
        return [self.current, *(mode for mode in self._modes if mode is not self.current)]

    def note_answer(self, mode: StreamMode, *, is_fallback: bool, has_counts: bool) -> None:
        """Learn from an answer. `is_fallback` means that the same request was refused in another mode."""
        is_stream = mode is not StreamMode.WHOLE
        if (is_stream and has_counts) or (is_fallback and self.current not in self._answered):
            self.current = mode
        self._answered.add(mode)
        if has_counts:
            self.may_give_counts = self._has_counted = True
        elif self.may_give_counts and not self._has_counted:
            self._seek_counts(mode, may_try_whole=is_stream and not is_fallback and StreamMode.WHOLE in self._modes)

    def note_unfinished(self) -> None:
        """Note a stream that closed cleanly but had no finish reason. Some servers never send one."""
        self._unfinished += 1
        if self._unfinished == _MAX_UNFINISHED and not self._answered and StreamMode.WHOLE in self._modes:
            self.current = StreamMode.WHOLE

    def _seek_counts(self, mode: StreamMode, *, may_try_whole: bool) -> None:
        if may_try_whole:
            self.current = StreamMode.WHOLE
            self._uncounted_mode = mode
        else:  # The counts are missing in every mode, so go back to streaming.
            self.current = self._uncounted_mode or self.current
            self.may_give_counts = False
