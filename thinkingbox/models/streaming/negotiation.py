"""Whether to ask a model for a stream. That is learned from its server, and all chats with the model share it."""

import re
from enum import Enum, auto

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.models.interface import Stopped
from thinkingbox.models.retries import TransientError

_NAMES_STREAMING = re.compile(r"(?<![a-z])stream|include_usage|ResponseStream|流式", re.IGNORECASE)
"""Bedrock's permission to stream is `InvokeModelWithResponseStream`. An upstream is no stream."""
_NOT_SUPPORTED = re.compile(r"(not|n't|only) (yet )?(support|implement|allow)|unsupported|cannot use", re.IGNORECASE)
_MOST_UNFINISHED = 2


class Form(Enum):
    STREAM_WITH_COUNTS = auto()
    """A stream of chat completions has token counts only if `stream_options` asks for them."""
    WHOLE = auto()
    STREAM = auto()

    def apply(self, request: Json) -> Json:
        rest = {name: value for name, value in request.items() if name != "stream"}
        if self is Form.WHOLE:
            rest.pop("stream_options", None)
            return rest
        if self is Form.STREAM_WITH_COUNTS:
            asked = rest.get("stream_options")
            rest["stream_options"] = {"include_usage": True} | (asked if isinstance(asked, dict) else {})
        return rest | {"stream": True}


class FormRefused(Exception):
    """A refusal that speaks of streaming, so the same request may be taken in another form."""

    def __init__(self, failure: Exception) -> None:
        super().__init__(str(failure))
        self.failure = failure
        """What to raise if no other form is taken."""


def as_refused_form(failure: Exception, status: int, text: str) -> Exception:
    """Return `FormRefused` if another form may help, and otherwise the failure as it is.

    What ends a trial or the run is final, though it may quote a text that speaks of streaming. Some servers refuse as if
    they were down, but any stream that breaks looks so too, and that is no reason to stop streaming.
    """
    if isinstance(failure, Stopped | InputError) or status in (401, 408, 429) or status > 501:
        return failure
    if _NAMES_STREAMING.search(text) and (not isinstance(failure, TransientError) or _NOT_SUPPORTED.search(text)):
        return FormRefused(failure)
    return failure


class Forms:
    """A form is adopted only once it has been answered, and no refusal displaces one that has been, since a refusal
    may speak of streaming by chance.

    A whole answer with token counts is preferred to a stream without them, which no budget could hold.
    """

    def __init__(self, wire: str, setting: object) -> None:
        """`setting` is the user's own `stream`, if there is one."""
        forms = list(Form) if wire == "chat" else [Form.STREAM, Form.WHOLE]
        self._forms = [form for form in forms if setting is None or bool(setting) == (form is not Form.WHOLE)]
        self.current = self._forms[0]
        self.may_give_counts = True
        """The server has given token counts, or there is still a form to try for them."""
        self._has_counted = False
        self._uncounted_form: Form | None = None
        self._answered: set[Form] = set()
        self._unfinished = 0

    def to_try(self) -> list[Form]:
        return [self.current, *(form for form in self._forms if form is not self.current)]

    def note_answer(self, form: Form, *, is_fallback: bool, has_counts: bool) -> None:
        """`is_fallback` says that the same request was refused in another form."""
        is_stream = form is not Form.WHOLE
        if (is_stream and has_counts) or (is_fallback and self.current not in self._answered):
            self.current = form
        self._answered.add(form)
        if has_counts:
            self.may_give_counts = self._has_counted = True
        elif self.may_give_counts and not self._has_counted:
            self._seek_counts(form, may_try_whole=is_stream and not is_fallback and Form.WHOLE in self._forms)

    def note_unfinished(self) -> None:
        """A stream has ended in good order, with no finish reason. Some servers never send one."""
        self._unfinished += 1
        if self._unfinished == _MOST_UNFINISHED and not self._answered and Form.WHOLE in self._forms:
            self.current = Form.WHOLE

    def _seek_counts(self, form: Form, *, may_try_whole: bool) -> None:
        if may_try_whole:
            self.current, self._uncounted_form = Form.WHOLE, form
        else:  # Streaming was not what lost them.
            self.current, self.may_give_counts = self._uncounted_form or self.current, False
