"""Finds API keys, tokens and passwords in text, by the environment variables that hold them and by their shapes."""

import json
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

REDACTED = "[key]"

_CREDENTIAL_NAME = re.compile(
    r"(SECRET|PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|(API|ACCESS|AUTH|SECRET|PRIVATE|MASTER)_?(KEY|TOKEN))(_?\d+)?$"
)
"""Matches a variable that holds a secret, even if its value is made of words."""
_LIKELY_NAME = re.compile(r"(KEY|TOKEN)(_?\d+)?$")
"""Matches a variable that may hold a secret, or something like PARTITION_KEY=order_id."""
_POSSIBLE_NAME = re.compile(
    r"(KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|(^|_)(AUTH|AUTHORIZATION|BEARER|COOKIE|PAT|JWT))S?(_|$)"
    r"|HEADERS|CONNECTION_STRING|WEBHOOK"
)
"""Matches a variable of which only the parts that look random are secret."""
_ABOUT_A_SECRET = re.compile(r"_(FILE|PATH|DIR|SOCK|NAME|ID|USER|USERNAME|HOST|ENDPOINT|URI|ARN)$")

_ISSUED_PREFIXES = (
    *("sk-", "sk_live_", "rk_live_", "AIza", "hf_", "gsk_", "xai-", "nvapi-", "pplx-"),
    *("ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-"),
)
_ISSUED = re.compile(rf"(?<![A-Za-z0-9_-])(?:{'|'.join(_ISSUED_PREFIXES)})[\w-]{{20,}}", re.ASCII)
_PASSWORD_IN_URL = re.compile(r"""://[^\s/:@"']*:([^\s/@"']+)@""")
_LABELLED = re.compile(
    r"""(?:api[-_]?key|access[-_]?key|secret|token|password|bearer|authorization\W+basic)"""
    r"""["']?[ =:]+["']?([\w.+/~-]{16,}=*)""",
    re.IGNORECASE | re.ASCII,
)
_SECRET_FIELD = re.compile(
    r"(passw(or)?d(hash)?|passphrase|secret|(api|access|private|secret)key|(api|access|auth|refresh|session|id)token"
    r"|authorization|cookie)$|^(token|pwd|cvv|cvc)$"
)
JWT = re.compile(r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*")
_WORD_OR_NUMBER = re.compile(r"(?:[A-Z]{1,20}|[A-Z]?[a-z]{1,20}(?:[A-Z][a-z]{2,20}){0,4})\d{0,4}|\d{1,9}[A-Za-z]?")

_MIN_KEY_LENGTH, _LONG_KEY = 8, 20
_MIN_PART_LENGTH = 16
"""The fewest characters of a truncated key that are still redacted."""

_remembered: set[str] = set()


def remember_key(secret: str) -> None:
    """Treat a secret as a key even though no variable holds it, as with a cloud's token or a header's value."""
    if len(secret) >= _MIN_KEY_LENGTH and (_looks_random(secret) or len(secret) >= _LONG_KEY):
        _remembered.add(secret)


def known_keys() -> list[str]:
    """Return the secrets in the environment and those that were remembered, the longest first."""
    keys = {key for name, value in os.environ.items() for key in _keys_of_variable(name.upper(), value.strip())}
    return sorted(keys | _remembered, key=len, reverse=True)


@lru_cache(maxsize=1024)
def _keys_of_variable(name: str, value: str) -> list[str]:
    keys = _passwords_in_urls(value)
    if _CREDENTIAL_NAME.search(name) or _LIKELY_NAME.search(name):
        is_identifier = name.endswith("KEY") and not _CREDENTIAL_NAME.search(name) and _is_words(value)
        if len(value) >= _LONG_KEY or not (is_identifier or _is_placeholder(value)):
            keys.append(value)
    elif _POSSIBLE_NAME.search(name) and not _ABOUT_A_SECRET.search(name) and not value.startswith(("/", "./", "~")):
        keys += [part for part in re.findall(r"[\w.+/~-]{16,}=*", value, re.ASCII) if _looks_random(part)]
    return keys


def _is_placeholder(value: str) -> bool:
    """Return whether a value is too short or too ordinary to be a key, as `none` and `anything` are."""
    return len(value) < _MIN_KEY_LENGTH or (len(value) < _LONG_KEY and (value.isalpha() or value.isdecimal()))


def plain_field_name(name: str) -> str:
    """Return a field's name in the one form that `accessToken`, `access_token` and `Access-Token` share."""
    return re.sub(r"[\W_]", "", name.casefold())


def is_secret_field(name: str) -> bool:
    """Return whether a JSON field's name says that it holds a password or a token."""
    return bool(_SECRET_FIELD.search(plain_field_name(name)))


def is_plain_text(text: str) -> bool:
    """Return whether a text is only words and numbers with anything between them, as `order_id` and `ORD-200110` are."""
    return all(_WORD_OR_NUMBER.fullmatch(part) for part in re.findall(r"[A-Za-z0-9]+", text))


def _is_words(text: str) -> bool:
    return is_plain_text(text) and not any(map(str.isdecimal, text))


def _looks_random(text: str) -> bool:
    return not is_plain_text(text)


def _passwords_in_urls(text: str) -> list[str]:
    """Return the passwords in a text's URLs, but not what a shell or a template will fill in, such as `$PASSWORD`."""
    written = _PASSWORD_IN_URL.findall(text) if "://" in text else []
    written = [password for password in written if not re.fullmatch(r"\$\w+|\$?\{.*\}|\$\(.*\)|<.*>|\*+", password)]
    return [form for password in written if not _is_placeholder(password) for form in {password, unquote(password)}]


def may_hold_key(text: str) -> bool:
    """Test text or JSON quickly. If this is false, `known_keys_in` and `shaped_keys_in` find nothing in it."""
    return any(sign in text for sign in ("://", *_ISSUED_PREFIXES)) or bool(known_keys_in(text))


def known_keys_in(text: str) -> list[str]:
    """Return the known secrets that a text holds: as they are, escaped for JSON or a URL, or truncated."""
    found = []
    for key in known_keys():
        escaped = {json.dumps(key, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)}
        forms = {key, *escaped, quote(key, safe="", errors="surrogateescape")}
        found += [form for form in forms if form in text]
        if len(key) > _MIN_PART_LENGTH and _looks_random(key):
            found += _truncated_forms_in(text.replace(key, REDACTED), key)
    return found


def _truncated_forms_in(text: str, key: str) -> list[str]:
    if key[:_MIN_PART_LENGTH] not in text and key[-_MIN_PART_LENGTH:] not in text:
        return []
    ends = [end for length in range(_MIN_PART_LENGTH, len(key)) for end in (key[:length], key[-length:])]
    return [end for end in ends if end in text and _looks_random(end)]


def shaped_keys_in(text: str) -> list[str]:
    """Return whatever has the shape of a provider's key, or is the password in a URL."""
    issued = _ISSUED.findall(text) if any(prefix in text for prefix in _ISSUED_PREFIXES) else []
    return [*filter(_looks_random, issued), *_passwords_in_urls(text)]


def _labelled_keys_in(text: str) -> list[str]:
    """Return whatever looks random and follows a label, as in `--api-key ...` or `Authorization: Bearer ...`."""
    return [
        value for value in _LABELLED.findall(text) if _looks_random(value) and not value.startswith(("/", ".", "~"))
    ]


def redact_keys(value: Any, keys: Iterable[str]) -> Any:
    """Return a JSON value with `[key]` in place of each of these keys."""
    longest_first = sorted(keys, key=len, reverse=True)
    return _replaced(value, longest_first) if longest_first else value


def _replaced(value: Any, keys: list[str]) -> Any:
    if isinstance(value, str):
        for key in keys:
            value = value.replace(key, REDACTED)
        return value
    if isinstance(value, dict):
        return {_replaced(name, keys): _replaced(item, keys) for name, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, keys) for item in value]
    return value


def redact_possible_keys(text: str, also: Iterable[str] = ()) -> str:
    """Redact everything that may be a key. Use this only for text that is never replayed or graded, such as a log."""
    clean: str = redact_keys(text, [*known_keys_in(text), *shaped_keys_in(text), *_labelled_keys_in(text), *also])
    return clean


def holds_key(text: str) -> bool:
    """Return whether a text so surely holds a key that it must be refused as input that would be stored."""
    credentials = [value.strip() for name, value in os.environ.items() if _CREDENTIAL_NAME.search(name.upper())]
    if any(key in credentials or _looks_random(key) for key in known_keys_in(text)):
        return True
    return bool(shaped_keys_in(text) or _labelled_keys_in(text))
