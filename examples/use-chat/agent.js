// The backend, which does the enforcing: the history that a page posts is not to be trusted.
import { randomBytes } from "node:crypto";
import { appendFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { convertToModelMessages, pipeUIMessageStreamToResponse, stepCountIs, streamText, tool, toUIMessageStream } from "ai";
import { z } from "zod";
import { model } from "./model.js";

const tools = {
  save_note: tool({
    inputSchema: z.object({ text: z.string() }),
    execute: async ({ text }) => {
      await appendFile("notes.txt", `${text}\n`);
      return "saved";
    },
  }),
};

// The two end together, with the process. If you keep the secret, keep the ids too, in a table
// with a unique key.
const secret = randomBytes(32);
/** @type {Set<string>} */
const answered = new Set();

/**
 * The SDK checks an approval's signature, but would run the same approval again.
 * @param {import("ai").ModelMessage[]} messages
 * @returns {boolean} whether each answer in the last message is the first to its request
 */
function spendApprovals(messages) {
  const last = messages.at(-1);
  for (const part of last?.role === "tool" ? last.content : []) {
    if (part.type !== "tool-approval-response") continue;
    if (answered.has(part.approvalId)) return false;
    answered.add(part.approvalId);
  }
  return true;
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
export async function chat(request, response) {
  const body = /** @type {{ messages: import("ai").UIMessage[] }} */ (await json(request));
  const messages = await convertToModelMessages(body.messages, { tools });
  if (!spendApprovals(messages)) return void response.writeHead(409).end("That approval was answered already.");
  const { stream } = streamText({
    model,
    messages,
    tools,
    toolApproval: { save_note: "user-approval" },
    // Signs each request's id, tool and arguments, so that only what was proposed can run.
    experimental_toolApprovalSecret: secret,
    stopWhen: stepCountIs(3),
  });
  await pipeUIMessageStreamToResponse({ response, stream: toUIMessageStream({ stream, tools }) });
}
