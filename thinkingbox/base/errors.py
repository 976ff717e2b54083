"""The exceptions that are reported as a message and not as a bug, and helpers that word those messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The command line prints it with no traceback, and exits with status 2."""

    def for_terminal(self) -> str:
        """Return the message as the command line prints it: on one line, unless a subclass lays it out itself."""
        return " ".join(str(self).split())


class AuthoringError(InputError):
    """A domain, policy or scenario cannot give a sound task."""


class SetupError(InputError):
    """A model is served in a way that would fail its trials, such as with a small window or no tool parser."""


class ExpiredTask(InputError):
    """A task is right only on an earlier day, so its run cannot go on."""


class Outage(Exception):
    """Raise this from a custom agent when its model provider is down.

    The trial is retried, unless it had already failed.
    """


class ServerError(Exception):
    """A server outside this process has crashed or hung. This is a harness error, and not an agent failure."""


def closest_spelling(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that is closest in spelling, if any is close."""
    spellings = {option.casefold(): option for option in known}
    return next((spellings[close] for close in get_close_matches(name.casefold(), spellings, n=1)), None)


def unknown_name_message(what: str, name: str, known: Iterable[str], hint: str = "") -> str:
    """Return the message that `name` is no known `what`, with the nearest spelling, or else the hint or the choices."""
    options = sorted(set(known))
    message = f"Unknown {what} {name!r}."
    if close := closest_spelling(name, options):
        return f"{message} Did you mean {close!r}?"
    if hint or not options:
        return f"{message} {hint}".strip()
    return f"{message} Choose from: {', '.join(options)}."


def flag_for_option(option: str) -> str:
    """Return the flag for an option's name in Python. A flag that may be repeated is in the singular."""
    if option == "settings":
        return "-M"
    name = option.removesuffix("s") if option.endswith(("settings", "headers")) else option
    return f"--{name.replace('_', '-')}"
