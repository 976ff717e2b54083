"""Removes keys and passwords from a conversation, and finds what may be personal data."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from thinkingbox.base.records.effects import map_texts
from thinkingbox.base.records.serialization import canonical_json, sanitize_json
from thinkingbox.base.secret_detection import (
    JWT,
    REDACTED,
    is_secret_field,
    plain_field_name,
    redact_keys,
    redact_possible_keys,
)
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Message

_SECRET_IN_TEXT = re.compile(
    r"(?i:\bpass(?:word|phrase|code)\b(?: is |['\"]? ?[:=] ?))['\"]?((?=\S*[\d@#$%^&*_])[^\s'\"]*[^\s'\".,;)])"
    rf"|\b({JWT.pattern}|(?:AKIA|ASIA)[A-Z0-9]{{16}}|[sr]k_test_\w{{16,}})"
    r"|(-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?)"
)
_SHORTEST_SECRET_IN_TEXT = 6
_PERSONAL_TEXT = {
    "an email address": re.compile(
        r"[\w+-]@(?!example\.)[\w-]+\.(?!(?:test|example|invalid)\b)[a-z]{2,}", re.IGNORECASE
    ),
    "a phone number": re.compile(r"(?<![\w-])(?:\+\d[\d ().-]{7,16}\d|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})\b"),
    "a card number": re.compile(r"(?<![\w.-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w-])"),
    "a bank account": re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}"),
    "a social security number": re.compile(r"\b\d{3}-\d\d-\d{4}\b"),
    "a name": re.compile(r"\b(?:[Mm]y name is|[Tt]his is|I am|I'm) [A-Z][a-z]+ [A-Z]"),
}
_PERSONAL_FIELDS = {
    "a name": re.compile(r"(first|last|full|given|family|sur|customer|user|holder|guest)name$"),
    "an address": re.compile(r"^(?!email|ip).*address(line)?\d?$|^street|(post|postal|zip)code$"),
    "a date of birth": re.compile(r"birth|^dob$"),
    "a phone number": re.compile(r"(phone|mobile)(number)?$"),
}


def without_secrets(conversation: Conversation) -> Conversation:
    """Put `[key]` in place of each secret, wherever it appears. Characters that no task file may hold go too."""
    clean = secret_remover(conversation)
    items = [
        replace(item, arguments=clean(item.arguments), result=clean(item.result))
        if isinstance(item, Call)
        else replace(item, text=clean(item.text))
        for item in conversation.items
    ]
    return replace(conversation, items=items)


def secret_remover(conversation: Conversation) -> Callable[[Any], Any]:
    """Return a function that removes this conversation's secrets from any JSON data."""
    secrets: set[str] = set()
    for name, text in _texts([_content(item) for item in conversation.items]):
        secrets.update(filter(None, (part for found in _SECRET_IN_TEXT.findall(text) for part in found)))
        if is_secret_field(name):
            secrets.add(text)
    long_enough = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET_IN_TEXT]

    def clean(data: Any) -> Any:
        data = redact_keys(_with_secret_fields_removed(data), long_enough)
        return map_texts(sanitize_json(data), lambda text: redact_possible_keys(text).replace("\0", ""))

    return clean


def personal_data_in(parts: dict[str, Any]) -> dict[str, list[str]]:
    """Return the kinds of likely personal data, each with the parts that hold it. The data itself is not repeated."""
    found = defaultdict(list)
    for part, data in parts.items():
        kinds = set()
        for name, text in _texts(data):
            kinds |= {kind for kind, pattern in _PERSONAL_TEXT.items() if pattern.search(text)}
            kinds |= {kind for kind, pattern in _PERSONAL_FIELDS.items() if text and pattern.search(name)}
        for kind in sorted(kinds):
            found[kind].append(part)
    return found


def holds_removed_secret(data: Any) -> bool:
    return REDACTED in canonical_json(data)


def _content(item: Message | Call) -> Any:
    return [item.arguments, item.result] if isinstance(item, Call) else item.text


def _with_secret_fields_removed(data: Any, name: str = "") -> Any:
    if isinstance(data, dict):
        return {key: _with_secret_fields_removed(item, key) for key, item in data.items()}
    if isinstance(data, list):
        return [_with_secret_fields_removed(item, name) for item in data]
    return REDACTED if data and not isinstance(data, bool) and is_secret_field(name) else data


def _texts(data: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Yield each text in some JSON data, with the name of the field that holds it."""
    if isinstance(data, str):
        yield name, data
    elif isinstance(data, dict):
        for key, item in data.items():
            yield from _texts(item, plain_field_name(key))
    elif isinstance(data, list):
        for item in data:
            yield from _texts(item, name)
