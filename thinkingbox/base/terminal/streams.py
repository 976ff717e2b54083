"""Filters all that this process prints, whether it comes from thinkingbox, a library's logger or a custom agent."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from thinkingbox.base.secret_detection import redact_possible_keys
from thinkingbox.base.terminal.output import escape_controls


class _Guarded:
    """A stream that escapes control characters and redacts keys."""

    def __init__(self, stream: TextIO) -> None:
        self.unguarded = stream

    def write(self, text: str) -> int:
        self.unguarded.write(escape_controls(redact_possible_keys(text)))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def isatty(self) -> bool:
        """Deny being a terminal, so that libraries send no colours, which would be shown as escape codes."""
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unguarded, name)


def guarded(stream: TextIO) -> TextIO:
    return stream if isinstance(stream, _Guarded) else cast(TextIO, _Guarded(stream))


def unguarded(stream: TextIO) -> TextIO:
    """Return the underlying stream, for the progress bar, which must send control characters."""
    return stream.unguarded if isinstance(stream, _Guarded) else stream


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Guard stdout and stderr while a custom agent or a library may print."""
    with redirect_stdout(guarded(sys.stdout)), redirect_stderr(guarded(sys.stderr)):
        yield


def guard_streams() -> None:
    """Guard stdout and stderr permanently, in a worker process that prints no results."""
    sys.stdout, sys.stderr = guarded(sys.stdout), guarded(sys.stderr)
