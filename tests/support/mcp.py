"""MCP's JSON-RPC through a test client, as a client of the 2025-11-25 revision sends it."""

HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}


def rpc(client, method, headers=None, **params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return client.post("http://testserver/mcp", request, headers=HEADERS | (headers or {}))


def call(client, tool, **arguments):
    return rpc(client, "tools/call", name=tool, arguments=arguments).json()["result"]
