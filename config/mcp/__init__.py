"""This package serves /mcp. Each MCP tool is a REST operation under another name, with the same rights and limits."""
