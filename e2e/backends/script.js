// What the two agents share: their script, their tool and their HTTP server.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";

/** @typedef {{path: string, content: string}} Note */
/** @typedef {{text: string, calls: {name: string, input: Note}[]}} Move */
/** @typedef {{body: string, prompt?: string, rejected?: string}} Received */

const [endpoint, folder] = process.argv.slice(2);

/**
 * Decides the model's next move.
 * @param {string} message the person's last message
 * @param {boolean[]} denied for each result since then, whether it is a denial
 * @returns {Move}
 */
export function nextMove(message, denied) {
  /** @type {(name: string, path: string, content: string) => Move["calls"][0]} */
  const call = (name, path, content) => ({ name, input: { path, content } });
  if (denied.includes(false)) return { text: "All done.", calls: [] };
  if (denied.length === 0) {
    if (message.endsWith("without asking.")) return { text: "", calls: [call("save_note", "unasked.txt", "Unasked.\n")] };
    if (message.endsWith("your own tool.")) return { text: "", calls: [call("write_file", "client.txt", "Client.\n")] };
    if (message.endsWith("two notes.")) {
      return { text: "", calls: [call("save_note", "left.txt", "Left.\n"), call("save_note", "right.txt", "Right.\n")] };
    }
  }
  const n = denied.length + 1;
  return {
    text: n === 1 ? "I will save a note." : "Then I will try another.",
    calls: [call("save_note", `draft-${n}.txt`, `Draft ${n}.\n`)],
  };
}

/** @param {Note} note */
export const asksFirst = (note) => note.path !== "unasked.txt";

/** @param {Note} note */
export function saveNote(note) {
  appendFileSync(join(folder, basename(note.path)), note.content);
  return { saved: note.path };
}

/**
 * Serves an agent on a free loopback port, and prints its origin. A request whose handler throws
 * gets a 400.
 * @param {(body: any, response: import("node:http").ServerResponse, received: Received) => Promise<void>} handle
 */
export function serve(handle) {
  /** @type {Received[]} */
  const all = [];
  const server = createServer(async (request, response) => {
    if (request.url === "/received") return void response.end(JSON.stringify(all));
    /** @type {Received} */
    const received = { body: await text(request).catch(() => "") };
    if (received.body === "") return void response.writeHead(400).end();
    all.push(received);
    try {
      if (request.url !== endpoint) throw new Error(`${request.url} is not ${endpoint}`);
      await handle(JSON.parse(received.body), response, received);
    } catch (error) {
      received.rejected = String(error);
      if (!response.headersSent) response.writeHead(400, { "content-type": "application/json" });
      response.end(JSON.stringify({ error: received.rejected }));
    }
  });
  server.listen(0, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    console.log(`http://127.0.0.1:${port}`);
  });
  process.stdin.on("end", () => process.exit()).resume();
}
