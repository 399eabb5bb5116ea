// assistant-ui's primitives on the AI SDK runtime, with a tool UI that answers `approval`, as in its
// page "Tool approvals". The library leaves the prompt's markup to the app.
import { AssistantChatTransport, useChatRuntime } from "@assistant-ui/ai-sdk";
import { AssistantRuntimeProvider, ComposerPrimitive, MessagePrimitive, ThreadPrimitive } from "@assistant-ui/react";
import { lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { createRoot } from "react-dom/client";

const transport = new AssistantChatTransport({ api: document.querySelector("[data-api]").dataset.api });

function Tool({ toolName, approval, respondToApproval }) {
  if (!approval) return null;
  if (approval.approved !== undefined) return <p>{approval.approved ? "Approved" : "Denied"}</p>;
  return (
    <div>
      <p>Run {toolName}?</p>
      <button onClick={() => respondToApproval({ approved: true })}>Approve</button>
      <button onClick={() => respondToApproval({ approved: false })}>Deny</button>
    </div>
  );
}

const Message = () => <MessagePrimitive.Root><MessagePrimitive.Parts components={{ tools: { Fallback: Tool } }} /></MessagePrimitive.Root>;

function Chat() {
  const runtime = useChatRuntime({ transport, sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses });
  return (
    <AssistantRuntimeProvider runtime={runtime}>
      <ThreadPrimitive.Root>
        <ThreadPrimitive.Viewport><ThreadPrimitive.Messages>{() => <Message />}</ThreadPrimitive.Messages></ThreadPrimitive.Viewport>
        <ComposerPrimitive.Root>
          <ComposerPrimitive.Input aria-label="Message" autoFocus />
          <ComposerPrimitive.Send>Send</ComposerPrimitive.Send>
        </ComposerPrimitive.Root>
      </ThreadPrimitive.Root>
    </AssistantRuntimeProvider>
  );
}

createRoot(document.querySelector("[data-api]")).render(<Chat />);
