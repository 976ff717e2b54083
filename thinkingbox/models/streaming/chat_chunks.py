"""Puts together an answer of `/chat/completions` from its chunks."""

import json
from dataclasses import dataclass, field
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.errors.bodies import error_in
from thinkingbox.models.streaming.assembly import Assembly, Pieces, joined, update

_NORMAL_ENDINGS = (None, "", "stop", "tool_calls")


@dataclass
class _Call:
    index: Any
    fields: Json = field(default_factory=dict)
    may_be_repeat: bool = False
    """It was announced with the name and the id of the finished call before it."""

    @property
    def function(self) -> Json:
        return _function_in(self.fields)

    @property
    def has_whole_arguments(self) -> bool:
        arguments = self.function.get("arguments")
        if not isinstance(arguments, Pieces):
            return arguments is not None
        try:
            return bool(arguments) and arguments[-1].rstrip()[-1:] in "}" and json.loads("".join(arguments)) is not None
        except ValueError:
            return False


@dataclass
class _Choice:
    fields: Json = field(default_factory=dict)
    message: Json = field(default_factory=dict)
    calls: list[_Call] = field(default_factory=list)

    @property
    def reason(self) -> Any:
        """OpenRouter calls a malformed call an error, and gives the provider's own reason beside that."""
        reason = self.fields.get("finish_reason")
        return self.fields.get("native_finish_reason") if reason == "error" else reason


class ChatChunks(Assembly):
    def __init__(self) -> None:
        super().__init__()
        self._fields: Json = {}
        self._usage: Json = {}
        self._choices: dict[int, _Choice] = {}

    def add(self, event: Json) -> None:
        choices = event.pop("choices", None)
        update(self._usage, event.pop("usage", None))
        update(self._fields, event)
        self.error = error_in(event) or (event if event.get("object") == "error" else None)
        for sent in choices or []:
            self._add_choice(sent)

    @property
    def is_finished(self) -> bool:
        return bool(self._choices) and all(choice.fields.get("finish_reason") for choice in self._choices.values())

    @property
    def has_unusual_ending(self) -> bool:
        return self.is_finished and any(
            choice.reason not in (*_NORMAL_ENDINGS, "error") for choice in self._choices.values()
        )

    def answer(self) -> Json:
        choices = [_whole_choice(self._choices[index]) for index in sorted(self._choices)]
        usage = self._usage or (self._fields.get("x_groq") or {}).get("usage")
        return self._fields | {"object": "chat.completion", "choices": choices} | ({"usage": usage} if usage else {})

    def _add_choice(self, sent: Json) -> None:
        index = sent.get("index") or 0
        if index not in self._choices:
            self._choices[index] = _Choice()
        choice, delta = self._choices[index], sent.pop("delta", None)
        update(self._usage, sent.pop("usage", None))  # Moonshot puts it here.
        if choice.fields.get("finish_reason") not in _NORMAL_ENDINGS:  # A gateway may add a `stop` of its own.
            sent.pop("finish_reason", None)
        update(choice.fields, sent)
        self.error = self.error or sent.get("error")
        if delta:
            fragments = delta.pop("tool_calls", None)
            self._merge(choice.message, delta)
            for fragment in fragments or []:
                if isinstance(fragment, dict):
                    self._add_to_call(choice.calls, fragment)

    def _add_to_call(self, calls: list[_Call], fragment: Json) -> None:
        index = fragment.pop("index", None)
        call_id, function = fragment.get("id"), _function_in(fragment)
        call, name = _call_meant(calls, index, call_id, function.get("name")), function.get("name")
        if call is None:
            calls.append(call := _Call(index))
        elif name and (known := call.function.get("name")):
            is_same_id = not call_id or call_id == call.fields.get("id")
            if name != known and not call_id and not call.function.get("arguments"):
                function["name"] = known + name
            elif name != known or not is_same_id or call.has_whole_arguments:
                calls.append(call := _Call(index, may_be_repeat=name == known and is_same_id))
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


def _call_meant(calls: list[_Call], index: Any, call_id: Any, name: Any) -> _Call | None:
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
    message = {"role": "assistant", "content": None} | joined(choice.message)
    calls: list[Json] = []
    for call in choice.calls:
        whole = joined(call.fields)
        if not (call.may_be_repeat and _repeats(whole, calls[-1])):
            calls.append(whole)
    return fields | {"message": message | ({"tool_calls": calls} if calls else {})}


def _repeats(call: Json, before: Json) -> bool:
    """Some servers close a call by naming it once more, or by sending all of it again."""
    arguments = _function_in(call).get("arguments")
    return not arguments or (bool(call.get("id")) and arguments == _function_in(before).get("arguments"))
