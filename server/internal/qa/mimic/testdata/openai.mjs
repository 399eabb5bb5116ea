// Drives the Chat Completions endpoint at argv[2] with the real openai client.
import assert from "node:assert/strict";
import OpenAI from "openai";

const client = (defaultQuery) =>
  new OpenAI({ baseURL: `${process.argv[2]}/v1`, apiKey: "none", defaultQuery });
const user = (content) => [{ role: "user", content }];
const calls = (message) => message.tool_calls.map((c) => [c.function.name, JSON.parse(c.function.arguments)]);

assert.deepEqual((await client().models.list()).data.slice(0, 2).map((m) => m.id), ["own", "three-tools"]);

// The whole loop, streamed and not.
for (const streamed of [true, false]) {
  const messages = user([{ type: "text", text: "Go." }]);
  const steps = [];
  for (;;) {
    const { completions } = client({ jitter: streamed ? "split" : "none", seed: "4" }).chat;
    const request = { model: "three-tools", messages };
    const { choices } = await (streamed ? completions.stream(request).finalChatCompletion() : completions.create(request));
    const { message, finish_reason } = choices[0];
    if (finish_reason === "stop") {
      assert.match(message.content, /^That is all I had planned/);
      break;
    }
    steps.push(calls(message).map(([name, input]) => `${name} ${Object.values(input)[0]}`));
    messages.push(message, ...message.tool_calls.map((c) => ({ role: "tool", tool_call_id: c.id, content: "" })));
  }
  assert.deepEqual(steps, [["search_docs build"], ["read_file package.json", "run_command rm -rf build", "write_file NOTES.md"]]);
}

// Split cuts arguments on the wire, and names where it is asked to.
const want = [["send_message", { text: "潮汐 🌊" }]];
for (const names of ["whole", "growing", "pieces"]) {
  const stream = client({ jitter: "split", names }).chat.completions.stream({
    model: "gpt-4o", messages: user("Go."), stream_options: { include_usage: true },
  });
  const parts = [];
  for await (const chunk of stream) parts.push(...(chunk.choices[0]?.delta.tool_calls ?? []).map((c) => c.function));
  const sent = parts.map((p) => p.name).filter(Boolean);
  assert.ok(parts.filter((p) => p.arguments).length > 1);
  assert.equal(sent.length > 1, names !== "whole");
  const final = await stream.finalChatCompletion();
  assert.equal(final.usage.total_tokens, 0);
  if (names === "pieces") assert.equal(sent.join(""), "send_message");
  else assert.deepEqual(calls(final.choices[0].message), want);
}

const failing = { model: "own", messages: user("fail") };
await assert.rejects(client().chat.completions.stream(failing).finalChatCompletion(), /Overloaded/);
await assert.rejects(client().chat.completions.create(failing), /502.*Overloaded/);
await assert.rejects(client({ jitter: "fast" }).chat.completions.create(failing), /400.*not a jitter profile/);
