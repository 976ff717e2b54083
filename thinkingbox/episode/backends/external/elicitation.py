"""Fills in the forms that a server shows the user during a call, which MCP calls elicitation.

The answers come from the task's `answers`, never from the agent. Without a matching answer, the user confirms any
call and declines anything else. No answer depends on the reference solution, because a user who confirmed only
the right call would undo the agent's errors.
"""

import json
import re
from pathlib import Path
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.records.serialization import Json

ANSWERS = "answers"
"""The key of the answers in a task's `given`."""
_CONFIRMING = re.compile(r"confirm|approv|proceed|continue|\bsure\b|\breally\b|go.ahead|^ok$|^yes$", re.IGNORECASE)
_UNNAMED = {"value", "answer", "response", "accept"}


class FormAnswerer:
    """Answers a server's forms from one task's `answers`."""

    def __init__(self, answers: list[Json]) -> None:
        self._answers = answers
        self.unanswered: list[str] = []
        """A message for each form that the task had no answer to, saying what its author should add."""

    def fill(self, tool: str, params: Json, *, is_first: bool) -> Json | None:
        """Return the user's result, or None if there is no answer. Only a call's first form can be a confirmation."""
        message = str(params.get("message", ""))
        schema = params.get("requestedSchema") or {}
        fields: Json = schema.get("properties") or {}
        required = {name for name in schema.get("required") or [] if "default" not in fields.get(name, {})}
        is_form = params.get("mode", "form") == "form"
        tried: list[Json] = []
        for answer in self._answers:
            if answer.get("tool", tool) != tool or answer.get("asked", "").casefold() not in message.casefold():
                continue
            if "give" not in answer:
                return {"action": "decline"}
            if is_form and required <= answer["give"].keys() <= fields.keys():
                return _accepted({name: _typed(value, fields[name]) for name, value in answer["give"].items()}, schema)
            tried.append(answer["give"])
        yes = _confirmation(tool, message, fields) if is_form and is_first else None
        # An answer that has some of these fields was meant for this form, so its mismatch must be reported.
        is_meant = any(given.keys() & fields.keys() for given in tried)
        if yes is not None and required <= yes.keys() and not is_meant:
            return _accepted(yes, schema)
        give = ", ".join(f"{name}: {'true' if name in (yes or {}) else 'VALUE'}" for name in fields)
        choices = f"`give: {{{give}}}` or `decline: true`" if is_form else "`decline: true`, since no page is opened"
        problem = "the task does not say what they answer. Under `answers`, add"
        if tried and is_form:
            closest = max(tried, key=lambda given: len(given.keys() & fields.keys()))
            problem = f"no item of `answers` fits: {_mismatch(closest, fields, required)}. Correct that, or add"
        self.unanswered.append(
            f"{tool} asks the user {json.dumps(message, ensure_ascii=False)}, and {problem} an item with "
            f"`tool: {tool}` and {choices}."
        )
        return None


def _mismatch(given: Json, fields: Json, required: set[str]) -> str:
    if unknown_fields := [name for name in given if name not in fields]:
        return f"the form has no field {unknown_fields[0]!r}"
    return f"the form requires {min(required - given.keys())!r}"


def _confirmation(tool: str, message: str, fields: Json) -> Json | None:
    """Return the content that means yes, if the form only asks whether to proceed. An offer of something else does not."""
    switches = [name for name, field in fields.items() if field.get("type") == "boolean"]
    named = [name for name in switches if _CONFIRMING.search(name)]
    if len(named) == 1:
        return {named[0]: True}
    verb = re.split(r"[\W_]|(?<=[a-z])(?=[A-Z])", tool)[0]
    is_bare = len(fields) <= 1 and fields.keys() <= _UNNAMED.intersection(switches)
    is_about_the_call = _CONFIRMING.search(message) or verb.casefold() in re.findall(r"\w+", message.casefold())
    return dict.fromkeys(fields, True) if is_bare and is_about_the_call else None


def _accepted(content: Json, schema: Json) -> Json:
    """Return an accepting result. A required field with no answer keeps its default, as it would on a screen."""
    defaults = {
        name: schema["properties"][name]["default"] for name in schema.get("required") or [] if name not in content
    }
    return {"action": "accept", "content": defaults | content}


def _typed(value: Any, field: Json) -> Any:
    """Convert a task file's text to the field's type. A value that does not fit is left for the server to reject."""
    try:
        return ValueReader().read(_node(value), field)
    except InputError:
        return value


def _node(value: str | list[str]) -> Node:
    return Node([*map(_node, value)] if isinstance(value, list) else value, Path(), 0, quoted=True)
