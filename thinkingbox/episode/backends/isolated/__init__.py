"""A trial's MCP server in a process or a container of its own."""
