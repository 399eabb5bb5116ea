import { StrictMode, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import "yourcall";

const server = import.meta.env.VITE_YOURCALL ?? "http://127.0.0.1:8080";
const messages = { "chat.empty": "Ask about an order." };

function Support() {
  const chat = useRef(/** @type {import("yourcall").YourcallChat | null} */ (null));
  const [allowed, setAllowed] = useState(0);
  return (
    <>
      <h1>Support</h1>
      <p>Calls allowed: {allowed}</p>
      <button onClick={() => chat.current?.reset()}>Start over</button>
      <yourcall-chat
        ref={chat}
        server={server}
        agent-name="Shop assistant"
        messages={messages}
        onyourcall-decision={({ detail }) => setAllowed((n) => n + detail.verdicts.filter((v) => v.allowed).length)}
      />
    </>
  );
}

createRoot(/** @type {HTMLElement} */ (document.getElementById("root"))).render(<StrictMode><Support /></StrictMode>);
