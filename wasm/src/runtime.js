// Starts one Go program for each element, in a private global scope.
//
// go-app takes over the page that it runs in: it replaces the body's first child, sets
// window.onclick and clears keys from localStorage. Here its "window" is a plain object and its
// "body" is the element's shadow root, so the host page is out of its reach.
import { newGo, wasmURL } from "./built.js";
import { completeStyle } from "./root.js";
import { createTextNode } from "./text.js";

/**
 * Each function returns an error's text, or null.
 * @typedef {Record<"configure" | "send" | "stop" | "reset" | "ask" | "tools" | "conversations" | "close", (...args: unknown[]) => string | null>} API
 */

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** @returns {Promise<WebAssembly.Module>} */
export function compile() {
  return (compiled ??= WebAssembly.compileStreaming(fetch(wasmURL())).catch((error) => {
    compiled = undefined;
    throw error;
  }));
}

/**
 * Prepares a Go program. The function that it returns starts it, which replaces the first element in the
 * host's shadow root at once, and for a chat opens a socket to the server that it is given.
 * @param {HTMLElement} host
 * @param {boolean} dialogOnly whether to draw the dialog with no chat
 * @param {() => void} onExit called when the program exits, for whatever reason
 * @returns {Promise<(server?: string) => API>}
 */
export async function instantiate(host, dialogOnly, onExit) {
  const module = await compile();
  /** @type {Record<string, unknown>} */
  const scope = {
    Object, Array, Uint8Array, Date, crypto, performance, TextEncoder, TextDecoder, console, host, dialogOnly,
    location: { href: "http://widget.invalid/" },
    document: {
      body: host.shadowRoot,
      createElement: document.createElement.bind(document),
      createTextNode,
    },
  };
  const go = newGo(scope);
  const instance = await WebAssembly.instantiate(module, go.importObject);
  go.run(instance).catch(console.error).then(() => {
    // A timer or callback that outlives the program would throw "Go program has already exited".
    go._scheduledTimeouts.forEach((timer) => clearTimeout(timer));
    go._scheduledTimeouts.clear();
    go._resume = () => {};
    onExit();
  });
  // Starting Go's runtime takes as long as the first draw, so keys get their turn in between.
  await new Promise((resolve) => setTimeout(resolve));
  return (server) => {
    scope.server = server;
    /** @type {(() => void) | undefined} */ (scope.start)?.();
    if (!scope.api) throw new Error("the program did not start");
    completeStyle(`${scope.style}`);
    return /** @type {API} */ (scope.api);
  };
}
