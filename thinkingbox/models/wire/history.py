"""A conversation in one provider's wire format. It only grows, so each request begins with the bytes of the last.

The history holds tools and calls as the model knows them. The turns that it returns have the server's own names.
"""

import json
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

from thinkingbox.base.records.events import StopReason, ToolResult, ToolSpec
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json, leaves
from thinkingbox.base.records.task import split_clock
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.errors.exceptions import Rejected
from thinkingbox.models.interface import Stopped, ToolCall, Turn
from thinkingbox.models.providers.quirk_patterns import Quirk, demands_in, fields_refused_in
from thinkingbox.models.providers.quirks import Quirks, known_of
from thinkingbox.models.settings.request_fields import with_fields
from thinkingbox.models.token_limits.output_limit import OutputLimit
from thinkingbox.models.tool_schemas.conversion import ToolForm, forms_of
from thinkingbox.models.tool_schemas.json_schema import without
from thinkingbox.models.wire.reasoning_markup import split_reasoning
from thinkingbox.models.wire.strict_history import optional_fields, reshaped

Ending = tuple[StopReason, str]
OUTPUT_CUT: Ending = ("output_limit", "The model's output was cut at its limit.")
WITHHELD: Ending = ("content_filter", "The provider's filter withheld the model's output.")
WINDOW_FULL: Ending = ("context_overflow", "The model's context window is full.")
BROKEN_OFF = "The provider broke off its answer"
SILENCE = "(no reply)"
"""This stands for an empty turn where roles must alternate, since an empty message is refused too."""
NO_OUTPUT = "(no output)"
MOST_ASIDES = 3
"""In a row. An aside is no step, so one more is taken as a message, which is."""
_EVIDENCE = ("reasoning.summary", "thinking.display")
"""Settings that only make the reasoning readable."""
_ONLY_WITH_TOOLS = ("tool_choice", "parallel_tool_calls")


