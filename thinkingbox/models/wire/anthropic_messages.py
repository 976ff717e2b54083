"""The wire format of Anthropic's `/v1/messages`."""

import json

from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.interface import Turn
from thinkingbox.models.retries import TransientError
from thinkingbox.models.tool_schemas.conversion import ToolForm
from thinkingbox.models.wire.history import (
    BROKEN_OFF,
    OUTPUT_CUT,
    WINDOW_FULL,
    WITHHELD,
    Ending,
    History,
    count,
    text_in,
    valid_arguments,
)

_ENDINGS: dict[str, Ending] = {
    "max_tokens": OUTPUT_CUT,
    "model_context_window_exceeded": WINDOW_FULL,
    "refusal": WITHHELD,
    "schema_enforcement_failed": ("malformed_call", "The model's output did not fit its schema."),
}
_PAUSES = ("pause_turn", "compaction")
"""The model goes on when its answer is sent back as it is."""


class Messages(History):
    path = "/v1/messages"
    _can_close_schemas = False

    def add_answer(self, answer: Json) -> Turn:
        reason = str(answer.get("stop_reason"))
        if reason == "server_timeout":
            raise TransientError(BROKEN_OFF)
        calls, kept = [], []
        # Thinking blocks go back just as they came. A text block that is blank would be refused.
        for block in (answer.get("content") or []) if reason in _ENDINGS else answer["content"]:
            if block.get("type") == "tool_use":
                calls.append(call := self._call(block.get("id"), block.get("name"), block.get("input")))
                name = self._forms.name_in_history(call.tool)
                kept.append(block | {"id": call.id, "name": name, "input": json.loads(valid_arguments(call))})
            elif block.get("type") != "text" or block["text"].strip():
                kept.append(block)
        turn = self._turn(text_in(kept, "text"), calls, text_in(kept, "thinking", separator="\n\n"))
        if reason in _ENDINGS:
            stop_reason, detail = _ENDINGS[reason]
            category = (answer.get("stop_details") or {}).get("category")
            raise self._stopped((stop_reason, f"{detail} Its category is {category}." if category else detail), turn)
        return self._keep(turn, [{"role": "assistant", "content": kept}], goes_on=reason in _PAUSES and bool(kept))

    @staticmethod
    def usage(counts: Json) -> Usage:
        read, written = count(counts, "cache_read_input_tokens"), count(counts, "cache_creation_input_tokens")
        return Usage(
            input_tokens=count(counts, "input_tokens") + read + written,
            cache_read_tokens=read,
            cache_write_tokens=written,
            output_tokens=count(counts, "output_tokens"),
            reasoning_tokens=count(counts, "output_tokens_details", "thinking_tokens"),
            cost=None,
        )

    def _add_result(self, call_id: str, result: ToolResult) -> None:
        # All the results of one turn belong in one message.
        if self._items[-1]["role"] == "assistant":
            self._items.append({"role": "user", "content": []})
        block = {"type": "tool_result", "tool_use_id": call_id, "content": result.text, "is_error": result.error}
        self._items[-1]["content"].append(block)

    def _tool(self, tool: ToolForm) -> Json:
        schema = tool.parameters or {"type": "object", "properties": {}}
        return {"name": tool.name, "description": tool.description, "input_schema": schema}

    def _prompt(self, items: list[Json], has_system: bool) -> Json:
        """The setting `cache_control` marks the end of the conversation, and this the prefix that all tasks share."""
        if not has_system:
            return {"messages": items}
        cached = self._spec.settings.get("cache_control")
        return {"system": self._blocks(cached) if cached else self._instructions, "messages": items}
