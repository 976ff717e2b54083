"""Assembles an answer of OpenAI's `/responses` from its events."""

from dataclasses import dataclass, field
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.streaming.assembler import Assembler, join_pieces, update_fields

_TEXT_PARTS = {
    "response.output_text": ("message", "content", "output_text", "text"),
    "response.refusal": ("message", "content", "refusal", "refusal"),
    "response.reasoning_text": ("reasoning", "content", "reasoning_text", "text"),
    "response.reasoning": ("reasoning", "content", "reasoning_text", "text"),
    "response.reasoning_summary_text": ("reasoning", "summary", "summary_text", "text"),
}
"""For each family of events: the type of its item, the item's list of parts, the part's type, and its field."""
_ARGUMENTS = "response.function_call_arguments"
_FINAL_EVENTS = ("response.completed", "response.incomplete", "response.failed")


@dataclass
class _Item:
    fields: Json
    """The item as it was last sent whole."""
    call: Json = field(default_factory=dict)
    parts: dict[tuple[str, int], Json] = field(default_factory=dict)

    def whole(self) -> Json:
        """Return the item, with streamed pieces in place of any field that was not also sent whole."""
        streamed: Json = join_pieces(self.call)
        for (holder, _), part in sorted(self.parts.items()):
            streamed.setdefault(holder, []).append(join_pieces(part))
        return self.fields | {name: value for name, value in streamed.items() if not self.fields.get(name)}


class ResponsesAssembler(Assembler):
    """Keeps the streamed items too, since the last event's copy of the answer may be empty or missing."""

    def __init__(self) -> None:
        super().__init__()
        self._response: Json = {}
        self._items: dict[Any, _Item] = {}
        self._has_ended = False

    def add(self, event: Json) -> None:
        kind = event.get("type") or ""
        family, _, stage = kind.rpartition(".")
        if family in _TEXT_PARTS or family == _ARGUMENTS:
            self._add_piece(event, family, stage)
        elif family == "response.output_item" and isinstance(event.get("item"), dict):
            self._add_item(event, event["item"], stage)
        elif isinstance(event.get("response"), dict):
            self._add_status(kind, event["response"])
        elif event.get("error") or kind == "error":
            self.error = event.get("error") or event

    @property
    def is_finished(self) -> bool:
        return self._has_ended

    def answer(self) -> Json:
        output = self._response.get("output") or [item.whole() for item in self._items.values()]
        answer = self._response | {"output": output}
        if not self._has_ended:
            answer |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        return answer

    def _add_status(self, kind: str, response: Json) -> None:
        if kind not in _FINAL_EVENTS:
            update_fields(self._response, response | {"output": None})
            return
        update_fields(self._response, response | {"status": response.get("status") or kind.removeprefix("response.")})
        self._has_ended = self.is_closed = True
        self.error = response.get("error")

    def _add_item(self, event: Json, sent: Json, stage: str) -> None:
        item = self._item(event, sent.get("id") or sent.get("call_id"))
        if stage == "added":  # Its texts are about to come in pieces.
            item.fields = sent | {name: [] for name in ("content", "summary") if name in sent}
            return
        item.fields |= sent
        self.outputs += 1
        self.is_mid_text = False

    def _add_piece(self, event: Json, family: str, stage: str) -> None:
        item = self._item(event, event.get("item_id"))
        if family == _ARGUMENTS:
            item_type, name = "function_call", "arguments"
            part = item.call
        else:
            item_type, holder, part_type, name = _TEXT_PARTS[family]
            part = item.parts.setdefault((holder, event.get(f"{holder}_index") or 0), {"type": part_type})
        item.fields.setdefault("type", item_type)
        if stage == "delta":
            self._add_text(part, name, event["delta"])
        elif stage == "done":
            part[name] = event.get(name) or part.get(name) or ""
            self.is_mid_text = False

    def _item(self, event: Json, item_id: Any) -> _Item:
        key = event.get("output_index", item_id)  # llama.cpp sends no index.
        if key not in self._items:
            self._items[key] = _Item({})
        return self._items[key]
