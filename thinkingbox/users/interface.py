"""What an episode needs of its user."""

from typing import Protocol


class User(Protocol):
    @property
    def has_more(self) -> bool:
        """Whether there is something that the agent must hear before the conversation may end."""

    @property
    def is_spent(self) -> bool:
        """Whether the user has nothing left to give, even if asked."""

    def volunteer(self) -> str:
        """The next thing that they say unasked, which is the opening at first. Only while `has_more`."""

    async def reply(self, heard: str) -> str:
        """`heard` is all that the agent has written since they last spoke."""
