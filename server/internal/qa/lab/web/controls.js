// The controls of a run, and the line that says what holds its stream back.
import { find, write } from "./page.js";

/** @typedef {import("./link.js").Status} Status */

/** @param {import("./link.js").Link} link */
export function listenToControls(link) {
  const chosen = (/** @type {string} */ name) => Number(find(`[name=${name}]:checked`, HTMLInputElement).value);
  const press = (/** @type {string} */ action, text = "") => link.control({ do: action, text, after: chosen("after"), for: chosen("for") });
  for (const button of document.querySelectorAll("[data-control]")) {
    button.addEventListener("click", () => press(button.getAttribute("data-control") ?? "", link.status.held ? link.status.due : ""));
  }
  find("#second", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    press("send", find("#message", HTMLInputElement).value);
  });
}

/** @param {Status} status */
export function showStatus(status) {
  const pause = find("#pause", HTMLElement);
  pause.dataset.control = status.paused ? "resume" : "pause";
  write(pause, status.paused ? "Resume" : "Pause");
  find("#release", HTMLElement).classList.toggle("primary", !!status.held);
  for (const button of document.querySelectorAll("#controls button")) {
    const unavailable = status.lost || status.ended ? "true" : null;
    if (button.ariaDisabled !== unavailable) button.ariaDisabled = unavailable;
  }
  const [tone, text] = condition(status);
  const line = find("#condition", HTMLElement);
  line.dataset.tone = tone;
  write(line, text);
}

/**
 * @param {Status} status
 * @returns {[tone: string, text: string]}
 */
function condition({ ended, lost, chat, offline, held, paused, stalled, due, streaming }) {
  if (ended) return ["bad", `This run has ended. ${ended}`];
  if (lost) return ["bad", "No link to the server. Trying again"];
  if (!chat) return ["bad", "No window shows the chat"];
  if (offline) return ["bad", "Chat disconnected"];
  if (held) return ["waiting", `Held at ${due}`];
  if (paused || stalled) return ["waiting", `${paused ? "Paused" : "Stalled"}${due ? ` before ${due}` : ""}`];
  return streaming ? ["good", "Streaming"] : ["", "Ready"];
}

/** Stops a pointer from taking focus to anything of the lab's but a field that is useless without it. */
export function keepFocus() {
  const needsFocus = "yourcall-chat, select, textarea, label[for], input:not([type=radio], [type=checkbox], [type=file])";
  addEventListener("mousedown", (event) => {
    if (event.target instanceof Element && !event.target.closest(needsFocus)) event.preventDefault();
  });
}
