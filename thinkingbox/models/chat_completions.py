"""The wire format of `/chat/completions`."""

from thinkingbox.models.history import (
    OUTPUT_CUT,
    WITHHELD,
    History,
    count,
    read_turn,
    result_text,
    text_in,
    valid_arguments,
)
from thinkingbox.models.interface import Stopped, ToolCall, Turn
from thinkingbox.models.retrying import Passing
from thinkingbox.records.data import Json
from thinkingbox.records.events import StopReason, ToolResult, ToolSpec
from thinkingbox.records.usage import Usage

_ENDINGS: dict[str, tuple[StopReason, str]] = {
    "length": ("output_limit", OUTPUT_CUT),
    "malformed_function_call": ("malformed_call", "The provider could not read the model's tool call."),
    "content_filter": ("content_filter", WITHHELD),
}


class ChatCompletions(History):
    path = "/chat/completions"

    def add_result(self, call: ToolCall, result: ToolResult) -> None:
        self._items.append({"role": "tool", "tool_call_id": call.id, "content": result_text(result)})

    def add_answer(self, answer: Json) -> Turn:
        choice = answer["choices"][0]
        ending = f"{choice.get('finish_reason')} {choice.get('native_finish_reason')}".lower()
        for sign, stop in _ENDINGS.items():
            if sign in ending:
                raise Stopped(*stop)
        if choice.get("error") or choice.get("finish_reason") in ("error", "abort"):
            raise Passing("The provider broke off its answer")
        message = choice["message"]
        written = text_in(message.get("content"), "text").strip() or text_in(message.get("refusal"))
        sent = [raw for raw in message.get("tool_calls") or [] if isinstance(raw, dict)]
        calls = [self._read_call(raw) for raw in sent]
        turn = read_turn(written, calls, _reasoning_in(message))
        if not turn.is_empty:
            # Fields that we do not know, such as reasoning and signatures, go back as they came.
            kept = {name: value for name, value in message.items() if value not in (None, [])}
            kept |= {"role": "assistant", "content": message.get("content") or written or None}
            if calls:
                kept["tool_calls"] = [raw | _echo(call) for raw, call in zip(sent, calls, strict=True)]
            self._items.append(kept)
        return turn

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

    def _tool(self, tool: ToolSpec) -> Json:
        function: Json = {"name": tool.name, "description": tool.description}
        # Gemini has refused an object with no properties.
        if tool.input_schema.get("properties") or not self._spec.name.startswith("gemini/"):
            function["parameters"] = tool.input_schema
        return {"type": "function", "function": function}

    def _prompt(self) -> Json:
        cached = self._spec.settings.get("cache_control")
        system = {"role": "system", "content": self._blocks(cached) if cached else self._instructions}
        return {"messages": [system, *self._items]}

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


def _echo(call: ToolCall) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.tool, "arguments": valid_arguments(call)}}
