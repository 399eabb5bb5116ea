// MUI X's ChatBox with an adapter, as in its page "Tool Approval". The prompt is the library's own.
import { ChatBox } from "@mui/x-chat";
import { createRoot } from "react-dom/client";

const adapter = {
  async sendMessage() {
    const [messageId, call] = [crypto.randomUUID(), { toolCallId: crypto.randomUUID(), toolName: "delete_files", input: { path: "build" } }];
    return new ReadableStream({
      start(stream) {
        stream.enqueue({ type: "start", messageId });
        stream.enqueue({ type: "tool-input-available", ...call });
        stream.enqueue({ type: "tool-approval-request", ...call });
        adapter.resume = (approved) => {
          stream.enqueue({ type: approved ? "tool-output-available" : "tool-output-denied", toolCallId: call.toolCallId });
          stream.enqueue({ type: "finish", messageId });
          stream.close();
        };
      },
    });
  },
  async addToolApprovalResponse(answer) {
    await fetch("/answer", { method: "POST", body: JSON.stringify(answer) });
    adapter.resume(answer.approved);
  },
};

createRoot(document.querySelector("[data-api]")).render(
  <ChatBox adapter={adapter} initialConversations={[{ id: "chat", title: "Assistant" }]} initialActiveConversationId="chat" sx={{ height: 700 }} />,
);
