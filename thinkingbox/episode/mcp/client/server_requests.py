"""Answers what a server asks of its client: a form for the user, a model's text, or its roots."""

import json
from collections.abc import Callable
from pathlib import Path

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.mcp.client.options import Options
from thinkingbox.episode.mcp.client.rpc import METHOD_NOT_FOUND, Refusal

NO_MODEL = "No model is available."

FillForm = Callable[[Json], Json | None]
"""Takes the parameters of an elicitation. It returns the user's result, or None if the task does not say what that is."""


class Questions:
    def __init__(self, options: Options, warnings: set[str]) -> None:
        self._options, self._warnings = options, warnings
        self.begin_call(None)

    @property
    def capabilities(self) -> Json:
        """A server that is offered a model or roots uses them in place of its own, so only the suite's are offered."""
        offered: Json = {"elicitation": {"form": {}}}
        if self._options.sampling is not None:
            offered["sampling"] = {}
        if self._options.roots:
            offered["roots"] = {}
        return offered

    def begin_call(self, fill_form: FillForm | None) -> None:
        self._fill_form = fill_form
        self.record: list[str] = []
        """A sentence on each question of this call, and its answer."""

    def answer(self, method: str, params: Json) -> Json:
        match method:
            case "ping":
                return {}
            case "roots/list":
                return {"roots": [{"uri": Path(self._options.real(root)).as_uri()} for root in self._options.roots]}
            case "sampling/createMessage":
                return self._sample()
            case "elicitation/create":
                return self._elicit(self._options.shown(params))
        raise Refusal({"code": METHOD_NOT_FOUND, "message": "Method not found"})

    def _sample(self) -> Json:
        """A real model would make the expected state differ from one run of the reference to the next."""
        text = self._options.sampling
        if text is None:
            text = NO_MODEL
            self._warnings.add(
                f"The server asked for a model's text, and got {NO_MODEL!r}. Give another as `sampling` under `server`."
            )
        self.record.append(f"The server asked for a model's text, and got: {text}")
        return {
            "role": "assistant",
            "content": {"type": "text", "text": text},
            "model": "fixed",
            "stopReason": "endTurn",
        }

    def _elicit(self, params: Json) -> Json:
        result = self._fill_form(params) if self._fill_form else None
        if result is None:
            result, told = {"action": "decline"}, "The task has no answer to that, so the user declined."
            self._warnings.add(
                "The server asked the user something that the task has no answer to, so they declined. The transcript "
                "has the question. If they should have answered, add it to the task's `answers`."
            )
        elif result["action"] == "accept":
            told = f"The user accepted, with {json.dumps(result['content'], ensure_ascii=False)}."
        else:
            told = "The user declined."
        self.record.append(f'The server asked the user: "{params.get("message", "")}" {told}')
        return result
