// Agents as the guides of LangGraph and LangChain build them.
import { randomUUID } from "node:crypto";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, AIMessageChunk, ToolMessage } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { END, interrupt, MessagesValue, Send, START, StateGraph, StateSchema } from "@langchain/langgraph";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { z } from "zod";
import { callsFor, reply, save, schemas } from "./script.js";

/** @typedef {import("@langchain/core/messages").BaseMessage} Message */

/** @param {Message[]} messages */
function replyTo(messages) {
  return reply(
    messages.slice(messages.findLastIndex(AIMessage.isInstance) + 1).map((message) => message.text),
    messages.filter(AIMessage.isInstance).flatMap((message) => (message.tool_calls ?? []).map(({ id }) => String(id))),
    messages.filter(ToolMessage.isInstance).map((message) => message.tool_call_id),
  );
}

/** @param {Message[]} messages */
const callsAfter = (messages) => (messages.at(-1)?.type === "human" ? callsFor(messages[messages.length - 1].text, "write_file") : []);

class Script extends BaseChatModel {
  _llmType() {
    return "script";
  }

  bindTools() {
    return this;
  }

  /** @returns {Promise<never>} */
  async _generate() {
    throw new Error("the script only streams");
  }

  /**
   * @param {Message[]} messages
   * @param {unknown} _options
   * @param {import("@langchain/core/callbacks/manager").CallbackManagerForLLMRun} [run]
   */
  async *_streamResponseChunks(messages, _options, run) {
    const id = randomUUID();
    const parts = callsAfter(messages).flatMap((call, index) => [
      { tool_call_chunks: [{ index, id: call.id, name: call.name, args: "" }] },
      { tool_call_chunks: [{ index, args: JSON.stringify(call.args) }] },
      {},
    ]);
    for (const part of parts.length > 0 ? parts : [{ content: replyTo(messages) }, {}]) {
      const chunk = new ChatGenerationChunk({ text: "", message: new AIMessageChunk({ id, content: "", ...part }) });
      yield chunk;
      await run?.handleLLMNewToken("", undefined, undefined, undefined, undefined, { chunk });
    }
  }
}

/**
 * Builds a graph whose tool tests an interrupt's answer for truth.
 * @param {(messages: Message[]) => Promise<Message>} model
 * @param {(call: import("./script.js").Call) => unknown} question
 */
function graphOf(model, question) {
  /** @param {import("./script.js").Call} call */
  function writeFile(call) {
    const answer = interrupt(question(call));
    const allowed = call.args.content === "approved" ? answer.approved : answer;
    return { messages: [new ToolMessage({ tool_call_id: call.id, content: allowed ? save(call.args) : `Refused. ${answer.reason ?? ""}` })] };
  }
  // Without a StateSchema, the server takes half a minute to work one out with the TypeScript compiler.
  return new StateGraph(new StateSchema({ messages: MessagesValue }))
    .addNode("model", async ({ messages }) => ({ messages: [await model(messages)] }))
    .addNode("tool", writeFile)
    .addEdge(START, "model")
    .addConditionalEdges("model", ({ messages }) => {
      const calls = messages[messages.length - 1].tool_calls ?? [];
      return calls.length > 0 ? calls.map((/** @type {object} */ call) => new Send("tool", call)) : END;
    })
    .addEdge("tool", "model")
    .compile();
}

/** @param {Message[]} messages */
const streams = (messages) => new Script({}).invoke(messages);

/** @param {Message[]} messages */
async function streamsNothing(messages) {
  const calls = callsAfter(messages);
  return new AIMessage({ id: randomUUID(), content: calls.length > 0 ? "" : replyTo(messages), tool_calls: calls });
}

export const plain = graphOf(streams, ({ args }) => `Write ${args.path}?`);
export const quiet = graphOf(streamsNothing, ({ args }) => ({ question: "Write this?", ...args }));
export const outcome = graphOf(streams, ({ id, args }) => ({ reason: "tool_call", toolCallId: id, responseSchema: schemas[args.content] }));

// An approval step, which asks about no call.
export const step = new StateGraph(new StateSchema({ messages: MessagesValue }))
  .addNode("approve", ({ messages }) => {
    const [call] = callsAfter(messages);
    const content = call ? `Heard: ${interrupt({ question: "Save this?", ...call.args }) ? save(call.args) : "Refused."}` : replyTo(messages);
    return { messages: [new AIMessage({ id: randomUUID(), content })] };
  })
  .addEdge(START, "approve")
  .compile();

const schema = z.object({ path: z.string(), content: z.string() });
export const middleware = createAgent({
  model: new Script({}),
  tools: ["write_file", "read_file"].map((name) => tool(save, { name, description: "Saves a note.", schema })),
  middleware: [humanInTheLoopMiddleware({ interruptOn: { write_file: true } })],
}).graph;