class History(ABC):
    path: ClassVar[str]
    _can_close_schemas: ClassVar[bool] = True

    def __init__(self, spec: ModelSpec, instructions: str, tools: list[ToolSpec], quirks: Quirks | None = None) -> None:
        self._spec, self._instructions, self._quirks = spec, instructions, quirks or Quirks()
        self._served, self._known = tools, known_of(spec.name)
        self.limit = OutputLimit(spec, self._quirks.output_limit)
        self._items: list[Json] = []
        self._silences: list[int] = []
        """The places among the items where a turn of the model's was empty."""
        self._call_ids: set[str] = set()
        self._unanswered: list[ToolCall] = []
        self._asides, self._was_silent = 0, False
        self._take_in_quirks()

    def request(self) -> Json:
        if self._quirks_met != self._quirks.count:
            self._take_in_quirks()
        items, has_system = self._conversation(), Quirk.NO_SYSTEM_ROLE not in self._demands
        if not has_system:
            items = [items[0] | {"content": f"{self._instructions}\n\n{items[0]['content']}"}, *items[1:]]
        prompt = without(self._prompt(items, has_system), *self._quirks.refused_defaults)
        return self.limit.applied({**({"tools": self._tools} if self._tools else {}), **prompt, **self._settings})

    def adapt(self, rejected: Rejected) -> bool:
        """Learn from a refusal of the last request, and say whether the next would differ.

        That is so too if another chat has learned something meanwhile. There is only so much to learn, so retries end.
        """
        if self.limit.adapt(rejected):
            return True
        quirks, demands = self._quirks, demands_in(rejected.text)
        has_answered = any(item.get("role") != "user" for item in self._items)
        if has_answered:  # The system message has been taken before.
            demands.discard(Quirk.NO_SYSTEM_ROLE)
        elif Quirk.ALTERNATING_ROLES in demands and len(self._items) == 1:  # Nothing else can be in the way.
            demands.add(Quirk.NO_SYSTEM_ROLE)
        quirks.learned |= demands - self._known
        quirks.refused_fields |= fields_refused_in(rejected.text, optional_fields(self._items))
        for path in self._spec.defaults:
            if path in _EVIDENCE and fields_refused_in(rejected.text, {path, *path.split(".")}):
                quirks.refused_defaults |= {path}
        if not has_answered and quirks.count == self._quirks_met:
            # An alias may hide a model that does not think, and its refusal is then about thinking as a whole.
            quirks.refused_defaults |= {name for name in self._only_for_evidence() if name in rejected.text}
        if "prompt_cache_key" in self._prompt([], has_system=True):
            quirks.refused_defaults |= fields_refused_in(rejected.text, {"prompt_cache_key"})
        return quirks.count != self._quirks_met

    def add_user(self, text: str) -> None:
        for call in list(self._unanswered):  # A model that has no tools may call one all the same.
            self.add_result(call, ToolResult(text="There is no such tool.", error=True))
        if self._was_silent:
            self._silences.append(len(self._items))
        self._items.append({"role": "user", "content": text})
        self._was_silent = True

    def add_result(self, call: ToolCall, result: ToolResult) -> None:
        self._unanswered = [other for other in self._unanswered if other.id != call.id]
        text = result.text if result.text.strip() else NO_OUTPUT  # Several endpoints refuse a blank one.
        self._add_result(call.id, ToolResult(text=text, error=result.error and self._spec.conventions.marks_errors))
        self._was_silent = True

    @abstractmethod
    def add_answer(self, answer: Json) -> Turn:
        """An empty turn is not kept, and nothing is if this raises. `Stopped` holds what the model had written."""

    @staticmethod
    @abstractmethod
    def usage(counts: Json) -> Usage:
        """Read an answer's `usage`. The cost is None unless the provider gives it."""

    @abstractmethod
    def _add_result(self, call_id: str, result: ToolResult) -> None: ...

    @abstractmethod
    def _tool(self, tool: ToolForm) -> Json: ...

    @abstractmethod
    def _prompt(self, items: list[Json], has_system: bool) -> Json: ...

    def _silence(self) -> Json:
        return {"role": "assistant", "content": SILENCE}

    def _only_for_evidence(self) -> set[str]:
        """Return the settings that ask for readable reasoning by default, and of which the user has chosen no field."""
        defaults = self._spec.defaults
        chosen = {path.partition(".")[0] for path, _ in leaves(self._spec.settings) if path not in defaults}
        return {path.partition(".")[0] for path in _EVIDENCE if path in defaults} - chosen

    def _take_in_quirks(self) -> None:
        self._quirks_met, self._demands = self._quirks.count, self._known | self._quirks.learned
        closed = self._spec.conventions.closes_schemas and self._can_close_schemas
        self._forms = forms_of(self._served, self._demands, closed=closed)
        self._tools = [self._tool(form) for form in self._forms.forms]
        left_out = [*self._quirks.refused_settings, *(() if self._tools else _ONLY_WITH_TOOLS)]
        self._settings = with_fields(self._spec.settings, dict.fromkeys(left_out))

    def _conversation(self) -> list[Json]:
        items = list(self._items)
        if Quirk.ALTERNATING_ROLES in self._demands:
            for place in reversed(self._silences):
                items.insert(place, self._silence())
        return reshaped(items, self._demands, self._quirks.refused_fields)

    def _turn(self, written: str, calls: list[ToolCall], reasoning: str) -> Turn:
        return read_turn(written, [self._forms.for_server(call) for call in calls], reasoning)

    def _stopped(self, ending: Ending, turn: Turn) -> Stopped:
        """Where the limit was fitted to the room that was left, an answer that reaches it has filled the window."""
        return Stopped(*(WINDOW_FULL if ending == OUTPUT_CUT and self.limit.is_window_tight else ending), turn)

    def _keep(self, turn: Turn, items: list[Json], *, goes_on: bool = False) -> Turn:
        """Add a turn's items unless it is empty. `goes_on` is whether the provider says that more is to come."""
        is_aside = goes_on and not turn.calls and self._asides < MOST_ASIDES
        if is_aside or not turn.is_empty:
            self._items += items
            self._unanswered, self._was_silent = turn.calls, False
            self._asides = self._asides + 1 if is_aside else 0
        return replace(turn, is_aside=is_aside)

    def _blocks(self, cached: Json) -> list[Json]:
        """The instructions, with a cache mark before their last paragraph, which alone differs between tasks."""
        shared, own = split_clock(self._instructions)
        if not (shared.strip() and own.strip()):  # A blank block would be refused.
            return [{"type": "text", "text": self._instructions}]
        return [{"type": "text", "text": f"{shared}\n\n", "cache_control": cached}, {"type": "text", "text": own}]

    def _call(self, call_id: Any, tool: Any, arguments: Any) -> ToolCall:
        """Some servers send no id, or the same one every time."""
        unique, number = str(call_id or ""), len(self._call_ids)
        while not unique or unique in self._call_ids:
            unique, number = f"call{number:05}", number + 1
        self._call_ids.add(unique)
        text = arguments if isinstance(arguments, str) else "" if arguments is None else json.dumps(arguments)
        return ToolCall(unique, str(tool or "unnamed"), text)


def text_in(content: Any, *kinds: str, separator: str = "") -> str:
    """Return the content if it is a text, and otherwise the text of its parts of these kinds."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = []
    for part in content:
        if isinstance(part, dict) and part.get("type") in kinds:
            inner = part.get("text") or part.get("refusal") or part.get("thinking") or part.get("summary")
            texts.append(text_in(inner, "text"))  # Mistral's thinking part holds parts of its own.
    return separator.join(texts)


def read_turn(written: str, calls: list[ToolCall], reasoning: str) -> Turn:
    """`reasoning` is what the provider returned apart. More of it may be marked up in the written text."""
    marked_up, speech = split_reasoning(written)
    reasoning = f"{reasoning.strip()}\n\n{marked_up}".strip()
    return Turn(speech.strip(), calls, reasoning, has_reasoning_markup=bool(marked_up))


def valid_arguments(call: ToolCall) -> str:
    """As they go into the history. Servers reject a history whose arguments are not a JSON object."""
    try:
        if isinstance(json.loads(call.arguments, parse_constant=int), dict):
            return call.arguments
    except (ValueError, RecursionError):
        pass
    return json.dumps({"invalid_json": call.arguments} if call.arguments else {})


def result_text(result: ToolResult) -> str:
    return f"Error: {result.text}" if result.error else result.text


def count(counts: Any, *path: str) -> int:
    for name in path:
        counts = counts.get(name) if isinstance(counts, dict) else None
    return max(0, int(counts)) if isinstance(counts, int | float) else 0
