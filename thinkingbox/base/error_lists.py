"""Collects independent errors in a user's files, so that one command reports them all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self, TypeVar

from thinkingbox.base.errors import InputError

A = TypeVar("A")
R = TypeVar("R")

MAX_ERRORS_SHOWN = 50
_MAX_PLACES_SHOWN = 20


class LineError(InputError):
    """Bad input at one line of a file."""

    def __init__(self, file: Path, line: int, cause: str) -> None:
        super().__init__(file, line, cause)
        self.file, self.line, self.cause = file, line, cause

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class MergeableError(InputError):
    """An error that is reported as one with all others of its class, such as advice that adds up to one block.

    It may come from a worker process, so a subclass must pass all of its arguments on to `__init__`.
    """

    @classmethod
    def merged(cls, errors: Sequence[Self]) -> Self:
        raise NotImplementedError


class ErrorList(InputError):
    """Several errors. Its message has a line for each cause, with every place that has that cause."""

    def __init__(self, errors: Sequence[InputError]) -> None:
        super().__init__(errors)
        self.errors = errors

    def __str__(self) -> str:
        return "\n".join(self._messages())

    def for_terminal(self) -> str:
        return "\nerror: ".join(self._messages())

    def _messages(self) -> list[str]:
        by_cause: dict[str, list[InputError]] = {}
        by_class: dict[type[MergeableError], list[MergeableError]] = {}
        for error in self.errors:
            if isinstance(error, MergeableError):
                by_class.setdefault(type(error), []).append(error)
            else:
                by_cause.setdefault(error.cause if isinstance(error, LineError) else str(error), []).append(error)
        messages = [_with_other_places(alike) for alike in list(by_cause.values())[:MAX_ERRORS_SHOWN]]
        if len(by_cause) > MAX_ERRORS_SHOWN:
            messages.append(f"These are the first {MAX_ERRORS_SHOWN} errors of {len(by_cause):,}.")
        return messages + [kind.merged(errors).for_terminal() for kind, errors in by_class.items()]


def _with_other_places(alike: Sequence[InputError]) -> str:
    places = list(dict.fromkeys(error.place for error in alike if isinstance(error, LineError)))[1:]
    lines = [alike[0].for_terminal(), *(f"  also {place}" for place in places[:_MAX_PLACES_SHOWN])]
    if len(places) > _MAX_PLACES_SHOWN:
        lines.append(f"  and {len(places) - _MAX_PLACES_SHOWN:,} more")
    return "\n".join(lines)


class ErrorCollector:
    """Keeps the `InputError` of each block that it guards, and lets the code after the block go on.

        errors = ErrorCollector()
        with errors:
            brief = read_brief(node)
        with errors:
            rows = read_rows(other_node)
        errors.raise_any()

    A block must not use what an earlier one sets, unless `raise_any` comes between them.
    """

    def __init__(self) -> None:
        self._errors: dict[tuple[type, str], InputError] = {}

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if isinstance(error, InputError):
            self.add(error)
        return isinstance(error, InputError)

    def __bool__(self) -> bool:
        return bool(self._errors)

    def add(self, error: InputError) -> None:
        for each in error.errors if isinstance(error, ErrorList) else [error]:
            self._errors.setdefault((type(each), str(each)), each)

    def each(self, read: Callable[[A], R], items: Iterable[A]) -> Iterator[R]:
        """Yield the result for each item that can be read, and keep the errors of the others."""
        for item in items:
            try:
                result = read(item)
            except InputError as error:
                self.add(error)
            else:
                yield result

    def raise_any(self) -> None:
        """Raise what was kept, file by file and in the order of their lines. A single error is raised as it is."""
        errors = list(self._errors.values())
        if len(errors) == 1:
            raise errors[0]
        if errors:
            raise ErrorList(sorted(errors, key=_position))


def _position(error: InputError) -> tuple[str, int]:
    return (str(error.file), error.line) if isinstance(error, LineError) else ("", 0)


def read_each(read: Callable[[A], R], items: Iterable[A]) -> list[R]:
    """Return the result for each item, or raise the errors of all the items that cannot be read."""
    errors = ErrorCollector()
    results = list(errors.each(read, items))
    errors.raise_any()
    return results
