"""An episode for an agent that has only tools, as an MCP client does. It talks through one of them."""

from functools import partial
from typing import Any

from thinkingbox.agents.session import Session, refuse
from thinkingbox.episode import ENDED, LONGEST_MESSAGE
from thinkingbox.records.data import Json
from thinkingbox.records.events import ToolResult, ToolSpec
from thinkingbox.records.task import split_clock
from thinkingbox.world.sandbox import WRITING_IS_TALK

MESSAGE_USER = ToolSpec(
    name="message_user",
    description="Send the user a message, and get their answer.",
    input_schema={"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
)
HOW_TO_TALK = (
    "The user can read and answer only what you send with the tool message_user. Use it for every question "
    "and for all that you must tell them."
)
_BAD_MESSAGE = f"message_user takes one argument, `text`, of at most {LONGEST_MESSAGE:,} characters. Nothing was sent."


def instructions_for(session: Session) -> str:
    if WRITING_IS_TALK in session.instructions:
        return session.instructions.replace(WRITING_IS_TALK, HOW_TO_TALK, 1)
    shared, clock = split_clock(session.instructions)
    return f"{shared}\n\n{HOW_TO_TALK}\n\n{clock}"


def prompt_for(session: Session) -> str:
    """The instructions and the opening, for a program that takes one text."""
    return f"{instructions_for(session)}\n\nThe user's first message:\n\n{session.opening}"


async def call_or_say(session: Session, tool: str, arguments: Json) -> ToolResult:
    if tool != MESSAGE_USER.name:
        return await session.call(tool, arguments)
    text = arguments.get("text")
    if not isinstance(text, str) or len(arguments) > 1 or len(text) > LONGEST_MESSAGE:
        return await refuse(session, tool, arguments, _BAD_MESSAGE)
    return ToolResult(text=await session.say(text) or ENDED)


def server_for(session: Session) -> Any:
    from thinkingbox.serving.mcp_versions import make_server, to_mcp  # The MCP SDK takes a second to import.

    tools = [to_mcp(tool) for tool in (*session.tools, MESSAGE_USER)]
    return make_server("thinkingbox", tools, partial(call_or_say, session), prompt_for(session))
