// The tools that a page runs itself. The Go program tells the server of them, and starts their calls.

/**
 * @typedef {object} Registration
 * @property {string} declaration the tool as JSON, as it was when it was registered
 * @property {(problem: string) => void} checked is given "" when the server has taken the tool, or else why it is dropped
 * @property {(args: string, done: (text: string, failed?: boolean) => void) => () => void} run starts a call, and returns what aborts it
 */

/**
 * Adds a tool until the signal aborts. The promise settles when the server has taken or refused it.
 * @param {Map<string, Registration>} tools
 * @param {import("../npm/yourcall.js").PageTool} tool
 * @param {AbortSignal | undefined} signal
 * @param {() => void} changed
 * @returns {Promise<void>}
 */
export function register(tools, tool, signal, changed) {
  return new Promise((resolve, reject) => {
    const { name } = tool;
    const error = (/** @type {string} */ problem) => new TypeError(`tool "${name}": ${problem}`);
    if (typeof tool.execute !== "function") throw error("execute must be a function");
    if (signal?.aborted) return resolve();
    if (tools.has(name)) throw error("already registered");
    let taken = false;
    const remove = () => tools.get(name) === registration && tools.delete(name);
    /** @type {Registration} */
    const registration = {
      declaration: JSON.stringify(tool),
      checked(problem) {
        if (!problem) return (taken = true), resolve();
        remove();
        // A server that has restarted may refuse what it once took.
        (taken ? reportError : reject)(error(problem));
      },
      // The page's code waits for a microtask, so that it never runs inside the Go program's.
      run(args, done) {
        const controller = new AbortController();
        Promise.resolve()
          .then(() => tool.execute(JSON.parse(args), { signal: controller.signal }))
          .then((result) => done(textOf(result), /** @type {{ isError?: boolean }} */ (result)?.isError), (thrown) => done(textOf(thrown?.message ?? thrown), true));
        return () => queueMicrotask(() => controller.abort());
      },
    };
    signal?.addEventListener("abort", () => (resolve(), remove() && changed()));
    tools.set(name, registration);
    changed();
  });
}

/**
 * @param {any} result
 * @returns {string}
 */
function textOf(result) {
  try {
    /** @type {{ type: string, text: string }[] | undefined} */
    const parts = result?.content;
    if (parts?.[0] && parts.every?.((part) => part?.type === "text")) return parts.map((part) => part.text).join("\n");
    return typeof result === "string" ? result : (JSON.stringify(result) ?? "");
  } catch {
    // The tool has run, so this must not be reported as its failure.
    return "The result is not JSON.";
  }
}
