// The chat before its wasm has arrived: a composer that takes typing, and holds one message.
import { english, shell } from "./built.js";

/** @typedef {import("../npm/yourcall.js").Messages} Messages */

export class Shell {
  /** The message for which Enter was pressed. */
  early = "";
  /** Pending while an input method is composing: replacing the field then would lose the text. */
  composed = Promise.resolve();
  #failed = false;
  #messages;
  #status = document.createElement("div");

  /**
   * @param {ShadowRoot} root
   * @param {Messages} messages
   */
  constructor(root, messages) {
    this.#messages = messages;
    root.replaceChildren(this.#build(shell));
    this.#status.setAttribute("role", "status");
    this.#status.className = "yc-status";
    root.querySelector(".yc-status-home")?.append(this.#status);
    for (const button of root.querySelectorAll(".yc-tools button")) button.setAttribute("aria-disabled", "true");

    const draft = (this.draft = draftIn(root));
    root.querySelector("[data-do=send]")?.addEventListener("click", () => this.#hold());
    draft.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.#hold();
    });
    draft.addEventListener("compositionstart", () => {
      this.composed = new Promise((done) => draft.addEventListener("compositionend", () => setTimeout(done), { once: true }));
    });
  }

  /**
   * Says why the chat cannot work, and puts messages that will not be sent back in the composer.
   * @param {string} key
   * @param {Record<string, string>} values
   * @param {string[]} unsent
   */
  fail(key, values, unsent) {
    this.#failed = true;
    this.draft.value = [this.early, ...unsent, this.draft.value].filter(Boolean).join("\n");
    this.early = "";
    this.#status.textContent = this.#say(key).replace(/{(\w+)}/g, (all, name) => values[name] ?? all);
  }

  #hold() {
    if (this.#failed || this.early || !this.draft.value.trim()) return;
    this.early = this.draft.value;
    this.draft.value = "";
    this.#status.textContent = this.#say("load.waiting");
  }

  /** @param {string} key */
  #say(key) {
    const own = this.#messages[key];
    return typeof own === "string" ? own : english[key];
  }

  /**
   * Builds with DOM calls, since innerHTML throws under Trusted Types.
   * @param {import("./built.js").Tree} tree
   * @returns {Node}
   */
  #build(tree) {
    const fill = (/** @type {string} */ text) => text.replace(/{{(.+?)}}/g, (_, key) => this.#say(key));
    if (typeof tree === "string") return new Text(fill(tree));
    const [tag, attributes, ...children] = tree;
    const element = document.createElement(tag);
    for (const name in attributes) element.setAttribute(name, fill(attributes[name]));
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
export function carryOver(root, replace) {
  const { value, selectionStart, selectionEnd, selectionDirection } = draftIn(root);
  const focused = root.activeElement;
  const result = replace();
  const draft = draftIn(root);
  draft.value = value;
  draft.setSelectionRange(selectionStart, selectionEnd, selectionDirection);
  if (focused) {
    const twin = focused.matches(".yc-log") ? ".yc-log" : `[data-do="${focused.getAttribute("data-do")}"]`;
    /** @type {HTMLElement} */ (root.querySelector(twin) ?? draft).focus({ preventScroll: true });
  }
  return result;
}
