"""An agent built with PydanticAI (`pip install 'pydantic-ai-slim[openai]'`).

MODEL=openai:NAME thinkingbox eval --agent examples/pydantic_ai_agent.py:agent
"""

import os
from typing import Any

from pydantic_ai import Agent, ModelMessage, RunUsage, Tool, UsageLimits

from thinkingbox import Session


async def agent(session: Session) -> str:
    model = os.environ["MODEL"]
    tools = [as_tool(session, tool.name, tool.description, tool.input_schema) for tool in session.tools]
    clerk = Agent(model, instructions=session.instructions, tools=tools)
    history: list[ModelMessage] = []
    message = session.opening
    while True:
        usage = RunUsage()
        try:
            # thinkingbox limits the steps, so PydanticAI's own limit of 50 requests is lifted.
            limits = UsageLimits(request_limit=None)
            result = await clerk.run(message, message_history=history, usage=usage, usage_limits=limits)
        finally:  # A turn that fails has spent tokens too.
            session.report(
                model=model,
                requests=usage.requests,
                input_tokens=usage.input_tokens,
                cache_read_tokens=usage.cache_read_tokens,
                cache_write_tokens=usage.cache_write_tokens,
                output_tokens=usage.output_tokens,
            )
        history = result.all_messages()
        if session.ended:  # The model has called end_conversation, so these are its last words.
            return result.output
        message = await session.say(result.output) or ""
        if session.ended:
            return ""


def as_tool(session: Session, name: str, description: str, schema: dict[str, Any]) -> Tool:
    async def call(**arguments: Any) -> str:
        return (await session.call(name, arguments)).text

    return Tool.from_schema(call, name, description, schema)
