"""`User`, the interface between an episode and whoever plays its user."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from thinkingbox.base.records.events import ToolResult

CallUserTool = Callable[[str, str], Awaitable[ToolResult]]
"""Uses one of the user's own tools, given its name and the JSON text of its arguments."""


class User(Protocol):
    @property
    def has_more(self) -> bool:
        """Whether the user has something to say that the agent must hear before the conversation may end."""

    def is_spent(self, heard: str) -> bool:
        """Tell whether the user has nothing left to tell, even in answer to `heard`."""

    def volunteer(self) -> str:
        """Return the next thing that the user says unasked, starting with the opening. Call this only while `has_more`."""

    async def reply(self, heard: str, act: CallUserTool) -> str:
        """Answer `heard`, which is all that the agent has written since the user last spoke."""
