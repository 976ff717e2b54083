"""A stdio MCP server that uses only the standard library, and so starts at once. It lists one tool per page."""

import json
import sys


class Refused(Exception):
    """An error that the server sends as a JSON-RPC error."""


def serve(tools):
    """Serve tools on stdin and stdout. Each tool is a name, the types of its arguments, and a function."""
    listed = [
        {"name": name, "description": f"Does {name}.", "inputSchema": {"type": "object", "properties": schema}}
        for name, (schema, _) in tools.items()
    ]

    def answer(method, params):
        if method == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "bare", "version": "1"}}
            return {"protocolVersion": params["protocolVersion"], **about}
        if method == "tools/list":
            page = int(params.get("cursor") or 0)
            return {"tools": listed[page : page + 1]} | ({"nextCursor": str(page + 1)} if listed[page + 1 :] else {})
        try:
            text, failed = json.dumps(tools[params["name"]][1](**params.get("arguments") or {})), False
        except (LookupError, TypeError, ValueError) as error:
            text, failed = repr(error), True
        return {"content": [{"type": "text", "text": text}], "isError": failed}

    for line in sys.stdin:
        if "id" in (request := json.loads(line)):
            try:
                reply = {"result": answer(request["method"], request.get("params") or {})}
            except Refused as refusal:
                reply = {"error": {"code": -32000, "message": str(refusal)}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
