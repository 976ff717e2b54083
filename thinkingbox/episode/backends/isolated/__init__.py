"""Runs a trial's MCP server in its own process or container."""
