"""Keeps a task file that nobody has reviewed from being used. The recorded agent may have been wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import read_flag


@contextmanager
def held_back_if_draft(draft: Node | None) -> Iterator[None]:
    """Refuse a draft after the block has built it, so that its other errors are reported too."""
    if draft is None or not read_flag(draft):
        yield
        return
    errors = ErrorCollector()
    errors.add(
        draft.error("This task is a draft. Check that its steps are the right answer, and then delete this line.")
    )
    with errors:
        yield
    errors.raise_any()
