"""Gets each message from a model user, and asks again when a guardrail blocks what it writes or does."""

from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.text import join_text
from thinkingbox.episode.users.guardrails.interface import Guardrail, Objection
from thinkingbox.episode.users.interface import CallUserTool
from thinkingbox.models.interface import ChatStopped, ToolCall, Turn, UsageMeter
from thinkingbox.models.model import Chat, Model

NOT_SENT = "(That was not sent, because {problem}. Write your message again.)"
NOT_SENT_WITH_CALL = "(What you wrote beside this call was not sent, because {problem}.)"
NOT_DONE = "That was not done, because {problem}."
MAX_TRIES = 3
MAX_ACTIONS = 30
"""The limit on tool calls for one message. An agent may ask for more, so the model is first told to stop and answer."""
MAX_AGENT_CHARACTERS = 20_000
"""The characters of agent text that a user model must have room for. Overflow beyond this is an agent failure."""
_TOO_MANY = Objection(
    f"took over {MAX_ACTIONS} actions without answering", "you have done enough for one message. Answer the agent now"
)


class UserChat:
    """A conversation with the model that plays the user, filtered by a guardrail."""

    def __init__(
        self, model: Model, prompt: str, tools: list[ToolSpec], meter: UsageMeter, guardrail: Guardrail
    ) -> None:
        self._chat = model.start(prompt, tools, meter)
        self._has_tools = bool(tools)
        self._guardrail = guardrail
        self._heard = 0
        # The remaining attributes are reset for each message.
        self._text_with_calls: list[str] = []
        self._actions = 0
        self._doubts: set[str] = set()
        self._refusals = 0

    def count_heard(self, text: str) -> None:
        """Count text of the agent's that the model will read, to tell who caused an overflow."""
        self._heard += len(text)

    async def answer(self, notes: list[str], heard: str, act: CallUserTool) -> str:
        """Return the user's next message: everything that the model writes up to a turn that calls no tool."""
        self.count_heard(heard)
        self._text_with_calls = []
        self._actions = 0
        self._doubts = set()
        self._refusals = 0
        self._chat.add_user("\n\n".join([*notes, heard.strip() or "(The agent's message is empty.)"]))
        tries = 0
        while True:
            last = await self._act_and_write(act)
            pieces = [text for text in self._text_with_calls if text not in last]
            message = join_text([*pieces, last] if last else pieces)
            tries += 1
            objection = self._guardrail.check_message(message)
            if objection is None or not self._should_ask_again(objection, tries):
                return message
            self._chat.add_user(NOT_SENT.format(problem=objection.advice))

    def _should_ask_again(self, objection: Objection, tries: int) -> bool:
        """Uphold an uncertain objection once, and a certain one until the last try, which ends the attempt."""
        if objection.is_certain:
            if tries >= MAX_TRIES:
                raise ChatStopped(
                    "harness_error", f"The user model {objection.fault}, at the last of {MAX_TRIES} tries."
                )
            return True
        is_new = objection.fault not in self._doubts
        self._doubts.add(objection.fault)
        return is_new and tries < MAX_TRIES

    async def _act_and_write(self, act: CallUserTool) -> str:
        """Run the model's tool calls, and return the text of its first turn without any."""
        while True:
            turn = await next_turn_of(self._chat, self._heard)
            if not (turn.calls and self._has_tools):
                return turn.text
            refusals = [self._objection_to(call) for call in turn.calls]
            if any(refusal and refusal.is_certain for refusal in refusals):
                self._refusals += 1
            results = []
            for call, refusal in zip(turn.calls, refusals, strict=True):
                if refusal:
                    results.append(ToolResult(text=NOT_DONE.format(problem=refusal.advice), error=True))
                else:
                    results.append(await act(call.tool, call.arguments))
            if note := self._keep_text(turn.text, was_refused=any(refusals)):
                results[-1] = ToolResult(text=f"{results[-1].text}\n\n{note}", error=results[-1].error)
            for call, result in zip(turn.calls, results, strict=True):
                self._chat.add_result(call, result)

    def _objection_to(self, call: ToolCall) -> Objection | None:
        self._actions += 1
        objection = _TOO_MANY if self._actions > MAX_ACTIONS else self._guardrail.check_call(call.tool, call.arguments)
        if objection is None:
            return None
        tries = self._refusals + 1 if objection.is_certain else 1
        return objection if self._should_ask_again(objection, tries) else None

    def _keep_text(self, text: str, *, was_refused: bool) -> str | None:
        """Keep the text that came with a turn's tool calls, or return a note that tells the model why it was dropped."""
        if not text or text in self._text_with_calls:
            return None
        if was_refused:  # The text may announce the action that was blocked.
            return NOT_SENT_WITH_CALL.format(problem="a call was not made")
        if objection := self._guardrail.check_message(text):
            return NOT_SENT_WITH_CALL.format(problem=objection.advice)
        self._text_with_calls.append(text)
        return None


async def next_turn_of(chat: Chat, heard: int) -> Turn:
    """Return the user model's next turn. `heard` is how many characters the agent has sent it."""
    try:
        return await chat.next_turn()
    except ChatStopped as stopped:
        if stopped.reason == "context_overflow" and heard > MAX_AGENT_CHARACTERS:
            raise ChatStopped("output_limit", "The agent wrote more than the user model can read.") from stopped
        reason = stopped.reason if stopped.reason == "provider_error" else "harness_error"
        raise ChatStopped(reason, f"The user model stopped: {stopped}") from stopped
