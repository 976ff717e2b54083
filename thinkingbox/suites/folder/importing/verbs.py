"""Tells from the words in a tool's name what it is likely to do."""

import re
from typing import Literal

Action = Literal["read", "create", "update", "delete", "write"]

_VERBS: dict[Action, str] = {
    "read": "get list find search read look lookup fetch retrieve query show view check describe",
    "create": "create add new insert",
    "update": "update set edit change modify patch put rename pause resume enable disable",
    "delete": "delete remove drop",
    "write": "cancel refund issue book send close assign approve reject submit transfer pay",
}
_ACTIONS = {verb: action for action, verbs in _VERBS.items() for verb in verbs.split()}
_FILLERS = {"by", "of", "for", "to", "up", "id", "name", "api", "mcp"}


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", name)]


def action_of(name: str) -> Action | None:
    """Return what the first known verb in the name does. `write` is a change of any other kind."""
    return next((_ACTIONS[word] for word in words_of(name) if word in _ACTIONS), None)


def subjects_of(name: str) -> set[str]:
    """Return the words that say what a tool acts on, in the singular."""
    words = [word for word in words_of(name) if _ACTIONS.get(word, "write") == "write"]
    return {word.removesuffix("s") for word in words if word not in _FILLERS}
