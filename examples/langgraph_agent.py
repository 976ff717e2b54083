"""An agent built with LangGraph (`pip install langgraph langchain langchain-openai`).

MODEL=openai:NAME thinkingbox eval --agent examples/langgraph_agent.py:agent
"""

import os
from typing import Any

from langchain.chat_models import init_chat_model
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from thinkingbox import Session


async def agent(session: Session) -> str:
    name = os.environ["MODEL"]
    tools = [as_tool(session, tool.name, tool.description, tool.input_schema) for tool in session.tools]
    model = init_chat_model(name).bind_tools(tools)

    async def think(state: MessagesState) -> dict[str, list[AIMessage]]:
        answer = await model.ainvoke([SystemMessage(session.instructions), *state["messages"]])
        if usage := answer.usage_metadata:
            session.report(
                model=name,
                input_tokens=usage["input_tokens"],
                cache_read_tokens=usage.get("input_token_details", {}).get("cache_read", 0),
                output_tokens=usage["output_tokens"],
            )
        return {"messages": [answer]}

    builder = StateGraph(MessagesState)
    builder.add_node("think", think)
    builder.add_node("tools", ToolNode(tools))
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", tools_condition)
    builder.add_edge("tools", "think")
    graph = builder.compile(checkpointer=InMemorySaver())

    # The trial's id keeps each conversation apart in a checkpointer that trials share, and finds it in your traces.
    config: RunnableConfig = {"configurable": {"thread_id": session.trial_id}}
    message = session.opening
    while True:
        state = await graph.ainvoke({"messages": [HumanMessage(message)]}, config)
        reply: str = state["messages"][-1].text
        if session.ended:  # The model has called end_conversation, so these are its last words.
            return reply
        message = await session.say(reply) or ""
        if session.ended:
            return ""


def as_tool(session: Session, name: str, description: str, schema: dict[str, Any]) -> StructuredTool:
    async def call(**arguments: Any) -> str:
        return (await session.call(name, arguments)).text

    return StructuredTool(name=name, description=description, args_schema=schema, coroutine=call)
