// An agent as LangGraph's guide to interrupts builds one, with a script in place of a model.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessageChunk, ToolMessage } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { END, interrupt, MessagesValue, Send, START, StateGraph, StateSchema } from "@langchain/langgraph";

/** @type {Record<string, object | undefined>} by the first word of the message */
const schemas = {
  none: undefined,
  boolean: { type: "boolean" },
  approved: { type: "object", properties: { approved: { type: "boolean" } }, required: ["approved"] },
};

/** Answers "SCHEMA NOTE…" with a call for each note, and anything else by repeating it. */
class Script extends BaseChatModel {
  _llmType() {
    return "script";
  }

  /** @returns {Promise<never>} */
  async _generate() {
    throw new Error("the script only streams");
  }

  /**
   * @param {import("@langchain/core/messages").BaseMessage[]} messages
   * @param {unknown} _options
   * @param {import("@langchain/core/callbacks/manager").CallbackManagerForLLMRun} [run]
   */
  async *_streamResponseChunks(messages, _options, run) {
    const id = randomUUID();
    const last = messages[messages.length - 1];
    const [schema, ...notes] = last.text.split(" ");
    const parts =
      last.type === "human" && Object.hasOwn(schemas, schema)
        ? notes.flatMap((note, index) => [
            { tool_call_chunks: [{ index, id: randomUUID(), name: "save_note", args: "" }] },
            { tool_call_chunks: [{ index, args: JSON.stringify({ note, schema }) }] },
            {},
          ])
        : [{ content: `Heard: ${last.text}` }, {}];
    for (const part of parts) {
      const chunk = new ChatGenerationChunk({ text: "", message: new AIMessageChunk({ id, content: "", ...part }) });
      yield chunk;
      await run?.handleLLMNewToken("", undefined, undefined, undefined, undefined, { chunk });
    }
  }
}

/** @param {{id: string, args: {note: string, schema: string}}} call */
function saveNote({ id, args: { note, schema } }) {
  const answer = interrupt({ reason: "tool_call", toolCallId: id, responseSchema: schemas[schema] });
  const allowed = schema === "approved" ? answer.approved : answer;
  if (allowed) appendFileSync("runs", `${note}\n`);
  return { messages: [new ToolMessage({ tool_call_id: id, content: allowed ? "Saved." : `Refused. ${answer.reason ?? ""}` })] };
}

// Without a StateSchema, the server takes half a minute to work one out with the TypeScript compiler.
export const graph = new StateGraph(new StateSchema({ messages: MessagesValue }))
  .addNode("model", async ({ messages }) => ({ messages: [await new Script({}).invoke(messages)] }))
  .addNode("tool", saveNote)
  .addEdge(START, "model")
  .addConditionalEdges("model", ({ messages }) => {
    const calls = messages[messages.length - 1].tool_calls ?? [];
    return calls.length > 0 ? calls.map((/** @type {object} */ call) => new Send("tool", call)) : END;
  })
  .addEdge("tool", "model")
  .compile();
