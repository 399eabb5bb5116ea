// The shipped languages. Each is fetched once, when a chat or a dialog first needs it.
import { languageURLs } from "./built.js";

/** @typedef {{ messages?: import("../npm/yourcall.js").Messages, text?: string, ready?: Promise<unknown> }} Translation */

/** How many milliseconds a chat waits for its language. It then starts in English, and changes later. */
const patience = 2000;

/** @type {Map<string, Translation>} */
const translations = new Map();
/** Each is called when a language has arrived, or a lang attribute has changed. @type {Set<() => void>} */
export const languageListeners = new Set();
const notify = () => languageListeners.forEach((listener) => listener());
if (globalThis.document) new MutationObserver(notify).observe(document, { subtree: true, attributeFilter: ["lang"] });

/**
 * @param {Element | undefined} element
 * @returns {string} the code of its language, without the region
 */
function languageOf(element) {
  if (!element) return "";
  const tag = element.closest("[lang]")?.getAttribute("lang");
  return tag?.toLowerCase().split("-")[0] ?? languageOf(/** @type {ShadowRoot} */ (element.getRootNode()).host);
}

/**
 * Gives what has arrived of an element's language, which is nothing for English and after a failure.
 * @param {Element} element
 * @param {boolean} load whether to fetch it, if that has not begun
 * @returns {Translation}
 */
export function translationFor(element, load) {
  const code = languageOf(element);
  if (load && !translations.has(code) && Object.hasOwn(languageURLs, code)) translations.set(code, fetchTranslation(languageURLs[code]()));
  return translations.get(code) ?? {};
}

/**
 * @param {URL} url
 * @returns {Translation}
 */
function fetchTranslation(url) {
  /** @type {Translation} */
  const translation = {};
  const arrived = fetch(url).then(async (response) => {
    if (!response.ok) throw new Error(`status ${response.status}`);
    const text = await response.text();
    Object.assign(translation, { messages: JSON.parse(text), text });
    notify();
  }).catch((error) => console.warn(`yourcall: cannot load ${url}, so English is used:`, error));
  translation.ready = Promise.race([arrived, new Promise((done) => setTimeout(done, patience))]);
  return translation;
}
