"""Reads OpenTelemetry's spans and log records, from OTLP JSON or from the Python SDK's console exporters."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from thinkingbox.base.records.serialization import Json
from thinkingbox.suites.folder.importing.conversation import Place
from thinkingbox.suites.folder.importing.formats.messages import decoded, first_of
from thinkingbox.suites.folder.importing.formats.times import read_time

_ENVELOPES = ("resourceSpans", "resourceLogs", "scopeSpans", "scopeLogs", "batches", "spans", "logRecords")
_SPAN_IDS = ("spanId", "span_id")
_TIMES = ("startTimeUnixNano", "start_time", "timeUnixNano", "timestamp", "observedTimeUnixNano", "observed_timestamp")
_ERROR_CODES = (2, "STATUS_CODE_ERROR", "ERROR")


@dataclass
class Span:
    """A span, with the log records that were made within it among its events."""

    place: Place
    trace_id: str
    time: datetime | None = None
    failed: bool = False
    attributes: Json = field(default_factory=dict)
    events: list[tuple[str, Json]] = field(default_factory=list)
    """Each event's name, with its attributes and body together."""


def is_telemetry(entry: Json) -> bool:
    return bool(entry.keys() & set(_ENVELOPES)) or ("attributes" in entry and bool(_id_of(entry, *_SPAN_IDS)))


class SpanCollector:
    """Gathers spans from any number of files. A log record may come before its span, or in another file."""

    def __init__(self) -> None:
        self._spans: dict[tuple[str, str], Span] = {}

    @property
    def spans(self) -> list[Span]:
        return list(self._spans.values())

    def add(self, entry: Json, place: Place) -> None:
        for record in _records(entry):
            trace_id = _id_of(record, "traceId", "trace_id")
            span_id = _id_of(record, *_SPAN_IDS) or str(len(self._spans))
            span = self._spans.setdefault((trace_id, span_id), Span(place, trace_id))
            attributes = _attributes(record)
            time = next(filter(None, (read_time(record.get(name)) for name in _TIMES)), None)
            if "name" in record:
                span.time = time
                span.failed = first_of(record.get("status"), "code", "status_code") in _ERROR_CODES
                span.attributes = attributes
                span.events += [(str(event.get("name")), _attributes(event)) for event in _objects(record, "events")]
            else:
                span.time = span.time or time
                name = first_of(record, "eventName", "event_name") or attributes.get("event.name")
                body = decoded(_plain(record.get("body")))
                span.events.append((str(name), attributes | (body if isinstance(body, dict) else {})))


def _records(entry: Json) -> Iterator[Json]:
    if not entry.keys() & set(_ENVELOPES):
        yield entry
    for name in _ENVELOPES:
        for inner in _objects(entry, name):
            yield from _records(inner)


def _objects(entry: Json, name: str) -> list[Json]:
    listed = entry.get(name)
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _id_of(record: Json, *names: str) -> str:
    """Return an id, or "" for one of all zeros, which means that there is none."""
    written = str(first_of(record, *names) or first_of(record.get("context"), *names) or "").removeprefix("0x")
    return written if written.strip("0") else ""


def _attributes(record: Json) -> Json:
    attributes = record.get("attributes")
    return attributes if isinstance(attributes, dict) else _pairs(record, "attributes")


def _pairs(entry: Json, name: str) -> Json:
    return {str(pair.get("key")): _plain(pair.get("value")) for pair in _objects(entry, name)}


def _plain(value: Any) -> Any:
    """Return OTLP's `AnyValue` as plain data, and any other value as it is."""
    match value:
        case {"kvlistValue": dict(inner)}:
            return _pairs(inner, "values")
        case {"arrayValue": dict(inner)}:
            return [_plain(item) for item in _objects(inner, "values")]
        case {"intValue": str(digits)} if digits.removeprefix("-").isdecimal():
            return int(digits)
        case {"stringValue": inner} | {"intValue": inner} | {"doubleValue": inner} | {"boolValue": inner}:
            return inner
    return value or None
