"""Finds the message and the codes in a provider's error, whatever shape its body has.

A server may quote part of the request in an error, and an agent or a user wrote that part. So codes are read only from
the fields that hold codes, and the server's own words are kept apart from what it quotes.
"""

import json
import re
from dataclasses import dataclass

from thinkingbox.base.records.serialization import Json

_MAX_MESSAGE_LENGTH = 4000
_CODE_FIELDS = ("code", "type", "status", "status_code", "error_type", "error_code", "reason", "quotaId")
_FIELDS_WITH_CODES = ("metadata", "details", "violations", "innererror")
_MAX_DEPTH = 4

_WRAPPERS = [
    r"litellm\.\w+:",
    r"[\w.]*(Error|Exception)[\w.]*( \w+Error)?( -|:)",
    r"(Error code: )?\d{3}( -)? ",
    r"<\d{3}>|\[\w+\]",
    r"(The model returned the following errors|Input validation error|Invalid request|[a-z_]+_error):",
    r"([Uu]pstream (error from [\w .]+|\w+ (error|failed))|Engine protocol predict \w+ returned \d{3}):",
    # The opening of another server's error, as JSON or as Python prints it, up to its message.
    r"""(data: |b')?\[?\s*\{\s*(["'](type|object|code|error|param)["']:\s*(\{|["'][\w .]*["'],|\w+,)\s*)*"""
    r"""["'](message|error)["']:\s*["']""",
]
_WRAPPING = re.compile(rf"(\s*({'|'.join(_WRAPPERS)}))*\s*")
"""Matches what gateways and SDKs put in front of a message that they pass on."""
_QUOTED_SETTING = re.compile(r"""[`'"](max_\w*tokens|inputs)[`'"]""")
_START_OF_A_QUOTE = re.compile(r""":\s|["`{<\n]|(?<![\w\\])'|\b(name was|got|received|found)\b""")


@dataclass(frozen=True)
class ErrorBody:
    """A provider's error, in one shape for all providers."""

    message: str
    codes: frozenset[str] = frozenset()
    """Every code and type in the error, in lower case."""
    upstream: "ErrorBody | None" = None
    """The error of the provider behind OpenRouter."""

    @property
    def unwrapped(self) -> str:
        """The message without the prefixes that gateways have added."""
        message = self.message[:_MAX_MESSAGE_LENGTH]
        wrapping = _WRAPPING.match(message)
        assert wrapping
        return _QUOTED_SETTING.sub(r"\1", message[wrapping.end() :])

    @property
    def unquoted(self) -> str:
        """The start of the message, up to the first place where the server may be quoting the request."""
        return _START_OF_A_QUOTE.split(self.unwrapped, maxsplit=1)[0]


def read_error(body: object) -> ErrorBody:
    """Read an error's body, as text or as decoded JSON. Most are `{"error": {"message": ...}}`, or lack a level."""
    fields = _fields_of(body)
    if fields is None:
        return ErrorBody(str(body))
    inner = fields.get("error") or fields.get("base_resp")
    error = inner if isinstance(inner, dict) else fields
    texts = [inner, *(error.get(name) for name in ("message", "Message", "status_msg", "detail"))]
    message = next((text for text in texts if isinstance(text, str) and text), "")
    metadata = error.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    upstream = read_error(raw.removeprefix("data: ")) if isinstance(raw, str) and raw else None
    return ErrorBody(message, frozenset(_codes_in(error, _MAX_DEPTH)), upstream)


def error_in(answer: Json) -> object:
    """Return the error in an answer that came with HTTP 200, or None."""
    status = answer.get("base_resp")  # MiniMax gives every answer a status, which is 0 for success.
    if isinstance(status, dict) and status.get("status_code"):
        return status
    return answer.get("error") or None


def _fields_of(body: object) -> Json | None:
    if isinstance(body, str):
        try:
            body = json.loads(body)
        except (ValueError, RecursionError):
            return None
    if isinstance(body, list) and body:  # Gemini puts its error in a list.
        body = body[0]
    return body if isinstance(body, dict) else None


def _codes_in(part: object, levels: int) -> set[str]:
    codes: set[str] = set()
    parts = part if isinstance(part, list) else [part]
    for fields in parts:
        if isinstance(fields, dict) and levels:
            codes.update(str(fields[name]).lower() for name in _CODE_FIELDS if isinstance(fields.get(name), str | int))
            for name in _FIELDS_WITH_CODES:
                codes |= _codes_in(fields.get(name), levels - 1)
    return codes
