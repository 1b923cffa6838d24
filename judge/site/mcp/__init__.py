"""`/mcp/NAME`: the gate before a remote MCP server. It runs on the event loop, so a waiting call holds no thread."""
