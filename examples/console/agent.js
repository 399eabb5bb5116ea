// The agent: an ordinary AI SDK route, which only yourcall may call.
import { createHash, timingSafeEqual } from "node:crypto";
import { json } from "node:stream/consumers";
import { convertToModelMessages, jsonSchema, pipeUIMessageStreamToResponse, stepCountIs, streamText, tool, toUIMessageStream } from "ai";
import { z } from "zod";
import { model } from "./model.js";
import { findOrder, refund } from "./orders.js";
import { staff } from "./sessions.js";

/**
 * @typedef {object} Body
 * @property {import("ai").UIMessage[]} messages
 * @property {{ order?: unknown }} [context]
 * @property {Record<string, { description: string, parameters: import("ai").JSONSchema7 }>} [tools]
 */

const key = process.env.AGENT_KEY;
if (!key) throw new Error("Set AGENT_KEY to a secret, and give yourcall the same one.");

/** @param {string} text */
const digest = (text) => createHash("sha256").update(text).digest();

/**
 * Anyone can send X-Yourcall-User, or a history that holds an approval. Only yourcall has the key.
 * @param {import("node:http").IncomingHttpHeaders} headers
 */
function callerOf(headers) {
  if (!timingSafeEqual(digest(headers.authorization ?? ""), digest(`Bearer ${key}`))) return undefined;
  const user = decodeURIComponent(String(headers["x-yourcall-user"]));
  return staff.find((member) => member.user === user);
}

/** @param {string} user */
const toolsFor = (user) => ({
  lookup_order: tool({
    description: "Gives what an order holds, and how much of its price can still be refunded.",
    inputSchema: z.object({ order: z.string() }),
    execute: async ({ order: id }) => {
      const order = findOrder(user, id);
      return order ? { item: order.item, refundable: (order.cents - order.refundedCents) / 100, currency: order.currency } : { found: false };
    },
  }),
  refund_order: tool({
    description: "Pays money back to the customer.",
    inputSchema: z.object({ order: z.string(), amount: z.number().positive(), currency: z.string() }),
    execute: async (request) => refund(user, request),
  }),
});

/**
 * The tools that public/console.js registers. They have no execute, since the page runs them.
 * @param {Body["tools"]} declared
 */
const pageTools = (declared = {}) => Object.fromEntries(Object.entries(declared).map(
  ([name, { description, parameters }]) => [name, tool({ description, inputSchema: jsonSchema(parameters) })],
));

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
export async function chat(request, response) {
  const caller = callerOf(request.headers);
  if (!caller) return response.writeHead(401).end();
  const body = /** @type {Body} */ (await json(request));
  // The context is only the page's claim.
  const open = findOrder(caller.user, body.context?.order);
  // Ours come last, so that a page cannot replace one.
  const tools = { ...pageTools(body.tools), ...toolsFor(caller.user) };
  const { stream } = streamText({
    model,
    instructions: `You help a shop's staff. Link to an order as /orders/ID. Language: ${caller.language}. Open order: ${open?.id ?? "none"}.`,
    messages: await convertToModelMessages(body.messages, { tools }),
    tools,
    toolApproval: { refund_order: "user-approval" },
    stopWhen: stepCountIs(5),
  });
  // The SDK hides an error's text by default. The tools' errors are written for staff to read.
  const onError = (/** @type {unknown} */ error) => (error instanceof Error ? error.message : String(error));
  return pipeUIMessageStreamToResponse({ response, stream: toUIMessageStream({ stream, tools, onError }) });
}
