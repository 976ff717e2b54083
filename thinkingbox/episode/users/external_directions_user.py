"""A model user that follows free-form directions from an external suite. That suite's rules end the chat."""

from thinkingbox.base.records.brief import Brief
from thinkingbox.episode.users.guardrails.interface import Guardrail
from thinkingbox.episode.users.interface import CallUserTool
from thinkingbox.episode.users.model_chat import UserChat
from thinkingbox.episode.users.personas import PERSONAS
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model

PROMPT = """\
You are playing the user in a live chat with a service desk. The messages that you get are from the desk's agent. Write \
only your own next message, as the person below would. State nothing as a fact that is not below, and say so when you \
don't know. Never do the agent's work.

{directions}

Your manner, which changes how you write and never what you want: {manner}
Your first message, already sent: {opening}"""


class DirectedUser:
    def __init__(self, brief: Brief, model: Model, persona: str, meter: UsageMeter) -> None:
        prompt = PROMPT.format(
            directions=brief.directions.strip(), manner=PERSONAS[persona], opening=brief.opening.text
        )
        self._chat = UserChat(model, prompt, [], meter, Guardrail())
        self._unsaid = [brief.opening.text]

    @property
    def has_more(self) -> bool:
        return bool(self._unsaid)

    def is_spent(self, heard: str) -> bool:
        return False

    def volunteer(self) -> str:
        return self._unsaid.pop()

    async def reply(self, heard: str, act: CallUserTool) -> str:
        return await self._chat.answer([], heard, act)
