"""Assembles an answer of `/chat/completions` from its chunks."""

import json
from dataclasses import dataclass, field
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.errors.bodies import error_in
from thinkingbox.models.streaming.assembler import Assembler, TextPieces, join_pieces, update_fields

_NORMAL_ENDINGS = (None, "", "stop", "tool_calls")


@dataclass
class _Call:
    index: Any
    fields: Json = field(default_factory=dict)
    may_be_repeat: bool = False
    """Whether this call began with the same name and id as the finished call before it."""

    @property
    def function(self) -> Json:
        return _function_in(self.fields)

    @property
    def has_whole_arguments(self) -> bool:
        arguments = self.function.get("arguments")
        if not isinstance(arguments, TextPieces):
            return arguments is not None
        if not arguments or arguments[-1].rstrip()[-1:] not in ("}", ""):  # This saves parsing at each fragment.
            return False
        try:
            return json.loads("".join(arguments)) is not None
        except ValueError:
            return False


@dataclass
class _Choice:
    fields: Json = field(default_factory=dict)
    message: Json = field(default_factory=dict)
    calls: list[_Call] = field(default_factory=list)

    @property
    def reason(self) -> Any:
        """The finish reason. OpenRouter reports a malformed call as `error`, with the provider's reason beside it."""
        reason = self.fields.get("finish_reason")
        return self.fields.get("native_finish_reason") if reason == "error" else reason


class ChatAssembler(Assembler):
    def __init__(self) -> None:
        super().__init__()
        self._fields: Json = {}
        self._usage: Json = {}
        self._choices: dict[int, _Choice] = {}

    def add(self, event: Json) -> None:
        choices = event.pop("choices", None)
        update_fields(self._usage, event.pop("usage", None))
        update_fields(self._fields, event)
        self.error = error_in(event) or (event if event.get("object") == "error" else None)
        for sent in choices or []:
            self._add_choice(sent)

    @property
    def is_finished(self) -> bool:
        return bool(self._choices) and all(choice.fields.get("finish_reason") for choice in self._choices.values())

    @property
    def has_unusual_ending(self) -> bool:
        reasons = (choice.reason for choice in self._choices.values())
        return self.is_finished and any(reason not in (*_NORMAL_ENDINGS, "error") for reason in reasons)

    def answer(self) -> Json:
        choices = [_whole_choice(self._choices[index]) for index in sorted(self._choices)]
        usage = self._usage or (self._fields.get("x_groq") or {}).get("usage")
        answer = self._fields | {"object": "chat.completion", "choices": choices}
        if usage:
            answer["usage"] = usage
        return answer

    def _add_choice(self, sent: Json) -> None:
        index = sent.get("index") or 0
        if index not in self._choices:
            self._choices[index] = _Choice()
        choice = self._choices[index]
        delta = sent.pop("delta", None)
        update_fields(self._usage, sent.pop("usage", None))  # Moonshot puts it here.
        if choice.fields.get("finish_reason") not in _NORMAL_ENDINGS:  # A gateway may add a `stop` of its own.
            sent.pop("finish_reason", None)
        update_fields(choice.fields, sent)
        self.error = self.error or sent.get("error")
        if delta:
            fragments = delta.pop("tool_calls", None)
            self._merge(choice.message, delta)
            for fragment in fragments or []:
                if isinstance(fragment, dict):
                    self._add_to_call(choice.calls, fragment)

    def _add_to_call(self, calls: list[_Call], fragment: Json) -> None:
        index = fragment.pop("index", None)
        call_id = fragment.get("id")
        function = _function_in(fragment)
        name = function.get("name")
        call = _find_call(calls, index, call_id, name)
        if call is None:
            call = _Call(index)
            calls.append(call)
        elif name and call.function.get("name"):
            known = call.function["name"]
            is_same_id = not call_id or call_id == call.fields.get("id")
            if name != known and not call_id and not call.function.get("arguments"):  # The name comes in pieces.
                function["name"] = known + name
            elif name != known or not is_same_id or call.has_whole_arguments:
                call = _Call(index, may_be_repeat=name == known and is_same_id)
                calls.append(call)
        if call.fields.get("id"):  # Some servers make up a new id for each fragment.
            fragment.pop("id", None)
        if call.index is None:
            call.index = index
        self._merge(call.fields, fragment)
        if name:
            self.outputs += 1


def _function_in(call: Json) -> Json:
    function = call.get("function")
    return function if isinstance(function, dict) else {}


def _find_call(calls: list[_Call], index: Any, call_id: Any, name: Any) -> _Call | None:
    """Find the call that a fragment may belong to. Gemini sends no index, and Ollama has sent 0 for every call."""
    candidates = [call for call in calls if index is None or call.index in (None, index)]
    if not candidates and not name and not call_id:
        candidates = calls
    with_its_id = [call for call in candidates if call_id and call.fields.get("id") == call_id]
    return (with_its_id or candidates)[-1] if candidates else None


def _whole_choice(choice: _Choice) -> Json:
    fields = choice.fields | {"finish_reason": choice.fields.get("finish_reason") or "length"}
    if "message" in fields and not (choice.calls or choice.message.get("content")):
        return fields  # The server has sent a whole answer as one event.
    message = {"role": "assistant", "content": None} | join_pieces(choice.message)
    calls: list[Json] = []
    for call in choice.calls:
        whole = join_pieces(call.fields)
        if not (call.may_be_repeat and _is_repeat(whole, calls[-1])):
            calls.append(whole)
    if calls:
        message["tool_calls"] = calls
    return fields | {"message": message}


def _is_repeat(call: Json, before: Json) -> bool:
    """Return whether a call repeats the one before, which is how some servers end a call."""
    arguments = _function_in(call).get("arguments")
    return not arguments or (bool(call.get("id")) and arguments == _function_in(before).get("arguments"))
