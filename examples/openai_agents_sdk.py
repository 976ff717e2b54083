"""An agent built with the OpenAI Agents SDK (`pip install openai-agents`).

thinkingbox eval --agent-command 'python examples/openai_agents_sdk.py MODEL'
"""

import asyncio
import os
import sys

import openai
from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp

TRY_AGAIN = 75  # This exit status reports an outage, so the trial is tried again and is not a failure.


async def main(model: str) -> int:
    # With --user-model, message_user takes as long as that model does, and the SDK's own limit is 5 seconds.
    trial = MCPServerStreamableHttp(
        {"url": os.environ["THINKINGBOX_MCP_URL"]}, cache_tools_list=True, client_session_timeout_seconds=600
    )
    async with trial:
        agent = Agent(
            name="Clerk", instructions=os.environ["THINKINGBOX_INSTRUCTIONS"], model=model, mcp_servers=[trial]
        )
        try:
            result = await Runner.run(agent, os.environ["THINKINGBOX_OPENING"], max_turns=200)
        except (openai.RateLimitError, openai.InternalServerError, openai.APIConnectionError) as outage:
            print(outage, file=sys.stderr)
            return TRY_AGAIN
        if result.final_output:  # The user hears only what goes through this tool.
            await trial.call_tool("message_user", {"text": result.final_output})
    return 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1])))
