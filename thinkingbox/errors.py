"""The errors that are somebody's input, and not a bug of ours."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The command line prints it as one line, with no traceback, and exits with status 2."""


class AuthoringError(InputError):
    """A domain, policy or scenario that cannot give a sound task."""


class Outage(Exception):
    """Raised by an agent whose own provider is down. The trial is an error and is tried again, and is not a failure."""


class ServerFault(Exception):
    """A server outside this process has crashed or hung. In a trial that is an error, and the trial is tried again."""


def unknown(what: str, name: str, known: Iterable[str], hint: str = "") -> str:
    """Say that `name` is no known `what`, with the nearest spelling or else the choices."""
    spellings = {option.casefold(): option for option in known}
    message = f"Unknown {what} {name!r}."
    if close := get_close_matches(name.casefold(), spellings, n=1):
        return f"{message} Did you mean {spellings[close[0]]!r}?"
    if hint or not spellings:
        return f"{message} {hint}".strip()
    return f"{message} Choose from: {', '.join(sorted(spellings.values()))}."
