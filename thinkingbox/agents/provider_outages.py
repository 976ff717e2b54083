"""Recognizes that a custom agent died because its model's provider failed. Such a trial is an error, not a failure."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from thinkingbox.base.errors import Outage
from thinkingbox.models.errors.bodies import ErrorBody, read_error
from thinkingbox.models.errors.causes import MODEL_FAILURES, cause_of, status_of

_PROVIDER_SDKS = frozenset(
    "anthropic azure botocore cerebras cohere fireworks google groq huggingface_hub litellm mistralai ollama openai "
    "pydantic_ai together xai_sdk".split()
)
_HTTP_CLIENTS = frozenset({"aiohttp", "httpx", "httpx2", "requests", "urllib"})
_CONNECTION_ERRORS = frozenset({"APIConnectionError", "APITimeoutError", "EndpointConnectionError", "ReadTimeoutError"})
_WRONG_KEY = 401
_BUSY_STATUSES = (429, 503, 529)
_BROKEN_STREAM = re.compile(r"overloaded|server_error|api_error|rate.limit|server had an error", re.IGNORECASE)
"""Finds an outage in an error that has no known code. A stream begins with HTTP 200, so no status says."""

_PYTHON_ERROR = re.compile(r"^[\s|]*(?P<package>\w+)(?:\.\w+)*\.(?P<kind>\w+): (?P<text>.*)", re.MULTILINE)
_NODE_ERROR = re.compile(
    r"^(?P<kind>(API\w*|RateLimit|InternalServer|BadRequest|PermissionDenied|Authentication)Error): (?P<text>.*)",
    re.MULTILINE,
)
_REST_OF_A_MESSAGE = re.compile(r"</html>|^For more information check: ", re.IGNORECASE)
"""Finds the last line of an error that takes several: a gateway's page, or the link that httpx adds."""
_STATUS = re.compile(r"\b[45]\d\d\b")
_STATUS_BEFORE_A_BODY = re.compile(r"^(Error code: )?\d{3}( -)? ")


def outage_behind(error: BaseException) -> str | None:
    """Describe the outage that led to an exception, or return None. Frameworks may have wrapped or grouped it."""
    for cause in _causes(error):
        if isinstance(cause, Outage):
            return f"The agent reported an outage: {cause}"
        for kind in type(cause).__mro__:
            if _is_outage(_package_of(kind), kind.__name__, _status_of(cause), _body_of(cause)):
                return f"The agent's provider failed: {type(cause).__name__}: {cause}"
    return None


def last_line_of(stderr: str) -> str:
    """Return the last line that has a letter. An exception group's traceback ends with the edge of a box."""
    return next((line for line in reversed(stderr.splitlines()) if any(map(str.isalpha, line))), "")


def outage_in_traceback(stderr: str) -> str | None:
    """Describe the outage that killed a Python or Node program, or return None. Errors that it logged do not count."""
    last_line = last_line_of(stderr)
    if last_line.startswith("Node.js v"):
        found = _last_match(_NODE_ERROR, stderr)
    elif _REST_OF_A_MESSAGE.search(last_line):
        found = _last_match(_PYTHON_ERROR, stderr)
    else:
        found = _PYTHON_ERROR.match(last_line)
    if found is None:
        return None
    status = _STATUS.search(found["text"][:40])
    package = found.groupdict().get("package", "openai")  # Node names no package, and its SDKs' errors are alike.
    if _is_outage(package, found["kind"], int(status[0]) if status else None, _printed_body(found["text"])):
        return f"The agent's provider failed: {found['kind']}: {found['text'][:300]}"
    return None


def _last_match(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    matches = list(pattern.finditer(text))
    return matches[-1] if matches else None


def _is_outage(package: str, kind: str, status: int | None, body: ErrorBody) -> bool:
    if package not in _PROVIDER_SDKS:
        # A plain HTTP client may be talking to the agent's own service, whose crash is the agent's.
        return package in _HTTP_CLIENTS and status in _BUSY_STATUSES
    if kind in _CONNECTION_ERRORS:
        return True
    if status is None or status == 200:
        if kind not in ("APIError", "APIStatusError"):
            return False
        status = status_of(body) or (500 if _BROKEN_STREAM.search(body.unquoted) else 400)
    return status == _WRONG_KEY or cause_of(status, body) not in (*MODEL_FAILURES, "rejected")


def _status_of(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    candidates = [getattr(error, name, None) for name in ("status_code", "status", "code")]
    if isinstance(response, dict):  # botocore's response is a dict.
        candidates.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    else:
        candidates.append(getattr(response, "status_code", None))
    return next((status for status in candidates if isinstance(status, int)), None)


def _body_of(error: BaseException) -> ErrorBody:
    body = getattr(error, "body", None)
    return read_error(body) if body and isinstance(body, dict | list | str) else _printed_body(str(error))


def _printed_body(text: str) -> ErrorBody:
    """Read the body in an SDK's error message, which has a status and then the body as Python or as JSON."""
    printed = _STATUS_BEFORE_A_BODY.sub("", text)
    if printed.startswith(("{'", "[{'")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return read_error(ast.literal_eval(printed))
    return read_error(printed)


def _causes(error: BaseException) -> Iterator[BaseException]:
    """Yield an exception, and all those that it groups or was raised from."""
    waiting = [error]
    seen = set()
    while waiting:
        cause = waiting.pop()
        if id(cause) in seen:
            continue
        seen.add(id(cause))
        yield cause
        if isinstance(cause, BaseExceptionGroup):
            waiting += cause.exceptions
        elif earlier := cause.__cause__ or cause.__context__:
            # An SDK's error has read the body, and so knows more than the HTTP client's error beneath it.
            has_read_it = _package_of(type(cause)) in _PROVIDER_SDKS and _status_of(cause)
            if not (has_read_it and _package_of(type(earlier)) in _HTTP_CLIENTS):
                waiting.append(earlier)


def _package_of(kind: type) -> str:
    return kind.__module__.partition(".")[0]
