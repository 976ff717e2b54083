"""Turns a provider's error into the exception that says whose fault it is, and what happens next."""

import json
import re
from collections.abc import Callable
from urllib.parse import urlsplit

import httpx2

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.errors.bodies import read_error
from thinkingbox.models.errors.causes import cause_of, status_of
from thinkingbox.models.interface import Stopped
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.providers.quirk_patterns import is_about_form
from thinkingbox.models.retries import RateLimited, TransientError, retry_after
from thinkingbox.models.token_limits.output_room import room_for_answer

_GEMINI_DELAY = re.compile(r'"retryDelay": ?"([\d.]+)s"')
_WAIT_OF_A_QUOTA = 3600
"""A rate limit that asks for a wait of this many seconds, or more, is a quota."""


class Rejected(Exception):
    """The endpoint will never take this request, though it may take the same conversation in another form."""

    def __init__(self, status: int, text: str, failure: Exception, output_limit: int | None = None) -> None:
        super().__init__(str(failure))
        self.status = status
        self.text = text
        """The body of the refusal as it came. It may hold a key, so it is never shown."""
        self.failure = failure
        """What to raise if there is no other form to try."""
        self.output_limit = output_limit
        """A lower limit to ask for, if the prompt fits the window and the output limit does not fit beside it."""


class OutOfQuota(InputError):
    """The account can send nothing more until somebody pays, or until its quota is renewed."""


class Refusals:
    def __init__(self, spec: ModelSpec, quote: Callable[[str], str]) -> None:
        self.provider, self.url, self.has_answered = provider_of(spec.name), spec.base_url, False
        self._name, self._quote = spec.name.partition("/")[2], quote
        self._headers = [f"{name}: {template}" for name, template in spec.headers.items() if "$" in template]

    def explain(self, status: int, text: str, headers: httpx2.Headers, path: str) -> Exception:
        """Return `TransientError`, `Stopped`, `Rejected`, or `InputError` where no trial could succeed."""
        error = read_error(text)
        source, cause = error.upstream or error, cause_of(status, error)
        detail = f"HTTP {status}: {self._quote(source.message or text)}"
        delay = _GEMINI_DELAY.search(text)
        wait = retry_after({"retry-after": delay[1]} if delay else headers)
        if cause == "no_credit":
            return OutOfQuota(f"The account at {self.url} has no credit left ({detail}).")
        if cause == "quota" or (status == 429 and wait and wait >= _WAIT_OF_A_QUOTA):
            return OutOfQuota(f"The account at {self.url} has reached a spend limit or used up a quota ({detail}).")
        if cause == "over_rate_limit":
            return Rejected(status, text, self._over_rate_limit(detail))
        if cause == "busy":
            return RateLimited(detail, wait)
        if cause == "outage":
            if status == 500 and is_about_form(source.message):  # llama.cpp sends a chat template's refusal so.
                return Rejected(status, text, self._unless_mended(status, text, detail, path))
            return TransientError(detail, wait)
        if cause in ("rejected", "context_overflow"):
            room = room_for_answer(source.unwrapped)
            if room or (room is None and cause == "rejected"):
                return Rejected(status, text, self._unless_mended(status, text, detail, path), room)
            return Stopped("context_overflow", detail)
        return Stopped(cause, detail)

    def explain_within(self, error: object, headers: httpx2.Headers, path: str) -> Exception:
        """Explain an error that came after HTTP 200, in the answer or as an event of its stream."""
        return self.explain(status_within(error), json.dumps({"error": error}), headers, path)

    def _over_rate_limit(self, detail: str) -> Exception:
        advice = (
            f"One request has more tokens than the account at {self.url} may use in a minute, so waiting cannot help. "
            f"Have that limit raised, or lower --max-tokens ({detail})."
        )
        return Stopped("provider_error", advice) if self.has_answered else InputError(advice)

    def _unless_mended(self, status: int, text: str, detail: str, path: str) -> Exception:
        if self.has_answered:
            return Stopped("provider_error", detail)
        # No request has worked yet, so the set-up is wrong and every trial would go the same way.
        variable, credentials = self.provider.key_variable, self.provider.credentials
        hint = self._hint(path) if status == 404 else ""
        if status in (401, 403) or "API key" in text:
            hint = f" A header may be what is wrong: {', '.join(self._headers)}." if self._headers else ""
            cause = f"refused {credentials}" if credentials else f"wants a key, and {variable} is not set"
        else:
            cause = f"has no model {self._name!r}, or no {path}" if status == 404 else "rejected the first request"
        return InputError(f"{self.url} {cause} ({detail}).{hint}")

    def _hint(self, path: str) -> str:
        if self.url == self.provider.url or self.provider.cloud:
            return ""
        if self.provider.wire != "messages" and not urlsplit(self.url or "").path:
            return " Most addresses end in /v1."
        return (
            "" if self.provider.wire == "chat" else f" For a server without {path}, use openai-compatible/{self._name}."
        )


def status_within(error: object) -> int:
    """Return the HTTP status that an error after HTTP 200 stands for."""
    return status_of(read_error({"error": error})) or 500
