// Serves graph.js through LangGraph's own server and its AG-UI adapter, on loopback. It keeps its
// files in the current folder, and writes its URL to file descriptor 3, because LangGraph logs to 1.
import { createHash } from "node:crypto";
import { writeSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { LangGraphAgent } from "@ag-ui/langgraph";
import { startServer } from "@langchain/langgraph-api/server";

const graphs = { notes: `${join(import.meta.dirname, "graph.js")}:graph` };
const { host } = await startServer({ host: "127.0.0.1", port: 0, nWorkers: 4, cwd: process.cwd(), graphs });

/**
 * LangGraph's server takes only a UUID as a thread's id.
 * @param {string} id
 */
const uuidOf = (id) => createHash("sha256").update(id).digest("hex").replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");

const server = createServer(async (request, response) => {
  const input = /** @type {import("@ag-ui/core").RunAgentInput} */ (await json(request));
  const agent = new LangGraphAgent({ deploymentUrl: `http://${host}`, graphId: "notes", emitInterruptOutcome: true });
  /** @param {object} event */
  const send = (event) => void response.write(`data: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  agent.run({ ...input, threadId: uuidOf(input.threadId) }).subscribe({
    next: send,
    error(error) {
      send({ type: "RUN_ERROR", message: String(error) });
      response.end();
    },
    complete: () => response.end(),
  });
});
server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  writeSync(3, `http://127.0.0.1:${port}\n`);
});
// It ends when its input closes, so it cannot outlive a test that is killed.
process.stdin.on("end", () => process.exit()).resume();
