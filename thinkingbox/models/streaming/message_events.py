"""Assembles an answer of Anthropic's `/v1/messages` from its events."""

import json

from thinkingbox.base.records.serialization import Json
from thinkingbox.models.json_fields import without
from thinkingbox.models.streaming.assembler import Assembler, join_pieces, update_fields


class MessagesAssembler(Assembler):
    def __init__(self) -> None:
        super().__init__()
        self._fields: Json = {}
        self._usage: Json = {}
        self._blocks: dict[int, tuple[Json, Json]] = {}
        """Each block as it began, and what has been added to it."""
        self._has_stopped = False

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "content_block_delta":
                self._add_delta(event.get("index", 0), event["delta"])
            case "content_block_start":
                self._blocks[event.get("index", len(self._blocks))] = event["content_block"], {}
            case "content_block_stop":
                self.outputs += 1
                self.is_mid_text = False
            case "message_start":
                update_fields(self._usage, event["message"].pop("usage", None))
                update_fields(self._fields, event["message"])
                self._blocks = {index: (block, {}) for index, block in enumerate(self._fields.get("content") or [])}
            case "message_delta":
                update_fields(self._usage, event.get("usage"))  # The counts are totals so far.
                update_fields(self._fields, event.get("delta"))
                update_fields(self._fields, without(event, "type", "delta", "usage"))
            case "message_stop":
                self._has_stopped = self.is_closed = True
            case "error":
                self.error = event.get("error") or event
            case None:
                self.error = event.get("error") or None

    @property
    def is_finished(self) -> bool:
        return self._has_stopped or bool(self._fields.get("stop_reason"))

    def answer(self) -> Json:
        content = [_whole_block(*self._blocks[index]) for index in sorted(self._blocks)]
        answer = self._fields | {"content": content}
        if self._usage:
            answer["usage"] = self._usage
        if not self.is_finished:
            answer["stop_reason"] = "max_tokens"
        return answer

    def _add_delta(self, index: int, delta: Json) -> None:
        kind = delta.pop("type", "text_delta")
        if index not in self._blocks:
            self._blocks[index] = {"type": kind.removesuffix("_delta")}, {}
        self._merge(self._blocks[index][1], {"citations": [delta["citation"]]} if "citation" in delta else delta)


def _whole_block(start: Json, added: Json) -> Json:
    block = dict(start)
    for name, value in join_pieces(added).items():
        if name == "partial_json":
            block["input"] = _parse_arguments(value) if value else start.get("input", {})
        elif name in ("text", "thinking"):
            block[name] = (start.get(name) or "") + (value or "")
        else:
            block[name] = value
    return block


def _parse_arguments(text: str) -> Json | str:
    """Return the arguments as an object, or as the model's text if they were cut or are not a JSON object."""
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return found if isinstance(found, dict) else text
