"""The errors that are somebody's input, and not a bug of ours."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The command line prints it as one line, with no traceback, and exits with status 2."""


class AuthoringError(InputError):
    """A domain, policy or scenario that cannot give a sound task."""


class SetupError(InputError):
    """A model is served in a way that would fail its trials, such as with a small window or no tool parser."""


class Outage(Exception):
    """Raised by an agent whose own provider is down. The trial is tried again, unless it had already gone wrong."""


class ServerFault(Exception):
    """A server outside this process has crashed or hung. That is our fault, and not the agent's."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    spellings = {option.casefold(): option for option in known}
    return next((spellings[close] for close in get_close_matches(name.casefold(), spellings, n=1)), None)


def unknown(what: str, name: str, known: Iterable[str], hint: str = "") -> str:
    """Say that `name` is no known `what`, with the nearest spelling or else the choices."""
    options, message = sorted(set(known)), f"Unknown {what} {name!r}."
    if close := nearest(name, options):
        return f"{message} Did you mean {close!r}?"
    if hint or not options:
        return f"{message} {hint}".strip()
    return f"{message} Choose from: {', '.join(options)}."


def flag_of(option: str) -> str:
    """Return the flag for an option's name in Python. A flag that may be repeated is in the singular."""
    if option == "settings":
        return "-M"
    name = option.removesuffix("s") if option.endswith(("settings", "headers")) else option
    return f"--{name.replace('_', '-')}"
