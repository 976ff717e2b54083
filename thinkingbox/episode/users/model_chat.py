"""Gets one message from a model that plays the user, and asks again when what it writes or does is held back."""

from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.text import joined
from thinkingbox.episode.users.guardrails.objection import Objection, Vetting
from thinkingbox.episode.users.interface import Act
from thinkingbox.models.interface import Stopped, ToolCall, Turn, UsageMeter
from thinkingbox.models.model import Chat, Model

NOT_SENT = "(That was not sent, because {problem}. Write your message again.)"
NOT_SENT_BESIDE = "(What you wrote beside this call was not sent, because {problem}.)"
NOT_DONE = "That was not done, because {problem}."
MOST_TRIES = 3
MOST_ACTIONS = 30
"""For one message. An agent may ask for more, so the model is first told to stop and answer."""
MOST_HEARD = 20_000
"""Characters from the agent. A user model that has no room for more than this is not the one at fault."""
_TOO_MANY = Objection(
    f"took over {MOST_ACTIONS} actions without answering", "you have done enough for one message. Answer the agent now"
)


class UserChat:
    def __init__(self, model: Model, prompt: str, tools: list[ToolSpec], meter: UsageMeter, vetting: Vetting) -> None:
        self._chat, self._has_tools = model.start(prompt, tools, meter), bool(tools)
        self._vetting = vetting
        self._heard = 0
        # The rest is of the message that is being written.
        self._beside_calls: list[str] = []
        self._actions = 0
        self._doubts: set[str] = set()
        self._refusals = 0

    async def answer(self, notes: list[str], heard: str, act: Act) -> str:
        """All that the model writes until a turn that calls no tool, as one message."""
        self._heard += len(heard)
        self._beside_calls, self._actions, self._doubts, self._refusals = [], 0, set(), 0
        self._chat.add_user("\n\n".join([*notes, heard.strip() or "(The agent's message is empty.)"]))
        tries = 0
        while True:
            last = await self._act_and_write(act)
            pieces = [text for text in self._beside_calls if text not in last]
            message = joined([*pieces, last] if last else pieces)
            tries += 1
            objection = self._vetting.of_message(message)
            if objection is None or not self._upholds(objection, tries):
                return message
            self._chat.add_user(NOT_SENT.format(problem=objection.advice))

    def _upholds(self, objection: Objection, tries: int) -> bool:
        """Whether to ask again. A doubt is raised once, and a certain fault at the last try ends the trial."""
        if objection.is_certain:
            if tries >= MOST_TRIES:
                raise Stopped("harness_error", f"The user model {objection.fault}, at the last of {MOST_TRIES} tries.")
            return True
        is_new = objection.fault not in self._doubts
        self._doubts.add(objection.fault)
        return is_new and tries < MOST_TRIES

    async def _act_and_write(self, act: Act) -> str:
        """Makes the model's calls, and returns the text of its next turn that has none."""
        while (turn := await next_turn_of(self._chat, self._heard)).calls and self._has_tools:
            refusals = [self._refusal_of(call) for call in turn.calls]
            if any(refusal and refusal.is_certain for refusal in refusals):
                self._refusals += 1
            results = []
            for call, refusal in zip(turn.calls, refusals, strict=True):
                if refusal:
                    results.append(ToolResult(text=NOT_DONE.format(problem=refusal.advice), error=True))
                else:
                    results.append(await act(call.tool, call.arguments))
            if note := self._keep_beside(turn.text, was_refused=any(refusals)):
                results[-1] = ToolResult(text=f"{results[-1].text}\n\n{note}", error=results[-1].error)
            for call, result in zip(turn.calls, results, strict=True):
                self._chat.add_result(call, result)
        return turn.text

    def _refusal_of(self, call: ToolCall) -> Objection | None:
        self._actions += 1
        objection = _TOO_MANY if self._actions > MOST_ACTIONS else self._vetting.of_call(call.tool, call.arguments)
        if objection is None:
            return None
        tries = self._refusals + 1 if objection.is_certain else 1
        return objection if self._upholds(objection, tries) else None

    def _keep_beside(self, text: str, *, was_refused: bool) -> str | None:
        """Keeps the words of a turn that has called tools, or else returns a note that says why it has not."""
        if not text or text in self._beside_calls:
            return None
        if was_refused:  # They may well announce the very action.
            return NOT_SENT_BESIDE.format(problem="a call was not made")
        if objection := self._vetting.of_message(text):
            return NOT_SENT_BESIDE.format(problem=objection.advice)
        self._beside_calls.append(text)
        return None


async def next_turn_of(chat: Chat, heard: int) -> Turn:
    """Return the user model's next turn. `heard` is how many characters the agent has sent it."""
    try:
        return await chat.next_turn()
    except Stopped as stopped:
        if stopped.reason == "context_overflow" and heard > MOST_HEARD:
            raise Stopped("output_limit", "The agent wrote more than the user model can read.") from stopped
        reason = stopped.reason if stopped.reason == "provider_error" else "harness_error"
        raise Stopped(reason, f"The user model stopped: {stopped}") from stopped
