"""Adapts an episode for an agent that can only call tools, such as an MCP client. It talks through `message_user`."""

from functools import partial
from typing import TYPE_CHECKING

from thinkingbox.agents.session import Session, phrases_of, refuse
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.events import MESSAGE_USER, ToolResult
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import split_clock
from thinkingbox.episode.conversation import ENDED
from thinkingbox.episode.conversation_tools import message_user
from thinkingbox.episode.episode import MAX_MESSAGE_LENGTH

if TYPE_CHECKING:
    from thinkingbox.episode.mcp.sdk_versions import ToolServer


def instructions_for(session: Session) -> str:
    """Return the session's instructions, changed to tell the agent to talk through `message_user`."""
    return with_talk_by_tool(session.instructions, phrases_of(session))


def with_talk_by_tool(instructions: str, phrases: Phrases) -> str:
    if phrases.writing_is_talk in instructions:
        return instructions.replace(phrases.writing_is_talk, phrases.talk_by_tool, 1)
    shared, clock = split_clock(instructions)
    return f"{shared}\n\n{phrases.talk_by_tool}\n\n{clock}"


def prompt_for(session: Session) -> str:
    """Return the instructions and the user's first message together, for a program that takes one text."""
    return f"{instructions_for(session)}\n\n{phrases_of(session).first_message}\n\n{session.opening}"


async def call_or_say(session: Session, tool: str, arguments: Json) -> ToolResult:
    """Call a tool, or send the user a message if the tool is `message_user`."""
    if tool != MESSAGE_USER:
        return await session.call(tool, arguments)
    text = arguments.get("text")
    if not isinstance(text, str) or len(arguments) > 1 or len(text) > MAX_MESSAGE_LENGTH:
        return await refuse(
            session, tool, arguments, phrases_of(session).bad_message.format(longest=MAX_MESSAGE_LENGTH)
        )
    return ToolResult(text=await session.say(text) or ENDED)


def mcp_server_for(session: Session) -> "ToolServer":
    """Return an MCP server that offers the session's tools and `message_user`."""
    # The MCP SDK takes a second to import.
    from thinkingbox.episode.mcp.sdk_versions import ToolServer, make_server, to_mcp

    tools = [*session.tools, message_user(phrases_of(session))]
    handler = partial(call_or_say, session)
    sdk = make_server("thinkingbox", list(map(to_mcp, tools)), handler, prompt_for(session))
    return ToolServer(sdk, handler, tools)
