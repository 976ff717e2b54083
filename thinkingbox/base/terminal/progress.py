"""Shows progress on stderr: a bar on a terminal, and an occasional plain line anywhere else."""

import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import timedelta
from typing import Self, TypeVar

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from thinkingbox.base.terminal.output import print_note
from thinkingbox.base.terminal.streams import guarded_streams, unguarded

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 10
_SECONDS_WITHOUT_A_LINE = 30


class _Bar(Progress):
    flight = ""
    """A second line, which describes the work in progress."""

    def get_renderables(self) -> Iterable[RenderableType]:
        yield from super().get_renderables()
        if self.flight:
            yield Text(self.flight, no_wrap=True, overflow="ellipsis")


class ProgressDisplay:
    """The progress of `total` items, with a count for each of the `kinds` of result. Use it in a `with` block."""

    def __init__(self, what: str, total: int, kinds: Iterable[str] = ()) -> None:
        self._what = what
        self._total = total
        self._done = 0
        self._counts = Counter(dict.fromkeys(kinds, 0))
        self._began = self._last_line = time.monotonic()
        columns = (
            TextColumn("{task.fields[what]}"),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.description}"),
        )
        self._on_terminal = unguarded(sys.stderr).isatty()
        self._bar = _Bar(
            *columns,
            TimeRemainingColumn(),
            TextColumn("left"),
            console=Console(file=unguarded(sys.stderr), markup=False, emoji=False, highlight=False),
            transient=True,
            redirect_stdout=unguarded(sys.stdout).isatty(),
        )
        self._showing = ExitStack()
        self._row = self._bar.add_task(self._tally(), total=total, what=what)

    def __enter__(self) -> Self:
        if self._on_terminal:
            self._showing.enter_context(self._bar)
            self._showing.enter_context(guarded_streams())  # The bar has replaced stdout and stderr by its own.
        return self

    def __exit__(self, *exception: object) -> None:
        self._showing.close()

    def restart(self, what: str, total: int) -> None:
        """Begin to count another `total` items. The counts of each kind of result go on."""
        self._what, self._total, self._done = what, total, 0
        self._began = time.monotonic()
        self._bar.reset(self._row, total=total, what=what)

    def advance(self, kind: str | None = None, skipped: int = 0) -> None:
        """Count one finished item of this kind, and take `skipped` others off the total."""
        self._done += 1
        self._total -= skipped
        if kind:
            self._counts[kind] += 1
        now = time.monotonic()
        if self._on_terminal:
            self._bar.update(self._row, total=self._total, completed=self._done, description=self._tally())
        elif now - self._last_line >= _SECONDS_BETWEEN_LINES or (self._done == self._total and self._counts):
            self._print_line(now)

    def show_in_progress(self, flight: str) -> None:
        """Show the work in progress. In a log, this prints a line only if there has been none for a while."""
        self._bar.flight = flight
        now = time.monotonic()
        if flight and not self._on_terminal and now - self._last_line >= _SECONDS_WITHOUT_A_LINE:
            self._print_line(now)

    def _print_line(self, now: float) -> None:
        self._last_line = now
        parts = [f"{self._what} {self._done}/{self._total}", self._tally()]
        if self._done:
            left = timedelta(seconds=round((now - self._began) / self._done * (self._total - self._done)))
            parts.append(f"{left} left")
        if self._bar.flight and self._done < self._total:
            parts.append(f"({self._bar.flight})")
        print_note("  ".join(filter(None, parts)))

    def _tally(self) -> str:
        return "  ".join(f"{kind} {count}" for kind, count in self._counts.items())


def with_progress(what: str, items: Iterable[T], total: int) -> Iterator[T]:
    """Yield the items, and show the progress."""
    with ProgressDisplay(what, total) as display:
        for item in items:
            display.advance()
            yield item
