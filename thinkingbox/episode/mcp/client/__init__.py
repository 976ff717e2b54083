"""An MCP client for external servers.

The SDK provides the transports. Its `ClientSession` is not used, because it rejects a whole result for one
deviation from the schema, and because `mcp` 1 does not support MCP 2026-07-28.
"""
