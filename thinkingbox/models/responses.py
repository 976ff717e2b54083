"""The wire format of OpenAI's `/responses`, with the whole history in each request."""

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
from thinkingbox.records.data import Json, digest
from thinkingbox.records.events import ToolResult, ToolSpec
from thinkingbox.records.usage import Usage


class Responses(History):
    path = "/responses"
    _must_ask_for_reasoning = False

    def add_result(self, call: ToolCall, result: ToolResult) -> None:
        self._items.append({"type": "function_call_output", "call_id": call.id, "output": result_text(result)})

    def add_answer(self, answer: Json) -> Turn:
        if (status := answer.get("status") or "completed") == "incomplete":
            filtered = (answer.get("incomplete_details") or {}).get("reason") == "content_filter"
            raise Stopped("content_filter", WITHHELD) if filtered else Stopped("output_limit", OUTPUT_CUT)
        if status != "completed":
            raise Passing("The provider broke off its answer")
        items = [{name: value for name, value in item.items() if value is not None} for item in answer["output"]]
        texts, thoughts, calls, kept = [], [], [], []
        for item in items:
            if item.get("type") == "function_call":
                calls.append(call := self._call(item.get("call_id"), item.get("name"), item.get("arguments")))
                item.update(call_id=call.id, name=call.tool, arguments=valid_arguments(call))
            elif item.get("type") == "message":
                text = text_in(item.get("content"), "output_text", "refusal").strip()
                if not text:
                    continue
                texts.append(text)
            elif item.get("type") == "reasoning":
                parts = item.get("content") or item.get("summary")
                thoughts.append(text_in(parts, "reasoning_text", "summary_text", separator="\n\n"))
            kept.append(item)
        if not self._spec.settings.get("store", True) and any(map(_is_only_an_id, kept)):
            # OpenAI encrypts reasoning unasked, and a server that does not is asked from now on. Nothing was stored, so
            # this reasoning cannot go back, nor the ids that tie other items to it.
            self._must_ask_for_reasoning = True
            kept = [
                {name: part for name, part in item.items() if name != "id"} for item in kept if not _is_only_an_id(item)
            ]
        turn = read_turn("\n\n".join(texts), calls, "\n\n".join(thoughts))
        if not turn.is_empty:
            while kept[-1].get("type") == "reasoning":  # The API refuses reasoning that leads to nothing.
                kept.pop()
            self._items += kept
        return turn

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

    def _tool(self, tool: ToolSpec) -> Json:
        # Strict mode would make the model fill in every optional argument.
        described = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
        return {"type": "function", **described, "strict": False}

    def _prompt(self) -> Json:
        return {
            "instructions": self._instructions,
            "input": self._items,
            "prompt_cache_key": f"thinkingbox-{digest(self._instructions)}",
            **({"include": ["reasoning.encrypted_content"]} if self._must_ask_for_reasoning else {}),
        }


def _is_only_an_id(item: Json) -> bool:
    return item.get("type") == "reasoning" and not (item.get("encrypted_content") or item.get("content"))
