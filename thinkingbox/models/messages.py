"""The wire format of Anthropic's `/v1/messages`."""

import json

from thinkingbox.models.history import OUTPUT_CUT, WITHHELD, History, count, read_turn, text_in, valid_arguments
from thinkingbox.models.interface import Stopped, ToolCall, Turn
from thinkingbox.records.data import Json
from thinkingbox.records.events import StopReason, ToolResult, ToolSpec
from thinkingbox.records.usage import Usage

_ENDINGS: dict[str, tuple[StopReason, str]] = {
    "max_tokens": ("output_limit", OUTPUT_CUT),
    "model_context_window_exceeded": ("context_overflow", "The model's context window is full."),
    "refusal": ("content_filter", WITHHELD),
    "schema_enforcement_failed": ("malformed_call", "The model's output did not fit its schema."),
}


class Messages(History):
    path = "/v1/messages"

    def add_result(self, call: ToolCall, result: ToolResult) -> None:
        # All the results of one turn belong in one message.
        if self._items[-1]["role"] == "assistant":
            self._items.append({"role": "user", "content": []})
        block = {"type": "tool_result", "tool_use_id": call.id, "content": result.text, "is_error": result.error}
        self._items[-1]["content"].append(block)

    def add_answer(self, answer: Json) -> Turn:
        if ending := _ENDINGS.get(str(answer.get("stop_reason"))):
            raise Stopped(*ending)
        calls, kept = [], []
        # Thinking blocks go back just as they came. A text block that is blank would be refused.
        for block in answer["content"]:
            if block.get("type") == "tool_use":
                calls.append(call := self._call(block.get("id"), block.get("name"), block.get("input")))
                kept.append(block | {"id": call.id, "name": call.tool, "input": json.loads(valid_arguments(call))})
            elif block.get("type") != "text" or block["text"].strip():
                kept.append(block)
        turn = read_turn(text_in(kept, "text"), calls, text_in(kept, "thinking", separator="\n\n"))
        if not turn.is_empty:
            self._items.append({"role": "assistant", "content": kept})
        return turn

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

    def _tool(self, tool: ToolSpec) -> Json:
        return {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}

    def _prompt(self) -> Json:
        """The setting `cache_control` marks the end of the conversation, and this the prefix that all tasks share."""
        cached = self._spec.settings.get("cache_control")
        return {"system": self._blocks(cached) if cached else self._instructions, "messages": self._items}
