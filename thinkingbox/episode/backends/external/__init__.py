"""Backends for external MCP servers. Effects are the differences between snapshots of a server's data store."""
