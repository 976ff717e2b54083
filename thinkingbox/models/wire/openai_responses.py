"""The wire format of OpenAI's `/responses`, with the whole history in each request."""

from functools import cached_property

from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.interface import Turn
from thinkingbox.models.retries import TransientError
from thinkingbox.models.tool_schemas.conversion import ToolForm
from thinkingbox.models.tool_schemas.json_schema import without
from thinkingbox.models.wire.history import (
    BROKEN_OFF,
    OUTPUT_CUT,
    SILENCE,
    WITHHELD,
    Ending,
    History,
    count,
    result_text,
    text_in,
    valid_arguments,
)
from thinkingbox.models.wire.prompt_cache_keys import lease_cache_key

_ENDINGS: dict[str, Ending] = {
    "content_filter": WITHHELD,
    "max_messages": ("step_limit", "The model wrote more messages in one turn than its provider allows."),
    "reasoning_deadline_exceeded": ("timeout", "The model reasoned past its provider's deadline."),
}


class Responses(History):
    path = "/responses"
    _must_ask_for_reasoning = False

    def add_answer(self, answer: Json) -> Turn:
        status, reason = answer.get("status") or "completed", (answer.get("incomplete_details") or {}).get("reason")
        if status not in ("completed", "incomplete") or reason == "steered":
            raise TransientError(BROKEN_OFF)
        output = answer["output"] if status == "completed" else answer.get("output") or []
        texts, thoughts, calls, kept, phase = [], [], [], [], None
        for sent in output:
            item = {name: value for name, value in sent.items() if value is not None}
            if item.get("type") == "function_call":
                calls.append(call := self._call(item.get("call_id"), item.get("name"), item.get("arguments")))
                name = self._forms.name_in_history(call.tool)
                item.update(call_id=call.id, name=name, arguments=valid_arguments(call))
            elif item.get("type") == "message":
                text, phase = text_in(item.get("content"), "output_text", "refusal").strip(), item.get("phase")
                if not text:
                    continue
                texts.append(text)
            elif item.get("type") == "reasoning":
                parts = item.get("content") or item.get("summary")
                thoughts.append(text_in(parts, "reasoning_text", "summary_text", separator="\n\n"))
            kept.append(item)
        turn = self._turn("\n\n".join(texts), calls, "\n\n".join(thoughts))
        if status == "incomplete" or self._is_cut_unannounced(answer):
            raise self._stopped(_ENDINGS.get(str(reason), OUTPUT_CUT), turn)
        return self._keep(turn, self._fit_to_go_back(kept), goes_on=phase == "commentary" and bool(turn.text))

    @staticmethod
    def usage(counts: Json) -> Usage:
        return Usage(
            input_tokens=count(counts, "input_tokens"),
            cache_read_tokens=count(counts, "input_tokens_details", "cached_tokens"),
            cache_write_tokens=count(counts, "input_tokens_details", "cache_write_tokens"),
            output_tokens=count(counts, "output_tokens"),
            reasoning_tokens=count(counts, "output_tokens_details", "reasoning_tokens"),
            cost=None,
        )

    def _is_cut_unannounced(self, answer: Json) -> bool:
        """llama.cpp calls every answer completed, and has no field to say otherwise."""
        return "incomplete_details" not in answer and self.limit.is_reached(count(answer, "usage", "output_tokens"))

    def _fit_to_go_back(self, items: list[Json]) -> list[Json]:
        if not self._spec.settings.get("store", True) and any(map(_is_only_an_id, items)):
            # OpenAI encrypts reasoning unasked, and a server that does not is asked from now on. Nothing was stored, so
            # this reasoning cannot go back, nor the ids that tie other items to it.
            self._must_ask_for_reasoning = True
            items = [without(item, "id") for item in items if not _is_only_an_id(item)]
        while items and items[-1].get("type") == "reasoning":  # The API refuses reasoning that leads to nothing.
            items.pop()
        return items

    def _add_result(self, call_id: str, result: ToolResult) -> None:
        self._items.append({"type": "function_call_output", "call_id": call_id, "output": result_text(result)})

    def _silence(self) -> Json:
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SILENCE}]}

    def _tool(self, tool: ToolForm) -> Json:
        described = {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters,
        }
        # Strict mode would make the model fill in every optional argument.
        return described | {"strict": False} if self._spec.conventions.sets_strict else described

    @cached_property
    def _cache_key(self) -> str:
        return lease_cache_key(self, self._spec.name, self._instructions)

    def _prompt(self, items: list[Json], has_system: bool) -> Json:
        return {
            **({"instructions": self._instructions} if has_system else {}),
            "input": items,
            "prompt_cache_key": self._cache_key,
            **({"include": ["reasoning.encrypted_content"]} if self._must_ask_for_reasoning else {}),
        }


def _is_only_an_id(item: Json) -> bool:
    return item.get("type") == "reasoning" and not (item.get("encrypted_content") or item.get("content"))
