"""The demands that an endpoint may make of a request beyond its wire format, and how each is worded in a refusal."""

import re
from enum import Enum


class Quirk(Enum):
    """Each value is a regular expression that finds the demand in a refusal."""

    OPENAI_TOOLS = r"array schema missing items"
    CLAUDE_TOOLS = r"property keys should match pattern"
    GEMINI_TOOLS = r"function_declarations\[|functionDeclaration .{0,200}schema"
    NO_FORMATS = r"only \W*enum\W* and \W*date-time\W* are supported"
    SHORT_DESCRIPTIONS = r"\.description\W+(string too long|failed to satisfy)|length for parameter \S*\.description"
    ALTERNATING_ROLES = r"roles must alternate|unexpected role \W*user\W* after|successive user"
    NO_SYSTEM_ROLE = (
        r"system (role|messages?) (is |are )?not supported|(not|n't) support \W*system\b"
        r"|developer instruction is not enabled|only user and assistant roles are supported"
    )
    PLAIN_CALL_IDS = (
        r"tool call ids? .{0,200}length (of )?9"
        r"|(tool_use\.id|tool_?use_?id|call_id|tool_calls\[\d+\]\.id)\W+(string (should match|too long)|failed to satisfy)"
    )
    NO_NULL_CONTENT = r"content\W.{0,60}(got null|not be null|is required|field required)|missing field \W*content\b"
    REASONING_CONTENT = r"missing \W*reasoning_content|reasoning_content\W.{0,40}(is missing|must be passed back)"
    THOUGHT_SIGNATURES = r"missing a \W*thought_signature"


_UNKNOWN_FIELD = re.compile(
    r"is unsupported|extra (inputs|fields) (are )?not permitted|extra_forbidden|is not supported|must be verified"
    r"|(unknown|unrecognized|unsupported|unexpected) (field|name|key|parameter|property|request argument)"
    r"|additional properties are not allowed|if the reasoning_content field is included",
    re.IGNORECASE,
)


def demands_in(refusal: str) -> set[Quirk]:
    return {quirk for quirk in Quirk if re.search(quirk.value, refusal, re.IGNORECASE)}


def fields_refused_in(refusal: str, sent: set[str]) -> set[str]:
    """Return those of the sent fields that a refusal names as unknown."""
    if not _UNKNOWN_FIELD.search(refusal):
        return set()
    return {name for name in sent if re.search(rf"""(?<=['"`.]){re.escape(name)}(?=['"`\\:])""", refusal)}


def is_about_form(refusal: str) -> bool:
    """Say whether another form of the request may be taken. llama.cpp sends a chat template's refusal as HTTP 500."""
    return bool(demands_in(refusal))
