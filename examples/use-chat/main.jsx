// An ordinary useChat page. The lines between the markers are all that the dialog needs.
import { useChat } from "@ai-sdk/react";
import { createRoot } from "react-dom/client";
// yourcall: begin
import { getToolName, isToolUIPart, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { ask } from "yourcall";
// yourcall: end

function Notes() {
  const chat = useChat({
    // yourcall: begin
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    async onFinish({ message }) {
      const parts = message.parts.filter(isToolUIPart).filter((part) => part.state === "approval-requested");
      const calls = parts.map((part) => ({ id: part.approval.id, name: getToolName(part), arguments: part.input }));
      const { verdicts } = await ask(calls, { edit: false });
      for (const { id, allowed, reason } of verdicts) chat.addToolApprovalResponse({ id, approved: allowed, reason });
    },
    // yourcall: end
  });
  return (
    <>
      <h1>Notes</h1>
      {chat.messages.map(({ id, role, parts }) => (
        <p key={id}>
          <b>{role}: </b>
          {parts.map((part) => (part.type === "text" ? part.text : "")).join(" ")}
        </p>
      ))}
      {chat.error && <p role="alert">{chat.error.message}</p>}
      <form action={(form) => void chat.sendMessage({ text: `${form.get("text")}` })}>
        <label>Note <input name="text" autoComplete="off" required /></label>
      </form>
    </>
  );
}

createRoot(/** @type {HTMLElement} */ (document.getElementById("root"))).render(<Notes />);
