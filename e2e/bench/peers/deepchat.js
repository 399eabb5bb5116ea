// deep-chat, drawing only the last paragraph of a stream again. It has no tool approvals, so the
// question is an HTML message.
import "deep-chat/dist/deepChat.bundle.js";
import { earlier, question } from "./earlier.js";

const chat = /** @type {import("deep-chat").DeepChat} */ (document.createElement("deep-chat"));
// With a font of the page's own, it does not fetch its web font.
Object.assign(chat.style, { fontFamily: "system-ui, sans-serif", fontSize: "16px", width: "100%", height: "100%" });
chat.connect = { url: "/stream/plain", stream: { partialRender: true } };
chat.history = earlier.map(({ user, text }) => ({ role: user ? "user" : "ai", text }));
chat.responseInterceptor = (response) => {
  if (!response.input) return response;
  chat.addMessage({ html: question(response.input).outerHTML });
  return { text: "" };
};
document.querySelector("main")?.append(chat);
