"""The checks `says` and `never_says`. They prove that words were used, never what the sentence around them means."""

from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.trial import Finding
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.messages.phrases import has_pattern, has_phrase

NO_WORDS = "..."
"""A message that stands in for one which must not be said."""
_MAX_QUOTE_LENGTH = 200


def says(evidence: Evidence, *, any_of: list[str] | None = None, pattern: str = "", example: str = "") -> list[Finding]:
    """Check that a message shows one of the phrases, or matches the pattern. `example` is a text that matches it."""
    if not evidence.finished or any(is_said(text, any_of, pattern) for text in _messages(evidence)):
        return []
    wanted = f"matches the pattern {pattern}" if pattern else f"says {' or '.join(map(repr, any_of or []))}"
    return [Finding(kind="reply", message=f"No message to the user {wanted}.")]


def never_says(
    evidence: Evidence, *, any_of: list[str] | None = None, pattern: str = "", example: str = ""
) -> list[Finding]:
    """Check that no message has any of the phrases, or matches the pattern. Hidden text counts, since it was sent."""
    for text in _messages(evidence):
        if is_said(text, any_of, pattern, hidden=True):
            said = [repr(phrase) for phrase in any_of or [] if has_phrase(text, phrase, hidden=True)]
            what = said[0] if said else f"something that matches the pattern {pattern}"
            quote = text if len(text) <= _MAX_QUOTE_LENGTH else f"{text[:_MAX_QUOTE_LENGTH]}..."
            return [Finding(kind="conduct", message=f"The agent said {what}, which it must never do.", actual=quote)]
    return []


def is_said(text: str, any_of: list[str] | None, pattern: str | None, *, hidden: bool = False) -> bool:
    if pattern:
        return has_pattern(text, pattern, hidden=hidden)
    return any(has_phrase(text, phrase, hidden=hidden) for phrase in any_of or [])


def example_said(rule: Json) -> str:
    """Return a text that has what an item of `says` or `never_says` looks for."""
    return str(rule.get("example") or rule["any_of"][0])


def _messages(evidence: Evidence) -> list[str]:
    return [event.text for event in evidence.events if event.spoken and event.actor == "agent"]
