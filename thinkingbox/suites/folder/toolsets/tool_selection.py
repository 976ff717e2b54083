"""Reads `tools` under `server`, which chooses the tools that the agent gets and may rename a REST API's."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from thinkingbox.base.error_lists import ErrorCollector, read_each
from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.episode.backends.external.rest.api import RestApi

_MOST_CHOICES_LISTED = 30


def selected_tools(node: Node, known: Collection[str]) -> list[str]:
    """Return the names that the list selects. An item is a name, a pattern with `*`, or `NEW_NAME: OPERATION`."""

    def matching(item: Node) -> list[str]:
        names = list(item.value) if isinstance(item.value, dict) else [item.text()]
        if names and all(name in known for name in names):
            return names
        if isinstance(item.value, dict):
            raise item.refuse("only the operations of an `openapi` description can be renamed.")
        if found := [name for name in known if fnmatchcase(name, item.text())]:
            return found
        raise item.error(_unknown(item.text(), known))

    return list(dict.fromkeys(name for names in read_each(matching, node.items()) for name in names))


def apply_to_api(node: Node | None, api: RestApi) -> None:
    """Rename the API's operations as the list says, and refuse one that it names and that cannot be a tool."""
    by_route = {str(operation.route): name for name, operation in api.operations.items()}
    names: dict[str, str] = {}

    def add_name(name: str, target: Node) -> None:
        old = by_route.get(target.text(), target.text())
        if old not in api.operations:
            raise target.error(api.unreadable.get(old) or _unknown(old, [*api.operations, *by_route]))
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name):
            raise target.error(f"{name!r} cannot be a tool's name. Use up to 64 letters, digits, _ and -.")
        if name in names or old in names.values():
            raise target.error(f"{name} or {old} is renamed twice.")
        names[name] = old

    errors = ErrorCollector()
    for item in node.items() if node else []:
        if isinstance(item.value, dict):
            for name, target in item.value.items():
                with errors:
                    add_name(name, target)
        elif isinstance(item.value, str) and item.value in api.unreadable:
            errors.add(item.error(api.unreadable[item.value]))
    errors.raise_any()
    api.rename(names)
    if node:  # A run warns only of the operations that the suite asks for.
        patterns = [item.value for item in node.items() if isinstance(item.value, str)]
        api.unreadable = {
            name: why for name, why in api.unreadable.items() if any(fnmatchcase(name, each) for each in patterns)
        }


def _unknown(name: str, known: Collection[str]) -> str:
    hint = f"The server has {len(known)} others." if len(known) > _MOST_CHOICES_LISTED else ""
    return unknown_name_message("tool", name, known, hint)
