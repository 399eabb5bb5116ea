// Drives the UI message endpoint at argv[2] with the real AI SDK chat, as useChat does.
import assert from "node:assert/strict";
import { AbstractChat, DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";

class Chat extends AbstractChat {}

function open(query) {
  const state = {
    status: "ready",
    messages: [],
    pushMessage: (m) => state.messages.push(m),
    popMessage: () => state.messages.pop(),
    replaceMessage: (i, m) => (state.messages[i] = m),
    snapshot: (value) => structuredClone(value),
  };
  return new Chat({ state, transport: new DefaultChatTransport({ api: `${process.argv[2]}/api/chat?${query}` }) });
}
const tools = (chat) => chat.lastMessage.parts.filter((p) => p.toolCallId);
const states = (chat) => tools(chat).map((p) => `${p.type} ${p.state}`);
const lastText = (chat) => chat.lastMessage.parts.at(-1).text;

async function answer(chat, ...verdicts) {
  for (const part of tools(chat).filter((p) => p.state === "approval-requested")) {
    await chat.addToolApprovalResponse({ id: part.approval.id, ...verdicts.shift() });
  }
  assert.ok(lastAssistantMessageIsCompleteWithApprovalResponses(chat));
  await chat.sendMessage();
  assert.ifError(chat.error);
  assert.ok(!lastAssistantMessageIsCompleteWithApprovalResponses(chat));
}

let chat = open("scenario=three-tools&jitter=split");
await chat.sendMessage({ text: "Go." });
assert.deepEqual(states(chat), [
  "tool-search_docs output-available", "tool-read_file approval-requested",
  "tool-run_command approval-requested", "tool-write_file approval-requested",
]);
assert.deepEqual(tools(chat)[2].input, { cmd: "rm -rf build" });
await answer(chat, { approved: true }, { approved: false }, { approved: true });
assert.deepEqual(states(chat).slice(1), ["tool-read_file output-available", "tool-run_command output-denied", "tool-write_file output-available"]);
assert.match(tools(chat)[3].output, /^Nothing ran/);
assert.match(lastText(chat), /^That is all I had planned/);
assert.equal(chat.messages.length, 2);

chat = open("scenario=read-env");
await chat.sendMessage({ text: "Go." });
await answer(chat, { approved: false, reason: "Secret." });
assert.match(lastText(chat), /^Understood/);
await chat.sendMessage({ text: "Again." });
await answer(chat, { approved: false });
assert.equal(lastText(chat), "Nothing ran, as you asked.");
assert.equal(new Set(chat.messages.map((m) => m.id)).size, 4);

chat = open("scenario=malformed");
await chat.sendMessage({ text: "Go." });
assert.deepEqual(states(chat), ["tool-write_file output-error"]);

chat = open("");
await chat.sendMessage({ text: "fail" });
assert.match(chat.error.message, /Overloaded/);
