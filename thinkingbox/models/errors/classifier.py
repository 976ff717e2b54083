"""Turns a provider's error into the exception that decides what happens next: retry, adapt, fail or stop the run."""

import json
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.errors.bodies import read_error
from thinkingbox.models.errors.causes import cause_of, status_of
from thinkingbox.models.errors.exceptions import OutOfQuota, RateLimited, RequestRejected, TransientError
from thinkingbox.models.interface import ChatStopped
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.providers.quirks import quirks_in
from thinkingbox.models.token_limits.output_limit import room_for_answer

_GEMINI_DELAY = re.compile(r'"retryDelay": ?"([\d.]+)s"')
_QUOTA_WAIT = 3600
"""A rate limit that asks for a wait of at least this many seconds is treated as a quota."""


class ErrorClassifier:
    """Classifies one model's errors. `quote` makes a server's text safe to show."""

    def __init__(self, spec: ModelSpec, quote: Callable[[str], str]) -> None:
        self.has_answered = False
        """Whether any request has succeeded. Until then, a refusal means that the setup is wrong."""
        self._provider = provider_of(spec.name)
        self._url = spec.base_url
        self._name = spec.name.partition("/")[2]
        self._quote = quote
        self._headers = [f"{name}: {template}" for name, template in spec.headers.items() if "$" in template]

    def classify(self, status: int, text: str, headers: Mapping[str, str], path: str) -> Exception:
        """Return a `TransientError`, `ChatStopped` or `RequestRejected`, or an `InputError` if no trial could succeed."""
        error = read_error(text)
        source = error.upstream or error
        cause = cause_of(status, error)
        detail = f"HTTP {status}: {self._quote(source.message or text)}"
        delay = _GEMINI_DELAY.search(text)
        wait = retry_after({"retry-after": delay[1]} if delay else headers)
        if cause == "no_credit":
            return OutOfQuota(f"The account at {self._url} has no credit left ({detail}).")
        if cause == "quota" or (status == 429 and wait and wait >= _QUOTA_WAIT):
            return OutOfQuota(f"The account at {self._url} has reached a spend limit or used up a quota ({detail}).")
        if cause == "over_rate_limit":
            return RequestRejected(status, text, self._over_rate_limit(detail))
        if cause == "busy":
            return RateLimited(detail, wait)
        if cause == "outage":
            if status == 500 and quirks_in(source.message):  # llama.cpp reports a chat template's refusal as a 500.
                return RequestRejected(status, text, self._final_failure(status, text, detail, path))
            return TransientError(detail, wait)
        if cause in ("rejected", "context_overflow"):
            room = room_for_answer(source.unwrapped)
            if room or (room is None and cause == "rejected"):
                return RequestRejected(status, text, self._final_failure(status, text, detail, path), room)
            return ChatStopped("context_overflow", detail)
        return ChatStopped(cause, detail)

    def classify_within(self, error: object, headers: Mapping[str, str], path: str) -> Exception:
        """Classify an error that came after HTTP 200, in the answer or as an event of its stream."""
        return self.classify(status_within(error), json.dumps({"error": error}), headers, path)

    def _over_rate_limit(self, detail: str) -> Exception:
        advice = (
            f"One request has more tokens than the account at {self._url} may use in a minute, so waiting cannot help. "
            f"Have that limit raised, or lower --max-tokens ({detail})."
        )
        return ChatStopped("provider_error", advice) if self.has_answered else InputError(advice)

    def _final_failure(self, status: int, text: str, detail: str, path: str) -> Exception:
        """Return the exception for a refusal that no change to the request can fix."""
        if self.has_answered:
            return ChatStopped("provider_error", detail)
        # No request has worked yet, so the setup is wrong and every trial would go the same way.
        if status in (401, 403) or "API key" in text:
            problem = f"wants a key, and {self._provider.key_variable} is not set"
            if credentials := self._provider.credentials:
                problem = f"refused {credentials}"
            hint = f" A header may be what is wrong: {', '.join(self._headers)}." if self._headers else ""
            return InputError(f"{self._url} {problem} ({detail}).{hint}")
        if status == 404:
            hint = self._address_hint(path)
            return InputError(f"{self._url} has no model {self._name!r}, or no {path} ({detail}).{hint}")
        return InputError(f"{self._url} rejected the first request ({detail}).")

    def _address_hint(self, path: str) -> str:
        if self._url == self._provider.url or self._provider.cloud:
            return ""
        if self._provider.wire != "messages" and not urlsplit(self._url or "").path:
            return " Most addresses end in /v1."
        if self._provider.wire == "chat":
            return ""
        return f" For a server without {path}, use openai-compatible/{self._name}."


def status_within(error: object) -> int:
    """Return the HTTP status that an error after HTTP 200 stands for."""
    return status_of(read_error({"error": error})) or 500


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a response's headers ask to wait."""
    readings: list[tuple[str, Callable[[str], float]]] = [
        ("retry-after-ms", lambda text: float(text) / 1000),
        ("retry-after", float),
        ("retry-after", lambda text: (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds()),
    ]
    for header, seconds in readings:
        try:
            wait = seconds(headers[header])
        except (KeyError, ValueError, TypeError):
            continue
        if wait > 0:  # A wait of zero would use up every retry at once.
            return wait
    return None
