"""The vault as tools for an MCP client."""
