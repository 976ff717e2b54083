"""What an endpoint demands of a request beyond its wire format, as known from its name or learned from its refusals."""

import re
from dataclasses import dataclass, field
from enum import Enum

from thinkingbox.models.providers.catalog import family_of, provider_of


class Quirk(Enum):
    """A demand that some endpoints make. Each value is a regular expression that finds the demand in a refusal."""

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


@dataclass
class LearnedLimit:
    """What the chats with one model have learned of its output limit."""

    is_known: bool = False
    tokens: int | None = None
    """The limit to send instead of the default once `is_known` is true, or None to send no limit."""
    field: str | None = None
    """The name that the endpoint wants for the limit, if it has refused the usual one."""


@dataclass
class LearnedQuirks:
    """What one model's refusals have shown. All its chats share this, and nothing is ever removed from it."""

    learned: frozenset[Quirk] = frozenset()
    refused_fields: frozenset[str] = frozenset()
    """The fields of the model's own turns that the endpoint refuses in a history."""
    refused_defaults: frozenset[str] = frozenset()
    """The paths of refused settings that the harness added and can do without."""
    output_limit: LearnedLimit = field(default_factory=LearnedLimit)

    @property
    def count(self) -> int:
        """A number that rises whenever something is learned."""
        return len(self.learned) + len(self.refused_fields) + len(self.refused_defaults)

    @property
    def refused_reasoning_settings(self) -> frozenset[str]:
        """The refused defaults that asked for readable reasoning, which is all of them but the cache key."""
        return self.refused_defaults - {"prompt_cache_key"}

    def warnings(self, model: str) -> set[str]:
        """Describe the changes to requests that may affect a score or what is stored."""
        changes = [f"does not take {name} back, so its history went without" for name in self.refused_fields]
        for path in self.refused_reasoning_settings:
            changes.append(f"refuses {path}, so its reasoning may be missing from the transcripts")
        if Quirk.NO_SYSTEM_ROLE in self.learned:
            changes.append("refuses a system message, so its instructions went into the first user message")
        return {f"{model} {change}." for change in changes}


def known_quirks(model: str) -> frozenset[Quirk]:
    """Return the quirks that follow from a model's name and wire format. An unknown model gets OpenAI's tool rules."""
    family = family_of(model)
    wire = provider_of(model).wire
    # We cannot wait for a refusal here, since some chat templates silently garble two user messages in a row.
    known = {Quirk.ALTERNATING_ROLES} if wire == "chat" else set()
    if family == "gemini":
        known.add(Quirk.GEMINI_TOOLS)
    elif family == "claude" or wire == "messages":
        known.add(Quirk.CLAUDE_TOOLS)
    if family == "gpt" or (family is None and wire != "messages"):
        known.add(Quirk.OPENAI_TOOLS)
    return frozenset(known)


def quirks_in(refusal: str) -> set[Quirk]:
    """Return the quirks that the text of a refusal names."""
    return {quirk for quirk in Quirk if re.search(quirk.value, refusal, re.IGNORECASE)}


def fields_refused_in(refusal: str, sent: set[str]) -> set[str]:
    """Return the fields among `sent` that a refusal names as unknown."""
    if not _UNKNOWN_FIELD.search(refusal):
        return set()
    return {name for name in sent if re.search(rf"""(?<=['"`.]){re.escape(name)}(?=['"`\\:])""", refusal)}
