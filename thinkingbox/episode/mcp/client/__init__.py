"""An MCP client for servers that we did not write.

The SDK carries the messages. Its session is not used, because it refuses a whole result for one slip from the schema,
and because `mcp` 1 knows nothing of MCP 2026-07-28.
"""
