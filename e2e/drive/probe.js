// Watches yourcall widgets as an outsider can: by their events, their DOM and the page's focus.
(() => {
  /** @typedef {{ said: string[], moves: object[], opened: number }} Log */
  /** @type {WeakMap<Element, Log>} */
  const logs = new WeakMap();
  /** @param {Element} host */
  const logOf = (host) => {
    const log = logs.get(host) ?? { said: [], moves: [], opened: 0 };
    logs.set(host, log);
    return log;
  };

  /**
   * A repeated status may end in one no-break space.
   * @param {string} status
   */
  const unpadded = (status) => status.replace(/\u00a0$/, "");

  const focused = () => {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  };

  /** @param {Element | null} element */
  const nameOf = (element) => {
    if (!element || element === document.body) return "body";
    const label = /** @type {HTMLInputElement} */ (element).labels?.[0];
    return (element.getAttribute("aria-label") ?? label?.textContent ?? element.textContent ?? "").trim().slice(0, 200);
  };

  /**
   * @param {Element} host
   * @param {Element | ShadowRoot} root
   */
  const watch = (host, root) => {
    new MutationObserver((records) => {
      const log = logOf(host);
      for (const { target, addedNodes, attributeName, oldValue } of records) {
        if (!(target instanceof Element)) continue;
        if (target.matches("[role=status]") && addedNodes[0]?.textContent) log.said.push(unpadded(addedNodes[0].textContent));
        if (target.matches("dialog") && attributeName === "open" && oldValue === null) log.opened++;
      }
    }).observe(root, { subtree: true, childList: true, attributeFilter: ["open"], attributeOldValue: true });
  };

  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (init) {
    const root = attachShadow.call(this, init);
    watch(this, root);
    return root;
  };

  addEventListener("yourcall-transition", (event) => {
    const { detail } = /** @type {CustomEvent} */ (event);
    logOf(/** @type {Element} */ (event.composedPath()[0])).moves.push({ ...detail, focus: nameOf(focused()) });
  }, true);

  let snapshots = 0;
  /** @type {WebSocket[]} */
  const sockets = [];
  const Socket = WebSocket;
  globalThis.WebSocket = class extends Socket {
    /** @param {ConstructorParameters<typeof WebSocket>} args */
    constructor(...args) {
      super(...args);
      sockets.push(this);
      this.addEventListener("message", ({ data }) => (snapshots += Number(`${data}`.startsWith('{"type":"snapshot"'))));
    }
  };

  /** @type {WeakSet<Element>} */
  const watched = new WeakSet();

  /**
   * Finds an element, the host of ask(), or a go-app Chat, which has no shadow root.
   * @param {number} n
   */
  const widget = (n) => {
    const host = document.querySelectorAll("yourcall-chat, yourcall-dialog, .yc")[n];
    if (host && !host.shadowRoot && host.matches(".yc") && !watched.has(host)) {
      watched.add(host);
      watch(host, host);
    }
    return { host, root: host?.shadowRoot ?? host };
  };

  /** @param {number} n */
  const look = (n) => {
    const { host, root } = widget(n);
    const focus = nameOf(focused());
    if (!host) return { focus };
    const text = (/** @type {string} */ selector) => root.querySelector(selector)?.textContent?.slice(0, 200000) ?? "";
    return {
      ...logOf(host),
      focus,
      connected: snapshots > n,
      state: host.getAttribute("data-state"),
      status: unpadded(text("[role=status]")),
      statuses: root.querySelectorAll("[role=status]").length,
      title: text("dialog[open] h2"),
      dialog: text("dialog:modal"),
      transcript: text("[role=log]"),
      prose: [...(root.querySelector("[aria-live=polite]")?.children ?? [])].map((line) => line.textContent?.trim()),
      draft: /** @type {HTMLTextAreaElement | null} */ (root.querySelector(".yc-draft"))?.value.slice(0, 200000),
      armed: !!root.querySelector("[data-do=allow]:not([aria-disabled])"),
    };
  };

  Object.assign(globalThis, { probe: { widget, look, focused, nameOf, sockets } });
})();
