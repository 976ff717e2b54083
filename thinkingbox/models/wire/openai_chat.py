"""The wire format of `/chat/completions`."""

import re

from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.errors.exceptions import BROKEN_OFF, TransientError
from thinkingbox.models.interface import OUTPUT_CUT, WINDOW_FULL, WITHHELD, EarlyStop, ToolCall, Turn
from thinkingbox.models.json_fields import count_at, value_at
from thinkingbox.models.tool_schemas.conversion import ConvertedTool
from thinkingbox.models.wire.history import History, arguments_for_history, result_text, text_in

_MALFORMED_CALL: EarlyStop = ("malformed_call", "The provider could not read the model's tool call.")
# These patterns are searched for in `finish_reason`, and in the `native_finish_reason` that OpenRouter adds.
_EARLY_STOPS: dict[str, EarlyStop] = {
    "model_length|context_window_exceeded": WINDOW_FULL,
    "length|max_(output_)?tokens": OUTPUT_CUT,
    "malformed_function_call|unexpected_tool_call": _MALFORMED_CALL,
    "content_filter|refusal|safety|recitation|prohibited_content|blocklist|spii|sensitive|guardrail": WITHHELD,
}
_FAILURES = ("error", "abort", "network_error", "insufficient_system_resource")


class ChatHistory(History):
    path = "/chat/completions"

    def add_answer(self, answer: Json) -> Turn:
        choice = answer["choices"][0]
        reasons = f"{choice.get('finish_reason')} {choice.get('native_finish_reason')}".lower()
        stop = next((stop for pattern, stop in _EARLY_STOPS.items() if re.search(pattern, reasons)), None)
        if not stop and (choice.get("error") or choice.get("finish_reason") in _FAILURES):
            raise TransientError(BROKEN_OFF)
        message = (choice.get("message") or {}) if stop else choice["message"]
        content = message.get("content")
        written = text_in(content, "text").strip() or text_in(message.get("refusal"))
        sent = [raw for raw in message.get("tool_calls") or [] if isinstance(raw, dict)]
        calls = [self._parse_call(raw) for raw in sent]
        turn = self._turn(written, calls, _reasoning_in(message))
        if stop:
            raise self._stopped(stop, turn)
        # Fields that we do not know, such as reasoning and signatures, go back as they came.
        kept = {name: value for name, value in message.items() if value not in (None, [])}
        is_blank = not content or (isinstance(content, str) and content.isspace())  # Claude refuses a blank text.
        kept |= {"role": "assistant", "content": (written or None) if is_blank else content}
        if calls:
            kept["tool_calls"] = [raw | self._call_for_history(call) for raw, call in zip(sent, calls, strict=True)]
        return self._keep(turn, [kept])

    @staticmethod
    def usage(counts: Json) -> Usage:
        prompt = count_at(counts, "prompt_tokens")
        cost = counts.get("cost")
        return Usage(
            input_tokens=prompt,
            cache_read_tokens=count_at(counts, "prompt_tokens_details", "cached_tokens"),
            cache_write_tokens=count_at(counts, "prompt_tokens_details", "cache_write_tokens"),
            # Some servers count thinking in the total alone.
            output_tokens=max(count_at(counts, "completion_tokens"), count_at(counts, "total_tokens") - prompt),
            reasoning_tokens=count_at(counts, "completion_tokens_details", "reasoning_tokens"),
            # OpenRouter says what it charged. With the user's own upstream key, that is only its fee.
            cost=cost if isinstance(cost, int | float) and cost >= 0 and not counts.get("is_byok") else None,
        )

    def _add_result(self, call_id: str, result: ToolResult) -> None:
        self._items.append({"role": "tool", "tool_call_id": call_id, "content": result_text(result)})

    def _tool_definition(self, tool: ConvertedTool) -> Json:
        function: Json = {"name": tool.name, "description": tool.description}
        if tool.parameters:
            function["parameters"] = tool.parameters
        return {"type": "function", "function": function}

    def _prompt(self, items: list[Json], has_system: bool) -> Json:
        system = [{"role": "system", "content": self._system_content()}] if has_system else []
        return {"messages": system + items}

    def _call_for_history(self, call: ToolCall) -> Json:
        function = {"name": self._converted.name_in_history(call.tool), "arguments": arguments_for_history(call)}
        return {"id": call.id, "type": "function", "function": function}

    def _parse_call(self, raw: Json) -> ToolCall:
        return self._read_call(raw.get("id"), value_at(raw, "function", "name"), value_at(raw, "function", "arguments"))


def _reasoning_in(message: Json) -> str:
    """Return a message's reasoning. Servers differ in where they put it, and some put it in two places."""
    return (
        text_in(message.get("reasoning_content"))
        or text_in(message.get("reasoning"))
        or text_in(message.get("reasoning_details"), "reasoning.text", "reasoning.summary", separator="\n\n")
        or (text_in(message["content"], "thinking", "reasoning") if isinstance(message.get("content"), list) else "")
    )
