"""MCP at /mcp: each tool is a REST operation under another name, with the same rights and limits."""
