"""What an episode needs of its user."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from thinkingbox.base.records.events import ToolResult

Act = Callable[[str, str], Awaitable[ToolResult]]
"""Uses one of the user's own tools, given its name and the JSON text of its arguments."""


class User(Protocol):
    @property
    def has_more(self) -> bool:
        """Whether there is something that the agent must hear before the conversation may end."""

    @property
    def is_spent(self) -> bool:
        """Whether the user has nothing left to give, even if asked."""

    def volunteer(self) -> str:
        """The next thing that they say unasked, which is the opening at first. Only while `has_more`."""

    async def reply(self, heard: str, act: Act) -> str:
        """`heard` is all that the agent has written since they last spoke."""
