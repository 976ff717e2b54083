"""The scripted user, which is the default. It is deterministic and costs nothing.

It never interprets the agent's text, because keyword matching accepts unwanted offers, loops on choices and hangs
up on "one moment". It says everything that it knows in its first reply, so it does not test whether the agent
asks good questions.
"""

from collections import deque

from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.task import Brief
from thinkingbox.episode.users.interface import CallUserTool


class ScriptedUser:
    def __init__(self, brief: Brief, phrases: Phrases) -> None:
        self._standing_reply = phrases.standing_reply
        self._script = deque(turn.text for turn in brief.turns())

    @property
    def has_more(self) -> bool:
        return bool(self._script)

    @property
    def is_spent(self) -> bool:
        return not self._script

    def volunteer(self) -> str:
        return self._script.popleft()

    async def reply(self, heard: str, act: CallUserTool) -> str:
        return self.volunteer() if self._script else self._standing_reply
