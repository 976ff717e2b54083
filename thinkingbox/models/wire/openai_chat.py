"""The wire format of `/chat/completions`."""

import re

from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.interface import ToolCall, Turn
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
    result_text,
    text_in,
    valid_arguments,
)

# These are looked for in `finish_reason`, and in the provider's own reason, which OpenRouter adds.
_ENDINGS: dict[str, Ending] = {
    "model_length|context_window_exceeded": WINDOW_FULL,
    "length|max_(output_)?tokens": OUTPUT_CUT,
    "malformed_function_call|unexpected_tool_call": (
        "malformed_call",
        "The provider could not read the model's tool call.",
    ),
    "content_filter|refusal|safety|recitation|prohibited_content|blocklist|spii|sensitive|guardrail": WITHHELD,
}
_FAILURES = ("error", "abort", "network_error", "insufficient_system_resource")


class ChatCompletions(History):
    path = "/chat/completions"

    def add_answer(self, answer: Json) -> Turn:
        choice = answer["choices"][0]
        reasons = f"{choice.get('finish_reason')} {choice.get('native_finish_reason')}".lower()
        ending = next((ending for sign, ending in _ENDINGS.items() if re.search(sign, reasons)), None)
        if not ending and (choice.get("error") or choice.get("finish_reason") in _FAILURES):
            raise TransientError(BROKEN_OFF)
        message = (choice.get("message") or {}) if ending else choice["message"]
        content = message.get("content")
        written = text_in(content, "text").strip() or text_in(message.get("refusal"))
        sent = [raw for raw in message.get("tool_calls") or [] if isinstance(raw, dict)]
        calls = [self._read_call(raw) for raw in sent]
        turn = self._turn(written, calls, _reasoning_in(message))
        if ending:
            raise self._stopped(ending, turn)
        # Fields that we do not know, such as reasoning and signatures, go back as they came.
        kept = {name: value for name, value in message.items() if value not in (None, [])}
        is_blank = not content or (isinstance(content, str) and content.isspace())  # Claude refuses a blank text.
        kept |= {"role": "assistant", "content": (written or None) if is_blank else content}
        if calls:
            kept["tool_calls"] = [raw | self._echo(call) for raw, call in zip(sent, calls, strict=True)]
        return self._keep(turn, [kept])

    @staticmethod
    def usage(counts: Json) -> Usage:
        prompt, cost = count(counts, "prompt_tokens"), counts.get("cost")
        return Usage(
            input_tokens=prompt,
            cache_read_tokens=count(counts, "prompt_tokens_details", "cached_tokens"),
            cache_write_tokens=count(counts, "prompt_tokens_details", "cache_write_tokens"),
            # Some servers count thinking in the total alone.
            output_tokens=max(count(counts, "completion_tokens"), count(counts, "total_tokens") - prompt),
            reasoning_tokens=count(counts, "completion_tokens_details", "reasoning_tokens"),
            # OpenRouter says what it charged. With the user's own upstream key, that is only its fee.
            cost=cost if isinstance(cost, int | float) and cost >= 0 and not counts.get("is_byok") else None,
        )

    def _add_result(self, call_id: str, result: ToolResult) -> None:
        self._items.append({"role": "tool", "tool_call_id": call_id, "content": result_text(result)})

    def _tool(self, tool: ToolForm) -> Json:
        function: Json = {"name": tool.name, "description": tool.description}
        if tool.parameters:
            function["parameters"] = tool.parameters
        return {"type": "function", "function": function}

    def _prompt(self, items: list[Json], has_system: bool) -> Json:
        if not has_system:
            return {"messages": items}
        cached = self._spec.settings.get("cache_control")
        system = {"role": "system", "content": self._blocks(cached) if cached else self._instructions}
        return {"messages": [system, *items]}

    def _echo(self, call: ToolCall) -> Json:
        function = {"name": self._forms.name_in_history(call.tool), "arguments": valid_arguments(call)}
        return {"id": call.id, "type": "function", "function": function}

    def _read_call(self, raw: Json) -> ToolCall:
        function = raw["function"] if isinstance(raw.get("function"), dict) else {}
        return self._call(raw.get("id"), function.get("name"), function.get("arguments"))


def _reasoning_in(message: Json) -> str:
    """Servers differ in where they put it, and some put the same text in two places."""
    return (
        text_in(message.get("reasoning_content"))
        or text_in(message.get("reasoning"))
        or text_in(message.get("reasoning_details"), "reasoning.text", "reasoning.summary", separator="\n\n")
        or (text_in(message["content"], "thinking", "reasoning") if isinstance(message.get("content"), list) else "")
    )
