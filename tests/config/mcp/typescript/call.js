// Lists the tools with an official client, makes the calls given on standard input, and prints what came back.
import { readFileSync } from "node:fs";

const { url, key, calls, version } = JSON.parse(readFileSync(0, "utf8"));
const { Client, StreamableHTTPClientTransport } =
  version === 2
    ? await import("@modelcontextprotocol/client")
    : {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      };

const client = new Client({ name: "test", version: "1" });
const requestInit = { headers: { Authorization: `Bearer ${key}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
const { tools } = await client.listTools();
const results = {};
for (const [name, args] of Object.entries(calls)) {
  results[name] = await client.callTool({ name, arguments: args });
}
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
