"""Episodes that a person or an MCP client drives, through `play` or `serve`."""
