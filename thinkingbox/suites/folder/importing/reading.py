"""Reads the conversations in some files, whose formats are recognised by their content."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.suites.folder.importing.conversation import Conversation, Exchange, Place
from thinkingbox.suites.folder.importing.formats import genai
from thinkingbox.suites.folder.importing.formats.api_logs import conversation_id_of, read_exchange, time_of
from thinkingbox.suites.folder.importing.formats.json_stream import Located, read_values
from thinkingbox.suites.folder.importing.formats.messages import Unreadable, first_of, is_message, read_messages
from thinkingbox.suites.folder.importing.formats.spans import SpanCollector, is_telemetry
from thinkingbox.suites.folder.importing.merging import conversations_in

_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_conversations(paths: Sequence[Path], errors: ErrorCollector) -> list[Conversation]:
    """Return the conversations that can be read, and keep an error for each of the others.

    The files are read together, since one conversation may be spread over several.
    """
    reader = _Reader(errors)
    for path in paths:
        files = (
            sorted(file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES) if path.is_dir() else [path]
        )
        if not files:
            errors.add(InputError(f"{path} holds no JSON file."))
        for file in files:
            with errors:
                reader.read_file(file)
    exchanges = [*reader.exchanges, *genai.read_exchanges(reader.telemetry.spans, errors)]
    return conversations_in(exchanges, errors)


class _Reader:
    def __init__(self, errors: ErrorCollector) -> None:
        self.exchanges: list[Exchange] = []
        self.telemetry = SpanCollector()
        self._errors = errors

    def read_file(self, file: Path) -> None:
        for is_list, values in groupby(read_values(file, self._errors), lambda each: isinstance(each[1], list)):
            if is_list:
                for _, items in values:
                    self._read_list(items)
            else:
                self._read_list(list(values))

    def _read_list(self, values: Sequence[Located]) -> None:
        """Read values that follow one another. Either they are messages, or each holds messages of its own."""
        loose = [(place, value) for place, value in values if is_message(value) and "messages" not in value]
        if loose and not any(isinstance(value, list) or first_of(value, "messages") for _, value in values):
            values = list(_split_transcripts(values))
        for place, value in values:
            with self._errors:
                try:
                    self._read_value(value, place)
                except Unreadable as problem:
                    raise place.error(str(problem)) from None
                except RecursionError:
                    raise place.error("This is nested too deeply.") from None

    def _read_value(self, value: Any, place: Place) -> None:
        inner = first_of(value, "conversations", "data")
        if isinstance(value, list) and any(map(is_message, value)):
            entries = [message for message in value if isinstance(message, dict)]
            self.exchanges.append(Exchange(place, read_messages(value), time=time_of(*entries)))
        elif isinstance(value, list) or isinstance(inner, list):
            self._read_list([(place, item) for item in (inner if isinstance(inner, list) else value)])
        elif not isinstance(value, dict):
            raise Unreadable("This is no conversation: it must be a list of messages, or an object that holds one.")
        elif is_telemetry(value) or not value:  # An export of no spans is an empty object.
            self.telemetry.add(value, place)
        else:
            self.exchanges.append(read_exchange(value, place))


def _split_transcripts(messages: Sequence[Located]) -> Iterator[Located]:
    """Yield the conversations in a run of messages. Each id has its own, and the first message's prompt starts another."""
    first = messages[0][1]
    open_ones: dict[str, tuple[Place, list[Any]]] = {}
    for place, message in messages:
        name = conversation_id_of(message) if isinstance(message, dict) else ""
        is_prompt = first_of(message, "role") == "system" and first_of(message, "content") == first_of(first, "content")
        if is_prompt and not name and name in open_ones:
            yield open_ones.pop(name)
        open_ones.setdefault(name, (place, []))[1].append(message)
    yield from open_ones.values()
