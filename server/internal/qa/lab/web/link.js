// A window's socket to its run: controls and observations go up, the timeline and status come down.
import { address, run } from "./page.js";

/**
 * @typedef {object} Entry
 * @property {number} at Milliseconds since the run began or, on the way up, by this page's clock.
 * @property {"stream" | "state" | "key" | "focus" | "speech" | "lab"} kind
 * @property {string} text
 * @property {string} [detail]
 * @property {string} [focus] What had focus, for a transition.
 * @property {string} [message] One that the person sent.
 * @property {string} [send] A message for the chat to send.
 * @property {string} [open] The query of a run for the chat's window to load.
 */
/**
 * The server's view of the run, or `lost` while there is none.
 * @typedef {Partial<Record<"streaming" | "paused" | "stalled" | "offline" | "held" | "chat" | "lost", boolean>
 *   & Record<"due" | "device" | "ended" | "next", string>>} Status
 */
/** @typedef {{ do: string, text?: string, after?: number, for?: number }} Control */

const retryAfter = 1000;
// A report of this many entries, each with the longest texts, fits the server's limit.
const entriesInReport = 50;

export class Link {
  /** @type {Status} */
  status = { lost: true };
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Entry[]} */
  #unsent = [];
  #from = 0;
  #chat;
  #receive;

  /**
   * @param {Element | null} chat The widget, if this window shows it.
   * @param {(entries: Entry[], status: Status) => void} receive
   */
  constructor(chat, receive) {
    this.#chat = chat;
    this.#receive = receive;
    this.#connect();
  }

  /** @param {Entry} entry */
  observe(entry) {
    // The timer keeps the sending out of the task that is being measured.
    if (!this.status.ended && this.#unsent.push(entry) === 1) setTimeout(() => this.#report());
  }

  /**
   * A control is not kept for a lost socket: it would act at a moment that no one chose.
   * @param {Control} control
   */
  control(control) {
    this.#report(control);
  }

  /** @param {Control} [control] */
  #report(control) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    do {
      const entries = this.#unsent.splice(0, entriesInReport);
      const conversation = this.#chat?.getAttribute("conversation");
      this.#socket.send(JSON.stringify({ entries, conversation, control, now: performance.now() }));
      control = undefined;
    } while (this.#unsent.length > 0);
  }

  #connect() {
    const url = address(`/lab/runs/${run}/watch`, { from: `${this.#from}`, ...(this.#chat && { chat: "1" }) });
    url.protocol = url.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(url));
    socket.addEventListener("open", () => this.#report());
    socket.addEventListener("message", ({ data }) => {
      const { entries = [], from, status } = JSON.parse(data);
      this.#from = from;
      this.#receive(entries, (this.status = status));
    });
    socket.addEventListener("close", () => this.status.ended || this.#recover());
  }

  // A page cannot see why a socket was refused, so it asks whether the run is still there.
  async #recover() {
    const { device } = this.status;
    this.#receive([], (this.status = { device, lost: true }));
    const response = await fetch(address(`/lab/runs/${run}/status`)).catch(() => undefined);
    if (response?.status === 404) this.#receive([], (this.status = { device, ended: "The server no longer has it." }));
    else setTimeout(() => this.#connect(), retryAfter);
  }
}
