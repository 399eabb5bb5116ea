// An agent as Mastra's guide to approvals builds one.
import { Agent } from "@mastra/core/agent";
import { Mastra } from "@mastra/core/mastra";
import { MockMemory } from "@mastra/core/memory";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";
import { callsFor, reply, save } from "./script.js";

/** @typedef {{type: string, text?: string, toolCallId?: string, output?: unknown}} Part */

const model = {
  specificationVersion: "v2",
  provider: "script",
  modelId: "script",
  supportedUrls: {},
  /** @param {{prompt: {role: string, content: Part[]}[]}} options */
  async doStream({ prompt }) {
    const messages = prompt.filter(({ role }) => role !== "system");
    const news = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1).flatMap(({ content }) => content);
    /** @param {string} type */
    const ids = (type) => messages.flatMap(({ content }) => content.filter((part) => part.type === type).map((part) => String(part.toolCallId)));
    const calls = callsFor(news.at(-1)?.text ?? "", "save_note");
    const delta = reply(news.map((part) => part.text ?? JSON.stringify(part.output)), ids("tool-call"), ids("tool-result"));
    const parts =
      calls.length > 0
        ? calls.map(({ id, name, args }) => ({ type: "tool-call", toolCallId: id, toolName: name, input: JSON.stringify(args) }))
        : [{ type: "text-start", id: "0" }, { type: "text-delta", id: "0", delta }, { type: "text-end", id: "0" }];
    const finish = { type: "finish", finishReason: calls.length > 0 ? "tool-calls" : "stop", usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 } };
    return { stream: ReadableStream.from([{ type: "stream-start", warnings: [] }, ...parts, finish]) };
  },
};

/** @type {(id: string, requireApproval: boolean) => object} */
const toolOf = (id, requireApproval) =>
  createTool({ id, description: "Saves a note.", inputSchema: z.object({ path: z.string(), content: z.string() }), requireApproval, execute: async (note) => save(note) });

const storage = new InMemoryStore();
const tools = { save_note: toolOf("save_note", true), write_file: toolOf("write_file", true), log_note: toolOf("log_note", false) };
const settings = { name: "Notes", instructions: "Save notes.", model, tools };
export const mastra = new Mastra({
  storage,
  logger: false,
  agents: {
    mastra: new Agent({ id: "mastra", ...settings }),
    memory: new Agent({ id: "memory", ...settings, memory: new MockMemory({ storage }) }),
  },
});
