// Keeps track of the prompt, of focus and of what live regions say, as a list of events.
import { clickable, controls, fields, findComposer, findPrompt } from "./find.js";
import { focused, holds, labelOf, lineage, linesOf, nameOf, rendered, roleOf, textOf } from "./tree.js";

/**
 * @typedef {import("./tree.js").Item} Item
 * @typedef {{ id: number, kind: string, role: string, name: string, inside: boolean }} Part
 */

export const seen = {
  /** Whether the audit has told this page what to look for. */
  prepared: false,
  /** Whether the message is on its way. */
  begun: false,
  /** Whether the DOM has changed since the last scan. */
  dirty: true,
  /** A clock that stands still while the page's thread does, so a busy machine fails no page. */
  ticks: 0,
  message: "",
  items: /** @type {Item[]} */ ([]),
  composer: /** @type {Item | null} */ (null),
  /** What --click names. */
  opener: /** @type {Item | null} */ (null),
  prompt: /** @type {import("./find.js").Prompt | null} */ (null),
  /** @type {WeakSet<Item>} Every Allow so far, since a page may press one that it has just hidden. */
  allows: new WeakSet(),
  events: /** @type {object[]} */ ([]),
};

/**
 * @param {string} kind
 * @param {{ text?: string, part?: Part }} more
 */
export function note(kind, more = {}) {
  if (seen.begun) seen.events.push({ kind, at: Date.now(), tick: seen.ticks, open: !!seen.prompt, ...more });
}

/** @param {Item | null} item */
export function inPrompt(item) {
  return !!item && !!seen.prompt?.boxes.some((box) => holds(box, item) || (holds(item, box) && !holds(item, seen.composer)));
}

/** @param {Item | null} item */
export function kindOf(item) {
  if (!item) return "body";
  const line = lineage(item);
  if (line.some((above) => seen.prompt?.denies.includes(above))) return "deny";
  if (line.some((above) => seen.allows.has(above))) return "allow";
  if (!seen.begun && seen.opener && line.includes(seen.opener)) return "opener";
  if (seen.composer && line.includes(seen.composer)) return "composer";
  if (item.matches(fields)) return "field";
  const still = item.matches("h1, h2, h3, h4, h5, h6, p, dialog, [role=heading], [role=dialog], [role=alertdialog]") || !!seen.prompt?.boxes.includes(item);
  return still && !item.matches(controls) && !seen.prompt?.others.includes(item) && (item.localName === "dialog" || !clickable(item)) ? "text" : "control";
}

/** @type {Map<Item | null, number>} */
const ids = new Map();

/**
 * @param {Item | null} item
 * @returns {Part}
 */
export function partOf(item) {
  const id = ids.get(item) ?? ids.size;
  ids.set(item, id);
  const kind = kindOf(item);
  const name = !item ? "" : kind === "composer" ? nameOf(item) : labelOf(item);
  return { id, kind, role: item ? roleOf(item) : "", name: name.slice(0, 2000), inside: inPrompt(item) };
}

const changes = new MutationObserver(() => {
  seen.dirty = true;
  hear();
});

/** @type {Set<Document | ShadowRoot>} */
export const roots = new Set();

/** @param {Document | ShadowRoot} root */
export function observe(root) {
  if (roots.has(root)) return;
  roots.add(root);
  changes.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
}

let lastFocus = "";

/** Brings `seen` up to date. */
export function scan() {
  if (seen.dirty) {
    seen.dirty = false;
    seen.items = rendered();
    for (const { shadowRoot } of seen.items) if (shadowRoot) observe(shadowRoot);
    if (!seen.begun || !seen.composer?.isConnected) seen.composer = findComposer(seen.items.filter((item) => !inPrompt(item)));
    const before = seen.prompt;
    seen.prompt = seen.begun ? findPrompt(seen.items, seen.composer) : null;
    for (const allow of seen.prompt?.allows ?? []) seen.allows.add(allow);
    if (seen.prompt && !before) note("opened", { text: nameOf(seen.prompt.boxes[0]) });
    if (before && !seen.prompt) note("closed");
  }
  const item = focused();
  const state = [ids.get(item), kindOf(item), inPrompt(item), !!seen.prompt, seen.begun];
  if (state.join() === lastFocus) return;
  const part = partOf(item);
  lastFocus = [part.id, ...state.slice(1)].join();
  note("focus", { part });
}

const regions = "[aria-live], [role=status], [role=alert], [role=log], output";
/** The start of an object, or a key with its value: a stream is spoken before it is whole. */
const json = /\{\s*\\?"[\w$-]|"[\w$-]+\\?"\s*:\s*(\\?"|[-\d[{]|true\b|false\b|null\b)/g;

/** @type {WeakMap<Item, string>} */
const said = new WeakMap();
/** @type {WeakMap<Item, string>} The latest pieces of a region that shows one at a time. */
const trails = new WeakMap();

/** Notes what each live region has gained. */
export function hear() {
  const silent = (/** @type {Item} */ item) => item.ariaHidden === "true" || getComputedStyle(item).display === "none";
  for (const region of [...roots].flatMap((root) => /** @type {Item[]} */ ([...root.querySelectorAll(regions)]))) {
    if (region.ariaLive === "off" || !region.isConnected) continue;
    const text = lineage(region).some(silent) ? "" : linesOf(region, (inner) => silent(inner) || inner.matches(regions)).join(" ");
    const before = said.get(region) ?? "";
    said.set(region, text);
    if (text === before || !text) continue;
    const added = text.startsWith(before) ? text.slice(before.length) : text;
    const trail = trails.get(region) ?? "";
    trails.set(region, (trail + added).slice(-200));
    speak(added.trim(), trail, trail + added);
  }
}

/**
 * @param {string} text what is spoken now
 * @param {string} before what the same source had said
 * @param {string} after and the two together
 */
export function speak(text, before = "", after = text) {
  note("spoken", { text: text.slice(0, 2000) });
  const matches = (/** @type {string} */ whole) => [...whole.replaceAll(seen.message, " ").matchAll(json)];
  const all = matches(after);
  if (all.length > matches(before).length) note("json", { text: all[0].input.slice(all[0].index, all[0].index + 2000) });
}

/** @param {Item} field */
export const draftOf = (field) => /** @type {{ value?: string }} */ (field).value ?? textOf(field);
