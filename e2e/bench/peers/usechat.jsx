// AI SDK useChat, with updates throttled and each message and Markdown block memoised.
import { useChat } from "@ai-sdk/react";
import { DefaultChatTransport } from "ai";
import { Lexer } from "marked";
import { memo } from "react";
import { createRoot } from "react-dom/client";
import Markdown from "react-markdown";
import { earlier } from "./earlier.js";

/** @typedef {import("ai").UIMessage} UIMessage */

const transport = new DefaultChatTransport({ api: "/stream/ai-sdk" });
/** @type {UIMessage[]} */
const messages = earlier.map(({ user, text }, n) => ({ id: `m${n}`, role: user ? "user" : "assistant", parts: [{ type: "text", text }] }));

const Block = memo((/** @type {{ source: string }} */ { source }) => <Markdown>{source}</Markdown>);
const Prose = memo((/** @type {{ text: string }} */ { text }) => Lexer.lex(text).map(({ raw }, n) => <Block key={n} source={raw} />));

const Message = memo((/** @type {{ message: UIMessage }} */ { message }) => (
  <div className={message.role}>
    {message.parts.map((part, n) => {
      if (part.type === "text") return message.role === "user" ? part.text : <Prose key={n} text={part.text} />;
      if (!("state" in part) || part.state !== "approval-requested") return null;
      return (
        <div key={n}>
          <pre>{JSON.stringify(part.input)}</pre>
          <button>Deny</button>
          <button>Allow</button>
        </div>
      );
    })}
  </div>
));

function Chat() {
  const chat = useChat({ transport, messages, throttle: 50 });
  return (
    <>
      <div className="scroller">
        <div id="log">{chat.messages.map((message) => <Message key={message.id} message={message} />)}</div>
      </div>
      <form action={(form) => void chat.sendMessage({ text: `${form.get("text")}` })}>
        <input id="composer" name="text" aria-label="Message" autoComplete="off" />
      </form>
    </>
  );
}

createRoot(/** @type {HTMLElement} */ (document.querySelector("main"))).render(<Chat />);
