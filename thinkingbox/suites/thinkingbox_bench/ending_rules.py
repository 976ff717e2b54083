"""How Microsoft's harness ends a chat."""

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.task import Closing
from thinkingbox.episode.conversation import Conversation
from thinkingbox.episode.ending_rules import EndingRules


class BenchEndingRules(EndingRules):
    """The agent ends a message with a mark or calls an ending tool, or the user runs out of replies."""

    ending_call_stands_alone = True

    def __init__(self, closing: Closing) -> None:
        self._closing = closing

    def offered_tools(self, served: list[ToolSpec]) -> list[ToolSpec]:
        return [*self._closing.tools, *served]

    def is_ending_tool(self, tool: str) -> bool:
        return any(tool == spec.name for spec in self._closing.tools)

    def after_agent_message(self, chat: Conversation) -> None:
        # The last words that were not blank may have come beside a call.
        said = [event.text.strip() for event in chat.events if event.actor == "agent" and event.spoken]
        last_words = next(filter(None, reversed(said)), "")
        if last_words.endswith(self._closing.mark):
            chat.stop("done", "The agent ended the conversation.")
        elif sum(event.actor == "user" for event in chat.events) > self._closing.replies:
            chat.stop("done", f"The user has answered {self._closing.replies} times.")
