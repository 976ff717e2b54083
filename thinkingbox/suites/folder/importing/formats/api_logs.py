"""Reads an object that holds messages: a request, a request with its response, or a row for fine-tuning."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.suites.folder.importing.conversation import Exchange, Place
from thinkingbox.suites.folder.importing.formats.messages import Unreadable, decoded, first_of, read_messages
from thinkingbox.suites.folder.importing.formats.times import read_time

_AROUND_A_REQUEST = ("request", "request_body", "body", "params", "kwargs", "input", "inputs")
_AROUND_A_RESPONSE = ("response", "response_body", "body", "result", "message", "output", "outputs")
_TIMES = ("timestamp", "created_at", "created", "start_time", "time")
_CONVERSATION_IDS = ("conversation_id", "session_id", "thread_id", "conversation")


def read_exchange(entry: Json, place: Place) -> Exchange:
    requests = list(_nested(entry, _AROUND_A_REQUEST))
    histories = (first_of(request, "messages", "input") for request in reversed(requests))
    history = next((messages for messages in histories if isinstance(messages, list | str)), None)
    if history is None:
        raise Unreadable("This is no conversation: it has no `messages` or `input`, and is no OpenTelemetry span.")
    responses = list(_nested(entry, _AROUND_A_RESPONSE))
    response = next((each for each in responses if _messages_in(each)), {})
    system = _find(requests, "system", "instructions")
    prompt = [{"role": "system", "content": system}] if system else []
    return Exchange(
        place,
        [*read_messages(prompt), *read_messages(decoded(history))],
        read_messages(_messages_in(response)),
        time=time_of(*responses, *requests),
        conversation_id=conversation_id_of(*requests),
        response_id=str(response.get("id") or ""),
        continues=str(_find([*requests, response], "previous_response_id") or ""),
    )


def time_of(*entries: Json) -> datetime | None:
    return next(filter(None, (read_time(entry.get(name)) for entry in entries for name in _TIMES)), None)


def conversation_id_of(*entries: Json) -> str:
    found = _find([*entries, *(entry.get("metadata") for entry in entries)], *_CONVERSATION_IDS)
    found = first_of(found, "id") or found
    return str(found) if isinstance(found, str | int) else ""


def _nested(entry: Json, names: Sequence[str]) -> Iterator[Json]:
    """Yield an object, and those that it holds under these names, at any depth."""
    yield entry
    for name in names:
        inner = decoded(entry.get(name))
        if isinstance(inner, dict):
            yield from _nested(inner, names)


def _messages_in(response: Json) -> list[Any]:
    choices = response.get("choices")
    if isinstance(choices, list) and choices and first_of(choices[0], "message"):
        return [choices[0]["message"]]
    if response.get("role") == "assistant":
        return [response]
    output = first_of(response, "output", "preferred_output")
    return output if isinstance(output, list) else []


def _find(entries: Sequence[Any], *names: str) -> Any:
    return next(filter(None, (first_of(entry, *names) for entry in entries)), None)
