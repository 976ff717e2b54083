"""A program that plays steps over MCP. As a command, it takes a JSON file of the steps for each opening."""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp import Client


async def play(server, steps, **options):
    async with Client(server, **options) as client:
        results = []
        for step in steps:
            call = ("message_user", {"text": step["say"]}) if "say" in step else (step["tool"], step.get("arguments"))
            results.append(await client.call_tool(*call))
        return results


if __name__ == "__main__":
    config = json.loads(Path(os.environ["THINKINGBOX_MCP_CONFIG"]).read_text())
    steps = json.loads(Path(sys.argv[1]).read_text())[os.environ["THINKINGBOX_OPENING"]]
    asyncio.run(play(config["mcpServers"]["thinkingbox"]["url"], steps))
