"""Tells when somebody's agent died because its model's provider failed, which is an error and not the agent's failure."""

import re
from collections.abc import Iterator

from thinkingbox.errors import Outage

_PROVIDER_SDKS = frozenset(
    "anthropic azure botocore cerebras cohere fireworks google groq huggingface_hub litellm mistralai ollama openai "
    "pydantic_ai together xai_sdk".split()
)
_HTTP_CLIENTS = frozenset({"aiohttp", "httpx", "httpx2", "requests", "urllib"})
_NO_ANSWER = frozenset({"APIConnectionError", "APITimeoutError", "EndpointConnectionError", "ReadTimeoutError"})
_NO_ACCESS = (401, 402)
"""A wrong key, and an account with no credit."""
_BUSY = (429, 503, 529)
_BROKEN_STREAM = re.compile(r"overloaded|server_error|api_error|rate.limit|server had an error", re.IGNORECASE)
"""A stream begins with HTTP 200, so only the words of an error within it tell whose fault that is."""

_PYTHON_ERROR = re.compile(r"^[\s|]*(?P<package>\w+)(?:\.\w+)*\.(?P<kind>\w+): (?P<text>.*)", re.MULTILINE)
_NODE_ERROR = re.compile(r"^(?P<kind>API\w*Error|RateLimitError|InternalServerError): (?P<text>.*)", re.MULTILINE)
_REST_OF_A_MESSAGE = re.compile(r"</html>|^For more information check: ", re.IGNORECASE)
"""The last line of an error that takes several: a gateway's page, or the link that httpx adds."""
_STATUS = re.compile(r"\b[45]\d\d\b")


def outage_behind(error: BaseException) -> str | None:
    """Describe the provider's failure that led to this exception, if one did. Frameworks wrap and group such errors."""
    for cause in _causes(error):
        if isinstance(cause, Outage):
            return f"The agent reported an outage: {cause}"
        for kind in type(cause).__mro__:
            if _is_outage(kind.__module__.partition(".")[0], kind.__name__, _status_of(cause), _words_of(cause)):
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
    if _is_outage(package, found["kind"], int(status[0]) if status else None, found["text"]):
        return f"The agent's provider failed: {found['kind']}: {found['text'][:300]}"
    return None


def _is_outage(package: str, kind: str, status: int | None, text: str) -> bool:
    if package not in _PROVIDER_SDKS:
        # A plain HTTP client may be talking to the agent's own service, whose crash is the agent's.
        return package in _HTTP_CLIENTS and status in _BUSY
    if kind in _NO_ANSWER:
        return True
    if status is None or status == 200:
        return kind in ("APIError", "APIStatusError") and bool(_BROKEN_STREAM.search(text))
    return status in (408, *_NO_ACCESS, *_BUSY) or status >= 500


def _status_of(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    candidates = [getattr(error, name, None) for name in ("status_code", "status", "code")]
    if isinstance(response, dict):  # botocore
        candidates.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    else:
        candidates.append(getattr(response, "status_code", None))
    return next((status for status in candidates if isinstance(status, int)), None)


def _words_of(error: BaseException) -> str:
    return f"{error.args} {getattr(error, 'body', '')}"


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
            waiting.append(earlier)
