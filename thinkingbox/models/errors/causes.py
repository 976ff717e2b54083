"""Finds the cause of a provider's error from its status, its codes and its wording.

`tests/models/errors/provider_errors.yaml` lists the errors that these rules were written from.
"""

import re
from typing import Literal

from thinkingbox.models.errors.bodies import ErrorBody

ModelFailure = Literal["context_overflow", "malformed_call", "content_filter", "output_limit"]
Cause = ModelFailure | Literal["no_credit", "quota", "over_rate_limit", "busy", "outage", "rejected"]
"""`over_rate_limit` means that one request has more tokens than the account may use in a minute."""
MODEL_FAILURES: tuple[ModelFailure, ...] = ("malformed_call", "content_filter", "context_overflow", "output_limit")


def _any_of(*wordings: str) -> re.Pattern[str]:
    return re.compile("|".join(wordings), re.IGNORECASE)


# The numbers are Z.ai's and MiniMax's.
_CODES: dict[Cause, re.Pattern[str]] = {
    "no_credit": _any_of(
        "insufficient_quota|credit_balance_exhausted|billing_(error|not_active)|exceeded_current_quota_error|arrearage",
        "1113|1008",
    ),
    "quota": _any_of(
        r"\w+_(spend|usage)_limit_(exceeded|reached)|billing_hard_limit_reached|budget_exceeded|\w+perday[\w-]*",
        "1308|1310|2056",
    ),
    "context_overflow": _any_of("context_length_exceeded|exceed_context_size_error|request_too_large|1261"),
    "malformed_call": _any_of("tool_use_failed|output_parse_failed"),
    "content_filter": _any_of(
        r"content_filter|(bio|cyber)_policy|\w+_policy_violation|data_inspection_failed|1301|102[67]"
    ),
}
_WORDINGS: dict[Cause, re.Pattern[str]] = {
    "no_credit": _any_of(
        "^(your )?credit balance is too low",
        "^insufficient (account )?(balance|credits)",
        "^access denied, please make sure your account is in good standing",
    ),
    "quota": _any_of(r"^you have reached your specified (\w+ )?API usage limits", "^budget has been exceeded"),
    "malformed_call": _any_of(
        "^(error parsing|failed to parse) tool call",
        "^failed to (parse input at pos|parse XML|call a function)",
        "^(XML syntax error on line|expected element type)",  # These are from Ollama's parsers for Qwen and GLM.
        "^(tool call validation failed|tool choice is none, but model called a tool)",
        "^the model produced output that does not match the expected",
    ),
    "output_limit": _any_of("^prediction aborted, token repeat limit"),  # Ollama stops a model that is in a loop.
    "content_filter": _any_of(
        "^output blocked by content filtering policy",
        "^the response was filtered due to",
        "^(input|output) new_sensitive",
        "^content (violates usage guidelines|exists risk)",
        "requires moderation on .* was flagged",
    ),
    "context_overflow": _any_of(
        r"(exceed\w*|longer than|greater than|too large for) .{0,50}(context|model)[ _](length|size|window|limit)",
        r"maximum (context|prompt) length is \d|context (window|length) exceed|loaded with context length of",
        "(prompt|input) (is )?too long|prompt exceeds max length|range of input length should be",
        "exceeded model token limit|too many input tokens|reduce the length of the messages",
        r"input (tokens?|token count|length) .{0,30}exceeds? the (maximum|configured)|prompt token count of \d+ exceeds",
        r"input token count is \d+ but",
        r"^inputs (tokens \+ max_new_tokens must be|must have less than)",
    ),
}
"""These are searched for only in the server's own words, and not in what it quotes."""
_MENTIONS_THE_WINDOW = _any_of("context[ _](length|window|limit)|maximum (context|model length)")
_ABOUT_THE_OUTPUT_LIMIT = _any_of(r"max_\w*tokens\b", "the maximum tokens you requested")
_FLAGGED = _any_of("flagged|usage polic|safety")

