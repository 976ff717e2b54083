"""MCP servers that we did not write, as backends. Their effects are the differences between snapshots of their store."""
