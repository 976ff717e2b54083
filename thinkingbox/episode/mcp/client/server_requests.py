"""Answers a server's requests to its client: elicitation (a form for the user), sampling and roots."""

import json
from collections.abc import Callable
from pathlib import Path

from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.mcp.client.options import ConnectionOptions
from thinkingbox.episode.mcp.client.rpc import METHOD_NOT_FOUND, RpcError

NO_MODEL = "No model is available."

FillForm = Callable[[Json], Json | None]
"""Returns the user's result for an elicitation's parameters, or None if the task gives no answer."""


class ServerRequests:
    """Answers one server's requests, and logs those that arrive during a tool call."""

    def __init__(self, options: ConnectionOptions, warnings: set[str]) -> None:
        self._options, self._warnings = options, warnings
        self.begin_call(None)

    @property
    def capabilities(self) -> Json:
        """The capabilities to declare. A server prefers offered sampling and roots to its own, so both are opt-in."""
        offered: Json = {"elicitation": {"form": {}}}
        if self._options.sampling is not None:
            offered["sampling"] = {}
        if self._options.roots:
            offered["roots"] = {}
        return offered

    def begin_call(self, fill_form: FillForm | None) -> None:
        self._fill_form = fill_form
        self.record: list[str] = []
        """One sentence for each request of the current call, with its answer."""

    def answer(self, method: str, params: Json) -> Json:
        match method:
            case "ping":
                return {}
            case "roots/list":
                return {
                    "roots": [{"uri": Path(self._options.unmask_folder(root)).as_uri()} for root in self._options.roots]
                }
            case "sampling/createMessage":
                return self._sample()
            case "elicitation/create":
                return self._elicit(self._options.mask_folder(params))
        raise RpcError({"code": METHOD_NOT_FOUND, "message": "Method not found"})

    def _sample(self) -> Json:
        """Reply with fixed text. A real model would make the expected state differ between runs of the reference."""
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
            result = {"action": "decline"}
            told = "The task has no answer to that, so the user declined."
            self._warnings.add(
                "The server asked the user a question that the task has no answer to, so the user declined. The "
                "transcript shows the question. If the user should have answered, add it to the task's `answers`."
            )
        elif result["action"] == "accept":
            told = f"The user accepted, with {json.dumps(result['content'], ensure_ascii=False)}."
        else:
            told = "The user declined."
        self.record.append(f'The server asked the user: "{params.get("message", "")}" {told}')
        return result
