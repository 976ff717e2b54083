"""A host runs the tools of a folder suite's tasks: either a sandbox or an external MCP server."""
