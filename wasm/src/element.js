// <yourcall-chat>: loads the Go program and forwards attributes and methods to it.
import { wasmURL } from "./built.js";
import { attachRoot, instantiate } from "./runtime.js";
import { carryOver, draftIn, Shell } from "./shell.js";

/** @typedef {import("../npm/yourcall.js").Messages} Messages */

/**
 * The elements in the page. One with no id keeps its conversation under its place in this list,
 * which is the same after a reload.
 * @type {(YourcallChat | undefined)[]}
 */
const places = [];

// A server that renders the host's page has no HTMLElement.
const Base = globalThis.HTMLElement ?? Object;

export class YourcallChat extends Base {
  static observedAttributes = ["server", "conversation", "token", "agent-name", "lang", "speak", "type-ahead"];

  #root = attachRoot(this);
  /** @type {import("./runtime.js").API | undefined} */
  #api;
  /** Messages for send() that came before the program. @type {string[]} */
  #waiting = [];
  #resetWanted = false;
  /** @type {Messages} */
  #messages = {};
  /** Stands for one stay in the page. @type {object | undefined} */
  #stay;
  #name = "";
  #conversation = "";

  constructor() {
    super();
    this.addEventListener("yourcall-conversation", (event) => {
      this.#conversation = /** @type {CustomEvent} */ (event).detail.id;
      if (this.getAttribute("conversation")) this.setAttribute("conversation", this.#conversation);
    });
  }

  get server() { return this.getAttribute("server"); }
  set server(value) { this.#reflect("server", value); }
  get token() { return this.getAttribute("token"); }
  set token(value) { this.#reflect("token", value); }
  get conversation() { return this.getAttribute("conversation") || this.#conversation || null; }
  set conversation(value) { this.#reflect("conversation", value); }
  get state() { return this.dataset.state ?? "idle"; }
  get messages() { return this.#messages; }
  set messages(value) {
    this.#messages = checkMessages(value ?? {});
    this.#configure();
  }

  /** @param {string} text */
  send(text) {
    if (typeof text !== "string") throw new TypeError("send() takes a string");
    this.#configure();
    if (this.#api) this.#api.send(text);
    else this.#waiting.push(text);
  }

  stop() {
    this.#waiting = [];
    this.#api?.stop();
  }

  reset() {
    this.#waiting = [];
    this.#resetWanted = !this.#api;
    this.#api?.reset();
  }

  /** @param {FocusOptions} [options] */
  focus(options) {
    draftIn(this.#root)?.focus(options);
  }

  attributeChangedCallback() {
    // Attributes that change together must connect once, and not with one's old value.
    if (this.#api) queueMicrotask(() => this.#configure());
  }

  connectedCallback() {
    // A property that was set before the element was defined hides its accessor.
    for (const name of /** @type {const} */ (["server", "token", "conversation", "messages"])) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    let place = 0;
    while (places[place]) place++;
    if (!this.id) places[place] = this;
    this.#name = this.id ? `#${this.id}` : `${place}`;
    this.#start((this.#stay = {}));
  }

  disconnectedCallback() {
    if (places.includes(this)) places[places.indexOf(this)] = undefined;
    const api = this.#api;
    this.#api = this.#stay = undefined;
    // The removal may come from a listener that the program is calling, and it cannot exit there.
    queueMicrotask(() => api?.close());
  }

  /** @param {object} stay */
  async #start(stay) {
    const root = this.#root;
    const name = this.getAttribute("agent-name");
    const newShell = () => new Shell(root, { ...this.#messages, ...(name && { agent: name }) });
    let shell = newShell();
    this.dataset.state = "idle";
    if (this.hasAttribute("autofocus") && document.activeElement === document.body) this.focus();
    const fail = (/** @type {string} */ key, cause = "") => {
      if (this.#stay !== stay) return;
      this.#api = undefined;
      if (!shell.draft.isConnected) shell = carryOver(root, newShell);
      this.dataset.state = "failed";
      shell.fail(key, { url: wasmURL().href, cause }, this.#waiting.splice(0));
    };
    try {
      const run = await instantiate(this, false, () => fail("load.crashed"));
      for (let composed; composed !== shell.composed; ) await (composed = shell.composed);
      if (this.#stay !== stay) return;
      this.#api = carryOver(root, run);
      this.#configure();
      draftIn(root).dispatchEvent(new Event("input"));
      if (this.#resetWanted) this.#api?.reset();
      this.#resetWanted = false;
      for (const text of [shell.early, ...this.#waiting.splice(0)]) this.#api?.send(text);
      shell.early = "";
    } catch (error) {
      fail("load.failed", error instanceof Error ? error.message : `${error}`);
    }
  }

  #configure() {
    const get = (/** @type {string} */ name) => this.getAttribute(name) ?? "";
    const server = get("server") || "/";
    this.#api?.configure(JSON.stringify({
      Server: URL.canParse(server, document.baseURI) ? new URL(server, document.baseURI).href : server,
      Conversation: get("conversation"),
      Token: get("token"),
      Name: this.#name,
      AgentName: get("agent-name"),
      Speak: get("speak"),
      TypeAhead: this.hasAttribute("type-ahead"),
      Messages: this.#messages,
    }));
  }

  /**
   * @param {string} name
   * @param {string | null | undefined} value
   */
  #reflect(name, value) {
    if (value == null) this.removeAttribute(name);
    else this.setAttribute(name, value);
  }
}

/**
 * @param {Messages} messages
 * @returns {Messages}
 */
export function checkMessages(messages) {
  for (const [key, message] of Object.entries(messages)) {
    const forms = typeof message === "string" ? { other: message } : message;
    if (!forms?.other || Object.values(forms).some((form) => typeof form !== "string")) {
      throw new TypeError(`message "${key}" must be a text, or plural forms that include "other"`);
    }
  }
  return messages;
}
