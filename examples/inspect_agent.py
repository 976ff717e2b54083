"""Inspect's ReAct agent (`pip install inspect-ai`), with any model that Inspect can name. It logs to ./logs as usual.

thinkingbox eval --agent-command 'python examples/inspect_agent.py openai/MODEL'
"""

import asyncio
import os
import sys

import inspect_ai
from inspect_ai.agent import AgentPrompt, react
from inspect_ai.dataset import Sample
from inspect_ai.tool import mcp_server_http
from mcp import Client


async def tell_user(text: str) -> None:
    """Send the user a message. The user sees only what goes through the tool `message_user`."""
    async with Client(os.environ["THINKINGBOX_MCP_URL"]) as trial:
        await trial.call_tool("message_user", {"text": text})


def main(model: str) -> None:
    trial = mcp_server_http(name="thinkingbox", url=os.environ["THINKINGBOX_MCP_URL"], timeout=600)
    prompt = AgentPrompt(instructions=os.environ["THINKINGBOX_INSTRUCTIONS"], assistant_prompt=None)
    # With no submit tool, the agent stops at its first turn that calls nothing.
    agent = react(prompt=prompt, tools=[trial], submit=False)
    task = inspect_ai.Task(dataset=[Sample(input=os.environ["THINKINGBOX_OPENING"])], solver=agent)
    [log] = inspect_ai.eval(task, model=model, display="none")
    if log.error or not log.samples:
        sys.exit(log.error.message if log.error else "Inspect ran no sample.")
    last_message = log.samples[0].output.completion
    if last_message:
        asyncio.run(tell_user(last_message))


if __name__ == "__main__":
    main(sys.argv[1])
