"""The tools that a folder suite's tasks run on: either a sandbox or an external MCP server."""
