// <yourcall-chat>: loads the Go program and forwards attributes and methods to it.
import { wasmURL } from "./built.js";
import { languageListeners, translationFor } from "./languages.js";
import { attachRoot } from "./root.js";
import { compile, instantiate } from "./runtime.js";
import { replaceKeepingDraft, draftIn, Shell } from "./shell.js";
import { register } from "./tools.js";

/** @typedef {import("../npm/yourcall.js").Messages} Messages */

/**
 * The elements in the page that have no id. Each stores its conversation under its index in this list,
 * which is the same after a reload.
 * @type {(YourcallChat | undefined)[]}
 */
const unnamedChats = [];

// A server that renders the host's page has no HTMLElement.
const Base = globalThis.HTMLElement ?? Object;

export class YourcallChat extends Base {
  static observedAttributes = ["server", "conversation", "token", "agent-name", "lang", "speak", "type-ahead", "notify", "links"];

  #root = attachRoot(this, () => this.#wakeIfNeeded());
  /** @type {import("./runtime.js").API | undefined} */
  #api;
  /** Messages that send() was given before the program started. @type {string[]} */
  #waiting = [];
  /** Whether stop() or reset() was called before the program started. A turn from before a reload may be running. */
  #stopWanted = false;
  #resetWanted = false;
  /** @type {Messages} */
  #messages = {};
  /** The context as JSON, as it was when it was set. */
  #context = "";
  /** @type {string[] | null} */
  #suggestions = null;
  /** @type {Map<string, import("./tools.js").Registration>} */
  #tools = new Map();
  /** Settles when the program has started, or has failed to. @type {Promise<void> | undefined} */
  #started;
  /**
   * A new object each time that the element is added to the page, so that a slow start can tell
   * that it is outdated.
   * @type {object | undefined}
   */
  #mount;
  /** The chat that is shown until the program runs. @type {Shell | undefined} */
  #shell;
  /** Set while the chat is hidden and has not loaded its program. It lets that begin. @type {(() => void) | undefined} */
  #wake;
  #index = 0;
  #name = "";
  #conversation = "";
  #onLanguage = () => this.#configure();
  #onPageHide = () => this.#shell?.save(this.#storageKey("draft"));

