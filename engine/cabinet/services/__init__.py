"""Other services, as the MCP servers that the user has configured."""
