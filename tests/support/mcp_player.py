"""A program that plays steps over MCP. As a command, it takes a JSON file of the steps for each opening."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import mcp
from mcp.client.streamable_http import streamable_http_client


@asynccontextmanager
async def connected(server, **options):
    """Connect to a URL or a program, under either version of `mcp`. The options are those of version 2's client."""
    if hasattr(mcp, "Client"):
        async with mcp.Client(server, **options) as client:
            yield client
    else:
        transport = streamable_http_client if isinstance(server, str) else mcp.stdio_client
        async with transport(server) as streams, mcp.ClientSession(*streams[:2]) as client:
            client.instructions = (await client.initialize()).instructions
            yield client


async def play(server, steps, **options):
    async with connected(server, **options) as client:
        results = []
        for step in steps:
            call = ("message_user", {"text": step["say"]}) if "say" in step else (step["tool"], step.get("arguments"))
            results.append(await client.call_tool(*call))
        return results


if __name__ == "__main__":
    config = json.loads(Path(os.environ["THINKINGBOX_MCP_CONFIG"]).read_text())
    steps = json.loads(Path(sys.argv[1]).read_text())[os.environ["THINKINGBOX_OPENING"]]
    asyncio.run(play(config["mcpServers"]["thinkingbox"]["url"], steps))
