"""Lists of names, cut to fit a sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

_MAX_NAMES = 10


def list_by_kind(changes: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yield a sentence for each kind of change, with the names that it applies to."""
    names = defaultdict(set)
    for kind, name in changes:
        names[kind].add(name)
    for kind, listed in names.items():
        yield f"{kind}: {some_of(sorted(listed))}."


def some_of(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more
