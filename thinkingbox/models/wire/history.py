"""The base class for a conversation in one wire format.

A history only grows, so each request starts with the bytes of the one before and hits the provider's cache. It holds
tools and calls under the names that the model knows. The turns that it returns use the tool server's real names.
"""

import json
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json, flatten_items
from thinkingbox.base.records.task import split_clock
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.errors.exceptions import RequestRejected
from thinkingbox.models.interface import OUTPUT_CUT, WINDOW_FULL, ChatStopped, EarlyStop, ToolCall, Turn
from thinkingbox.models.json_fields import without
from thinkingbox.models.providers.quirks import LearnedQuirks, Quirk, fields_refused_in, known_quirks, quirks_in
from thinkingbox.models.settings.request_fields import with_fields
from thinkingbox.models.token_limits.output_limit import OutputLimit
from thinkingbox.models.tool_schemas.conversion import ConvertedTool, convert_tools
from thinkingbox.models.wire.reasoning_markup import split_reasoning
from thinkingbox.models.wire.strict_history import apply_quirks, optional_fields

EMPTY_TURN_TEXT = "(no reply)"
"""Stands in for an empty turn where roles must alternate, since an empty message is refused too."""
NO_OUTPUT = "(no output)"
INVALID_JSON = "invalid_json"
"""The one argument under which a model is shown its own call, if what it wrote was no JSON object."""
_MAX_ASIDES_IN_A_ROW = 3
"""An aside does not count as a step. So that a model meets the step limit, a further one counts as a message."""
_READABLE_REASONING = ("reasoning.summary", "thinking.display")
"""The settings whose only effect is to make the reasoning readable."""
_ONLY_WITH_TOOLS = ("tool_choice", "parallel_tool_calls")


