servers:
  depot:
    type: mcp-process
    command: ["{python}", "-m", "depot_servers.mcp_depot"]
