"""Reads the checks that a task file adds to the check of its final state."""

import inspect
from collections.abc import Iterable
from typing import get_type_hints

from pydantic import TypeAdapter

from thinkingbox.base import plugins
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.records.task import Check


def read_check(node: Node, tables: Iterable[str], tools: Iterable[str]) -> Check:
    """Parse `name: {parameters}`. An unknown `table` or `tool` is refused, since the result could then never vary."""
    named = node.named(plugins.installed("check"), "check")
    if len(named) != 1:
        raise node.refuse("give each check an item of its own, as `- name: {parameter: value}`.")
    [(name, given)] = named.items()
    function = plugins.load("check", name)
    wanted = list(inspect.signature(function).parameters.values())[1:]
    parts = given.fields(*(p.name for p in wanted), required=[p.name for p in wanted if p.default is p.empty])
    hints = get_type_hints(function)
    schemas = {name: TypeAdapter(hints[name]).json_schema() if name in hints else {} for name in parts}
    schemas |= {"table": {"enum": list(tables)}, "tool": {"enum": list(tools)}}
    return Check(name=name, parameters={name: ValueReader().read(part, schemas[name]) for name, part in parts.items()})
