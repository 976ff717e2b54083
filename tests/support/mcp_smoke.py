"""An agent command that checks the HTTP front end under the installed `mcp`, and crashes if anything is wrong."""

import asyncio
import os

from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


async def main():
    async with (
        streamable_http_client(os.environ["THINKINGBOX_MCP_URL"]) as streams,
        ClientSession(*streams[:2]) as client,
    ):
        assert (await client.initialize()).instructions == os.environ["THINKINGBOX_PROMPT"]
        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["task"]
        assert (await client.get_prompt("task")).messages[0].content.text == os.environ["THINKINGBOX_PROMPT"]
        assert "message_user" in [tool.name for tool in (await client.list_tools()).tools]
        assert "@example." in (await client.call_tool("message_user", {"text": "Your email?"})).content[0].text


if __name__ == "__main__":
    asyncio.run(main())
