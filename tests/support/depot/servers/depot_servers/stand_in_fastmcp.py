"""As much of FastMCP as the launcher uses, so that the tests need no second environment."""

import json
from types import SimpleNamespace

from pydantic import RootModel


class FastMCP:
    def __init__(self, tools):
        """Each tool is a name, the types of its arguments, and a function."""
        self._tools = tools

    async def list_tools(self):
        return [SimpleNamespace(name=name, to_mcp_tool=self._describe) for name in self._tools]

    def _describe(self, name):
        schema = {"type": "object", "properties": self._tools[name][0]}
        return RootModel({"name": name, "description": f"Does {name}.", "inputSchema": schema})

    async def call_tool(self, name, arguments):
        text = json.dumps(self._tools[name][1](**arguments))
        return SimpleNamespace(content=[RootModel({"type": "text", "text": text})], structured_content=None)
