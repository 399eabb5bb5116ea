// Serves each agent at /NAME through its framework's own AG-UI adapter, on loopback. It keeps its
// files in the current folder, and writes its URL to file descriptor 3, because LangGraph logs to 1.
import { createHash } from "node:crypto";
import { writeSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { LangGraphAgent } from "@ag-ui/langgraph";
import { MastraAgent } from "@ag-ui/mastra";
import { startServer } from "@langchain/langgraph-api/server";
import { mastra } from "./mastra.js";

const graphs = Object.fromEntries(["plain", "quiet", "outcome", "step", "middleware"].map((name) => [name, `${join(import.meta.dirname, "graph.js")}:${name}`]));
const { host } = await startServer({ host: "127.0.0.1", port: 0, nWorkers: 12, cwd: process.cwd(), graphs });

/**
 * LangGraph's server takes only a UUID as a thread's id.
 * @param {string} id
 */
const uuidOf = (id) => createHash("sha256").update(id).digest("hex").replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");

const server = createServer(async (request, response) => {
  const input = /** @type {import("@ag-ui/core").RunAgentInput} */ (await json(request));
  const name = String(request.url).slice(1);
  const events = Object.hasOwn(graphs, name)
    ? new LangGraphAgent({ deploymentUrl: `http://${host}`, graphId: name, ...(name === "outcome" && { emitInterruptOutcome: true }) }).run({ ...input, threadId: uuidOf(input.threadId) })
    : new MastraAgent({ agent: mastra.getAgent(name), resourceId: "anna" }).run(input);
  /** @param {object} event */
  const send = (event) => void response.write(`data: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  events.subscribe({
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
