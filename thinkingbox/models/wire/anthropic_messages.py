"""The wire format of Anthropic's `/v1/messages`."""

import json

from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.errors.exceptions import BROKEN_OFF, TransientError
from thinkingbox.models.interface import OUTPUT_CUT, WINDOW_FULL, WITHHELD, EarlyStop, Turn
from thinkingbox.models.json_fields import count_at
from thinkingbox.models.tool_schemas.conversion import ConvertedTool
from thinkingbox.models.wire.history import History, arguments_for_history, text_in

_EARLY_STOPS: dict[str, EarlyStop] = {
    "max_tokens": OUTPUT_CUT,
    "model_context_window_exceeded": WINDOW_FULL,
    "refusal": WITHHELD,
    "schema_enforcement_failed": ("malformed_call", "The model's output did not fit its schema."),
}
_PAUSES = ("pause_turn", "compaction")
"""After these stop reasons, the model goes on if its answer is sent back unchanged."""


class MessagesHistory(History):
    path = "/v1/messages"
    _can_close_schemas = False

    def add_answer(self, answer: Json) -> Turn:
        reason = str(answer.get("stop_reason"))
        if reason == "server_timeout":
            raise TransientError(BROKEN_OFF)
        blocks = (answer.get("content") or []) if reason in _EARLY_STOPS else answer["content"]
        calls, kept = [], []
        # Thinking blocks go back exactly as they came. A blank text block would be refused.
        for block in blocks:
            if block.get("type") == "tool_use":
                call = self._read_call(block.get("id"), block.get("name"), block.get("input"))
                calls.append(call)
                name = self._converted.name_in_history(call.tool)
                kept.append(block | {"id": call.id, "name": name, "input": json.loads(arguments_for_history(call))})
            elif block.get("type") != "text" or block["text"].strip():
                kept.append(block)
        turn = self._turn(text_in(kept, "text"), calls, text_in(kept, "thinking", separator="\n\n"))
        if reason in _EARLY_STOPS:
            stop_reason, detail = _EARLY_STOPS[reason]
            if category := (answer.get("stop_details") or {}).get("category"):
                detail += f" Its category is {category}."
            raise self._stopped((stop_reason, detail), turn)
        return self._keep(turn, [{"role": "assistant", "content": kept}], goes_on=reason in _PAUSES and bool(kept))

    @staticmethod
    def usage(counts: Json) -> Usage:
        read = count_at(counts, "cache_read_input_tokens")
        written = count_at(counts, "cache_creation_input_tokens")
        return Usage(
            input_tokens=count_at(counts, "input_tokens") + read + written,
            cache_read_tokens=read,
            cache_write_tokens=written,
            output_tokens=count_at(counts, "output_tokens"),
            reasoning_tokens=count_at(counts, "output_tokens_details", "thinking_tokens"),
            cost=None,
        )

    def _add_result(self, call_id: str, result: ToolResult) -> None:
        # All the results of one turn belong in one message.
        if self._items[-1]["role"] == "assistant":
            self._items.append({"role": "user", "content": []})
        block = {"type": "tool_result", "tool_use_id": call_id, "content": result.text, "is_error": result.error}
        self._items[-1]["content"].append(block)

    def _tool_definition(self, tool: ConvertedTool) -> Json:
        schema = tool.parameters or {"type": "object", "properties": {}}
        return {"name": tool.name, "description": tool.description, "input_schema": schema}

    def _prompt(self, items: list[Json], has_system: bool) -> Json:
        return {"system": self._system_content(), "messages": items} if has_system else {"messages": items}
