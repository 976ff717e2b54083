"""Extra headers for a model's requests. A run stores the names of the variables that hold them, never their values."""

import os
import re
from collections.abc import Iterable, Mapping

from thinkingbox.base.errors import InputError
from thinkingbox.base.secret_detection import remember_key

_NAME = re.compile(r"[A-Za-z0-9_-]+")
_TEMPLATE = re.compile(r"(?P<scheme>[A-Za-z]{1,12} )?\$(?P<brace>\{)?(?P<variable>[A-Za-z_]\w*)(?(brace)\})", re.ASCII)
"""Matches a variable, which may follow a word such as Bearer."""
_PUBLIC = ("anthropic-beta", "anthropic-version", "openai-beta")
"""These headers hold no secret, so their values may be written out."""
_RESERVED = ("host", "content-length", "content-type", "transfer-encoding", "connection")


def read_headers(given: Iterable[str], flag: str) -> dict[str, str]:
    """Parse lines such as `X-Gateway-Key: $VARIABLE` into what a run stores. Errors never quote a line."""
    headers = {}
    lines = [given] if isinstance(given, str) else given
    for line in lines:
        name, colon, template = (part.strip() for part in line.partition(":"))
        if not colon or not _NAME.fullmatch(name):
            raise InputError(f"{flag} is spelled 'Name: $VARIABLE', in single quotes.")
        if name.lower() in _RESERVED:
            raise InputError(f"The harness fills in the header {name} itself, so {flag} cannot set it.")
        if name.lower() not in _PUBLIC and not _TEMPLATE.fullmatch(template):
            raise InputError(
                f"{flag} is stored with the run, so it cannot hold a value. Put the value in a variable, and write "
                f"'{name}: $VARIABLE' or '{name}: Bearer $VARIABLE', in single quotes."
            )
        headers[name.lower()] = template
    header_values(headers)
    return headers


def header_values(headers: Mapping[str, str]) -> dict[str, str]:
    """Fill in stored headers from the environment, and have their values redacted like keys from now on."""
    values = {}
    for name, value in headers.items():
        values[name] = value
        if template := _TEMPLATE.fullmatch(value):
            secret = os.environ.get(template["variable"], "").strip()
            if not secret:
                raise InputError(
                    f"The header {name} needs {template['variable']}: set it, or put it in a file named .env."
                )
            remember_key(secret)
            values[name] = (template["scheme"] or "") + secret
        if not (values[name].isascii() and values[name].isprintable()):
            raise InputError(
                f"The value of the header {name} holds a line break or another character that no header has."
            )
    return values
