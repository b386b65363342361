"""`daybook mcp`: MCP over stdio, forwarded to the server."""
