// An AG-UI agent that checks its input and its own events with the protocol's schemas. It keeps
// each thread's open interrupts, and is as strict about them as the protocol allows.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { EventSchema, RunAgentInputSchema } from "@ag-ui/core/schemas";
import { EventEncoder } from "@ag-ui/encoder";
import { asksFirst, nextMove, saveNote, serve } from "./script.js";

/** @typedef {{toolCallId: string, input: import("./script.js").Note}} Waiting */
/** @type {Map<string, Map<string, Waiting>>} by thread, then by interrupt */
const threads = new Map();
const encoder = new EventEncoder();
const responseSchema = {
  type: "object",
  properties: { approved: { type: "boolean" }, reason: { type: "string" } },
  required: ["approved"],
};

/**
 * Throws unless the input answers exactly the open interrupts, and every other call has one result.
 * @param {any} input
 * @param {Map<string, Waiting>} open
 */
function check({ messages, resume = [] }, open) {
  assert.deepEqual(resume.map((/** @type {any} */ entry) => entry.interruptId).sort(), [...open.keys()].sort(), "resume must cover exactly the open interrupts");
  for (const { status, payload } of resume) {
    assert(status === "resolved" ? typeof payload?.approved === "boolean" : payload === undefined, "the payload does not fit its status");
  }
  const ids = new Set();
  const unanswered = new Set();
  for (const message of messages) {
    for (const { id } of [message, ...(message.toolCalls ?? [])]) {
      assert(!ids.has(id), `the id ${id} is not unique`);
      ids.add(id);
    }
    if (message.role === "tool") assert(unanswered.delete(message.toolCallId), "a result answers no open call");
    else assert.equal(unanswered.size, 0, "a call has no result");
    for (const call of message.toolCalls ?? []) unanswered.add(call.id);
  }
  for (const { toolCallId } of open.values()) unanswered.delete(toolCallId);
  assert.equal(unanswered.size, 0, "a call has no result");
}

serve(async (body, response) => {
  const input = RunAgentInputSchema.parse(body);
  const { threadId, runId, messages } = input;
  const open = threads.get(threadId) ?? new Map();
  check(input, open);
  /** @type {Map<string, Waiting>} */
  const next = new Map();
  threads.set(threadId, next);

  response.writeHead(200, { "content-type": encoder.getContentType() });
  /** @type {(type: string, fields: object) => void} */
  const send = (type, fields) => void response.write(encoder.encode(EventSchema.parse({ type, ...fields })));
  /** @type {(toolCallId: string, result: object) => void} */
  const report = (toolCallId, result) => send("TOOL_CALL_RESULT", { messageId: randomUUID(), toolCallId, content: JSON.stringify(result) });
  send("RUN_STARTED", { threadId, runId, protocolVersion: "1.0" });
  if (input.state?.runs) send("STATE_DELTA", { delta: [{ op: "replace", path: "/runs", value: input.state.runs + 1 }] });
  else send("STATE_SNAPSHOT", { snapshot: { runs: 1 } });

  const last = messages.findLastIndex((message) => message.role === "user");
  const denied = messages.slice(last).flatMap((message) => (message.role === "tool" ? [/denied|declined/i.test(String(message.content))] : []));
  for (const { interruptId, payload } of input.resume ?? []) {
    const { toolCallId, input: note } = open.get(interruptId);
    report(toolCallId, payload?.approved ? saveNote(note) : { denied: true });
    if (last < messages.length - 1) denied.push(!payload?.approved);
  }

  for (let goOn = true; goOn; ) {
    const { text, calls } = nextMove(String(messages[last].content), denied);
    const messageId = `agent-${randomUUID()}`;
    goOn = false;
    if (text) {
      send("TEXT_MESSAGE_START", { messageId, role: "assistant" });
      for (const delta of text.match(/\S+\s*/g) ?? []) send("TEXT_MESSAGE_CONTENT", { messageId, delta });
      send("TEXT_MESSAGE_END", { messageId });
    }
    for (const call of calls) {
      const toolCallId = randomUUID();
      send("TOOL_CALL_START", { toolCallId, toolCallName: call.name, parentMessageId: messageId });
      send("TOOL_CALL_ARGS", { toolCallId, delta: JSON.stringify(call.input) });
      send("TOOL_CALL_END", { toolCallId });
      if (call.name !== "save_note") continue;
      if (asksFirst(call.input)) {
        next.set(randomUUID(), { toolCallId, input: call.input });
      } else {
        report(toolCallId, saveNote(call.input));
        denied.push(false);
        goOn = true;
      }
    }
  }
  const interrupts = [...next].map(([id, { toolCallId }]) => ({ id, reason: "tool_call", toolCallId, responseSchema }));
  send("RUN_FINISHED", { threadId, runId, outcome: interrupts.length > 0 ? { type: "interrupt", interrupts } : { type: "success" } });
  response.end();
});
