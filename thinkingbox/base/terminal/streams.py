"""Keeps all that this process prints as text, whoever prints it: we, a library's logger, or an agent's own function."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from thinkingbox.base.secret_detection import without_keys
from thinkingbox.base.terminal.output import inert


class _Guarded:
    """A stream that shows control characters, and hides keys."""

    def __init__(self, stream: TextIO) -> None:
        self.unguarded = stream

    def write(self, text: str) -> int:
        self.unguarded.write(inert(without_keys(text)))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def isatty(self) -> bool:
        """Told that this is no terminal, a library sends no colours, which would be shown as codes."""
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unguarded, name)


def guarded(stream: TextIO) -> TextIO:
    return stream if isinstance(stream, _Guarded) else cast(TextIO, _Guarded(stream))


def unguarded(stream: TextIO) -> TextIO:
    """The stream itself, for the progress bar, which does drive the terminal."""
    return stream.unguarded if isinstance(stream, _Guarded) else stream


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Guard stdout and stderr while somebody's code, or a library, may print."""
    with redirect_stdout(guarded(sys.stdout)), redirect_stderr(guarded(sys.stderr)):
        yield


def guard_streams() -> None:
    """Guard both for good, in a process of ours that prints no results."""
    sys.stdout, sys.stderr = guarded(sys.stdout), guarded(sys.stderr)
