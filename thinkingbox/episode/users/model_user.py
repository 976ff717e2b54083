"""The model user: a model plays the brief, and gives facts only when asked.

What the user wants is never left to the model. The opening, a correction, each later request, and any fixed turns
and replies are sent in the brief's own words. The model only answers the agent, and says when a request has been settled.
"""

import re
from collections import deque

from thinkingbox.base.parsing.visible_text import visible_text
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.task import Task
from thinkingbox.base.text import join_text
from thinkingbox.episode.users.interface import CallUserTool
from thinkingbox.episode.users.model_chat import UserChat
from thinkingbox.episode.users.personas import PERSONAS
from thinkingbox.episode.users.script import Script
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model

PROMPT = """\
You are playing a customer or an employee in a live chat with a service desk. The messages that you get are from the \
desk's agent. Write only your own next message, in a few sentences at most, in the language of your first message.

- Give a detail only when the agent asks for it, and then give it, with every id, code, date and number exactly as below.
- You know nothing but what is below. If asked for anything else, say that you don't know. Never make up a detail, and \
do not confirm one that the agent suggests unless it is below.
- You want what you asked for and nothing more. Agree when the agent asks whether to go ahead with that. Turn down every \
other offer, unless your positions below accept it.
- If the agent refuses, or gives you a choice, state the position that bears on it. If none does, accept the refusal. \
Never ask for something else in its place.
- If the agent asks you to wait, say that you will.
- More of your own words may be added to a message as it is sent. You are then shown them in brackets, and they count as \
part of what is below. So never say goodbye, or that you need nothing else.
- Once the agent has said that your request is done, or cannot be done, and needs no more from you for it, put [SETTLED] \
at the end of your message.

Your manner, which changes how you write and never what you want: {manner}
Your first message, already sent: {opening}
Details that you know: {sheet}
Your positions: {stances}"""
WITH_TOOLS = """

Your tools are your own device or app, which the agent can neither see nor work. {clock}
- When the agent asks you to do or to check something that a tool does, call that tool before you answer. If it asks for \
several things, do each in turn.
- Use a tool that changes something only when the agent has just asked for that very thing. Never try anything of your \
own, and never undo anything unasked. If you cannot tell which action or which item is meant, ask.
- Never say that you did or saw something unless a tool has just shown it. Tell the agent what it showed, in your own \
manner and with no tool's name, and leave out nothing that was asked for. What a tool shows counts as part of what is above."""
STANDING_POSITION = (
    'Whenever the agent asks you to confirm or to agree, this is your answer, whatever is said above: "{reply}"'
)
_SETTLED = re.compile(r"[*`]*\[settled\][*`.]*", re.IGNORECASE)


class ModelUser:
    def __init__(self, task: Task, control: Control, model: Model, persona: str, meter: UsageMeter) -> None:
        # The guardrail is imported here because its patterns take too long to compile for every run.
        from thinkingbox.episode.users.guardrails.brief_guardrail import BriefGuardrail

        brief = task.brief
        tools = task.setting.user_tools if control == "user" else []
        stances = [line.text for line in brief.stances]
        if brief.standing_reply:
            stances.append(STANDING_POSITION.format(reply=brief.standing_reply))
        prompt = PROMPT.format(
            manner=PERSONAS[persona],
            opening=brief.opening.text,
            sheet=" ".join(line.text for line in brief.sheet) or "none.",
            stances=" ".join(stances) or "none.",
        )
        clock = ""
        if tools:  # A screen may show dates.
            clock = task.setting.phrases.clock(task.now)
            prompt += WITH_TOOLS.format(clock=clock)
        self._guardrail = BriefGuardrail(task, tools, clock)
        self._chat = UserChat(model, prompt, tools, meter, self._guardrail)
        self._thanks = task.setting.phrases.thanks
        self._opening: str | None = brief.opening.text
        self._correction = brief.correction.text if brief.correction else None
        self._later = deque(line.text for line in brief.later)
        self._script = Script(brief.script, brief.replies)
        self._notes: list[str] = []
        """Tells the model what has been sent on its behalf since it last wrote, and in answer to what."""
        self._settled = False

    @property
    def has_more(self) -> bool:
        return bool(self._opening or self._script.turns or self._correction or self._later)

    def is_spent(self, heard: str) -> bool:
        return self._settled and not self.has_more and not self._script.has_new_reply(heard)

    def volunteer(self) -> str:
        if self._opening:
            text, self._opening = self._opening, None
            return text
        if self._script.turns:
            return self._send_for_model(self._script.turns.popleft())
        text = self._correction or self._later.popleft()
        self._correction = None
        return self._send_for_model(text)

    async def reply(self, heard: str, act: CallUserTool) -> str:
        async def act_and_see(tool: str, arguments: str) -> ToolResult:
            result = await act(tool, arguments)
            self._guardrail.note_use(tool, result.text)
            return result

        fixed = self._script.answer(heard)
        heard = visible_text(heard)
        self._guardrail.hear(heard)
        if fixed:
            self._chat.count_heard(heard)
            self._notes.append(f"(The agent wrote earlier: {heard})")
            return self._send_for_model(fixed)
        notes, self._notes = self._notes, []
        written = await self._chat.answer(notes, heard, act_and_see)
        text = _SETTLED.sub("", written).strip() or self._thanks
        self._settled = bool(_SETTLED.search(written))
        self._guardrail.note_said(text)
        if self._correction or (self._settled and self._later):
            return join_text([text, self.volunteer()])
        return text

    def _send_for_model(self, text: str) -> str:
        self._settled = False
        self._guardrail.note_scripted(text)
        self._notes.append(f"(You have also written this, and your last word counts: {text})")
        return text
