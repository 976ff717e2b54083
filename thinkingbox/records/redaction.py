"""Keeps keys out of what is stored and printed. Servers echo them, and agents log them."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

REDACTED = "[key]"
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_KEY_SHAPE = re.compile(r"\b(sk-[\w-]{20,}|AIza[\w-]{30,})")


def known_keys() -> list[str]:
    """The secrets in the environment. A placeholder such as `none` or `anything` is an ordinary word, and is left alone."""
    values = {value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    keys = (value for value in values if len(value) >= 20 or (len(value) >= 8 and not _is_word_or_number(value)))
    return sorted(keys, key=len, reverse=True)


def _is_word_or_number(text: str) -> bool:
    return text.isalpha() or text.isdecimal()


def redacted(value: Any, keys: Sequence[str]) -> Any:
    """The same JSON value, with `[key]` for each key."""
    if isinstance(value, str):
        for key in keys:
            value = value.replace(key, REDACTED)
        return _KEY_SHAPE.sub(REDACTED, value)
    if isinstance(value, dict):
        return {redacted(name, keys): redacted(item, keys) for name, item in value.items()}
    return [redacted(item, keys) for item in value] if isinstance(value, list) else value


def without_keys(value: Any) -> Any:
    """`redacted`, and quick where there is nothing to take out."""
    text, keys = json.dumps(value), known_keys()
    suspect = any(json.dumps(sign)[1:-1] in text for sign in ("sk-", "AIza", *keys))
    return redacted(value, keys) if suspect else value


def holds_key(text: str) -> bool:
    return bool(_KEY_SHAPE.search(text)) or any(key in text for key in known_keys())
