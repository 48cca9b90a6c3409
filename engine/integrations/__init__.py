"""Other ways in: MCP, hooks, the API and chat channels. Each is a thin adapter."""
