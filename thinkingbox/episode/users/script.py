"""The words that a brief fixes for its user: its turns, and its replies to particular phrases."""

from collections import deque
from collections.abc import Iterable, Sequence

from thinkingbox.base.records.brief import Line, Reply
from thinkingbox.grading.messages.phrases import has_phrase


class Script:
    """Hands out a user's fixed messages. A reply to what the agent has just said comes before the next turn."""

    def __init__(self, turns: Iterable[Line], replies: Sequence[Reply]) -> None:
        self.turns = deque(turn.text for turn in turns)
        """The turns that have not been said yet."""
        self._replies = replies
        self._times_said = [0] * len(replies)

    def answer(self, heard: str) -> str | None:
        """Return the user's next message, or None if the script has none."""
        index = self._reply_to(heard)
        if index is not None:
            self._times_said[index] += 1
            return self._replies[index].say
        return self.turns.popleft() if self.turns else None

    def has_new_reply(self, heard: str) -> bool:
        index = self._reply_to(heard)
        return index is not None and self._times_said[index] == 0

    def _reply_to(self, heard: str) -> int | None:
        """Choose the matching reply that has been said least.

        "Thanks for your email. And the order number?" then gets the number, and not the address again.
        """
        matching = [
            index for index, reply in enumerate(self._replies) if any(has_phrase(heard, when) for when in reply.when)
        ]
        return min(matching, key=lambda index: self._times_said[index], default=None)