  constructor() {
    super();
    this.addEventListener("focusin", () => this.#wakeIfNeeded());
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

  /** @returns {Record<string, unknown> | null} */
  get context() { return JSON.parse(this.#context || "null"); }
  set context(value) {
    const text = value == null ? "" : JSON.stringify(value);
    if (value != null && text?.[0] !== "{") throw new TypeError("context must be an object");
    this.#context = text;
    this.#configure();
  }

  get suggestions() { return this.#suggestions; }
  set suggestions(value) {
    if (value != null && !value.every?.((text) => typeof text === "string")) throw new TypeError("suggestions must be an array of strings");
    this.#suggestions = value ?? null;
    this.#configure();
  }

  /**
   * @param {import("../npm/yourcall.js").PageTool} tool
   * @param {{ signal?: AbortSignal }} [options]
   */
  registerTool(tool, options) {
    return register(this.#tools, tool, options?.signal, () => this.#sendTools());
  }

  /** @returns {Promise<import("../npm/yourcall.js").Conversation[]>} */
  async conversations() {
    this.#wake?.();
    await this.#started;
    this.#configure();
    return new Promise((resolve, reject) => {
      if (!this.#api) throw new Error("the chat is not running");
      this.#api.conversations((/** @type {string} */ problem, /** @type {string} */ list) => problem
        ? reject(new Error(problem))
        : resolve(JSON.parse(list, (key, value) => (key === "updated" ? new Date(value) : value ?? []))));
    });
  }

  /** @param {string} text */
  send(text) {
    if (typeof text !== "string") throw new TypeError("send() takes a string");
    this.#wake?.();
    this.#configure();
    if (this.#api) this.#api.send(text);
    else if (!this.#shell?.returnIfFailed([text])) this.#waiting.push(text);
  }

  stop() {
    this.#wake?.();
    this.#waiting = [];
    this.#stopWanted = !this.#api;
    this.#api?.stop();
  }

  reset() {
    this.#wake?.();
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
    if (this.#mount) queueMicrotask(() => (this.#configure(), this.#wakeIfNeeded()));
  }

  connectedCallback() {
    if (!this.isConnected) return;
    languageListeners.add(this.#onLanguage);
    addEventListener("pagehide", this.#onPageHide);
    if (!this.id) {
      // An element that is moved keeps its index, and with it its conversation.
      if (unnamedChats[this.#index]) for (this.#index = 0; unnamedChats[this.#index]; ) this.#index++;
      unnamedChats[this.#index] = this;
    }
    this.#name = this.id ? `#${this.id}` : `${this.#index}`;
    this.#started = this.#start((this.#mount = {}));
    // A property that was set before the element was defined hides its accessor.
    for (const name of /** @type {const} */ (["server", "token", "conversation", "messages", "context", "suggestions"])) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  // With this defined, moveBefore() leaves the program, its socket and an open dialog as they are.
  connectedMoveCallback() {}

  disconnectedCallback() {
    languageListeners.delete(this.#onLanguage);
    removeEventListener("pagehide", this.#onPageHide);
    if (unnamedChats[this.#index] === this) unnamedChats[this.#index] = undefined;
    const api = this.#api;
    this.#api = this.#mount = undefined;
    this.#wake?.();
    // The removal may come from a listener that the program is calling, and it cannot exit there.
    queueMicrotask(() => api?.close());
  }

  /** @param {object} mount */
  async #start(mount) {
    const root = this.#root;
    const shell = (this.#shell ??= new Shell(root));
    shell.clearFailure();
    this.#configure();
    this.dataset.state = "idle";
    if (this.hasAttribute("autofocus") && document.activeElement === document.body) this.focus();
    const fail = (/** @type {string} */ key, cause = "") => {
      if (this.#mount !== mount) return;
      this.#api = undefined;
      if (!this.#shell?.draft.isConnected) this.#shell = replaceKeepingDraft(root, () => new Shell(root));
      this.#configure();
      this.dataset.state = "failed";
      this.#shell.fail(key, { url: wasmURL().href, cause }, this.#waiting.splice(0));
    };
    if (!this.#isNeeded()) {
      // The root's sensor misses a <details> that opens, and this misses a change of visibility.
      const observer = new IntersectionObserver(() => this.#wakeIfNeeded());
      observer.observe(this);
      await new Promise((resolve) => {
        this.#wake = () => resolve((this.#wake = undefined));
        this.#sendTools();
      });
      observer.disconnect();
      if (this.#mount !== mount) return;
    }
    try {
      await Promise.all([compile(), translationFor(this, true).ready]);
      // A browser has room for only about a hundred wasm memories, so a removed element must not take one.
      if (this.#mount !== mount) return;
      const run = await instantiate(this, false, () => fail("load.crashed"));
      for (let composed; composed !== shell.composed; ) await (composed = shell.composed);
      if (this.#mount !== mount) return;
      const api = (this.#api = replaceKeepingDraft(root, () => run(this.#address())));
      this.#shell = undefined;
      this.#sendTools();
      this.#configure();
      draftIn(root).dispatchEvent(new Event("input"));
      if (this.#stopWanted) api.stop();
      if (this.#resetWanted) api.reset();
      this.#stopWanted = this.#resetWanted = false;
      for (const text of [shell.heldMessage, ...this.#waiting.splice(0)]) api.send(text);
    } catch (error) {
      fail("load.failed", error instanceof Error ? error.message : `${error}`);
    }
  }

  /** Whether the chat is shown, has been used, or may have a question waiting. */
  #isNeeded() {
    const used = this.#waiting.length || this.#stopWanted || this.#resetWanted || this.#shell?.heldMessage;
    // A conversation that the page names may have been begun anywhere.
    if (used || this.getAttribute("conversation")) return true;
    // A browser that cannot tell loads at once.
    if (draftIn(this.#root).checkVisibility?.({ checkVisibilityCSS: true }) !== false) return true;
    try {
      return ["begun", "refusals"].some((name) => sessionStorage.getItem(this.#storageKey(name)));
    } catch {
      return false; // site data is blocked
    }
  }

  /**
   * The key under which the program's storage.go keeps something.
   * @param {string} name
   */
  #storageKey(name) {
    return `yourcall:${this.#address()}:${this.#name}:${name}`;
  }

  #wakeIfNeeded() {
    if (this.#wake && this.#isNeeded()) this.#wake();
  }

  #sendTools() {
    // A page that awaits registerTool() must not have to wait until its chat is shown.
    if (this.#wake) for (const tool of this.#tools.values()) tool.checked("");
    this.#api?.tools([...this.#tools.values()]);
  }

  /** The server's absolute address. One that is malformed stays as it is, and the program says so. */
  #address() {
    const server = this.server || "/";
    try {
      return new URL(server, document.baseURI).href;
    } catch {
      return server;
    }
  }

  #configure() {
    const get = (/** @type {string} */ name) => this.getAttribute(name) ?? "";
    const translation = translationFor(this, !!this.#api);
    this.#shell?.translate({ ...translation.messages, ...this.#messages, ...(get("agent-name") && { agent: get("agent-name") }) });
    this.#api?.configure(JSON.stringify({
      Server: this.#address(),
      Conversation: get("conversation"),
      Token: get("token"),
      Name: this.#name,
      AgentName: get("agent-name"),
      Speak: get("speak"),
      TypeAhead: this.hasAttribute("type-ahead"),
      Notify: this.hasAttribute("notify"),
      Context: this.#context,
      Suggestions: this.#suggestions,
      Links: get("links"),
      Messages: this.#messages,
    }), translation.text ?? "");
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
  if (typeof messages !== "object" || Array.isArray(messages)) throw new TypeError("messages must be an object of sentences by key");
  for (const [key, message] of Object.entries(messages)) {
    const forms = typeof message === "string" ? { other: message } : message;
    if (forms?.other === undefined || Object.values(forms).some((form) => typeof form !== "string")) {
      throw new TypeError(`message "${key}" must be a text, or plural forms that include "other"`);
    }
  }
  return messages;
}