class History(ABC):
    """Builds the requests of one conversation, and reads its answers."""

    path: ClassVar[str]
    _can_close_schemas: ClassVar[bool] = True

    def __init__(
        self, spec: ModelSpec, instructions: str, tools: list[ToolSpec], quirks: LearnedQuirks | None = None
    ) -> None:
        self._spec = spec
        self._instructions = instructions
        self._server_tools = tools
        self._quirks = quirks or LearnedQuirks()
        self._known_quirks = known_quirks(spec.name)
        self.limit = OutputLimit(spec, self._quirks.output_limit)
        self._items: list[Json] = []
        self._empty_turns: list[int] = []
        """The positions among the items at which the model's turn was empty."""
        self._call_ids: set[str] = set()
        self._unanswered: list[ToolCall] = []
        self._asides = 0
        self._awaits_turn = False
        self._prepare_tools_and_settings()

    def request(self) -> Json:
        """Return the body of the next request, without the model's name or a stream mode."""
        if self._quirks_applied != self._quirks.count:
            self._prepare_tools_and_settings()
        items = self._conversation()
        has_system = Quirk.NO_SYSTEM_ROLE not in self._active_quirks
        if not has_system:
            items[0] = items[0] | {"content": f"{self._instructions}\n\n{items[0]['content']}"}
        tools = {"tools": self._tools} if self._tools else {}
        prompt = without(self._prompt(items, has_system), *self._quirks.refused_defaults)
        return self.limit.apply(tools | prompt | self._settings)

    def adapt(self, rejected: RequestRejected) -> bool:
        """Learn from a refusal of the last request, and return whether the next request will differ.

        It will also differ if another chat has learned something meanwhile. Quirks are finite, so the retries end.
        """
        if self.limit.adapt(rejected):
            return True
        quirks = self._quirks
        named = quirks_in(rejected.text)
        has_answered = any(item.get("role") != "user" for item in self._items)
        if has_answered:  # The endpoint has already accepted the system message.
            named.discard(Quirk.NO_SYSTEM_ROLE)
        elif Quirk.ALTERNATING_ROLES in named and len(self._items) == 1:  # Only the system message can be wrong.
            named.add(Quirk.NO_SYSTEM_ROLE)
        quirks.learned |= named - self._known_quirks
        quirks.refused_fields |= fields_refused_in(rejected.text, optional_fields(self._items))
        for path in self._spec.defaults:
            if path in _READABLE_REASONING and fields_refused_in(rejected.text, {path, *path.split(".")}):
                quirks.refused_defaults |= {path}
        if not has_answered and quirks.count == self._quirks_applied:
            # An alias may hide a model that does not think, and its refusal is then about thinking as a whole.
            quirks.refused_defaults |= {name for name in self._settings_only_for_reasoning() if name in rejected.text}
        if "prompt_cache_key" in self._prompt([], has_system=True):
            quirks.refused_defaults |= fields_refused_in(rejected.text, {"prompt_cache_key"})
        return quirks.count != self._quirks_applied

    def add_user(self, text: str) -> None:
        for call in list(self._unanswered):  # A model that has no tools may call one all the same.
            self.add_result(call, ToolResult(text="There is no such tool.", error=True))
        if self._awaits_turn:
            self._empty_turns.append(len(self._items))
        self._items.append({"role": "user", "content": text})
        self._awaits_turn = True

    def add_result(self, call: ToolCall, result: ToolResult) -> None:
        self._unanswered = [other for other in self._unanswered if other.id != call.id]
        text = result.text if result.text.strip() else NO_OUTPUT  # Several endpoints refuse a blank one.
        self._add_result(call.id, ToolResult(text=text, error=result.error and self._spec.conventions.marks_errors))
        self._awaits_turn = True

    @abstractmethod
    def add_answer(self, answer: Json) -> Turn:
        """Add an answer to the history, and return it as a turn. An empty turn is not added.

        Raises `ChatStopped`, with what the model had written, if the answer ended early. Nothing is added then.
        """

    @staticmethod
    @abstractmethod
    def usage(counts: Json) -> Usage:
        """Read an answer's `usage`. The cost is None unless the provider reports it."""

    @abstractmethod
    def _add_result(self, call_id: str, result: ToolResult) -> None: ...

    @abstractmethod
    def _tool_definition(self, tool: ConvertedTool) -> Json: ...

    @abstractmethod
    def _prompt(self, items: list[Json], has_system: bool) -> Json: ...

    def _empty_turn(self) -> Json:
        return {"role": "assistant", "content": EMPTY_TURN_TEXT}

    def _settings_only_for_reasoning(self) -> set[str]:
        """Return the top-level settings that we added to get readable reasoning, and in which the user set no field."""
        defaults = self._spec.defaults
        chosen = {path.partition(".")[0] for path, _ in flatten_items(self._spec.settings) if path not in defaults}
        return {path.partition(".")[0] for path in _READABLE_REASONING if path in defaults} - chosen

    def _prepare_tools_and_settings(self) -> None:
        self._quirks_applied = self._quirks.count
        self._active_quirks = self._known_quirks | self._quirks.learned
        closed = self._spec.conventions.closes_schemas and self._can_close_schemas
        self._converted = convert_tools(self._server_tools, self._active_quirks, closed=closed)
        self._tools = [self._tool_definition(tool) for tool in self._converted.tools]
        left_out = list(self._quirks.refused_reasoning_settings)
        if not self._tools:
            left_out += _ONLY_WITH_TOOLS
        self._settings = with_fields(self._spec.settings, dict.fromkeys(left_out))

    def _conversation(self) -> list[Json]:
        items = list(self._items)
        if Quirk.ALTERNATING_ROLES in self._active_quirks:
            for place in reversed(self._empty_turns):
                items.insert(place, self._empty_turn())
        return apply_quirks(items, self._active_quirks, self._quirks.refused_fields)

    def _turn(self, written: str, calls: list[ToolCall], reasoning: str) -> Turn:
        return read_turn(written, [self._converted.restore_call(call) for call in calls], reasoning)

    def _stopped(self, stop: EarlyStop, turn: Turn) -> ChatStopped:
        """Return the exception for an early stop. A cut at all the room that was left means a full window."""
        if stop == OUTPUT_CUT and self.limit.is_window_tight:
            stop = WINDOW_FULL
        return ChatStopped(*stop, turn)

    def _keep(self, turn: Turn, items: list[Json], *, goes_on: bool = False) -> Turn:
        """Add a turn's items unless the turn is empty. `goes_on` means that the provider says that more is to come."""
        is_aside = goes_on and not turn.calls and self._asides < _MAX_ASIDES_IN_A_ROW
        if is_aside or not turn.is_empty:
            self._items += items
            self._unanswered = turn.calls
            self._awaits_turn = False
            self._asides = self._asides + 1 if is_aside else 0
        return replace(turn, is_aside=is_aside)

    def _system_content(self) -> str | list[Json]:
        """Return the instructions. With caching, a mark precedes the last paragraph, which differs by task."""
        cached = self._spec.settings.get("cache_control")
        if not cached:
            return self._instructions
        shared, own = split_clock(self._instructions)
        if not (shared.strip() and own.strip()):  # A blank block would be refused.
            return [{"type": "text", "text": self._instructions}]
        return [{"type": "text", "text": f"{shared}\n\n", "cache_control": cached}, {"type": "text", "text": own}]

    def _read_call(self, call_id: Any, tool: Any, arguments: Any) -> ToolCall:
        """Return a call with a unique id. Some servers send no id, or the same one every time."""
        unique = str(call_id or "")
        number = len(self._call_ids)
        while not unique or unique in self._call_ids:
            unique = f"call{number:05}"
            number += 1
        self._call_ids.add(unique)
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments)
        return ToolCall(unique, str(tool or "unnamed"), arguments)


def text_in(content: Any, *kinds: str, separator: str = "") -> str:
    """Return the content if it is a string, and otherwise the text of those of its parts that have these types."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = []
    for part in content:
        if isinstance(part, dict) and part.get("type") in kinds:
            inner = part.get("text") or part.get("refusal") or part.get("thinking") or part.get("summary")
            texts.append(text_in(inner, "text"))  # Mistral's thinking part holds parts of its own.
    return separator.join(texts)


def read_turn(written: str, calls: list[ToolCall], reasoning: str) -> Turn:
    """Build a turn. `reasoning` is what the provider returned separately, and more may be marked up in `written`."""
    marked_up, speech = split_reasoning(written)
    reasoning = f"{reasoning.strip()}\n\n{marked_up}".strip()
    return Turn(speech.strip(), calls, reasoning, has_reasoning_markup=bool(marked_up))


def arguments_for_history(call: ToolCall) -> str:
    """Return a call's arguments as a JSON object, since servers reject a history with anything else."""
    try:
        if isinstance(json.loads(call.arguments, parse_constant=int), dict):
            return call.arguments
    except (ValueError, RecursionError):
        pass
    return json.dumps({INVALID_JSON: call.arguments} if call.arguments else {})


def result_text(result: ToolResult) -> str:
    """Return a tool's result as one text, for a format that has no flag for errors."""
    return f"Error: {result.text}" if result.error else result.text
