// The chat before its wasm has arrived: a composer that takes typing, and holds one message.
import { english, shell } from "./built.js";

/** @typedef {import("../npm/yourcall.js").Messages} Messages */

export class Shell {
  /** The message that is sent once the chat has loaded. */
  heldMessage = "";
  /** Pending while an input method is composing: replacing the field then would lose the text. */
  composed = Promise.resolve();
  /** Why the chat cannot work. @type {[key: string, values: Record<string, string>] | undefined} */
  #failure;
  /** @type {Messages} */
  #messages = {};
  /** Each writes one text or attribute. @type {(() => void)[]} */
  #labels = [];
  #status = document.createElement("div");

  /** @param {ShadowRoot} root */
  constructor(root) {
    root.replaceChildren(this.#build(shell));
    this.#status.setAttribute("role", "status");
    this.#status.className = "yc-status";
    this.#status.part.add("status");
    root.querySelector(".yc-status-home")?.append(this.#status);
    for (const button of root.querySelectorAll(".yc-header button")) button.setAttribute("aria-disabled", "true");

    const draft = (this.draft = draftIn(root));
    root.querySelector("[data-do=send]")?.addEventListener("click", () => this.#holdMessage());
    draft.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      if (matchMedia("(pointer: coarse)").matches && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.#holdMessage();
    });
    draft.addEventListener("compositionstart", () => {
      this.composed = new Promise((done) => draft.addEventListener("compositionend", () => setTimeout(done), { once: true }));
    });
  }

  /** @param {Messages} messages */
  translate(messages) {
    this.#messages = messages;
    for (const label of this.#labels) label();
    this.#updateStatus();
  }

  /** Forgets the last failure, before another attempt to load. */
  clearFailure() {
    this.#failure = undefined;
  }

  /**
   * Says why the chat cannot work, and puts messages that will not be sent back in the composer.
   * @param {string} key
   * @param {Record<string, string>} values
   * @param {string[]} unsent
   */
  fail(key, values, unsent) {
    this.#failure = [key, values];
    this.returnIfFailed([this.heldMessage, ...unsent]);
    this.heldMessage = "";
    this.#updateStatus();
  }

  /**
   * Puts messages in the composer if the chat has failed, and says whether it has.
   * @param {string[]} unsent
   */
  returnIfFailed(unsent) {
    if (this.#failure) this.draft.value = [...unsent, this.draft.value].filter(Boolean).join("\n");
    return !!this.#failure;
  }

  /**
   * Stores the held message and the draft as the page goes, behind a draft from before the last reload.
   * @param {string} key
   */
  save(key) {
    try {
      const earlier = sessionStorage.getItem(key) ?? "";
      const text = [this.heldMessage, this.draft.value].filter(Boolean).join("\n");
      sessionStorage.setItem(key, text.startsWith(earlier) ? text : `${earlier}${text && "\n"}${text}`);
      // A page that comes back from the browser's history still holds them itself.
      addEventListener("pageshow", () => sessionStorage.setItem(key, earlier), { once: true });
    } catch {
      // site data is blocked
    }
  }

  #holdMessage() {
    if (this.#failure || this.heldMessage || !this.draft.value.trim()) return;
    this.heldMessage = this.draft.value;
    this.draft.value = "";
    this.#updateStatus();
  }

  #updateStatus() {
    const [key, values] = this.#failure ?? [this.heldMessage && "load.waiting", {}];
    const text = key && this.#say(key).replace(/{(\w+)}/g, (all, name) => values[name] ?? all);
    if (this.#status.textContent !== text) this.#status.textContent = text;
  }

  /** @param {string} key */
  #say(key) {
    const own = this.#messages[key];
    return typeof own === "string" ? own : (own?.other ?? english[key]);
  }

  /**
   * Builds with DOM calls, since innerHTML throws under Trusted Types.
   * @param {import("./built.js").Tree} tree
   * @returns {Node}
   */
  #build(tree) {
    const fill = (/** @type {string} */ text) => text.replace(/{{(.+?)}}/g, (_, key) => this.#say(key));
    if (typeof tree === "string") {
      const text = new Text();
      this.#labels.push(() => (text.data = fill(tree)));
      return text;
    }
    const [tag, attributes, ...children] = tree;
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      element.setAttribute(name, value);
      if (value.includes("{{")) this.#labels.push(() => element.setAttribute(name, fill(value)));
    }
    element.append(...children.map((child) => this.#build(child)));
    return element;
  }
}

/**
 * @param {ShadowRoot} root
 * @returns {HTMLTextAreaElement}
 */
export function draftIn(root) {
  return /** @type {HTMLTextAreaElement} */ (root.querySelector(".yc-draft"));
}

/**
 * Runs `replace`, which puts new elements in the root, and carries text, caret and focus over.
 * @template T
 * @param {ShadowRoot} root
 * @param {() => T} replace
 * @returns {T}
 */
export function replaceKeepingDraft(root, replace) {
  const { value, selectionStart, selectionEnd, selectionDirection } = draftIn(root);
  const focused = root.activeElement;
  const result = replace();
  const draft = draftIn(root);
  draft.value = value;
  draft.setSelectionRange(selectionStart, selectionEnd, selectionDirection);
  if (focused) {
    const sameControl = focused.matches(".yc-log") ? ".yc-log" : `[data-do="${focused.getAttribute("data-do")}"]`;
    /** @type {HTMLElement} */ (root.querySelector(sameControl) ?? draft).focus({ preventScroll: true });
  }
  return result;
}
