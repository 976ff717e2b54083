"""The scripted user, which is the default. It is deterministic and costs nothing.

Unless its brief has `replies` or `leaves`, it never interprets the agent's text, because keyword matching accepts
unwanted offers, loops on choices and hangs up on "one moment". It says everything that it knows in its first reply, so
it does not test whether the agent asks good questions.
"""

from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.brief import Brief
from thinkingbox.episode.users.interface import CallUserTool
from thinkingbox.episode.users.script import Script


class ScriptedUser:
    def __init__(self, brief: Brief, phrases: Phrases) -> None:
        self._standing_reply = brief.standing_reply or phrases.standing_reply
        self._script = Script(brief.turns(), brief.replies)
        self._has_own_reply_to_give = bool(brief.standing_reply)

    @property
    def has_more(self) -> bool:
        return bool(self._script.turns)

    def is_spent(self, heard: str) -> bool:
        return not (self.has_more or self._has_own_reply_to_give or self._script.has_new_reply(heard))

    def volunteer(self) -> str:
        return self._script.turns.popleft()

    async def reply(self, heard: str, act: CallUserTool) -> str:
        if answer := self._script.answer(heard):
            return answer
        self._has_own_reply_to_give = False
        return self._standing_reply
