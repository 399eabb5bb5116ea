// Watches the widget as an outsider can: by its events, its DOM and the page's focus. It only reads.

/** @typedef {import("./link.js").Entry} Entry */
/** @typedef {(kind: Entry["kind"], text: string, more?: Partial<Entry>) => void} Note */

export const dialogOpened = "Dialog opened";

const longestText = 1000;
const longestName = 120;
const liveRegion = "[aria-live], [role=status], [role=alert], [role=log]";
/** @type {Record<string, string>} */
const roles = { a: "link", textarea: "textbox", text: "textbox", number: "spinbutton", select: "combobox", h2: "heading", summary: "button", file: "button" };

/**
 * @param {Element} host
 * @param {ShadowRoot} root
 * @param {(entry: Entry) => void} record
 */
export function observe(host, root, record) {
  /** @type {Note} */
  const note = (kind, text, more) => record({ at: performance.now(), kind, text: text.slice(0, longestText), ...more });
  const checkFocus = watchFocus(root, note);
  watchKeys(host, note);
  host.addEventListener("yourcall-transition", (event) => {
    const { from, to, reason } = /** @type {CustomEvent} */ (event).detail;
    note("state", `${from} → ${to}`, { detail: reason, focus: describe(focused()) });
  });

  let wasOpen = false;
  // The dialog moves focus as it opens and closes, which is before the observer below hears of it.
  const checkDialog = () => {
    if (wasOpen !== (wasOpen = !!root.querySelector("dialog[open]"))) note("state", wasOpen ? dialogOpened : "Dialog closed");
  };
  addEventListener("focus", checkDialog, true);
  root.addEventListener("focus", checkDialog, true);
  new MutationObserver((changes) => {
    checkDialog();
    checkFocus(); // no event says that the focused element was removed
    for (const change of changes) noteSpeech(root, change, note);
  }).observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["open"] });
}

/**
 * @param {ShadowRoot} root
 * @param {Note} note
 */
function watchFocus(root, note) {
  /** @type {Element | null | undefined} */
  let last;
  const check = () => {
    if (last !== (last = focused())) note("focus", describe(last));
  };
  // A move between two elements of one shadow root is not heard outside it.
  for (const scope of [window, root]) {
    scope.addEventListener("focusin", check, true);
    scope.addEventListener("focusout", () => setTimeout(check), true);
  }
  addEventListener("blur", () => note("focus", "The window lost focus"));
  addEventListener("focus", () => note("focus", "The window has focus"));
  check();
  return check;
}

/**
 * @param {Element} host
 * @param {Note} note
 */
function watchKeys(host, note) {
  const listening = { capture: true, passive: true };
  addEventListener("keydown", (event) => {
    // A browser's autofill sends a keydown that has no key.
    if (!event.key) return;
    const modifiers = ["Control", "Alt", "Meta", "Shift"].filter((name) => name !== event.key && event.getModifierState(name));
    const marks = [event.repeat && "held", (event.isComposing || event.keyCode === 229) && "in an input method"].filter(Boolean);
    note("key", [...modifiers, event.key === " " ? "Space" : event.key].join("+"), { detail: [`on ${describe(focused())}`, ...marks].join(", ") });
  }, listening);
  // Touch, and a screen reader in browse mode, press a control with no key that a page can see.
  host.addEventListener("click", (event) => {
    const control = event.composedPath().find((node) => node instanceof Element && node.matches("button, a, input, textarea, summary, dialog"));
    if (control instanceof Element) note("key", "Click", { detail: `on ${describe(control)}` });
  }, listening);
}

/**
 * @param {ShadowRoot} root
 * @param {MutationRecord} change
 * @param {Note} note
 */
function noteSpeech(root, { type, target, addedNodes }, note) {
  const region = (target instanceof Element ? target : target.parentElement)?.closest(liveRegion);
  if (!region || region.getAttribute("aria-live") === "off") return;
  const text = (type === "characterData" ? [target] : [...addedNodes]).map((node) => node.textContent).join(" ").trim();
  const inert = root.querySelector("dialog[open]")?.contains(region) === false;
  const name = region.getAttribute("role") ?? region.getAttribute("aria-live");
  if (text) note("speech", text, { detail: `${name}${inert ? ", inert behind the dialog" : ""}` });
}

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/**
 * Gives an element's role and name, as near as the DOM tells them.
 * @param {Element | null} element
 */
function describe(element) {
  if (!element || element === document.body) return "nothing (body)";
  const type = element instanceof HTMLInputElement ? element.type : element.localName;
  const scope = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const labels = element.getAttribute("aria-labelledby")?.split(/\s+/).map((id) => scope.getElementById(id));
  const name = labels?.map((label) => label?.textContent).join(" ") ?? element.getAttribute("aria-label")
    ?? /** @type {HTMLInputElement} */ (element).labels?.[0]?.textContent ?? element.textContent ?? "";
  return `${element.getAttribute("role") ?? roles[type] ?? type} “${name.trim().slice(0, longestName).replace(/\s+/g, " ")}”`;
}
