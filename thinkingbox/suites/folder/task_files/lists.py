"""Reads a key of a task file that holds a list."""

from thinkingbox.base.parsing.syntax_tree import Node


def listed(node: Node | None) -> list[Node]:
    """Return the items of a list, without the blank ones. A key that is left out has none."""
    return [item for item in node.items() if not item.is_blank] if node else []
