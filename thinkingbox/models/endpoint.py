"""One model's address, reached through its provider's official SDK. It says whose fault each failure is."""

import asyncio
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic_core import PydanticSerializationError, to_json

from thinkingbox.errors import InputError
from thinkingbox.keys import without_keys
from thinkingbox.models.interface import Stopped
from thinkingbox.models.providers import provider_of, require_key
from thinkingbox.models.retrying import Passing, RateLimited, retry_after
from thinkingbox.records.data import Json, storable
from thinkingbox.records.events import StopReason
from thinkingbox.records.run import ModelSpec

REQUEST_TIMEOUT = 600.0
_REQUESTS_A_CLIENT = 32
_GATEWAY_TIMEOUTS = (504, 524)
"""A gateway has stopped waiting, and the provider behind it may finish the work and bill it."""
_MODELS_OWN: dict[StopReason, re.Pattern[str]] = {
    "context_overflow": re.compile(
        r"context[ _](length|size(?! has been exceeded)|window|limit)|maximum context|(prompt|input) is too long"
        r"|input token count|request_too_large|maximum model length",
        re.IGNORECASE,
    ),
    "malformed_call": re.compile(r"tool_use_failed|(error parsing|failed to parse) tool call", re.IGNORECASE),
    "content_filter": re.compile(r'"code": ?"(content_filter|invalid_prompt|bio_policy|\w+_policy_violation)"'),
}
"""llama.cpp's "context size has been exceeded" is of a cache that all requests share, and may pass."""
_LIMIT_TOO_HIGH = re.compile(r"max_\w*tokens.{0,40} too large")
_NO_CREDIT = re.compile(r"insufficient_quota|billing_error|credit balance is too low")
_GEMINI_DELAY = re.compile(r'"retryDelay": ?"([\d.]+)s"')
_FOR_OPENAI_ALONE = ("OPENAI_CUSTOM_HEADERS", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")


@dataclass
class Receipt:
    """What is known of a request's bill. It is filled in as the request goes, since that may end in any exception."""

    is_free: bool = False
    """The request never reached the provider, or was refused."""
    counts: Json = field(default_factory=dict)
    """The answer's `usage`."""


class Unreachable(Passing):
    """If the endpoint has never answered, the address is wrong or the server is not running."""


class Endpoint:
    def __init__(self, spec: ModelSpec, timeout: float | None) -> None:
        self.provider, self.url, self.has_answered = provider_of(spec.name), spec.base_url, False
        require_key(self.provider, self.url)
        self._name, self._key = spec.name.partition("/")[2], self.provider.key
        self._timeout = min(timeout, max(REQUEST_TIMEOUT, timeout / 3)) if timeout else REQUEST_TIMEOUT
        self._sdk: Any = import_module("anthropic" if self.provider.wire == "messages" else "openai")
        self._in_flight = Counter({self._new_client(): 0})

    def _new_client(self) -> Any:
        options: dict[str, Any] = {"base_url": self.url, "max_retries": 0, "timeout": httpx2.Timeout(None, connect=10)}
        # Local servers need no key. Given none, an SDK would refuse to start, or go looking for other credentials.
        options["auth_token" if self.provider.key_variable == "ANTHROPIC_AUTH_TOKEN" else "api_key"] = (
            self._key or "none"
        )
        if self.provider.wire == "messages":
            return self._sdk.AsyncAnthropic(**options)
        # The SDK reads these whatever the address, and they may hold credentials.
        theirs = _FOR_OPENAI_ALONE if self.provider.key_variable != "OPENAI_API_KEY" else ()
        hidden = {name: os.environ.pop(name) for name in theirs if name in os.environ}
        try:
            return self._sdk.AsyncOpenAI(**options)
        finally:
            os.environ.update(hidden)

    @contextmanager
    def _client(self) -> Iterator[Any]:
        """A client looks through all its connections for each request, keeps only 100 open, and allows 1,000."""
        with_room = (client for client, requests in self._in_flight.items() if requests < _REQUESTS_A_CLIENT)
        client = next(with_room, None) or self._new_client()
        self._in_flight[client] += 1
        try:
            yield client
        finally:
            self._in_flight[client] -= 1

    async def close(self) -> None:
        for client in self._in_flight:
            await client.close()

    def encode(self, body: Json) -> bytes:
        """Given objects, an SDK walks the whole history in Python, which is most of the cost of a request."""
        body = {"model": self._name, **body}
        try:
            return to_json(body)
        except PydanticSerializationError:  # A model has nested its arguments over 255 deep.
            return json.dumps(body).encode()

    async def post(self, path: str, content: bytes, receipt: Receipt) -> Json:
        """Raises `Passing`, `Stopped`, or `InputError` where no trial could succeed."""
        try:
            # One clock for the whole request: some gateways send blanks for as long as their upstream hangs.
            async with asyncio.timeout(self._timeout):
                with self._client() as client:
                    response = await client.post(path, cast_to=httpx2.Response, content=content)
        except TimeoutError:
            raise Passing(f"No answer in {self._timeout:g} seconds.") from None
        except self._sdk.APIConnectionError as error:
            receipt.is_free = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
            failure = Unreachable if receipt.is_free else Passing
            raise failure(self.quote(str(error.__cause__ or "") or str(error))) from error
        except self._sdk.APIStatusError as error:
            receipt.is_free = error.status_code not in _GATEWAY_TIMEOUTS
            raise self._explain(error.status_code, error.response.text, error.response.headers, path) from error
        try:
            answer = storable(json.loads(response.text))
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            raise Passing(f"The endpoint's answer is no JSON object: {self.quote(response.text)}")
        if isinstance(answer.get("usage"), dict):
            receipt.counts = answer["usage"]
        if isinstance(refusal := answer.get("error"), dict):  # A gateway that had already sent its 200.
            code = refusal.get("code")
            status = code if isinstance(code, int) else 429 if code == "rate_limit_exceeded" else 500
            receipt.is_free = status not in _GATEWAY_TIMEOUTS
            # The rest of the answer may repeat the prompt, whose words say nothing of the fault.
            raise self._explain(status, json.dumps(refusal), response.headers, path)
        return answer

    def quote(self, text: str) -> str:
        """Some servers repeat the key that they were sent."""
        ours = [self._key] if len(self._key) > 5 else []
        return " ".join(without_keys(text, also=ours).split())[:300]

    def _explain(self, status: int, text: str, headers: httpx2.Headers, path: str) -> Exception:
        detail = f"HTTP {status}: {self.quote(_message_in(text))}"
        if status == 402 or _NO_CREDIT.search(text):
            return InputError(f"The account at {self.url} has no credit left ({detail}).")
        if status in (429, 529):
            delay = _GEMINI_DELAY.search(text)
            return RateLimited(detail, retry_after({"retry-after": delay[1]} if delay else headers))
        for reason, signs in _MODELS_OWN.items():
            if signs.search(text) and (self.has_answered or not _LIMIT_TOO_HIGH.search(text)):
                return Stopped(reason, detail)
        if status in (408, 409) or status >= 500:
            return Passing(detail, retry_after(headers))
        if self.has_answered:
            return Stopped("provider_error", detail)
        # No request has worked yet, so the set-up is wrong and every trial would go the same way.
        variable = self.provider.key_variable
        if status in (401, 403) or "API key" in text:
            cause = f"refused the key in {variable}" if self._key else f"wants a key, and {variable} is not set"
        else:
            cause = f"has no model {self._name!r}, or no {path}" if status == 404 else "rejected the first request"
        return InputError(f"{self.url} {cause} ({detail}).{self._hint(path) if status == 404 else ''}")

    def _hint(self, path: str) -> str:
        if self.url == self.provider.url:
            return ""
        if self.provider.wire != "messages" and not urlsplit(self.url or "").path:
            return " Most addresses end in /v1."
        return (
            "" if self.provider.wire == "chat" else f" For a server without {path}, use openai-compatible/{self._name}."
        )


def _message_in(text: str) -> str:
    """Most servers send `{"error": {"message": ...}}`. Gemini puts that in a list, and others leave out a level."""
    try:
        body = json.loads(text)
        body = body[0] if isinstance(body, list) else body
        error = body.get("error", body)
        return str(error if isinstance(error, str) else error["message"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return text
