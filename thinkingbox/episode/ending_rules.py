"""When an episode's chat ends. Our tasks use `StandardEndingRules`, and another benchmark may bring its own."""

from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.events import END_CONVERSATION, Event, ToolResult, ToolSpec, unreported_action
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.base.text import join_text
from thinkingbox.episode.conversation import ENDED, Conversation
from thinkingbox.episode.conversation_tools import end_conversation

MAX_USER_TURNS = 12
MAX_IDLE_MESSAGES = 3


class EndingRules:
    """Decides who opens one chat, and when it ends. A subclass ends it with `chat.stop("done", why)`.

    These base rules never end the chat, so only the agent's exit or a limit does.
    """

    greeting = ""
    """The agent's first message, which the harness says for it. With none, the user speaks first."""
    accepts_last_words = False
    """Whether text that the agent returns after the end still counts as said."""
    ending_call_stands_alone = False
    """Whether a model's other calls are dropped from a turn that also ends the chat."""

    def offered_tools(self, served: list[ToolSpec]) -> list[ToolSpec]:
        """Return the server's tools together with any that end the chat."""
        return served

    def is_ending_tool(self, tool: str) -> bool:
        return False

    def on_ending_call(self, chat: Conversation, tool: str, arguments: Json | str) -> ToolResult:
        """Answer the agent's call of a tool that ends the chat."""
        result = chat.add_harness_call(tool, arguments, ToolResult(text=ENDED))
        chat.stop("done", f"The agent called {tool}.")
        return result

    def after_tool_call(self, chat: Conversation, call: Event) -> None:
        """React to any other tool call, by the agent or the user."""

    def user_would_leave(self, chat: Conversation, heard: str) -> bool:
        """Tell whether the user would leave if the agent's next message were `heard`."""
        return False

    def after_agent_message(self, chat: Conversation) -> str | None:
        """React to a message. Return the user's answer if the rules have had the user speak, or else None."""
        return None

    def after_user_message(self, chat: Conversation, text: str) -> None:
        """React to a message of the user's. Stopping the chat here lets the user end it."""


class StandardEndingRules(EndingRules):
    """The agent calls `end_conversation`, talks on with nothing left to do, or uses up the user's turns."""

    accepts_last_words = True

    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases
        self._user_turns = 0
        self._idle_messages = 0
        self._successful_calls: set[str] = set()
        self._made_progress = False
        self._reminded_after: Event | None = None

    def offered_tools(self, served: list[ToolSpec]) -> list[ToolSpec]:
        return [*served, end_conversation(self._phrases)]

    def is_ending_tool(self, tool: str) -> bool:
        return tool == END_CONVERSATION

    def on_ending_call(self, chat: Conversation, tool: str, arguments: Json | str) -> ToolResult:
        """End the chat, unless the user has more to say or the agent has not reported its last action.

        Some providers drop the text that a model writes beside a call, so a model may wrongly believe that it has told
        the user the outcome. It is reminded once for each action.
        """
        unreported = unreported_action(chat.events)
        if chat.user.has_more:
            text = self._phrases.more_to_say
            if unreported:
                text = join_text([self._phrases.nothing_said, text])
            chat.add_harness_call(tool, {}, ToolResult(text=text))
            return ToolResult(text=join_text([text, self._let_user_speak(chat)]))
        if unreported and unreported is not self._reminded_after:
            self._reminded_after = unreported
            return chat.add_harness_call(tool, {}, ToolResult(text=self._phrases.nothing_said, error=True))
        result = chat.add_harness_call(tool, {}, ToolResult(text=ENDED))
        chat.stop("done", "The agent ended the conversation.")
        return result

    def after_tool_call(self, chat: Conversation, call: Event) -> None:
        self._idle_messages = 0
        if call.error:
            return
        signature = canonical_json([call.tool, call.arguments])
        if signature not in self._successful_calls:
            self._successful_calls.add(signature)
            self._made_progress = True

    def after_agent_message(self, chat: Conversation) -> str | None:
        self._idle_messages = self._idle_messages + 1 if chat.user.is_spent(chat.unanswered) else 0
        if self._idle_messages >= MAX_IDLE_MESSAGES:
            chat.stop(
                "done",
                f"The user had nothing more to say, and the agent sent {MAX_IDLE_MESSAGES} messages without calling a tool.",
            )
        elif self._user_turns >= MAX_USER_TURNS and not self._made_progress:
            if chat.user.has_more:  # A model user may never find the moment for its next request.
                self._user_turns = 0
                return self._let_user_speak(chat)
            chat.stop("done", f"The user has had {MAX_USER_TURNS} turns.")
        return None

    def after_user_message(self, chat: Conversation, text: str) -> None:
        # An agent that says "one moment" before each step of a long task must not run out of turns.
        if not self._made_progress:
            self._user_turns += 1
        self._made_progress = False

    def _let_user_speak(self, chat: Conversation) -> str:
        text = chat.user.volunteer()
        chat.add_user_message(text)
        self.after_user_message(chat, text)
        return text
