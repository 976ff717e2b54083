"""Recognizes a failed call by its text, because many servers do not mark failures as errors."""

import re

_FAILURE = re.compile(
    r"""
    \A\W*(?:[a-z]+\ )?[\w.]*(?:error|exception)\s*:       # Database error: no such column
    | \A\W*(?:error|failed|unable|could\ not)\ [a-z]      # Failed to refund
    | \A\s*\{\s*["']error["']\s*:\s*(?:["'{][^"'}]|\{["']|true)
    | \A\s*\{[^{\[]*["'](?:ok|success)["']\s*:\s*false
    | \A\s*\{[^{\[]*["']status["']\s*:\s*["']error["']
    | (?:affected.?rows|rows.?affected)\W+0\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


def reads_as_failure(text: str) -> bool:
    """Whether a tool's result reads like an error message.

    This is used only on calls that changed nothing. An agent always gets the result unchanged.
    """
    return bool(_FAILURE.search(text[:1000]))
