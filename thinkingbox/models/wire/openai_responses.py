"""The wire format of OpenAI's `/responses`, with the whole history in each request."""

from functools import cached_property

from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.errors.exceptions import BROKEN_OFF, TransientError
from thinkingbox.models.interface import OUTPUT_CUT, WITHHELD, EarlyStop, Turn
from thinkingbox.models.json_fields import count_at, without
from thinkingbox.models.tool_schemas.conversion import ConvertedTool
from thinkingbox.models.wire.history import EMPTY_TURN_TEXT, History, arguments_for_history, result_text, text_in
from thinkingbox.models.wire.prompt_cache_keys import lease_cache_key

_EARLY_STOPS: dict[str, EarlyStop] = {
    "content_filter": WITHHELD,
    "max_messages": ("step_limit", "The model wrote more messages in one turn than its provider allows."),
    "reasoning_deadline_exceeded": ("timeout", "The model reasoned past its provider's deadline."),
}


class ResponsesHistory(History):
    path = "/responses"
    _must_ask_for_reasoning = False

    def add_answer(self, answer: Json) -> Turn:
        status = answer.get("status") or "completed"
        reason = (answer.get("incomplete_details") or {}).get("reason")
        if status not in ("completed", "incomplete") or reason == "steered":
            raise TransientError(BROKEN_OFF)
        output = answer["output"] if status == "completed" else answer.get("output") or []
        texts, thoughts, calls, kept = [], [], [], []
        phase = None
        for sent in output:
            item = {name: value for name, value in sent.items() if value is not None}
            if item.get("type") == "function_call":
                call = self._read_call(item.get("call_id"), item.get("name"), item.get("arguments"))
                calls.append(call)
                name = self._converted.name_in_history(call.tool)
                item.update(call_id=call.id, name=name, arguments=arguments_for_history(call))
            elif item.get("type") == "message":
                text = text_in(item.get("content"), "output_text", "refusal").strip()
                phase = item.get("phase")
                if not text:
                    continue
                texts.append(text)
            elif item.get("type") == "reasoning":
                parts = item.get("content") or item.get("summary")
                thoughts.append(text_in(parts, "reasoning_text", "summary_text", separator="\n\n"))
            kept.append(item)
        turn = self._turn("\n\n".join(texts), calls, "\n\n".join(thoughts))
        if status == "incomplete" or self._is_silently_cut(answer):
            raise self._stopped(_EARLY_STOPS.get(str(reason), OUTPUT_CUT), turn)
        return self._keep(turn, self._items_for_history(kept), goes_on=phase == "commentary" and bool(turn.text))

    @staticmethod
    def usage(counts: Json) -> Usage:
        return Usage(
            input_tokens=count_at(counts, "input_tokens"),
            cache_read_tokens=count_at(counts, "input_tokens_details", "cached_tokens"),
            cache_write_tokens=count_at(counts, "input_tokens_details", "cache_write_tokens"),
            output_tokens=count_at(counts, "output_tokens"),
            reasoning_tokens=count_at(counts, "output_tokens_details", "reasoning_tokens"),
            cost=None,
        )

    def _is_silently_cut(self, answer: Json) -> bool:
        """Return whether an answer reached the limit on llama.cpp, which marks every answer as completed."""
        return "incomplete_details" not in answer and self.limit.is_reached(count_at(answer, "usage", "output_tokens"))

    def _items_for_history(self, items: list[Json]) -> list[Json]:
        if not self._spec.settings.get("store", True) and any(map(_is_only_an_id, items)):
            # OpenAI returns encrypted reasoning by default. This server does not, so it is asked to from now on. It
            # stored nothing, so this reasoning cannot be sent back, nor can the ids that tie other items to it.
            self._must_ask_for_reasoning = True
            items = [without(item, "id") for item in items if not _is_only_an_id(item)]
        while items and items[-1].get("type") == "reasoning":  # The API refuses reasoning with nothing after it.
            items.pop()
        return items

    def _add_result(self, call_id: str, result: ToolResult) -> None:
        self._items.append({"type": "function_call_output", "call_id": call_id, "output": result_text(result)})

    def _empty_turn(self) -> Json:
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": EMPTY_TURN_TEXT}]}

    def _tool_definition(self, tool: ConvertedTool) -> Json:
        function = {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters,
        }
        # Strict mode would make the model fill in every optional argument.
        return function | {"strict": False} if self._spec.conventions.sets_strict else function

    @cached_property
    def _cache_key(self) -> str:
        return lease_cache_key(self, self._spec.name, self._instructions)

    def _prompt(self, items: list[Json], has_system: bool) -> Json:
        prompt: Json = {"instructions": self._instructions} if has_system else {}
        prompt |= {"input": items, "prompt_cache_key": self._cache_key}
        if self._must_ask_for_reasoning:
            prompt["include"] = ["reasoning.encrypted_content"]
        return prompt


def _is_only_an_id(item: Json) -> bool:
    return item.get("type") == "reasoning" and not (item.get("encrypted_content") or item.get("content"))
