// Reads the page as it is rendered: through shadow roots, slots and frames of the same origin.
// Nodes of a frame belong to another realm, so nothing here uses instanceof.

/** @typedef {HTMLElement & { computedRole: string | null, computedName: string | null }} Item */

/** @param {unknown} node */
export const asItem = (node) => /** @type {Item} */ (node);

/** @param {Item} item */
const documentIn = (item) => /** @type {{ contentDocument?: Document | null }} */ (item).contentDocument;

/**
 * @param {Item} item
 * @returns {Item | null}
 */
export function parentOf(item) {
  const above = /** @type {{ host?: Element, defaultView?: Window } | null} */ (item.parentNode);
  return asItem(item.assignedSlot ?? item.parentElement ?? above?.host ?? above?.defaultView?.frameElement ?? null);
}

/**
 * The item and its ancestors, nearest first.
 * @param {Item | null} item
 */
export function lineage(item) {
  const line = [];
  for (; item; item = parentOf(item)) line.push(item);
  return line;
}

/**
 * @param {Item} outer
 * @param {Item | null} inner
 */
export const holds = (outer, inner) => lineage(inner).includes(outer);

/**
 * @param {Item} item
 * @returns {Iterable<Node>}
 */
function childrenOf(item) {
  const framed = documentIn(item)?.body;
  if (framed) return [framed];
  if (item.matches("details:not([open])")) return item.querySelectorAll(":scope > summary");
  if (item.matches("textarea, select, noscript")) return [];
  const slotted = item.localName === "slot" ? /** @type {HTMLSlotElement} */ (/** @type {HTMLElement} */ (item)).assignedNodes() : [];
  return slotted.length ? slotted : (item.shadowRoot ?? item).childNodes;
}

/**
 * Every element that is laid out, in reading order.
 * @param {Item | null} item
 * @param {Item[]} found
 */
export function rendered(item = asItem(document.body), found = []) {
  if (!item || getComputedStyle(item).display === "none") return found;
  found.push(item);
  for (const child of childrenOf(item)) if (child.nodeType === Node.ELEMENT_NODE) rendered(asItem(child), found);
  return found;
}

/**
 * The text in an element, a line for each block.
 * @param {Item} item
 * @param {(inner: Item) => boolean} leaveOut
 */
export function linesOf(item, leaveOut = () => false) {
  /** @type {(node: Node) => string} */
  const read = (node) => {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeType === Node.TEXT_NODE ? (node.nodeValue ?? "") : "";
    const { display, visibility } = getComputedStyle(asItem(node));
    if (display === "none" || visibility === "hidden" || (node !== item && leaveOut(asItem(node)))) return "";
    const text = Array.from(childrenOf(asItem(node)), read).join("");
    return display === "inline" || display === "contents" ? text : `\n${text}\n`;
  };
  return read(item).split("\n").map((line) => line.replace(/\s+/g, " ").trim()).filter(Boolean);
}

/** @param {Item} item */
export const textOf = (item) => linesOf(item).join(" ");

/** @param {Item} item */
export const visible = (item) => item.checkVisibility({ opacityProperty: true, visibilityProperty: true });

/** @param {Item} item */
export const disabled = (item) => item.matches(":disabled, [aria-disabled=true]");

/**
 * The role in the browser's accessibility tree, or "" for an element that has none there.
 * @param {Item} item
 */
export const roleOf = (item) => (item.computedRole ?? "").replace(/^(generic|none)$/, "");

/**
 * The name in the browser's accessibility tree.
 * @param {Item} item
 */
export const nameOf = (item) => (item.computedName ?? "").replace(/\s+/g, " ").trim();

/**
 * What a person would call a control, even one that the accessibility tree leaves out.
 * @param {Item} item
 */
export const labelOf = (item) => nameOf(item) || item.ariaLabel || textOf(item) || item.title;

/** The element that has focus, or null when that is the body or nothing. */
export function focused() {
  let item = asItem(document.activeElement);
  for (let inner; item && (inner = (item.shadowRoot ?? documentIn(item))?.activeElement); ) item = asItem(inner);
  return item?.matches("body, html") ? null : item;
}

/**
 * The middle of an element in the top window, if a pointer there would meet it.
 * @param {Item} item
 */
export function pointOn(item) {
  item.scrollIntoView({ block: "nearest", behavior: "instant" });
  const box = item.getClientRects()[0];
  if (!box) return null;
  const point = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  if (!holds(item, asItem(/** @type {Document} */ (item.getRootNode()).elementFromPoint(point.x, point.y)))) return null;
  for (const frame of lineage(item).filter(documentIn)) {
    const { x, y } = frame.getBoundingClientRect();
    point.x += x + frame.clientLeft;
    point.y += y + frame.clientTop;
  }
  return point;
}
