"""Tells when somebody's agent died because its model's provider failed, which is an error and not the agent's failure."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from thinkingbox.base.errors import Outage
from thinkingbox.models.errors.bodies import ErrorBody, read_error
from thinkingbox.models.errors.causes import MODELS_OWN, cause_of, status_of

_PROVIDER_SDKS = frozenset(
    "anthropic azure botocore cerebras cohere fireworks google groq huggingface_hub litellm mistralai ollama openai "
    "pydantic_ai together xai_sdk".split()
)
_HTTP_CLIENTS = frozenset({"aiohttp", "httpx", "httpx2", "requests", "urllib"})
_NO_ANSWER = frozenset({"APIConnectionError", "APITimeoutError", "EndpointConnectionError", "ReadTimeoutError"})
_WRONG_KEY = 401
_BUSY = (429, 503, 529)
_BROKEN_STREAM = re.compile(r"overloaded|server_error|api_error|rate.limit|server had an error", re.IGNORECASE)
"""A stream begins with HTTP 200, so if an error within it has no known code, only its words tell whose fault it is."""

_PYTHON_ERROR = re.compile(r"^[\s|]*(?P<package>\w+)(?:\.\w+)*\.(?P<kind>\w+): (?P<text>.*)", re.MULTILINE)
_NODE_ERROR = re.compile(
    r"^(?P<kind>(API\w*|RateLimit|InternalServer|BadRequest|PermissionDenied|Authentication)Error): (?P<text>.*)",
    re.MULTILINE,
)
_REST_OF_A_MESSAGE = re.compile(r"</html>|^For more information check: ", re.IGNORECASE)
"""The last line of an error that takes several: a gateway's page, or the link that httpx adds."""
_STATUS = re.compile(r"\b[45]\d\d\b")
_STATUS_BEFORE_A_BODY = re.compile(r"^(Error code: )?\d{3}( -)? ")


def outage_behind(error: BaseException) -> str | None:
    """Describe the provider's failure that led to this exception, if one did. Frameworks wrap and group such errors."""
    for cause in _causes(error):
        if isinstance(cause, Outage):
            return f"The agent reported an outage: {cause}"
        for kind in type(cause).__mro__:
            if _is_outage(_package_of(kind), kind.__name__, _status_of(cause), _body_of(cause)):
                return f"The agent's provider failed: {type(cause).__name__}: {cause}"
    return None


def outage_in_traceback(stderr: str) -> str | None:
    """The same, for a Python or Node program. Only the exception that it died of counts, and none that it logged."""
    last_line = next((line for line in reversed(stderr.splitlines()) if any(map(str.isalpha, line))), "")
    if last_line.startswith("Node.js v"):
        found = next(reversed(list(_NODE_ERROR.finditer(stderr))), None)
    elif _REST_OF_A_MESSAGE.search(last_line):
        found = next(reversed(list(_PYTHON_ERROR.finditer(stderr))), None)
    else:
        found = _PYTHON_ERROR.match(last_line)
    if found is None:
        return None
    status = _STATUS.search(found["text"][:40])
    package = found.groupdict().get("package", "openai")  # Node names no package, and its SDKs' errors are alike.
    if _is_outage(package, found["kind"], int(status[0]) if status else None, _printed_body(found["text"])):
        return f"The agent's provider failed: {found['kind']}: {found['text'][:300]}"
    return None


def _is_outage(package: str, kind: str, status: int | None, body: ErrorBody) -> bool:
    if package not in _PROVIDER_SDKS:
        # A plain HTTP client may be talking to the agent's own service, whose crash is the agent's.
        return package in _HTTP_CLIENTS and status in _BUSY
    if kind in _NO_ANSWER:
        return True
    if status is None or status == 200:
        if kind not in ("APIError", "APIStatusError"):
            return False
        status = status_of(body) or (500 if _BROKEN_STREAM.search(body.own_words) else 400)
    return status == _WRONG_KEY or cause_of(status, body) not in (*MODELS_OWN, "rejected")


def _status_of(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    candidates = [getattr(error, name, None) for name in ("status_code", "status", "code")]
    if isinstance(response, dict):  # botocore
        candidates.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    else:
        candidates.append(getattr(response, "status_code", None))
    return next((status for status in candidates if isinstance(status, int)), None)


def _body_of(error: BaseException) -> ErrorBody:
    body = getattr(error, "body", None)
    return read_error(body) if body and isinstance(body, dict | list | str) else _printed_body(str(error))


def _printed_body(text: str) -> ErrorBody:
    """The SDKs print a status and then the body, as Python or as JSON."""
    printed = _STATUS_BEFORE_A_BODY.sub("", text)
    if printed.startswith(("{'", "[{'")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return read_error(ast.literal_eval(printed))
    return read_error(printed)


def _causes(error: BaseException) -> Iterator[BaseException]:
    waiting, seen = [error], set()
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
