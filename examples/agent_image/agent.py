"""An agent for `--agent-image`, with the standard library alone: a chat model that calls the trial's tools."""

import json
import os
from typing import Any
from urllib.request import Request, urlopen

HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def post(url: str, body: object) -> Any:
    with urlopen(Request(url, json.dumps(body).encode(), HEADERS)) as answer:
        return json.load(answer)


def mcp(method: str, **params: object) -> Any:
    return post(os.environ["THINKINGBOX_MCP_URL"], {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})[
        "result"
    ]


def use(tool: str, arguments: object) -> str:
    return str(mcp("tools/call", name=tool, arguments=arguments)["content"][0]["text"])


def main() -> None:
    tools = [
        {
            "type": "function",
            "function": {"name": t["name"], "description": t["description"], "parameters": t["inputSchema"]},
        }
        for t in mcp("tools/list")["tools"]
    ]
    messages = [
        {"role": "system", "content": os.environ["THINKINGBOX_INSTRUCTIONS"]},
        {"role": "user", "content": os.environ["THINKINGBOX_OPENING"]},
    ]
    while messages[-1]["content"] != "The conversation has ended.":
        request = {"model": os.environ["THINKINGBOX_MODEL"], "messages": messages, "tools": tools}
        turn = post(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", request)["choices"][0]["message"]
        messages.append(turn)
        for call in turn.get("tool_calls") or ():
            result = use(call["function"]["name"], json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        if not turn.get("tool_calls"):
            messages.append({"role": "user", "content": use("message_user", {"text": turn["content"] or ""})})


if __name__ == "__main__":
    main()
