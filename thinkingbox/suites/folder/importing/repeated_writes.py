"""Finds a write that was made twice, which a draft would otherwise require of every agent."""

from collections import Counter
from collections.abc import Iterator, Sequence

from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.suites.folder.importing.conversation import Call

_ADVICE = "Unless the user asked for that, delete the extra steps."


def repeated_write_notes(writes: Sequence[Call], *, recorded: int | None = None) -> Iterator[str]:
    """Yield a note for each tool that repeats a write, or makes more than the `recorded` number of all writes."""
    for tool, count in Counter(call.tool for call in writes).items():
        [(_, same)] = Counter(canonical_json(call.arguments) for call in writes if call.tool == tool).most_common(1)
        if same > 1:
            yield f"{tool} is called {same} times with the same arguments. {_ADVICE}"
        elif recorded and count > recorded:
            yield f"{tool} is called {count} times, which is more writes than the recording has. {_ADVICE}"
