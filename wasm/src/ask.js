// ask(): the approval dialog alone, for a chat that has its own transcript and backend.
import { checkMessages } from "./element.js";
import { translationFor } from "./languages.js";
import { attachRoot } from "./root.js";
import { instantiate } from "./runtime.js";

/** @typedef {import("../npm/yourcall.js").AskCall} AskCall */
/** @typedef {import("../npm/yourcall.js").AskOptions} AskOptions */
/** @typedef {import("../npm/yourcall.js").AskResult} AskResult */
/** @typedef {import("../npm/yourcall.js").Verdict} Verdict */
/** @typedef {{ host: HTMLElement, api: import("./runtime.js").API }} Dialog */

const effects = ["reads", "changes", "sends", "deletes", "spends"];
const maxCalls = 64;
const maxMegabytes = 5;

/** Settles when the last question that was asked has its answer. @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @type {Promise<Dialog> | undefined} */
let dialog;
/** Fails the open question. @type {((error: Error) => void) | undefined} */
let failQuestion;

/**
 * Asks the person about some calls. It never rejects: whatever goes wrong, the calls are denied.
 * @param {AskCall[]} calls
 * @param {AskOptions} [options]
 * @returns {Promise<AskResult>}
 */
export async function ask(calls, options) {
  /** @type {AskCall[]} */
  let asked = [];
  /** @type {() => void} */
  let stopListening = () => {};
  const denied = () => asked.map((call) => ({ id: call?.id, allowed: false }));
  try {
    if (!Array.isArray(calls)) throw new TypeError("ask() takes an array of calls");
    asked = calls.map((call) => ({ ...call }));
    const { signal, edit = true, agentName, messages } = options ?? {};
    if (signal && !signal.addEventListener) throw new TypeError("signal must be an AbortSignal");
    if (asked.length > maxCalls) throw new RangeError(`ask() takes at most ${maxCalls} calls`);
    if (new Set(asked.map((call) => call.id)).size < asked.length) throw new TypeError("each call needs an id of its own");
    // The arguments are fixed now, so that what is shown is what was asked.
    const shown = asked.map((call) => copyCall(call, !edit));
    // One call that is too large reaches the dialog, which says so.
    if (shown.length > 1 && new Blob(shown.map((call) => call.arguments)).size > maxMegabytes << 20) {
      throw new RangeError(`ask() takes at most ${maxMegabytes} MB of arguments in all`);
    }
    const config = JSON.stringify({ AgentName: `${agentName ?? ""}`, Messages: checkMessages(messages ?? {}) });
    if (signal?.aborted || !asked.length) return { verdicts: denied() };

    const answered = queue.then(() => show(shown, config, signal));
    queue = answered.catch(() => {});
    /** @type {Promise<undefined>} */
    const aborted = new Promise((resolve) => {
      const abort = () => resolve(undefined);
      signal?.addEventListener("abort", abort);
      stopListening = () => signal?.removeEventListener("abort", abort);
    });
    const verdicts = await Promise.race([answered, aborted]);
    if (!verdicts || signal?.aborted) return { verdicts: denied() };
    return { verdicts: verdicts.map((verdict, i) => toHostVerdict(verdict, asked[i])) };
  } catch (error) {
    console.error("yourcall: ask() denied its calls:", error);
    return { verdicts: denied(), error };
  } finally {
    stopListening();
  }
}

/**
 * Checks a call, and copies it with its arguments as JSON text.
 * @param {AskCall} call
 * @param {boolean} fixed whether to leave Edit out
 */
function copyCall({ id, name, arguments: args = {}, effect, sentence, prose }, fixed) {
  prose ??= [];
  if (id == null || typeof name !== "string" || !name) throw new TypeError("each call needs an id and a name");
  if (!Array.isArray(prose) || prose.some((item) => typeof item !== "string")) throw new TypeError("prose must be a list of argument names");
  const text = typeof args === "string" ? args.trim() ? args : "{}" : JSON.stringify(args, rejectNonJSON);
  // A fault in how a call is described is no reason to deny it.
  const ignore = (/** @type {unknown} */ value, /** @type {string} */ rule) => {
    if (value != null && value !== "") console.warn(`yourcall: ask() ignores a value of the call "${name}", since ${rule}:`, value);
    return "";
  };
  return {
    name, arguments: text, prose: [...prose], fixed,
    effect: effects.includes(/** @type {string} */ (effect)) ? effect : ignore(effect, `effect must be one of ${effects.join(", ")}`),
    sentence: typeof sentence === "string" ? sentence : ignore(sentence, "sentence must be a string"),
  };
}

/**
 * JSON.stringify would show a Map as {} and NaN as null, which is not what would run.
 * @param {string} key
 * @param {unknown} value
 */
function rejectNonJSON(key, value) {
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (/^(Object|Array|String|Boolean|Null|Undefined)$/.test(kind) || Number.isFinite(value)) return value;
  throw new TypeError(`the argument "${key}" is not JSON data`);
}

/**
 * Gives a verdict the host's own id, and edited arguments in the form that the host used.
 * @param {Verdict} verdict
 * @param {AskCall} call
 * @returns {Verdict}
 */
function toHostVerdict(verdict, call) {
  const edited = verdict.arguments;
  if (typeof edited === "string" && typeof call.arguments !== "string") verdict.arguments = JSON.parse(edited);
  return { ...verdict, id: call.id };
}

/**
 * @param {object[]} calls
 * @param {string} config
 * @param {AbortSignal} [signal]
 * @returns {Promise<Verdict[] | undefined>}
 */
async function show(calls, config, signal) {
  if (signal?.aborted) return;
  const [, { host, api }] = await Promise.all([translationFor(place(), true).ready, (dialog ??= start())]);
  if (signal?.aborted) return;
  const parent = place();
  if (host.parentNode !== parent) parent.append(host);
  // A scripted focus trap marks what was outside it as it opened.
  for (const name of ["aria-hidden", "inert"]) host.removeAttribute(name);
  api.configure(config, translationFor(host, true).text ?? "");
  const stop = () => queueMicrotask(() => api.stop());
  const watcher = new MutationObserver(() => host.isConnected || stop());
  watcher.observe(document, { childList: true, subtree: true });
  signal?.addEventListener("abort", stop);
  try {
    return await new Promise((resolve, reject) => {
      failQuestion = reject;
      api.ask(calls, resolve);
    });
  } finally {
    watcher.disconnect();
    signal?.removeEventListener("abort", stop);
  }
}

/**
 * Where the dialog goes. Outside a dialog of the host's, the outcome would be inert and so never
 * spoken, and a scripted focus trap would swallow presses.
 * @returns {Element}
 */
function place() {
  return document.activeElement?.closest("dialog:modal, [role$=dialog], [aria-modal=true]") ?? document.body;
}

/** @returns {Promise<Dialog>} */
async function start() {
  const host = document.createElement("yourcall-dialog");
  // The host's own box must take no room in the page's layout, and no page style may hide it.
  host.style.cssText = "all: initial !important; display: contents !important";
  attachRoot(host).append(document.createElement("div"));
  const onExit = () => {
    dialog = undefined;
    host.remove();
    failQuestion?.(new Error("the dialog stopped working"));
  };
  try {
    const run = await instantiate(host, true, onExit);
    document.body.append(host);
    return { host, api: run() };
  } catch (error) {
    onExit();
    throw error;
  }
}
