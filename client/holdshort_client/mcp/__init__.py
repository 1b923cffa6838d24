"""A proxy in front of a stdio MCP server. The gateway for remote ones shares its reading of calls and results."""
