"""Compares the data of two versions of a task, whose relative dates may have been resolved on different days."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from thinkingbox.base.parsing.dates import ISO_DATE
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task


class Unordered(list[Any]):
    """A list whose order does not matter."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        super().__init__(sorted(items, key=canonical_json))


class Matcher:
    """Tells whether a value of task A is the same as one of task B.

    A task mixes fixed dates, such as a birthday, with dates that follow its clock. So each date may either be equal, or
    have moved as far as the clock or one of the task's relative dates has.
    """

    def __init__(self, a: Task, b: Task) -> None:
        self._shifts = {b.now.date() - a.now.date()}
        self._resolved: dict[str, set[str]] = defaultdict(set)
        for expression in a.relative_dates.keys() & b.relative_dates.keys():
            then, now = a.relative_dates[expression], b.relative_dates[expression]
            self._resolved[then].add(now)
            with suppress(ValueError):  # The author may have asked for another format.
                self._shifts.add(date.fromisoformat(now[:10]) - date.fromisoformat(then[:10]))
        longest_first = sorted(filter(None, self._resolved), key=len, reverse=True)
        self._dates = re.compile(f"({'|'.join([*map(re.escape, longest_first), ISO_DATE.pattern])})")

    def same(self, a: Any, b: Any) -> bool:
        if a == b:
            return True
        if isinstance(a, str) and isinstance(b, str):
            return self._same_text(a, b)
        if isinstance(a, dict) and isinstance(b, dict):
            return a.keys() == b.keys() and all(self.same(a[name], b[name]) for name in a)
        if isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
            if isinstance(a, Unordered):
                unmatched = list(b)
                return all(self._take(item, unmatched) for item in a)
            return all(map(self.same, a, b))
        return False

    def leftovers(self, a: list[Any], b: list[Any]) -> tuple[list[Any], list[Any]]:
        """Return the items of each list that have no match in the other."""
        only_b = list(b)
        only_a = [item for item in a if not self._take(item, only_b)]
        return only_a, only_b

    def _take(self, item: Any, candidates: list[Any]) -> bool:
        """Remove the first candidate that matches the item, and return whether there was one."""
        for place, candidate in enumerate(candidates):
            if self.same(item, candidate):
                del candidates[place]
                return True
        return False

    def _same_text(self, a: str, b: str) -> bool:
        parts = self._dates.split(a)
        if len(parts) == 1:
            return False
        options = [self._later_forms(part) if place % 2 else {part} for place, part in enumerate(parts)]
        pattern = "".join(f"(?:{'|'.join(map(re.escape, sorted(forms)))})" for forms in options)
        return re.fullmatch(pattern, b) is not None

    def _later_forms(self, text: str) -> set[str]:
        """Return what a date of A may have become in B. A time may follow the date."""
        forms = {text, *self._resolved.get(text, ())}
        for shift in self._shifts - {timedelta()}:
            with suppress(ValueError, OverflowError):
                forms.add(f"{date.fromisoformat(text[:10]) + shift}{text[10:]}")
        return forms