_ACCOUNT_STATUSES = (402, 403, 412, 429)
_ACCOUNT_WORDINGS: dict[Cause, re.Pattern[str]] = {
    "no_credit": _any_of(
        r"used all available credits|insufficient balance|credits are depleted|your current quota.*openai\.com"
    ),
    "quota": _any_of(
        r"per[ -]day|daily (quota|limit)|\b[TR]PD\b|limit: 0\b|spend(ing)? (limit|cap)|^key limit exceeded",
        "reached your .{0,20}usage limit",
    ),
}
"""These are searched for in the whole message, but only if the status is about the account."""
_ONLY_A_RATE_LIMIT = _any_of("error-code#token-limit", "given your current in-flight requests")
"""DashScope calls its rate limit `insufficient_quota`, and OpenRouter reserves credit for requests in flight."""
_TOO_LARGE_FOR_A_MINUTE = re.compile(r"Request too large for .* per min")
_BUSY_STATUSES = (429, 498, 503, 529)
"""Groq answers 498 when its flex tier has no capacity."""

_CODES_BY_STATUS = {
    429: _any_of("rate_limit.*|too_many_requests|slow_down|throttling.*|resource_exhausted|1002|130[235]"),
    503: _any_of(".*overloaded.*|service_?unavailable.*|unavailable"),
    401: _any_of("authentication_error"),
    403: _any_of("permission_error"),
    500: _any_of(r"server_error|api_error|(internalserver|model\w+)exception"),
    400: _any_of("invalid_request_error|invalid_prompt|badrequesterror|validation(exception)?|2013"),
}


def cause_of(status: int, error: ErrorBody) -> Cause:
    is_rate_limit = "in_flight_budget_exhausted" in error.codes or _ONLY_A_RATE_LIMIT.search(error.message)
    if status in (402, 429) and is_rate_limit:
        return "busy"
    if status in (413, 429) and _TOO_LARGE_FOR_A_MINUTE.match(error.unwrapped):
        return "over_rate_limit"
    # What OpenRouter passes on about credit and quotas is about its own account with a provider.
    if cause := _account_problem(status, error):
        return cause
    if status != 429:
        failure = _model_failure(status, error.upstream or error) or _model_failure(status, error)
        if failure:
            return failure
    if status in _BUSY_STATUSES:
        return "busy"
    return "outage" if status in (408, 409, 424, 499) or status >= 500 else "rejected"


def status_of(error: ErrorBody) -> int | None:
    """Return the HTTP status that an error's codes stand for, if they stand for one."""
    for code in sorted(error.codes):
        if re.fullmatch(r"[45]\d\d", code):
            return int(code)
    return next((status for status, codes in _CODES_BY_STATUS.items() if _has_code(error, codes)), None)


def _account_problem(status: int, error: ErrorBody) -> Cause | None:
    causes: tuple[Cause, ...] = ("quota", "no_credit")  # OpenAI gives a spend limit the type of an empty account.
    for cause in causes:
        if _has_code(error, _CODES[cause]) or _WORDINGS[cause].search(error.unquoted):
            return cause
    if status in _ACCOUNT_STATUSES:
        words = error.unquoted if status == 403 else error.unwrapped  # A guardrail's 403 may quote the prompt.
        for cause, wordings in _ACCOUNT_WORDINGS.items():
            if wordings.search(words):
                return cause
    return "no_credit" if status == 402 else None


def _model_failure(status: int, error: ErrorBody) -> ModelFailure | None:
    for cause in MODEL_FAILURES:
        if cause in _CODES and _has_code(error, _CODES[cause]):
            return cause
    # OpenRouter uses this code for a malformed prompt too, so the wording decides.
    if "invalid_prompt" in error.codes and _FLAGGED.search(error.message):
        return "content_filter"
    # Local servers answer 500 for what the model did. A higher status is about the server, whatever its message
    # mentions, except that LiteLLM sends 503 for any error that broke a stream.
    if status > 500 and "MidStreamFallbackError" not in error.message[:100]:
        return None
    words = error.unquoted
    if _ABOUT_THE_OUTPUT_LIMIT.match(words):
        return None
    for cause in MODEL_FAILURES:
        if _WORDINGS[cause].search(words):
            return cause
    return "context_overflow" if status in (400, 413, 422) and _MENTIONS_THE_WINDOW.search(words) else None


def _has_code(error: ErrorBody, codes: re.Pattern[str]) -> bool:
    return any(codes.fullmatch(code) for code in error.codes)
