"""An agent for `--agent-image` that needs only the standard library: a chat model that calls the trial's tools."""

import json
import os
from typing import Any
from urllib.request import Request, urlopen

HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def post(url: str, body: object) -> Any:
    with urlopen(Request(url, json.dumps(body).encode(), HEADERS)) as answer:
        return json.load(answer)


def mcp(method: str, **params: object) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return post(os.environ["THINKINGBOX_MCP_URL"], request)["result"]


def call_tool(tool: str, arguments: object) -> str:
    return str(mcp("tools/call", name=tool, arguments=arguments)["content"][0]["text"])


def as_openai_tool(tool: dict[str, Any]) -> dict[str, Any]:
    function = {"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]}
    return {"type": "function", "function": function}


def main() -> None:
    tools = [as_openai_tool(tool) for tool in mcp("tools/list")["tools"]]
    messages = [
        {"role": "system", "content": os.environ["THINKINGBOX_INSTRUCTIONS"]},
        {"role": "user", "content": os.environ["THINKINGBOX_OPENING"]},
    ]
    while messages[-1]["content"] != "The conversation has ended.":
        request = {"model": os.environ["THINKINGBOX_MODEL"], "messages": messages, "tools": tools}
        turn = post(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", request)["choices"][0]["message"]
        messages.append(turn)
        calls = turn.get("tool_calls") or []
        for call in calls:
            result = call_tool(call["function"]["name"], json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        if not calls:
            reply = call_tool("message_user", {"text": turn["content"] or ""})
            messages.append({"role": "user", "content": reply})


if __name__ == "__main__":
    main()
