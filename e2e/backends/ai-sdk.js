// An agent as the AI SDK's own guide builds one, with the SDK's mock in place of a model.
import { randomUUID } from "node:crypto";
import { convertToModelMessages, pipeUIMessageStreamToResponse, stepCountIs, streamText, tool, toUIMessageStream, validateUIMessages } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";
import { z } from "zod";
import { asksFirst, nextMove, saveNote, serve } from "./script.js";

const inputSchema = z.object({ path: z.string(), content: z.string() });
const tools = {
  save_note: tool({ inputSchema, outputSchema: z.object({ saved: z.string() }), execute: async (note) => saveNote(note) }),
  write_file: tool({ inputSchema }),
};
const secret = randomUUID();

/**
 * Plays the model's part for a prompt.
 * @param {any[]} prompt
 * @returns {any[]} the parts of its stream
 */
function respond(prompt) {
  const last = prompt.findLastIndex((message) => message.role === "user");
  const results = prompt.slice(last).flatMap((message) => (message.role === "tool" ? message.content : []));
  const { text, calls } = nextMove(
    prompt[last].content.at(-1).text,
    results.map(({ output }) => output.type === "execution-denied" || output.type === "error-text"),
  );
  const words = text.match(/\S+\s*/g) ?? [];
  return [
    { type: "reasoning-start", id: "r" },
    { type: "reasoning-delta", id: "r", delta: "Thinking it over." },
    { type: "reasoning-end", id: "r", providerMetadata: { mock: { signature: "signed-thought" } } },
    ...(text ? [{ type: "text-start", id: "t" }, ...words.map((delta) => ({ type: "text-delta", id: "t", delta })), { type: "text-end", id: "t" }] : []),
    // Like some real models, this one reuses its ids in every step.
    ...calls.map(({ name, input }, i) => ({
      type: "tool-call",
      toolCallId: `call-${i}`,
      toolName: name,
      input: JSON.stringify(input),
      providerMetadata: { mock: { signature: "signed-call" } },
    })),
    {
      type: "finish",
      finishReason: { unified: calls.length > 0 ? "tool-calls" : "stop" },
      usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
    },
  ];
}

serve(async (body, response, received) => {
  const messages = await validateUIMessages({ messages: body.messages, tools });
  const result = streamText({
    model: new MockLanguageModelV4({
      doStream: async ({ prompt }) => {
        received.prompt ??= JSON.stringify(prompt);
        return { stream: convertArrayToReadableStream(respond(prompt)) };
      },
    }),
    messages: await convertToModelMessages(messages, { tools }),
    tools,
    toolApproval: { save_note: (note) => (asksFirst(note) ? "user-approval" : "not-applicable") },
    experimental_toolApprovalSecret: secret,
    stopWhen: stepCountIs(5),
    onError: ({ error }) => void (received.rejected = String(error)),
  });
  await pipeUIMessageStreamToResponse({ response, stream: toUIMessageStream({ stream: result.stream }) });
});
