"""An episode as a chat row: the `messages` and `tools` that chat templates and trainers read."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from thinkingbox.base.records.events import END_CONVERSATION, MESSAGE_USER, NOT_SENT, Event, ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.text import join_text
from thinkingbox.episode.conversation import ENDED
from thinkingbox.episode.episode import MAX_MESSAGE_LENGTH
from thinkingbox.models.wire.history import EMPTY_TURN_TEXT, INVALID_JSON, NO_OUTPUT, result_text

CHAT_FORMAT = 1


def chat_row(
    instructions: str,
    tools: Sequence[ToolSpec],
    events: Sequence[Event],
    *,
    nudge: str = "",
    marks_errors: bool = True,
) -> Json:
    """Return what an agent was shown and what it did, from an episode's `instructions`, `tools()` and `events`.

    `nudge` is the harness's answer to an empty turn. If the tools include `message_user`, the agent talks through it.
    A caller may add columns, each of which must have the same type in every row and never be null.
    """
    talks_by_tool = any(tool.name == MESSAGE_USER for tool in tools)
    chat = _Chat(instructions, nudge, marks_errors=marks_errors, talks_by_tool=talks_by_tool)
    for event in events:
        if event.actor == "user" and event.spoken:
            chat.add_user_message(event.text)
        elif event.actor == "agent" and chat.has_opened:  # The harness greets the user, and the agent never sees that.
            chat.add_agent_event(event)
    return {"format": CHAT_FORMAT, "messages": chat.finish(), "tools": [_definition(tool) for tool in tools]}


def write_chat_rows(rows: Iterable[Json], out: BinaryIO) -> int:
    """Write rows as JSON Lines, and return how many there were."""
    count = 0
    for row in rows:
        # Non-ASCII characters are escaped, because some readers end a line at characters such as U+2028.
        out.write(json.dumps(row).encode() + b"\n")
        count += 1
    return count


def _definition(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": _loadable(tool.input_schema)}
    return {"type": "function", "function": function}


def _loadable(value: Any) -> Any:
    """Return a JSON value with each integer of over 64 bits as text. One would keep `datasets` from reading the file."""
    if isinstance(value, dict):
        return {name: _loadable(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_loadable(item) for item in value]
    return str(value) if isinstance(value, int) and not -(2**63) <= value < 2**64 else value


class _Chat:
    """Groups an episode's events into the turns of a chat."""

    def __init__(self, instructions: str, nudge: str, *, marks_errors: bool, talks_by_tool: bool) -> None:
        self._messages: list[Json] = [{"role": "system", "content": instructions}]
        self._nudge = nudge
        self._marks_errors = marks_errors
        self._talks_by_tool = talks_by_tool
        self._thoughts: list[str] = []
        """The reasoning since the agent last said or called anything."""
        self._turn: Json = {}
        """The agent's latest message."""
        self._calls = 0

    @property
    def has_opened(self) -> bool:
        return len(self._messages) > 1

    def add_user_message(self, text: str) -> None:
        """Add the user's words. If they answer a call, the agent reads them in that call's result."""
        last = self._messages[-1]
        if last.get("name") == END_CONVERSATION:
            last["content"] = join_text([last["content"], text])
        elif last.get("name") == MESSAGE_USER:
            last["content"] = text
        else:
            self._messages.append({"role": "user", "content": text})

    def add_agent_event(self, event: Event) -> None:
        if event.after_nudge:  # The model is shown a stand-in for its empty turn, and none of that turn's reasoning.
            self._thoughts.clear()
            self._messages.append({"role": "assistant", "content": EMPTY_TURN_TEXT})
            self._messages.append({"role": "user", "content": self._nudge})
        if event.kind == "reasoning":
            self._add_thought(event.text)
        elif event.tool is not None:
            if not event.parallel:
                self._open_turn()
            self._add_call(event.tool, event.arguments, ToolResult(text=event.text, error=event.error))
        elif event.kind == "message" and self._talks_by_tool:
            self._open_turn()
            self._add_call(MESSAGE_USER, {"text": event.text}, ToolResult(text=ENDED))  # Until the user answers.
        else:
            self._open_turn()
            self._turn["content"] = _paragraphs(self._turn["content"], event.text)

    def finish(self) -> list[Json]:
        """Return the messages up to the agent's last turn and its results. The agent may not have seen any later one."""
        while len(self._messages) > 2 and self._messages[-1]["role"] == "user":
            self._messages.pop()
        return self._messages

    def _add_thought(self, text: str) -> None:
        if self._thoughts and len(self._thoughts[-1]) % MAX_MESSAGE_LENGTH == 0:  # A long text is stored in pieces.
            self._thoughts[-1] += text
        else:
            self._thoughts.append(text)

    def _open_turn(self) -> None:
        """Start a message of the agent's, unless nothing has come between its last words and now."""
        if self._messages[-1] is not self._turn:
            self._turn = {"role": "assistant", "content": ""}
            self._messages.append(self._turn)
        reasoning = ""
        for thought in self._thoughts:  # A try that was cut and asked for again is no part of the chat.
            reasoning = "" if thought.startswith(NOT_SENT) else _paragraphs(reasoning, thought)
        self._thoughts.clear()
        if reasoning:
            self._turn["reasoning_content"] = _paragraphs(self._turn.get("reasoning_content", ""), reasoning)

    def _add_call(self, tool: str, arguments: Json | str | None, result: ToolResult) -> None:
        """Add a call to the latest turn. Its arguments are an object, since many templates would quote JSON text."""
        self._calls += 1
        call_id = f"call{self._calls:05}"  # Mistral's templates want nine letters and digits.
        if isinstance(arguments, str):
            arguments = {INVALID_JSON: arguments}
        function = {"name": tool, "arguments": _loadable(arguments or {})}
        self._turn.setdefault("tool_calls", []).append({"id": call_id, "type": "function", "function": function})
        text = result.text if result.text.strip() else NO_OUTPUT
        content = result_text(ToolResult(text=text, error=result.error and self._marks_errors))
        self._messages.append({"role": "tool", "tool_call_id": call_id, "name": tool, "content": content})


def _paragraphs(first: str, second: str) -> str:
    return "\n\n".join(filter(None, [first, second]))
