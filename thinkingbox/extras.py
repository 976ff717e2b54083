"""Libraries that only some commands need."""

from importlib.util import find_spec

from thinkingbox.errors import InputError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise InputError(f"{purpose} needs {module}: install thinkingbox with the extra [{extra}].")
