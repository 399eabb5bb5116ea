// The module that a page imports. On a server it defines nothing and touches no DOM.
import { YourcallChat } from "./element.js";
import { compile } from "./runtime.js";

export { ask } from "./ask.js";
export { YourcallChat };

/**
 * Downloads and compiles the wasm now, so that a hidden chat or the first ask() need not wait for it.
 * @returns {Promise<void>}
 */
export async function preload() {
  if (globalThis.document) await compile().catch(() => {});
}

if (globalThis.customElements && !customElements.get("yourcall-chat")) customElements.define("yourcall-chat", YourcallChat);
