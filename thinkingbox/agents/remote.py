"""An episode as an MCP server, for an agent in another program. With no chat channel, it talks through a tool."""

from typing import Any

from thinkingbox.agents.session import Session, refuse
from thinkingbox.episode import ENDED, LONGEST_MESSAGE
from thinkingbox.records.data import Json
from thinkingbox.records.events import ToolResult, ToolSpec
from thinkingbox.serving.mcp_versions import make_server, to_mcp

MESSAGE_USER = ToolSpec(
    name="message_user",
    description="Send the user a message, and get their answer.",
    input_schema={"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
)
HOW_TO_TALK = (
    "In this chat, the user can read and answer only what you send with the tool message_user. Use it for every question "
    "and for all that you must tell them."
)
_BAD_MESSAGE = f"message_user takes one argument, `text`, of at most {LONGEST_MESSAGE:,} characters. Nothing was sent."


def instructions_for(session: Session) -> str:
    shared, _, clock = session.instructions.rpartition("\n\n")
    return f"{shared}\n\n{HOW_TO_TALK}\n\n{clock}"


def prompt_for(session: Session) -> str:
    """The instructions and the opening, for a program that takes one text."""
    return f"{instructions_for(session)}\n\nThe user's first message:\n\n{session.opening}"


def server_for(session: Session) -> Any:
    async def handle(tool: str, arguments: Json) -> ToolResult:
        if tool != MESSAGE_USER.name:
            return await session.call(tool, arguments)
        text = arguments.get("text")
        if not isinstance(text, str) or len(arguments) > 1 or len(text) > LONGEST_MESSAGE:
            return await refuse(session, tool, arguments, _BAD_MESSAGE)
        return ToolResult(text=await session.say(text) or ENDED)

    tools = [to_mcp(tool) for tool in (*session.tools, MESSAGE_USER)]
    return make_server("thinkingbox", tools, handle, prompt_for(session))
