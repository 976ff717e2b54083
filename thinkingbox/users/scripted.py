"""The default user: deterministic, free, and deaf.

It never interprets the agent's text, because keyword matching accepts unwanted offers, loops on choices and hangs up on
"one moment". It says all that it knows at its first reply, and so does not test asking good questions.
"""

from collections import deque

from thinkingbox.records.task import Brief

# Never a bare yes, which could be taken as leave for a second refund or for any offer.
STANDING_REPLY = (
    "I have nothing to add, and what I told you still stands. If anything that I asked for, or that your rules call "
    "for, can be done and isn't done yet, please go ahead. No to any optional extras."
)


class ScriptedUser:
    def __init__(self, brief: Brief) -> None:
        self._script = deque(turn.text for turn in brief.turns())

    @property
    def has_more(self) -> bool:
        return bool(self._script)

    @property
    def is_spent(self) -> bool:
        return not self._script

    def volunteer(self) -> str:
        return self._script.popleft()

    async def reply(self, heard: str) -> str:
        return self.volunteer() if self._script else STANDING_REPLY
