"""A model user that runs on an external benchmark's own prompt, which includes the whole chat in each request."""

from collections.abc import Callable, Sequence

from thinkingbox.base.records.brief import Brief
from thinkingbox.base.records.conventions import UserPrompt
from thinkingbox.base.records.events import Event
from thinkingbox.episode.users.interface import CallUserTool
from thinkingbox.episode.users.model_chat import next_turn_of
from thinkingbox.episode.users.personas import PERSONAS
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model

Transcript = Callable[[], Sequence[Event]]
_LABELS = {"agent": "Assistant", "user": "User"}
_SPEAKERS = ("User", "Assistant", "System")


class PromptedUser:
    def __init__(
        self, brief: Brief, prompt: UserPrompt, model: Model, persona: str, meter: UsageMeter, transcript: Transcript
    ) -> None:
        self._prompt, self._model, self._meter, self._transcript = prompt, model, meter, transcript
        self._directions = brief.directions
        self._unsaid = [brief.opening.text]
        if persona != "baseline":
            self._directions += f"\n\n{PERSONAS[persona]}"

    @property
    def has_more(self) -> bool:
        return bool(self._unsaid)

    def is_spent(self, heard: str) -> bool:
        return False

    def volunteer(self) -> str:
        return self._unsaid.pop()

    async def reply(self, heard: str, act: CallUserTool) -> str:
        prompt = self._prompt
        spoken = [event for event in self._transcript() if event.spoken]
        lines = [f"{_LABELS[event.actor]}: {prompt.escaped(event.text)}" for event in spoken if event.text]
        chat = self._model.start(prompt.system, [], self._meter)
        chat.add_user(
            prompt.template.format(
                transcript="\n\n".join(lines),
                user_context=prompt.escaped(self._directions),
                last_assistant_message=prompt.escaped(spoken[-1].text) or "(none)",
            )
        )
        heard_in_all = sum(len(event.text) for event in spoken if event.actor == "agent")
        return _unlabelled((await next_turn_of(chat, heard_in_all)).text) or prompt.when_silent


def _unlabelled(text: str) -> str:
    """Return a message without a speaker's label before it, or quotation marks around it."""
    label, colon, rest = text.partition(":")
    if colon and any(label in (speaker, speaker.upper()) for speaker in _SPEAKERS):
        text = rest.lstrip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        text = text[1:-1].strip()
    return text
