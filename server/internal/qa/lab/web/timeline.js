// Keeps the entries in order of time, and shows the newest. The list stays at its end by CSS alone.
import { find } from "./page.js";

/** @typedef {import("./link.js").Entry} Entry */

// With a screen reader on, every row in the page makes the dialog slower to open.
const rowsAtOnce = 200;
// Longer than the widget takes to settle focus and set its status, after its state has changed.
const restFor = 350;
const mostEntries = 20_000;

/** @param {Entry} entry */
export const seconds = (entry) => (entry.at / 1000).toFixed(3);

/** @param {Entry} entry */
export const details = ({ detail, focus }) => [detail, focus && `focus on ${focus}`].filter(Boolean).join(", ");

/** Fires `change` each time that it has drawn. */
export class Timeline extends EventTarget {
  /** @type {Entry[]} */
  entries = [];
  /**
   * The entries for the person's messages, which outlast the others.
   * @type {Entry[]}
   */
  messages = [];
  /** @type {Map<Entry, HTMLElement>} */
  #rows = new Map();
  #limit = rowsAtOnce;
  #resting = 0;
  #list = find("#entries", HTMLElement);
  #kinds = find("#kinds", HTMLElement);
  #earlier = find("#earlier", HTMLElement);

  constructor() {
    super();
    this.#kinds.addEventListener("change", () => this.#draw());
    this.#earlier.addEventListener("click", () => {
      this.#limit += rowsAtOnce;
      this.#draw();
    });
  }

  /** @param {Entry[]} entries */
  add(entries) {
    if (entries.length === 0) return;
    this.messages.push(...entries.filter((entry) => entry.message));
    this.entries = this.entries.concat(entries).sort((a, b) => a.at - b.at).slice(-mostEntries);
    if (!this.#resting) this.#draw();
  }

  /** Draws nothing for a moment, so that the widget's timers are not kept waiting. */
  rest() {
    clearTimeout(this.#resting);
    this.#resting = window.setTimeout(() => {
      this.#resting = 0;
      this.#draw();
    }, restFor);
  }

  // Rows that stay are not touched, so that a screen reader keeps its place among them.
  #draw() {
    const kinds = [...this.#kinds.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
    const wanted = this.entries.filter((entry) => kinds.includes(entry.kind));
    const shown = new Set(wanted.slice(-this.#limit));
    for (const [entry, row] of this.#rows) {
      if (!shown.has(entry) && this.#rows.delete(entry)) row.remove();
    }
    let next = this.#list.firstElementChild;
    for (const entry of shown) {
      if (this.#rows.has(entry)) next = next?.nextElementSibling ?? null;
      else this.#rows.set(entry, this.#list.insertBefore(rowOf(entry), next));
    }
    // Once there, the button stays: it may have focus.
    const all = shown.size === wanted.length;
    if (!all) this.#earlier.hidden = false;
    if (this.#earlier.ariaDisabled !== `${all}`) this.#earlier.ariaDisabled = `${all}`;
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {Entry} entry */
function rowOf(entry) {
  const part = (/** @type {string} */ tag, /** @type {string} */ className, /** @type {string} */ textContent) =>
    Object.assign(document.createElement(tag), { className, textContent });
  const what = part("span", "what", "");
  what.append(part("bdi", "text", entry.text), " ", part("bdi", "detail", details(entry)));
  const row = part("li", entry.focus ? "transition" : "", "");
  row.dataset.kind = entry.kind;
  row.append(part("span", "time", seconds(entry)), " ", part("span", "kind", entry.kind), " ", what);
  return row;
}
