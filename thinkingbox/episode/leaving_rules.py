"""When the chat ends if the task's brief has `leaves: true`."""

from thinkingbox.base.records.effects import graded_effects
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Task
from thinkingbox.episode.conversation import Conversation
from thinkingbox.episode.ending_rules import StandardEndingRules
from thinkingbox.episode.users.questions import offers_substitute, waits_for_answer
from thinkingbox.episode.users.scripted_user import ScriptedUser
from thinkingbox.grading.messages.phrases import has_phrase


class LeavingRules(StandardEndingRules):
    """The user also leaves, once they have said everything and the agent asks for nothing."""

    def __init__(self, task: Task) -> None:
        super().__init__(task.setting.phrases)
        self._brief, self._shapes = task.brief, task.setting.shapes
        self._reading_tools = {tool.name for tool in task.setting.tools or [] if not tool.writes}
        self._has_written = False
        """Whether the agent has changed something since the user's last turn."""
        self._owes_reply = bool(task.brief.standing_reply)
        """A request for consent may have any words, so until the first write, the task's reply is given once unasked."""

    def user_would_leave(self, chat: Conversation, heard: str) -> bool:
        return not (chat.user.has_more or self._owes_reply or waits_for_answer(heard) or self._has_reply_to(heard))

    def after_tool_call(self, chat: Conversation, call: Event) -> None:
        super().after_tool_call(chat, call)
        if call.tool not in self._reading_tools and graded_effects(call.effects, self._shapes):
            self._has_written, self._owes_reply = True, False

    def after_agent_message(self, chat: Conversation) -> str | None:
        heard = chat.events[-1].text  # What the agent said along with its calls, such as "one moment", is over.
        if self.user_would_leave(chat, heard):
            chat.stop("done", "The user had nothing more to say, and left.")
            return None
        answer = super().after_agent_message(chat)
        if answer is not None or chat.ended or chat.user.has_more or self._has_reply_to(chat.unanswered):
            return answer
        self._owes_reply = False
        if isinstance(chat.user, ScriptedUser) and (self._has_written or offers_substitute(heard)):
            # A plain "yes" would accept an offer, and a question after a write often is one.
            chat.add_user_message(self._phrases.standing_reply)
            self.after_user_message(chat, self._phrases.standing_reply)
            return self._phrases.standing_reply
        return None

    def after_user_message(self, chat: Conversation, text: str) -> None:
        super().after_user_message(chat, text)
        if text == self._brief.standing_reply:
            self._owes_reply = False
        if any(text == turn.text for turn in self._brief.turns()):
            self._has_written = False

    def _has_reply_to(self, heard: str) -> bool:
        return any(has_phrase(heard, when) for reply in self._brief.replies for when in reply.when)
