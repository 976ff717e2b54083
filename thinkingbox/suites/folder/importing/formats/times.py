"""Reads the time of a log's entry."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

_LATEST_SECOND = 10**10


def read_time(value: Any) -> datetime | None:
    """Read ISO 8601 text, or the seconds, milliseconds, microseconds or nanoseconds since 1970."""
    with suppress(ValueError, TypeError, OverflowError, OSError):
        if isinstance(value, str) and "-" in value:
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        for unit in (1, 10**3, 10**6, 10**9):
            if _LATEST_SECOND / 100 < float(value) / unit < _LATEST_SECOND:
                return datetime.fromtimestamp(float(value) / unit, UTC)
    return None
