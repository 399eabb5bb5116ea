// An MCP server with sessions over HTTP. It prints its port, and notes each call in a file.
// usage: node server.js PORT FILE
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import process from 'node:process';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

const [port, calls] = process.argv.slice(2);
/** @type {Map<unknown, StreamableHTTPServerTransport>} */
const sessions = new Map();

/** @returns {Promise<StreamableHTTPServerTransport>} */
async function newSession() {
  const server = new McpServer({ name: 'shop', version: '1' });
  server.registerTool('pay', { inputSchema: { order: z.string() } }, ({ order }) => {
    appendFileSync(calls, `${order} `);
    return { content: [{ type: 'text', text: 'Paid.' }], structuredContent: { order } };
  });
  /** @type {StreamableHTTPServerTransport} */
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
  });
  await server.connect(transport);
  return transport;
}

const site = createServer(async (request, response) => {
  const id = request.headers['mcp-session-id'];
  const transport = id ? sessions.get(id) : await newSession();
  if (transport) return transport.handleRequest(request, response);
  // The SDK leaves the table of sessions to its user. This is how its transport words the refusal.
  response.writeHead(404, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32001, message: 'Session not found' } }));
});
site.listen(Number(port), '127.0.0.1', () => {
  process.stdout.write(`${/** @type {import('node:net').AddressInfo} */ (site.address()).port}\n`);
});
