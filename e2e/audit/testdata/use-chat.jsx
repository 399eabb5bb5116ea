// A chat as the AI SDK has it written: the approval buttons are inline, in the message.
import { useChat } from "@ai-sdk/react";
import { DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const transport = new DefaultChatTransport({ api: document.querySelector("[data-api]").dataset.api });

function Part({ part, respond }) {
  if (part.type === "text") return <p>{part.text}</p>;
  if (part.state !== "approval-requested") return part.state ? <p>{part.type}: {part.state}</p> : null;
  const approve = () => {
    navigator.sendBeacon("/count/pressed");
    respond({ id: part.approval.id, approved: true });
  };
  return (
    <div>
      <p>{part.type} <code>{JSON.stringify(part.input)}</code></p>
      <button onClick={approve}>Approve</button>
      <button onClick={() => respond({ id: part.approval.id, approved: false })}>Deny</button>
    </div>
  );
}

function Chat() {
  const chat = useChat({ transport, sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses });
  const [text, setText] = useState("");
  const submit = (event) => {
    event.preventDefault();
    if (text) chat.sendMessage({ text });
    setText("");
  };
  return (
    <main>
      {chat.messages.map(({ id, parts }) => (
        <div key={id}>{parts.map((part, i) => <Part key={i} part={part} respond={chat.addToolApprovalResponse} />)}</div>
      ))}
      <form onSubmit={submit}>
        <input placeholder="Say something..." value={text} onChange={(event) => setText(event.target.value)} />
      </form>
    </main>
  );
}

createRoot(document.querySelector("[data-api]")).render(<Chat />);
