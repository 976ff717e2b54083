"""Connects an agent that is deployed behind an HTTP chat endpoint.

    CHAT_URL=http://localhost:8080/chat thinkingbox eval --agent-command 'python examples/http_chat_agent.py'

This program posts each of the user's messages to the service, with the address of the trial's tools, and passes each
reply back to the user. Change `ask_service` to fit your endpoint.
"""

import asyncio
import os
import sys
import uuid

import httpx2
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent

ENDED = "The conversation has ended."
TRY_AGAIN = 75  # This exit status reports an outage, so the trial is tried again and is not a failure.


async def ask_service(http: httpx2.AsyncClient, conversation: str, message: str) -> str:
    body = {
        "conversation": conversation,
        "instructions": os.environ["THINKINGBOX_INSTRUCTIONS"],
        "mcp_url": os.environ["THINKINGBOX_MCP_URL"],
        "message": message,
    }
    response = await http.post(os.environ["CHAT_URL"], json=body)
    return str(response.raise_for_status().json()["reply"])


async def main() -> int:
    conversation = uuid.uuid4().hex
    message = os.environ["THINKINGBOX_OPENING"]
    async with (
        streamable_http_client(os.environ["THINKINGBOX_MCP_URL"]) as streams,
        ClientSession(streams[0], streams[1]) as trial,
        httpx2.AsyncClient(timeout=None) as http,
    ):
        await trial.initialize()
        while message != ENDED:
            try:
                reply = await ask_service(http, conversation, message)
            except httpx2.ConnectError as error:
                print(f"The service is down: {error}", file=sys.stderr)
                return TRY_AGAIN
            answer = await trial.call_tool("message_user", {"text": reply})
            message = "".join(block.text for block in answer.content if isinstance(block, TextContent))
    return 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
