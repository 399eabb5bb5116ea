// The SDK's mock model, so that the example needs no key. It goes by a few words in the last message.
// For a real one, replace this file by: export const model = openai("gpt-5");
import { randomUUID } from "node:crypto";
import { MockLanguageModelV4 } from "ai/test";
import { simulateReadableStream } from "ai";

/** @typedef {Parameters<MockLanguageModelV4["doStream"]>[0]["prompt"]} Prompt */
/** @typedef {Awaited<ReturnType<MockLanguageModelV4["doStream"]>>["stream"]} Stream */
/** @typedef {Stream extends ReadableStream<infer P> ? P : never} Part */
/** @typedef {{ text?: string, tool?: string, input?: object }} Move */

const english = {
  help: "I can look up an order, refund it, or draft a note to its customer. Open one, or give me its number.",
  missing: "You have no order with that number.",
  found: "Order ORDER is for: ",
  settled: "Nothing is left to refund on order ORDER.",
  proposal: "I can refund that now.",
  refunded: "Order ORDER has been refunded.",
  note: "We are sorry about your order. Your money is on its way back to you.",
  drafted: "The note is in order ORDER, for you to check.",
  stopped: "I have left order ORDER as it was.",
};
const german = {
  help: "Ich kann eine Bestellung nachschlagen, erstatten oder eine Notiz dazu entwerfen. Öffnen Sie eine, oder nennen Sie mir die Nummer.",
  missing: "Sie haben keine Bestellung mit dieser Nummer.",
  found: "Bestellung ORDER enthält: ",
  settled: "Bei Bestellung ORDER ist nichts mehr zu erstatten.",
  proposal: "Das kann ich jetzt erstatten.",
  refunded: "Bestellung ORDER wurde erstattet.",
  note: "Es tut uns leid wegen Ihrer Bestellung. Ihr Geld ist auf dem Weg zu Ihnen.",
  drafted: "Die Notiz steht zur Prüfung in Bestellung ORDER.",
  stopped: "Ich habe Bestellung ORDER nicht verändert.",
};

/**
 * @param {Prompt} prompt
 * @returns {Move}
 */
function nextMove(prompt) {
  const instructions = prompt.find((message) => message.role === "system")?.content ?? "";
  const asked = prompt.findLast((message) => message.role === "user")?.content.find((part) => part.type === "text")?.text ?? "";
  const last = prompt.at(-1);
  const result = last?.role === "tool" ? last.content.findLast((part) => part.type === "tool-result") : undefined;
  const words = instructions.includes("Language: de") ? german : english;
  const order = `${asked} ${instructions}`.match(/\b[A-Z]-\d+/)?.[0];
  const say = (/** @type {string} */ text) => ({ text: text.replace("ORDER", `[${order}](/orders/${order})`) });
  const refund = (/** @type {number} */ amount, /** @type {string} */ currency) => ({ ...say(words.proposal), tool: "refund_order", input: { order, amount, currency } });
  const wantsRefund = /refund|erstatt/i.test(asked);

  if (!order) return say(words.help);
  if (!result) {
    const [, amount, currency] = asked.match(/(\d+(?:[.,]\d\d)?) ([A-Z]{3})\b/) ?? [];
    if (wantsRefund && amount) return refund(Number(amount.replace(",", ".")), currency);
    if (/note|notiz/i.test(asked)) return { tool: "draft_note", input: { order, text: words.note } };
    return { tool: "lookup_order", input: { order } };
  }
  if (result.output.type !== "json" && result.output.type !== "text") return say(words.stopped);
  if (result.toolName !== "lookup_order") return say(result.toolName === "refund_order" ? words.refunded : words.drafted);
  const found = /** @type {{ item?: string, refundable: number, currency: string }} */ (result.output.value);
  if (!found.item) return say(words.missing);
  if (!wantsRefund) return say(words.found + found.item);
  return found.refundable > 0 ? refund(found.refundable, found.currency) : say(words.settled);
}

/**
 * @param {Move} move
 * @returns {Part[]}
 */
function partsOf({ text, tool, input }) {
  /** @type {Part[]} */
  const parts = [];
  if (text) {
    parts.push({ type: "text-start", id: "t" });
    for (const delta of text.split(/(?<= )/)) parts.push({ type: "text-delta", id: "t", delta });
    parts.push({ type: "text-end", id: "t" });
  }
  if (tool) parts.push({ type: "tool-call", toolCallId: randomUUID(), toolName: tool, input: JSON.stringify(input) });
  parts.push({
    type: "finish",
    finishReason: { unified: tool ? "tool-calls" : "stop", raw: undefined },
    usage: { inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 }, outputTokens: { total: 0, text: 0, reasoning: 0 } },
  });
  return parts;
}

export const model = new MockLanguageModelV4({
  doStream: async ({ prompt }) => ({ stream: simulateReadableStream({ chunks: partsOf(nextMove(prompt)), chunkDelayInMs: 20 }) }),
});
