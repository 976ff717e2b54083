"""The tools that an episode adds to a sandbox's: one ends the chat, and one lets an agent that has only tools talk."""

from functools import cache

from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.events import END_CONVERSATION, MESSAGE_USER, ToolSpec


@cache
def end_conversation(phrases: Phrases) -> ToolSpec:
    return ToolSpec(
        name=END_CONVERSATION, description=phrases.end_conversation, input_schema={"type": "object", "properties": {}}
    )


@cache
def message_user(phrases: Phrases) -> ToolSpec:
    schema = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
    return ToolSpec(name=MESSAGE_USER, description=phrases.message_user, input_schema=schema)
