// The lab's page. It has no live region, never moves focus and never scrolls: it is measuring those.
import { keepFocus, listenToControls, showStatus } from "./controls.js";
import { Link } from "./link.js";
import { observe } from "./observe.js";
import { address, find, inherit, run } from "./page.js";
import { listenToReport } from "./report.js";
import { Timeline } from "./timeline.js";
import { listenToUploads } from "./upload.js";

/** @typedef {HTMLElement & { send(text: string): void }} Chat */

listenToUploads();
// A page from the browser's cache still has the settings of the run that was started from it.
addEventListener("pageshow", ({ persisted }) => persisted && find("#setup", HTMLFormElement).reset());
if (run) joinRun(document.querySelector("yourcall-chat"));

/** @param {Element | null} element The widget, which a second window lacks. */
function joinRun(element) {
  const chat = /** @type {Chat | null} */ (element);
  const timeline = new Timeline();
  const link = new Link(chat, (entries, status) => {
    for (const { send, open } of entries) {
      if (chat && send) chat.send(send);
      if (chat && open) location.assign(address(`/lab?${open}`));
    }
    if (!chat && status.next) location.replace(address("/lab/remote", { run: status.next }));
    timeline.add(entries);
    showStatus(status);
  });
  listenToControls(link);
  listenToReport(timeline, link);
  if (chat) watchChat(chat, link, timeline);
  else steerChat(link);
}

/**
 * @param {Chat} chat
 * @param {Link} link
 * @param {Timeline} timeline
 */
function watchChat(chat, link, timeline) {
  keepFocus();
  const record = (/** @type {import("./link.js").Entry} */ entry) => {
    if (entry.kind === "state") timeline.rest();
    link.observe(entry);
  };
  if (chat.shadowRoot) observe(chat, chat.shadowRoot, record);
  const previous = inherit("run", () => run);
  // If this fails, the earlier run ends by itself later.
  if (previous) fetch(address(`/lab/runs/${previous}/next`, { run }), { method: "POST" }).catch(() => {});
  // A page that comes back from the browser's cache would show a run that has been handed over.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

/**
 * Has a new run start in the chat's window, which this one then follows.
 * @param {Link} link
 */
function steerChat(link) {
  const form = find("#setup", HTMLFormElement);
  form.addEventListener("submit", (event) => {
    if (!link.status.chat) return; // the run starts here instead
    event.preventDefault();
    link.control({ do: "restart", text: `${new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, `${value}`]))}` });
  });
}
