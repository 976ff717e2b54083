"""A task file's `setup`: calls that give each trial its starting state through the server's own tools."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol, runtime_checkable

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.parsing.starting_rows import TypedRow, read_rows
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.records.serialization import Json
from thinkingbox.suites.folder.toolsets.interface import Toolset

SETUP = "setup"


@dataclass(frozen=True)
class Setup:
    calls: list[Json]
    """The calls, as a task stores them."""
    ids: Mapping[str, str]
    """The id for each name in `creates`."""


@runtime_checkable
class _ServerTools(Protocol):
    async def read_setup(self, node: Node, rows: Sequence[TypedRow], typing: ValueReader, now: datetime) -> Setup: ...


def with_setup(
    parts: Mapping[str, Node], toolset: Toolset, typing: ValueReader, clock: Clock
) -> tuple[dict[str, Node], Json]:
    """Return a task file's keys with ids in place of the names that its setup gives, and what the task keeps of it."""
    if not isinstance(toolset, _ServerTools):
        raise parts[SETUP].error("Only a server's suite has `setup`. Put the starting state under `rows`.")
    rows = read_rows(parts.get("rows"), toolset.columns, clock)
    setup = run_sync(toolset.read_setup(parts[SETUP], rows, typing, clock.now))
    return {key: with_ids(part, setup.ids) for key, part in parts.items()}, {SETUP: setup.calls}


def with_ids(node: Node, ids: Mapping[str, str]) -> Node:
    """Return a part of a task file with the ids in place of their names."""
    if isinstance(node.value, list):
        return replace(node, value=[with_ids(item, ids) for item in node.value])
    if isinstance(node.value, dict):
        return replace(node, value={key: with_ids(item, ids) for key, item in node.value.items()})
    return replace(node, value=re.sub(r"[A-Za-z0-9_-]+", lambda word: ids.get(word[0], word[0]), node.value))
