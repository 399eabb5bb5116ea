// Watches any of the chats from outside. Times are milliseconds since 1970, as the source's are.
(() => {
  const now = () => performance.timeOrigin + performance.now();

  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  /** @type {Set<(root: ShadowRoot) => void>} */
  const waiting = new Set();
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (init) {
    const root = attachShadow.call(this, init);
    roots.push(root);
    for (const observe of waiting) observe(root);
    return root;
  };

  /** @type {WebAssembly.Memory[]} */
  const memories = [];
  const { instantiate } = WebAssembly;
  Object.assign(WebAssembly, {
    async instantiate(/** @type {WebAssembly.Module} */ module, /** @type {WebAssembly.Imports} */ imports) {
      const instance = await instantiate(module, imports);
      memories.push(...Object.values(instance.exports).filter((value) => value instanceof WebAssembly.Memory));
      return instance;
    },
  });

  /** @param {string} selector */
  const find = (selector) => /** @type {HTMLElement | null} */ (roots.at(-1)?.querySelector(selector));
  const composer = () => find(".yc-draft, #text-input[contenteditable=true], #composer");
  /** @type {HTMLElement | null | undefined} */
  let found;
  const log = () => (found?.isConnected ? found : (found = find(".yc-log, #messages, #log")));

  /**
   * Calls back in the frame after a change. It sleeps in between, so that a chat that changes
   * often does not pay for being watched.
   * @param {Node[]} targets
   * @param {MutationObserverInit} options
   * @param {(time: number) => boolean} frame says whether to go on
   */
  function eachFrame(targets, options, frame) {
    const observe = (/** @type {Node} */ target) => observer.observe(target, { subtree: true, childList: true, characterData: true, ...options });
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame((time) => frame(time) && targets.forEach(observe));
    });
    targets.forEach(observe);
    return observe;
  }

  /**
   * Resolves to the time at which the main thread has painted the first frame that passes a test.
   * @param {() => unknown} test
   * @returns {Promise<number>}
   */
  const onScreen = (test) => new Promise((resolve) => {
    let over = false;
    const frame = () => {
      if (over || !test()) return !over;
      over = true;
      waiting.delete(observe);
      scheduler.postTask(() => resolve(now()), { priority: "user-blocking" });
      return false;
    };
    const observe = eachFrame(roots, { attributes: true }, frame);
    waiting.add(observe);
    if (test()) requestAnimationFrame(frame);
  });

  /**
   * Looks at the transcript's last few texts only, which costs the same however long it is.
   * @param {string} text
   */
  function endsWith(text) {
    const root = log();
    if (!root) return false;
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.currentNode.lastChild) walker.currentNode = walker.currentNode.lastChild;
    let tail = walker.currentNode.nodeValue ?? "";
    for (let n = 0; n < 8; n++) tail = (walker.previousNode()?.nodeValue ?? "") + tail;
    return tail.includes(text);
  }

  /**
   * Resolves to the time at which the transcript was last drawn anew, once it has been still for a second.
   * @param {number} last is the time so far
   * @returns {Promise<number>}
   */
  const lastChange = (last) => new Promise((resolve) => {
    let timer = setTimeout(resolve, 1000, last);
    eachFrame([/** @type {Node} */ (log())], {}, () => {
      scheduler.postTask(() => {
        clearTimeout(timer);
        timer = setTimeout(resolve, 1000, now());
      }, { priority: "user-blocking" });
      return true;
    });
  });

  const asking = () => (log()?.matches(".yc-log") ? find("dialog[open] [data-do=allow]") : endsWith("DenyAllow"));

  /** The frames in which the transcript changed. @type {number[]} */
  const updates = [];
  const keys = { last: 0, longestWait: 0 };
  // The next key is pressed only once the last has come up, so a long task may hold up either event.
  for (const type of ["keydown", "keyup"]) {
    addEventListener(type, ({ timeStamp }) => {
      if (type === "keydown") keys.last = performance.timeOrigin + timeStamp;
      keys.longestWait = Math.max(keys.longestWait, performance.now() - timeStamp);
    }, true);
  }

  Object.assign(globalThis, {
    bench: {
      onScreen, lastChange, find, composer, log, endsWith, asking, keys,
      composerShown: onScreen(composer),
      watchText: () => void eachFrame([/** @type {Node} */ (log())], {}, (time) => !!updates.push(time)),
      longestGap: () => Math.max(...updates.slice(1).map((time, n) => time - updates[n])),
      wasmBytes: () => memories.reduce((sum, memory) => sum + memory.buffer.byteLength, 0),
      code: () => performance.getEntriesByType("resource").map(({ name }) => name).filter((name) => /\.(js|wasm)$/.test(name)),
    },
  });
})();
