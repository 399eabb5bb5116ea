// The SDK's mock model, so that the example needs no key. It proposes to save each message.
import { randomUUID } from "node:crypto";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";

/** @typedef {Parameters<MockLanguageModelV4["doStream"]>[0]["prompt"][number]} Message */
/** @typedef {Awaited<ReturnType<MockLanguageModelV4["doStream"]>>["stream"]} Stream */
/** @typedef {Stream extends ReadableStream<infer P> ? P : never} Part */

/**
 * @param {Message} last
 * @returns {Part[]}
 */
function respond({ content }) {
  const parts = typeof content === "string" ? [] : [...content];
  const output = parts.find((part) => part.type === "tool-result")?.output;
  if (!output) {
    const text = parts.find((part) => part.type === "text")?.text;
    return [{ type: "tool-call", toolCallId: randomUUID(), toolName: "save_note", input: JSON.stringify({ text }) }, finish("tool-calls")];
  }
  const delta = output.type === "text" && output.value === "saved" ? "Saved." : "I did not save it.";
  return [{ type: "text-start", id: "t" }, { type: "text-delta", id: "t", delta }, { type: "text-end", id: "t" }, finish("stop")];
}

/**
 * @param {"stop" | "tool-calls"} reason
 * @returns {Part}
 */
function finish(reason) {
  return {
    type: "finish",
    finishReason: { unified: reason, raw: reason },
    usage: { inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 }, outputTokens: { total: 0, text: 0, reasoning: 0 } },
  };
}

export const model = new MockLanguageModelV4({
  doStream: async ({ prompt }) => ({ stream: convertArrayToReadableStream(respond(prompt[prompt.length - 1])) }),
});
