"""Many servers answer a call that failed as if it had worked, and say so only in the text."""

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
    """This is asked only of a reference's calls that changed nothing. An agent always gets the answer as it came."""
    return bool(_FAILURE.search(text[:1000]))
