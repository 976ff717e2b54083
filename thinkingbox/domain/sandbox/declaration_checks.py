"""Checks the types of what an author passes to `Sandbox` and `Domain`, so that an error is reported where it is made."""

import reprlib
from collections.abc import Sequence

from thinkingbox.base.errors import AuthoringError


def require_a(kind: type, wanted: str, /, **given: object) -> None:
    for name, value in given.items():
        if not isinstance(value, kind):
            raise _wrong_type(name, wanted, value)


def require_list_of(kind: type, wanted: str, /, **given: object) -> None:
    for name, value in given.items():
        if not (isinstance(value, Sequence) and all(isinstance(item, kind) for item in value)):
            raise _wrong_type(name, f"a list of {wanted}", value)


def _wrong_type(name: str, wanted: str, value: object) -> AuthoringError:
    return AuthoringError(f"{name}= takes {wanted}, and got {reprlib.repr(value)}.")
